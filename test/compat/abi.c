/* The public structs' layouts, which released programs depend on. Compiling this as C99 is the test. */
#include <cufinufft.h>
#include <cunufft.h>
#include <cunufft_array.h>
#include <cunufft_solver.h>
#include <stddef.h>

#define SIZE(type, bytes) typedef char type##_size[sizeof(type) == (bytes) ? 1 : -1]
#define FIELD(type, name, offset, bytes)                                                                     \
  typedef char type##_##name##_place[offsetof(type, name) == (offset) && sizeof(((type*)0)->name) == (bytes) \
                                         ? 1                                                                 \
                                         : -1]
#define SHARED_OPTION(name, offset, bytes)  \
  FIELD(cunufft_opts, name, offset, bytes); \
  FIELD(cufinufft_opts, name, offset, bytes)

SIZE(cufinufft_opts, 88);
SIZE(cunufft_opts, 256);
SHARED_OPTION(upsampfac, 0, 8);
SHARED_OPTION(gpu_method, 8, 4);
SHARED_OPTION(gpu_sort, 12, 4);
SHARED_OPTION(gpu_binsizex, 16, 4);
SHARED_OPTION(gpu_binsizey, 20, 4);
SHARED_OPTION(gpu_binsizez, 24, 4);
SHARED_OPTION(gpu_obinsizex, 28, 4);
SHARED_OPTION(gpu_obinsizey, 32, 4);
SHARED_OPTION(gpu_obinsizez, 36, 4);
SHARED_OPTION(gpu_maxsubprobsize, 40, 4);
SHARED_OPTION(gpu_kerevalmeth, 44, 4);
SHARED_OPTION(gpu_spreadinterponly, 48, 4);
SHARED_OPTION(gpu_maxbatchsize, 52, 4);
SHARED_OPTION(gpu_device_id, 56, 4);
SHARED_OPTION(gpu_stream, 64, 8);
SHARED_OPTION(modeord, 72, 4);
SHARED_OPTION(gpu_np, 76, 4);
SHARED_OPTION(debug, 80, 4);
FIELD(cunufft_opts, kernel_width, 84, 4);
FIELD(cunufft_opts, gpu_no_tensor_cores, 88, 4);
FIELD(cunufft_opts, kind, 92, 4);
FIELD(cunufft_opts, scale, 96, 8);
FIELD(cunufft_opts, point_stride, 104, 4);
FIELD(cunufft_opts, target_stride, 108, 4);
FIELD(cunufft_opts, plan_adjoint, 112, 4);

SIZE(cunufft_solve_opts, 128);
FIELD(cunufft_solve_opts, lambda, 0, 8);
FIELD(cunufft_solve_opts, tolerance, 8, 8);
FIELD(cunufft_solve_opts, max_iterations, 16, 4);
FIELD(cunufft_solve_opts, regularizer, 20, 4);
FIELD(cunufft_solve_opts, use_guess, 24, 4);
FIELD(cunufft_solve_opts, progress, 32, 8);
FIELD(cunufft_solve_opts, sum_over_shares, 40, 8);
FIELD(cunufft_solve_opts, context, 48, 8);

SIZE(cunufft_solve_report, 64);
FIELD(cunufft_solve_report, outcome, 0, 4);
FIELD(cunufft_solve_report, iterations, 4, 4);
FIELD(cunufft_solve_report, residual, 8, 8);
FIELD(cunufft_solve_report, normal, 16, 4);

SIZE(cunufft_plan_info, 256);
FIELD(cunufft_plan_info, type, 0, 4);
FIELD(cunufft_plan_info, dim, 4, 4);
FIELD(cunufft_plan_info, ntransf, 8, 4);
FIELD(cunufft_plan_info, device_id, 12, 4);
FIELD(cunufft_plan_info, method, 16, 4);
FIELD(cunufft_plan_info, sorted, 20, 4);
FIELD(cunufft_plan_info, tensor_cores, 24, 4);
FIELD(cunufft_plan_info, kernel_width, 28, 4);
FIELD(cunufft_plan_info, batch_size, 32, 4);
FIELD(cunufft_plan_info, bin_size, 36, 12);
FIELD(cunufft_plan_info, fine_grid, 48, 24);
FIELD(cunufft_plan_info, upsampfac, 72, 8);
FIELD(cunufft_plan_info, estimated_error, 80, 8);
FIELD(cunufft_plan_info, bytes, 88, 8);

SIZE(cunufft_array, 56);
FIELD(cunufft_array, data, 0, 8);
FIELD(cunufft_array, shape, 8, 32);
FIELD(cunufft_array, element, 40, 4);
FIELD(cunufft_array, gpu_device_id, 44, 4);
FIELD(cunufft_array, gpu_stream, 48, 8);

SIZE(cunufft_maximum, 32);
FIELD(cunufft_maximum, value, 0, 8);
FIELD(cunufft_maximum, position, 8, 24);
