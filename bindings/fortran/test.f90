! Holds the module to the C library: the structs, the strings and every signature.
! Usage: test [gpu]    It runs on the host device. With `gpu`, the operator and solver tests run on GPU 0.
program test
  use, intrinsic :: iso_c_binding
  use cunufft
  use test_support, only: expect, on_gpu
  use test_double, only: run_double => run
  use test_single, only: run_single => run
  implicit none

  integer(c_int64_t), parameter :: M = 7, N = 5, modes(3) = [4, 3, 2], room = 2 * product(modes)
  real(c_double), target :: points(M, 3), frequencies(N, 3)
  real(c_float), target :: points_single(M, 3), frequencies_single(N, 3)
  complex(c_double_complex), target :: values(room, 2) ! c and f.
  complex(c_float_complex), target :: values_single(room, 2)
  complex(c_double_complex) :: input(room)
  type(c_ptr) :: x, y, z, s, t, u, c, f, plan
  type(cunufft_opts) :: opts
  type(cunufft_plan_info) :: info
  logical :: single
  integer :: j
  character(16) :: place

  call get_command_argument(1, place)
  on_gpu = place == "gpu"
  if (.not. on_gpu .and. place /= "") error stop "usage: test [gpu]"

  call cunufft_default_opts(opts)
  call expect(c_sizeof(opts) == 256 .and. c_sizeof(info) == 256, "the structs' sizes")
  call expect(opts%gpu_sort == 1 .and. opts%gpu_maxsubprobsize == 1024 .and. opts%gpu_kerevalmeth == 1, "defaults")
  call expect(cunufft_version() >= 100, "the version")
  call expect(cunufft_makeplan(1, 7, modes, 1, 1, 1d-6, plan) == CUNUFFT_ERR_DIM, "a bad dim, without opts")
  call expect(index(cunufft_last_error(), "7") > 0, "the message")
  call expect(cunufft_status_string(CUNUFFT_ERR_DIM) /= cunufft_status_string(CUNUFFT_SUCCESS), "status strings")

  opts%gpu_device_id = CUNUFFT_DEVICE_HOST
  points_single = reshape([(3 * sin(1.7 * j**2), j = 1, 3 * M)], shape(points))
  frequencies_single = reshape([(2 * cos(0.9 * j**2), j = 1, 3 * N)], shape(frequencies))
  points = points_single
  frequencies = frequencies_single
  input = [(cmplx(cos(2.3 * j**2), sin(0.4 * j**2)), j = 1, room)]

  call point_at(.false.)
  call check(1, 1, 1, cunufft1d1(M, x, c, -1, 1d-9, modes(1), f, opts))
  call check(1, 2, 1, cunufft2d1(M, x, y, c, -1, 1d-9, modes(1), modes(2), f, opts))
  call check(1, 3, 1, cunufft3d1(M, x, y, z, c, -1, 1d-9, modes(1), modes(2), modes(3), f, opts))
  call check(2, 1, 1, cunufft1d2(M, x, c, -1, 1d-9, modes(1), f, opts))
  call check(2, 2, 1, cunufft2d2(M, x, y, c, -1, 1d-9, modes(1), modes(2), f, opts))
  call check(2, 3, 1, cunufft3d2(M, x, y, z, c, -1, 1d-9, modes(1), modes(2), modes(3), f, opts))
  call check(3, 1, 1, cunufft1d3(M, x, c, -1, 1d-9, N, s, f, opts))
  call check(3, 2, 1, cunufft2d3(M, x, y, c, -1, 1d-9, N, s, t, f, opts))
  call check(3, 3, 1, cunufft3d3(M, x, y, z, c, -1, 1d-9, N, s, t, u, f, opts))
  call check(1, 1, 2, cunufft1d1many(2, M, x, c, -1, 1d-9, modes(1), f, opts))
  call check(1, 2, 2, cunufft2d1many(2, M, x, y, c, -1, 1d-9, modes(1), modes(2), f, opts))
  call check(1, 3, 2, cunufft3d1many(2, M, x, y, z, c, -1, 1d-9, modes(1), modes(2), modes(3), f, opts))
  call check(2, 1, 2, cunufft1d2many(2, M, x, c, -1, 1d-9, modes(1), f, opts))
  call check(2, 2, 2, cunufft2d2many(2, M, x, y, c, -1, 1d-9, modes(1), modes(2), f, opts))
  call check(2, 3, 2, cunufft3d2many(2, M, x, y, z, c, -1, 1d-9, modes(1), modes(2), modes(3), f, opts))
  call check(3, 1, 2, cunufft1d3many(2, M, x, c, -1, 1d-9, N, s, f, opts))
  call check(3, 2, 2, cunufft2d3many(2, M, x, y, c, -1, 1d-9, N, s, t, f, opts))
  call check(3, 3, 2, cunufft3d3many(2, M, x, y, z, c, -1, 1d-9, N, s, t, u, f, opts))

  call point_at(.true.)
  call check(1, 1, 1, cunufftf1d1(M, x, c, -1, 1e-5, modes(1), f, opts))
  call check(1, 2, 1, cunufftf2d1(M, x, y, c, -1, 1e-5, modes(1), modes(2), f, opts))
  call check(1, 3, 1, cunufftf3d1(M, x, y, z, c, -1, 1e-5, modes(1), modes(2), modes(3), f, opts))
  call check(2, 1, 1, cunufftf1d2(M, x, c, -1, 1e-5, modes(1), f, opts))
  call check(2, 2, 1, cunufftf2d2(M, x, y, c, -1, 1e-5, modes(1), modes(2), f, opts))
  call check(2, 3, 1, cunufftf3d2(M, x, y, z, c, -1, 1e-5, modes(1), modes(2), modes(3), f, opts))
  call check(3, 1, 1, cunufftf1d3(M, x, c, -1, 1e-5, N, s, f, opts))
  call check(3, 2, 1, cunufftf2d3(M, x, y, c, -1, 1e-5, N, s, t, f, opts))
  call check(3, 3, 1, cunufftf3d3(M, x, y, z, c, -1, 1e-5, N, s, t, u, f, opts))
  call check(1, 1, 2, cunufftf1d1many(2, M, x, c, -1, 1e-5, modes(1), f, opts))
  call check(1, 2, 2, cunufftf2d1many(2, M, x, y, c, -1, 1e-5, modes(1), modes(2), f, opts))
  call check(1, 3, 2, cunufftf3d1many(2, M, x, y, z, c, -1, 1e-5, modes(1), modes(2), modes(3), f, opts))
  call check(2, 1, 2, cunufftf1d2many(2, M, x, c, -1, 1e-5, modes(1), f, opts))
  call check(2, 2, 2, cunufftf2d2many(2, M, x, y, c, -1, 1e-5, modes(1), modes(2), f, opts))
  call check(2, 3, 2, cunufftf3d2many(2, M, x, y, z, c, -1, 1e-5, modes(1), modes(2), modes(3), f, opts))
  call check(3, 1, 2, cunufftf1d3many(2, M, x, c, -1, 1e-5, N, s, f, opts))
  call check(3, 2, 2, cunufftf2d3many(2, M, x, y, c, -1, 1e-5, N, s, t, f, opts))
  call check(3, 3, 2, cunufftf3d3many(2, M, x, y, z, c, -1, 1e-5, N, s, t, u, f, opts))

  opts%gpu_method = CUNUFFT_METHOD_GLOBAL_MEMORY
  opts%kernel_width = 9
  opts%upsampfac = 2
  opts%sort_engine = CUNUFFT_SORT_THRUST
  opts%fft_engine = CUNUFFT_FFT_CUFFT
  call expect(cunufftf_makeplan(1, 2, modes, -1, 2, 1e-5, plan, opts) == 0, "makeplan")
  call expect(cunufftf_setpts(plan, M, x, y, z, N, s, t, u) == 0, "setpts")
  call check(1, 2, 2, cunufftf_execute(plan, c, f))
  call expect(cunufftf_get_info(plan, info) == 0, "get_info")
  call expect(info%ntransf == 2 .and. info%device_id == CUNUFFT_DEVICE_HOST .and. info%kernel_width == 9 .and. &
              info%fine_grid(3) == 1 .and. info%upsampfac >= 2 .and. info%bytes > 0, "the plan's choices")
  call expect(info%sort_engine == CUNUFFT_SORT_THRUST .and. info%fft_engine == CUNUFFT_FFT_CUFFT .and. &
              info%concessions == 0, "the sort and the FFT")
  call expect(cunufftf_destroy(plan) == 0, "destroy")

  opts%double_coordinates = 1
  call check(1, 1, 1, cunufftf1d1(M, c_loc(points), c, -1, 1e-5, modes(1), f, opts))
  opts%fft_engine = CUNUFFT_FFT_LINE
  call expect(cunufftf1d1(M, c_loc(points), c, -1, 1e-5, modes(1), f, opts) == CUNUFFT_ERR_COMBINATION, &
              "the line FFT on the host")

  call run_double()
  call run_single()
  call expect(cunufft_release_caches() == 0, "release_caches")
  print "(2a)", "passed on the ", trim(merge("GPU ", "host", on_gpu))

contains

  subroutine refill()
    values = spread(input, 2, 2)
    values_single = cmplx(values, kind=c_float_complex)
  end subroutine

  subroutine point_at(single_arrays)
    logical, intent(in) :: single_arrays
    single = single_arrays
    x = merge(c_loc(points_single(1, 1)), c_loc(points(1, 1)), single)
    y = merge(c_loc(points_single(1, 2)), c_loc(points(1, 2)), single)
    z = merge(c_loc(points_single(1, 3)), c_loc(points(1, 3)), single)
    s = merge(c_loc(frequencies_single(1, 1)), c_loc(frequencies(1, 1)), single)
    t = merge(c_loc(frequencies_single(1, 2)), c_loc(frequencies(1, 2)), single)
    u = merge(c_loc(frequencies_single(1, 3)), c_loc(frequencies(1, 3)), single)
    c = merge(c_loc(values_single(1, 1)), c_loc(values(1, 1)), single)
    f = merge(c_loc(values_single(1, 2)), c_loc(values(1, 2)), single)
    call refill()
  end subroutine

  ! Compares the transform that gave `status` with its matrix, and refills the arrays.
  subroutine check(type, dim, ntransf, status)
    integer, intent(in) :: type, dim, ntransf, status
    complex(c_double_complex), allocatable :: matrix(:, :), exact(:)
    real(c_double), allocatable :: k(:, :)
    integer(c_int64_t) :: row
    integer :: axis
    character(40) :: name

    if (type == 3) then
      k = frequencies(:, :dim)
    else
      allocate (k(product(modes(:dim)), dim))
      do concurrent(row=1:size(k, 1), axis=1:dim)
        k(row, axis) = mod((row - 1) / product(modes(:axis - 1)), modes(axis)) - modes(axis) / 2
      end do
    end if
    matrix = exp((0d0, -1d0) * matmul(k, transpose(points(:, :dim))))
    if (type == 2) matrix = transpose(matrix)
    exact = [matmul(matrix, reshape(input, [size(matrix, 2), ntransf]))]

    if (single) values = values_single
    write (name, "(i0, 'd', i0, ', ntransf ', i0, ', single ', l1)") dim, type, ntransf, single
    call expect(status == 0, name)
    ! With so few outputs, the error scatters around tol by more than it does in large transforms.
    call expect(norm2(abs(values(:size(exact), merge(1, 2, type == 2)) - exact)) < &
                merge(3d-5, 3d-9, single) * norm2(abs(exact)), name)
    call refill()
  end subroutine
end program
