! The signatures that the two precisions share. The including module defines real_kind.
abstract interface
  integer(c_int) function makeplan(type, dim, modes, iflag, ntransf, tol, plan, opts) bind(c)
    import
    integer(c_int), value :: type, dim, iflag, ntransf
    integer(c_int64_t), intent(in) :: modes(*)
    real(real_kind), value :: tol
    type(c_ptr), intent(out) :: plan
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function setpts(plan, M, x, y, z, N, s, t, u) bind(c)
    import
    type(c_ptr), value :: plan, x, y, z, s, t, u
    integer(c_int64_t), value :: M, N
  end function

  integer(c_int) function execute(plan, c, f) bind(c)
    import
    type(c_ptr), value :: plan, c, f
  end function

  integer(c_int) function destroy(plan) bind(c)
    import
    type(c_ptr), value :: plan
  end function

  integer(c_int) function get_info(plan, info) bind(c)
    import
    type(c_ptr), value :: plan
    type(cunufft_plan_info), intent(out) :: info
  end function

  ! One-shot calls: types 1 and 2 take mode counts, and type 3 frequencies.
  integer(c_int) function modes_1d(M, x, c, iflag, tol, N1, f, opts) bind(c)
    import
    integer(c_int), value :: iflag
    integer(c_int64_t), value :: M, N1
    type(c_ptr), value :: x, c, f
    real(real_kind), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function modes_1d_many(ntransf, M, x, c, iflag, tol, N1, f, opts) bind(c)
    import
    integer(c_int), value :: ntransf, iflag
    integer(c_int64_t), value :: M, N1
    type(c_ptr), value :: x, c, f
    real(real_kind), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function modes_2d(M, x, y, c, iflag, tol, N1, N2, f, opts) bind(c)
    import
    integer(c_int), value :: iflag
    integer(c_int64_t), value :: M, N1, N2
    type(c_ptr), value :: x, y, c, f
    real(real_kind), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function modes_2d_many(ntransf, M, x, y, c, iflag, tol, N1, N2, f, opts) bind(c)
    import
    integer(c_int), value :: ntransf, iflag
    integer(c_int64_t), value :: M, N1, N2
    type(c_ptr), value :: x, y, c, f
    real(real_kind), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function modes_3d(M, x, y, z, c, iflag, tol, N1, N2, N3, f, opts) bind(c)
    import
    integer(c_int), value :: iflag
    integer(c_int64_t), value :: M, N1, N2, N3
    type(c_ptr), value :: x, y, z, c, f
    real(real_kind), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function modes_3d_many(ntransf, M, x, y, z, c, iflag, tol, N1, N2, N3, f, opts) bind(c)
    import
    integer(c_int), value :: ntransf, iflag
    integer(c_int64_t), value :: M, N1, N2, N3
    type(c_ptr), value :: x, y, z, c, f
    real(real_kind), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function frequencies_1d(M, x, c, iflag, tol, N, s, f, opts) bind(c)
    import
    integer(c_int), value :: iflag
    integer(c_int64_t), value :: M, N
    type(c_ptr), value :: x, c, s, f
    real(real_kind), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function frequencies_1d_many(ntransf, M, x, c, iflag, tol, N, s, f, opts) bind(c)
    import
    integer(c_int), value :: ntransf, iflag
    integer(c_int64_t), value :: M, N
    type(c_ptr), value :: x, c, s, f
    real(real_kind), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function frequencies_2d(M, x, y, c, iflag, tol, N, s, t, f, opts) bind(c)
    import
    integer(c_int), value :: iflag
    integer(c_int64_t), value :: M, N
    type(c_ptr), value :: x, y, c, s, t, f
    real(real_kind), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function frequencies_2d_many(ntransf, M, x, y, c, iflag, tol, N, s, t, f, opts) bind(c)
    import
    integer(c_int), value :: ntransf, iflag
    integer(c_int64_t), value :: M, N
    type(c_ptr), value :: x, y, c, s, t, f
    real(real_kind), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function frequencies_3d(M, x, y, z, c, iflag, tol, N, s, t, u, f, opts) bind(c)
    import
    integer(c_int), value :: iflag
    integer(c_int64_t), value :: M, N
    type(c_ptr), value :: x, y, z, c, s, t, u, f
    real(real_kind), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function

  integer(c_int) function frequencies_3d_many(ntransf, M, x, y, z, c, iflag, tol, N, s, t, u, f, opts) bind(c)
    import
    integer(c_int), value :: ntransf, iflag
    integer(c_int64_t), value :: M, N
    type(c_ptr), value :: x, y, z, c, s, t, u, f
    real(real_kind), value :: tol
    type(cunufft_opts), intent(in), optional :: opts
  end function
end interface
