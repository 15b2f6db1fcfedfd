! The functions of double precision. Each has its own interface body: given `procedure(shared), bind(c)`,
! gfortran 12 passes `value` arguments by reference in all calls but a file's first.
interface
  integer(c_int) function cunufft_makeplan(type, dim, modes, iflag, ntransf, tol, plan, opts) bind(c)
    import
    integer(c_int), value :: type, dim, iflag, ntransf
    integer(c_int64_t), intent(in) :: modes(*)
    real(c_double), value :: tol
    type(c_ptr), intent(out) :: plan
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function cunufft_setpts(plan, M, x, y, z, N, s, t, u) bind(c)
    import
    type(c_ptr), value :: plan, x, y, z, s, t, u
    integer(c_int64_t), value :: M, N
  end function

  integer(c_int) function cunufft_setpts_each(plan, M, x, y, z, N, s, t, u) bind(c)
    import
    type(c_ptr), value :: plan, x, y, z, s, t, u
    integer(c_int64_t), intent(in) :: M(*), N(*)
  end function

  integer(c_int) function cunufft_execute(plan, c, f) bind(c)
    import
    type(c_ptr), value :: plan, c, f
  end function

  integer(c_int) function cunufft_execute_adjoint(plan, c, f) bind(c)
    import
    type(c_ptr), value :: plan, c, f
  end function

  integer(c_int) function cunufft_set_stream(plan, stream) bind(c)
    import
    type(c_ptr), value :: plan, stream
  end function

  integer(c_int) function cunufft_destroy(plan) bind(c)
    import
    type(c_ptr), value :: plan
  end function

  integer(c_int) function cunufft_get_info(plan, info) bind(c)
    import
    type(c_ptr), value :: plan
    type(cunufft_plan_info), intent(out) :: info
  end function

  integer(c_int) function cunufft_solver_make(dim, modes, iflag, coils, tol, normal, solver, opts) bind(c)
    import
    integer(c_int), value :: dim, iflag, coils, normal
    integer(c_int64_t), intent(in) :: modes(*)
    real(c_double), value :: tol
    type(c_ptr), intent(out) :: solver
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function cunufft_solver_setpts(solver, M, x, y, z, weights, maps) bind(c)
    import
    type(c_ptr), value :: solver, x, y, z, weights, maps
    integer(c_int64_t), value :: M
  end function

  integer(c_int) function cunufft_solver_apply(solver, operation, in, out) bind(c)
    import
    type(c_ptr), value :: solver, in, out
    integer(c_int), value :: operation
  end function

  integer(c_int) function cunufft_solver_solve(solver, samples, image, opts, report) bind(c)
    import
    type(c_ptr), value :: solver, samples, image
    type(cunufft_solve_opts), intent(in), optional :: opts
    type(cunufft_solve_report), intent(out), optional :: report
  end function

  integer(c_int) function cunufft_solver_destroy(solver) bind(c)
    import
    type(c_ptr), value :: solver
  end function

  integer(c_int) function cunufft_density_weights(dim, modes, M, x, y, z, iterations, weights, opts) bind(c)
    import
    integer(c_int), value :: dim, iterations
    integer(c_int64_t), intent(in) :: modes(*)
    integer(c_int64_t), value :: M
    type(c_ptr), value :: x, y, z, weights
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function cunufft1d1(M, x, c, iflag, tol, N1, f, opts) bind(c)
    import
    integer(c_int), value :: iflag
    integer(c_int64_t), value :: M, N1
    type(c_ptr), value :: x, c, f
    real(c_double), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function cunufft1d2(M, x, c, iflag, tol, N1, f, opts) bind(c)
    import
    integer(c_int), value :: iflag
    integer(c_int64_t), value :: M, N1
    type(c_ptr), value :: x, c, f
    real(c_double), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function cunufft1d3(M, x, c, iflag, tol, N, s, f, opts) bind(c)
    import
    integer(c_int), value :: iflag
    integer(c_int64_t), value :: M, N
    type(c_ptr), value :: x, c, s, f
    real(c_double), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function cunufft2d1(M, x, y, c, iflag, tol, N1, N2, f, opts) bind(c)
    import
    integer(c_int), value :: iflag
    integer(c_int64_t), value :: M, N1, N2
    type(c_ptr), value :: x, y, c, f
    real(c_double), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function cunufft2d2(M, x, y, c, iflag, tol, N1, N2, f, opts) bind(c)
    import
    integer(c_int), value :: iflag
    integer(c_int64_t), value :: M, N1, N2
    type(c_ptr), value :: x, y, c, f
    real(c_double), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function cunufft2d3(M, x, y, c, iflag, tol, N, s, t, f, opts) bind(c)
    import
    integer(c_int), value :: iflag
    integer(c_int64_t), value :: M, N
    type(c_ptr), value :: x, y, c, s, t, f
    real(c_double), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function cunufft3d1(M, x, y, z, c, iflag, tol, N1, N2, N3, f, opts) bind(c)
    import
    integer(c_int), value :: iflag
    integer(c_int64_t), value :: M, N1, N2, N3
    type(c_ptr), value :: x, y, z, c, f
    real(c_double), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function cunufft3d2(M, x, y, z, c, iflag, tol, N1, N2, N3, f, opts) bind(c)
    import
    integer(c_int), value :: iflag
    integer(c_int64_t), value :: M, N1, N2, N3
    type(c_ptr), value :: x, y, z, c, f
    real(c_double), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function cunufft3d3(M, x, y, z, c, iflag, tol, N, s, t, u, f, opts) bind(c)
    import
    integer(c_int), value :: iflag
    integer(c_int64_t), value :: M, N
    type(c_ptr), value :: x, y, z, c, s, t, u, f
    real(c_double), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function cunufft1d1many(ntransf, M, x, c, iflag, tol, N1, f, opts) bind(c)
    import
    integer(c_int), value :: ntransf, iflag
    integer(c_int64_t), value :: M, N1
    type(c_ptr), value :: x, c, f
    real(c_double), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function cunufft1d2many(ntransf, M, x, c, iflag, tol, N1, f, opts) bind(c)
    import
    integer(c_int), value :: ntransf, iflag
    integer(c_int64_t), value :: M, N1
    type(c_ptr), value :: x, c, f
    real(c_double), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function cunufft1d3many(ntransf, M, x, c, iflag, tol, N, s, f, opts) bind(c)
    import
    integer(c_int), value :: ntransf, iflag
    integer(c_int64_t), value :: M, N
    type(c_ptr), value :: x, c, s, f
    real(c_double), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function cunufft2d1many(ntransf, M, x, y, c, iflag, tol, N1, N2, f, opts) bind(c)
    import
    integer(c_int), value :: ntransf, iflag
    integer(c_int64_t), value :: M, N1, N2
    type(c_ptr), value :: x, y, c, f
    real(c_double), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function cunufft2d2many(ntransf, M, x, y, c, iflag, tol, N1, N2, f, opts) bind(c)
    import
    integer(c_int), value :: ntransf, iflag
    integer(c_int64_t), value :: M, N1, N2
    type(c_ptr), value :: x, y, c, f
    real(c_double), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function cunufft2d3many(ntransf, M, x, y, c, iflag, tol, N, s, t, f, opts) bind(c)
    import
    integer(c_int), value :: ntransf, iflag
    integer(c_int64_t), value :: M, N
    type(c_ptr), value :: x, y, c, s, t, f
    real(c_double), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function cunufft3d1many(ntransf, M, x, y, z, c, iflag, tol, N1, N2, N3, f, opts) bind(c)
    import
    integer(c_int), value :: ntransf, iflag
    integer(c_int64_t), value :: M, N1, N2, N3
    type(c_ptr), value :: x, y, z, c, f
    real(c_double), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function cunufft3d2many(ntransf, M, x, y, z, c, iflag, tol, N1, N2, N3, f, opts) bind(c)
    import
    integer(c_int), value :: ntransf, iflag
    integer(c_int64_t), value :: M, N1, N2, N3
    type(c_ptr), value :: x, y, z, c, f
    real(c_double), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function cunufft3d3many(ntransf, M, x, y, z, c, iflag, tol, N, s, t, u, f, opts) bind(c)
    import
    integer(c_int), value :: ntransf, iflag
    integer(c_int64_t), value :: M, N
    type(c_ptr), value :: x, y, z, c, s, t, u, f
    real(c_double), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function
end interface
