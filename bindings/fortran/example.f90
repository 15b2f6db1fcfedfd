! A 2D type 1 transform, checked against the direct sum.
! Usage: example [host]    It runs on GPU 0, or with `host` on the CPU.
program example
  use, intrinsic :: iso_c_binding
  use cunufft
  implicit none

  ! With plain gfortran, GPU memory comes from the CUDA runtime's C functions.
  interface
    integer(c_int) function cudaMalloc(address, bytes) bind(c, name="cudaMalloc")
      import
      type(c_ptr), intent(out) :: address
      integer(c_size_t), value :: bytes
    end function
    integer(c_int) function cudaMemcpy(to, from, bytes, direction) bind(c, name="cudaMemcpy")
      import
      type(c_ptr), value :: to, from
      integer(c_size_t), value :: bytes
      integer(c_int), value :: direction
    end function
    integer(c_int) function cudaFree(address) bind(c, name="cudaFree")
      import
      type(c_ptr), value :: address
    end function
  end interface
  integer(c_int), parameter :: cudaMemcpyDefault = 4

  integer(c_int64_t), parameter :: M = 5000, N1 = 48, N2 = 32
  real(c_double), parameter :: pi = acos(-1d0), tol = 1d-9
  real(c_double), target, save :: x(M), y(M)
  ! Fortran's array order is the library's, so the bounds can be the mode numbers.
  complex(c_double_complex), target, save :: c(M), f(-N1 / 2:N1 / 2 - 1, -N2 / 2:N2 / 2 - 1)
  complex(c_double_complex) :: exact(-N1 / 2:N1 / 2 - 1, -N2 / 2:N2 / 2 - 1)
  type(c_ptr) :: plan, device_x, device_y, device_c, device_f
  type(cunufft_opts) :: opts
  real(c_double) :: error
  integer(c_int64_t) :: k1, k2
  character(16) :: place
  logical :: on_host

  call get_command_argument(1, place)
  on_host = place == "host"
  if (.not. on_host .and. place /= "") error stop "usage: example [host]"

  call random_init(repeatable=.true., image_distinct=.false.)
  call random_number(x)
  call random_number(y)
  c = cmplx(x - 0.5d0, y - 0.5d0, c_double_complex)
  call random_number(x)
  call random_number(y)
  x = pi * (2 * x - 1)
  y = pi * (2 * y - 1)

  call cunufft_default_opts(opts)
  if (on_host) opts%gpu_device_id = CUNUFFT_DEVICE_HOST
  call check(cunufft_makeplan(1, 2, [N1, N2], +1, 1, tol, plan, opts))

  device_x = to_device(c_loc(x), c_sizeof(x))
  device_y = to_device(c_loc(y), c_sizeof(y))
  device_c = to_device(c_loc(c), c_sizeof(c))
  device_f = to_device(c_loc(f), c_sizeof(f))
  call check(cunufft_setpts(plan, M, device_x, device_y, c_null_ptr, 0_c_int64_t, c_null_ptr, c_null_ptr, c_null_ptr))
  call check(cunufft_execute(plan, device_c, device_f))
  call check(cunufft_destroy(plan))

  if (.not. on_host) then
    if (cudaMemcpy(c_loc(f), device_f, c_sizeof(f), cudaMemcpyDefault) /= 0) error stop "cudaMemcpy failed"
    if (any([cudaFree(device_x), cudaFree(device_y), cudaFree(device_c), cudaFree(device_f)] /= 0)) then
      error stop "cudaFree failed"
    end if
  end if

  do concurrent(k1=-N1 / 2:N1 / 2 - 1, k2=-N2 / 2:N2 / 2 - 1)
    exact(k1, k2) = sum(c * exp((0d0, 1d0) * (k1 * x + k2 * y)))
  end do
  error = norm2(abs(f - exact)) / norm2(abs(exact))
  print "('2D type 1 on the ', a, ': relative error', es9.2, ' for tol', es8.1)", &
    trim(merge("host", "GPU ", on_host)), error, tol
  if (.not. error <= tol) error stop "the error is above tol"

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status == CUNUFFT_SUCCESS) return
    print "(a)", cunufft_last_error()
    stop status, quiet=.true.
  end subroutine

  ! The host device works on the program's own arrays, and the GPU on copies.
  type(c_ptr) function to_device(array, bytes) result(address)
    type(c_ptr), intent(in) :: array
    integer(c_size_t), intent(in) :: bytes
    address = array
    if (on_host) return
    if (cudaMalloc(address, bytes) /= 0) error stop "cudaMalloc failed"
    if (cudaMemcpy(address, array, bytes, cudaMemcpyDefault) /= 0) error stop "cudaMemcpy failed"
  end function
end program
