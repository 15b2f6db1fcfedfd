! cunufft for Fortran 2018: `use cunufft`. The names and their meanings are those of cunufft.h.
!
! Plans and arrays are type(c_ptr), since the arrays are on the plan's device. `opts` is optional.

module cunufft_types
  use, intrinsic :: iso_c_binding, only: c_double, c_int, c_int64_t, c_ptr
  implicit none
  private :: c_double, c_int, c_int64_t, c_ptr

  enum, bind(c)
    enumerator :: CUNUFFT_SUCCESS = 0, CUNUFFT_ERR_GRID_TOO_LARGE = 2, CUNUFFT_ERR_UPSAMPFAC_TOO_SMALL = 7
    enumerator :: CUNUFFT_ERR_UPSAMPFAC_NOT_FITTED = 8, CUNUFFT_ERR_NTRANSF = 9, CUNUFFT_ERR_TYPE = 10
    enumerator :: CUNUFFT_ERR_ALLOC = 11, CUNUFFT_ERR_DIM = 12, CUNUFFT_ERR_SIZE = 14, CUNUFFT_ERR_CUDA = 15
    enumerator :: CUNUFFT_ERR_PLAN = 16, CUNUFFT_ERR_METHOD = 17, CUNUFFT_ERR_BINSIZE = 18
    enumerator :: CUNUFFT_ERR_SHARED_MEMORY = 19, CUNUFFT_ERR_POINT_COUNT = 20, CUNUFFT_ERR_ARGUMENT = 21
    enumerator :: CUNUFFT_ERR_INTERNAL = 25
  end enum

  enum, bind(c)
    enumerator :: CUNUFFT_METHOD_AUTO = 0, CUNUFFT_METHOD_GLOBAL_MEMORY = 1, CUNUFFT_METHOD_SHARED_MEMORY = 2
    enumerator :: CUNUFFT_METHOD_REGISTER_WINDOW = 3, CUNUFFT_METHOD_DIRECT = 16
  end enum

  integer(c_int), parameter :: CUNUFFT_DEVICE_HOST = -100

  type, bind(c) :: cunufft_opts
    real(c_double) :: upsampfac
    integer(c_int) :: gpu_method, gpu_sort
    integer(c_int) :: gpu_binsizex, gpu_binsizey, gpu_binsizez
    integer(c_int) :: gpu_obinsizex, gpu_obinsizey, gpu_obinsizez
    integer(c_int) :: gpu_maxsubprobsize, gpu_kerevalmeth, gpu_spreadinterponly, gpu_maxbatchsize, gpu_device_id
    type(c_ptr) :: gpu_stream
    integer(c_int) :: modeord, gpu_np, debug, kernel_width, gpu_no_tensor_cores
    integer(c_int) :: reserved(41)
  end type

  type, bind(c) :: cunufft_plan_info
    integer(c_int) :: type, dim, ntransf, device_id, method, sorted, tensor_cores, kernel_width, batch_size
    integer(c_int) :: bin_size(3)
    integer(c_int64_t) :: fine_grid(3)
    real(c_double) :: upsampfac, estimated_error
    integer(c_int64_t) :: bytes
    integer(c_int64_t) :: reserved(20)
  end type
end module

module cunufft_double
  use, intrinsic :: iso_c_binding
  use cunufft_types
  implicit none
  private
  integer, parameter :: real_kind = c_double
  include "cunufft_signatures.inc"

  procedure(makeplan), bind(c), public :: cunufft_makeplan
  procedure(setpts), bind(c), public :: cunufft_setpts
  procedure(execute), bind(c), public :: cunufft_execute
  procedure(destroy), bind(c), public :: cunufft_destroy
  procedure(get_info), bind(c), public :: cunufft_get_info
  procedure(modes_1d), bind(c), public :: cunufft1d1, cunufft1d2
  procedure(frequencies_1d), bind(c), public :: cunufft1d3
  procedure(modes_2d), bind(c), public :: cunufft2d1, cunufft2d2
  procedure(frequencies_2d), bind(c), public :: cunufft2d3
  procedure(modes_3d), bind(c), public :: cunufft3d1, cunufft3d2
  procedure(frequencies_3d), bind(c), public :: cunufft3d3
  procedure(modes_1d_many), bind(c), public :: cunufft1d1many, cunufft1d2many
  procedure(frequencies_1d_many), bind(c), public :: cunufft1d3many
  procedure(modes_2d_many), bind(c), public :: cunufft2d1many, cunufft2d2many
  procedure(frequencies_2d_many), bind(c), public :: cunufft2d3many
  procedure(modes_3d_many), bind(c), public :: cunufft3d1many, cunufft3d2many
  procedure(frequencies_3d_many), bind(c), public :: cunufft3d3many
end module

module cunufft_single
  use, intrinsic :: iso_c_binding
  use cunufft_types
  implicit none
  private
  integer, parameter :: real_kind = c_float
  include "cunufft_signatures.inc"

  procedure(makeplan), bind(c), public :: cunufftf_makeplan
  procedure(setpts), bind(c), public :: cunufftf_setpts
  procedure(execute), bind(c), public :: cunufftf_execute
  procedure(destroy), bind(c), public :: cunufftf_destroy
  procedure(get_info), bind(c), public :: cunufftf_get_info
  procedure(modes_1d), bind(c), public :: cunufftf1d1, cunufftf1d2
  procedure(frequencies_1d), bind(c), public :: cunufftf1d3
  procedure(modes_2d), bind(c), public :: cunufftf2d1, cunufftf2d2
  procedure(frequencies_2d), bind(c), public :: cunufftf2d3
  procedure(modes_3d), bind(c), public :: cunufftf3d1, cunufftf3d2
  procedure(frequencies_3d), bind(c), public :: cunufftf3d3
  procedure(modes_1d_many), bind(c), public :: cunufftf1d1many, cunufftf1d2many
  procedure(frequencies_1d_many), bind(c), public :: cunufftf1d3many
  procedure(modes_2d_many), bind(c), public :: cunufftf2d1many, cunufftf2d2many
  procedure(frequencies_2d_many), bind(c), public :: cunufftf2d3many
  procedure(modes_3d_many), bind(c), public :: cunufftf3d1many, cunufftf3d2many
  procedure(frequencies_3d_many), bind(c), public :: cunufftf3d3many
end module

module cunufft
  use, intrinsic :: iso_c_binding, only: c_char, c_f_pointer, c_int, c_ptr, c_size_t
  use cunufft_types
  use cunufft_double
  use cunufft_single
  implicit none
  private :: c_char, c_f_pointer, c_int, c_ptr, c_size_t, to_string

  interface
    subroutine cunufft_default_opts(opts) bind(c)
      import
      type(cunufft_opts), intent(out) :: opts
    end subroutine

    integer(c_int) function cunufft_release_caches() bind(c)
      import
    end function

    integer(c_int) function cunufft_version() bind(c)
      import
    end function
  end interface

contains

  function cunufft_status_string(status) result(text)
    integer(c_int), intent(in) :: status
    character(:), allocatable :: text
    interface
      type(c_ptr) function status_string(status) bind(c, name="cunufft_status_string")
        import
        integer(c_int), value :: status
      end function
    end interface
    text = to_string(status_string(status))
  end function

  function cunufft_last_error() result(text)
    character(:), allocatable :: text
    interface
      type(c_ptr) function last_error() bind(c, name="cunufft_last_error")
        import
      end function
    end interface
    text = to_string(last_error())
  end function

  function to_string(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    interface
      integer(c_size_t) function strlen(address) bind(c)
        import
        type(c_ptr), value :: address
      end function
    end interface
    call c_f_pointer(address, letters, [strlen(address)])
    text = transfer(letters, repeat(" ", size(letters)))
  end function
end module
