/* cunufft: non-uniform fast Fourier transforms on NVIDIA GPUs. C99.
 *
 * With s = +1 for iflag >= 0 and -1 otherwise, and no normalisation:
 *
 *   type 1   f[k] = sum_j c[j] exp(s i k . x_j)      points to modes
 *   type 2   c[j] = sum_k f[k] exp(s i k . x_j)      modes to points
 *   type 3   f[k] = sum_j c[j] exp(s i t_k . x_j)    points to real frequencies t_k
 *
 * On an axis of N modes, k runs from -floor(N/2) to floor((N-1)/2). x is the fastest axis of f, and
 * the transform's index is the slowest of c and f. Types 1 and 2 take any finite coordinate, with
 * period 2 pi.
 *
 * A transform takes four steps: makeplan, setpts, execute, destroy. Functions that start with
 * `cunufft_` work in double precision, and their `cunufftf_` twins in single.
 *
 * Arrays are in memory that the plan's device can read. A complex array holds (re, im) pairs of the
 * plan's precision, so cuFloatComplex, float _Complex and std::complex<float> all fit; on a GPU it
 * must be aligned to one pair. An array with no elements may be null.
 *
 * No function exits, throws or prints (unless `debug` is set). Each restores the caller's current
 * device and leaves no CUDA error set. Threads may use different plans at once, but not one plan.
 */
#ifndef CUNUFFT_H
#define CUNUFFT_H

#include <stdint.h>

#define CUNUFFT_VERSION_MAJOR 0
#define CUNUFFT_VERSION_MINOR 3
#define CUNUFFT_VERSION_PATCH 0
/** The header's version, in the form that cunufft_version() returns. */
#define CUNUFFT_VERSION (CUNUFFT_VERSION_MAJOR * 10000 + CUNUFFT_VERSION_MINOR * 100 + CUNUFFT_VERSION_PATCH)

#ifdef __cplusplus
extern "C" {
#endif

/** Statuses, with cuFINUFFT's numbers. cunufft_last_error() describes the failure in full. */
enum {
  CUNUFFT_SUCCESS = 0,
  CUNUFFT_ERR_GRID_TOO_LARGE = 2,       /**< The fine grid is past a limit. */
  CUNUFFT_ERR_UPSAMPFAC_TOO_SMALL = 7,  /**< upsampfac is neither 0 nor above 1; gpu_kerevalmeth = 0. */
  CUNUFFT_ERR_UPSAMPFAC_NOT_FITTED = 8, /**< The same, with gpu_kerevalmeth = 1. */
  CUNUFFT_ERR_NTRANSF = 9,              /**< ntransf is below 1. */
  CUNUFFT_ERR_TYPE = 10,                /**< type is not 1, 2 or 3. */
  CUNUFFT_ERR_ALLOC = 11,               /**< Memory ran out. */
  CUNUFFT_ERR_DIM = 12,                 /**< dim is not 1, 2 or 3. */
  CUNUFFT_ERR_SIZE = 14,                /**< A mode count is below 1, or a size is too large. */
  CUNUFFT_ERR_CUDA = 15,                /**< A CUDA call failed, or there is no such device. */
  CUNUFFT_ERR_PLAN = 16,                /**< The plan is null, destroyed or of the other precision. */
  CUNUFFT_ERR_METHOD = 17,              /**< gpu_method names no method. */
  CUNUFFT_ERR_BINSIZE = 18,             /**< A bin size is below -1. */
  CUNUFFT_ERR_SHARED_MEMORY = 19,       /**< The caller's bin sizes exceed shared memory. */
  CUNUFFT_ERR_POINT_COUNT = 20,         /**< A point count is negative. */
  CUNUFFT_ERR_ARGUMENT = 21,            /**< Another bad argument, or execute without points. */
  CUNUFFT_ERR_INTERNAL = 25,            /**< A fault in the library. */
  /* From 100 on, the numbers are cunufft's own. */
  CUNUFFT_ERR_COMBINATION = 100,   /**< Arguments or options that are each valid do not go together. */
  CUNUFFT_ERR_NOT_CONVERGED = 101, /**< A solve reached its iteration limit before its tolerance. */
  CUNUFFT_ERR_SINGULAR = 102,      /**< A solve met a direction in which its system is singular. */
  CUNUFFT_ERR_NOT_FINITE = 103,    /**< A solve met a NaN or an infinity. */
  CUNUFFT_ERR_RANK = 104           /**< Another process failed or disagreed, or a sum over them failed. */
};

/** Values of `gpu_method`. 4 also means automatic. */
enum {
  CUNUFFT_METHOD_AUTO = 0,            /**< The planner's pick. */
  CUNUFFT_METHOD_GLOBAL_MEMORY = 1,   /**< On the grid itself: GM, or GM-sort with gpu_sort = 1. */
  CUNUFFT_METHOD_SHARED_MEMORY = 2,   /**< SM: a block per subproblem, on a shared-memory tile. */
  CUNUFFT_METHOD_REGISTER_WINDOW = 3, /**< RW: a window of the grid slides along in registers. */
  CUNUFFT_METHOD_DIRECT = 16          /**< The sum as written, with no grid. */
};

/** Values of `sort_engine`: what puts the points in bin order. */
enum {
  CUNUFFT_SORT_AUTO = 0,   /**< The planner's pick, which may be not to sort. */
  CUNUFFT_SORT_THRUST = 1, /**< thrust::stable_sort_by_key. */
  CUNUFFT_SORT_BUCKET = 2  /**< The library's two-pass counting sort: on a GPU, for shared points. */
};

/** Values of `fft_engine`: what transforms the fine grid. */
enum {
  CUNUFFT_FFT_AUTO = 0,  /**< The planner's pick. */
  CUNUFFT_FFT_CUFFT = 1, /**< cuFFT. KissFFT stands in for it on the host device. */
  CUNUFFT_FFT_LINE = 2   /**< The library's pruned FFT: on a GPU, for 13,824 cells an axis, or more in 1D. */
};

/** Bits of `concessions`: the contracts that setpts gave up for want of memory. */
enum {
  /** The grid is not the usual one, so results match another plan's to tol, and not to rounding. */
  CUNUFFT_CONCEDED_OPERATOR = 1,
  /** Rounding and the worst mode may pass their usual bounds, and estimated_error may pass tol. */
  CUNUFFT_CONCEDED_ACCURACY = 2,
  /** execute reads the caller's coordinates. Only the `cufinufft` functions concede this. */
  CUNUFFT_CONCEDED_COPY = 4
};

/** Values of `kind`: what c and f hold in types 1 and 2. Type 3 is always complex. */
enum {
  CUNUFFT_KIND_COMPLEX = 0,
  /** c is real. f is the half spectrum: complex, with k_x = 0 to floor(N1/2) along x, in that order
   *  whatever `modeord` is, and with the usual modes along y and z. Type 1 is the usual sum. Type 2 is
   *  c[j] = sum_k w(k_x) Re(f[k] exp(s i k . x_j)), where w is 1 for k_x = 0 and for k_x = N1/2 with N1
   *  even, and otherwise 2: each other mode stands for its mirror image too, as in a real inverse FFT. */
  CUNUFFT_KIND_REAL = 1,
  /** c and f are real. Type 2 is c[j] = sum_k f[k] prod_d cos(k_d x_jd), with k_d from 0 to N_d - 1, and
   *  type 1 is its transpose. `iflag` and `modeord` have no effect. */
  CUNUFFT_KIND_COSINE = 2,
  /** The same with sines, and k_d from 1 to N_d. */
  CUNUFFT_KIND_SINE = 3
};

/** A `gpu_device_id` that runs the plan on the CPU and on host arrays: a slow, true reference. */
#define CUNUFFT_DEVICE_HOST (-100)

/** Options. Fill them with cunufft_default_opts(), then change what you need. The size is fixed. */
typedef struct cunufft_opts {
  /** Fine-grid cells for each mode along an axis, at least: any value above 1. 0: automatic. */
  double upsampfac;
  /** A CUNUFFT_METHOD_ value. The host device runs methods 2 and 3 as GM-sort. */
  int gpu_method;
  /** With gpu_method = 1: whether points are visited in bin order (1, the default) or as given (0). */
  int gpu_sort;
  /** Cells along each axis of a sorting bin, for methods 1 to 3. 0 or -1: automatic. Method 3 takes
   *  them as upper limits, since a bin and the kernel must fit in its window. */
  int gpu_binsizex, gpu_binsizey, gpu_binsizez;
  /** Accepted for cuFINUFFT's sake, and ignored. */
  int gpu_obinsizex, gpu_obinsizey, gpu_obinsizez;
  /** With gpu_method = 2: the most points that a block takes on one tile. Default 1024; 0: automatic. */
  int gpu_maxsubprobsize;
  /** 1 (default): polynomial pieces. 0: the exponential-of-semicircle kernel, by its formula. */
  int gpu_kerevalmeth;
  /** 1: types 1 and 2 only spread or interpolate, on a grid of exactly `modes` cells, with
   *  cuFINUFFT's kernel. upsampfac then only shapes the kernel, and 0 and 1 stand for 2. */
  int gpu_spreadinterponly;
  /** The most transforms whose fine grids are held at once; fewer if memory is short. 0: automatic. */
  int gpu_maxbatchsize;
  /** The CUDA device's number (0 is device 0, not the current one), or CUNUFFT_DEVICE_HOST. */
  int gpu_device_id;
  /** The cudaStream_t that orders all of the plan's work; it must last as long as it is the plan's.
   *  Null: the legacy default stream. */
  void* gpu_stream;
  /** Types 1 and 2. 0: modes ascend from -floor(N/2). 1: FFT order, with mode 0 first. */
  int modeord;
  /** Accepted for cuFINUFFT's sake, and ignored. */
  int gpu_np;
  /** Above 0: setpts prints what the planner chose to stderr. */
  int debug;
  /** The kernel's width in cells, 2 to 16, whatever error it gives. 0: the narrowest that meets tol. */
  int kernel_width;
  /** 1: never use tensor cores. 0: use them where they are faster and tol allows for their rounding. */
  int gpu_no_tensor_cores;
  /** A CUNUFFT_KIND_ value. */
  int kind;
  /** Multiplies the output, of the adjoint too, at no cost. 0 stands for 1. */
  double scale;
  /** Reals from one point's coordinate to the next, in x, y and z, and in s, t and u. 0 stands for 1.
   *  For an array p of (x, y, z) triples, pass p, p + 1 and p + 2 with a stride of 3. */
  int point_stride, target_stride;
  /** 1: choose the settings for execute and execute_adjoint together. 0: for execute alone; the adjoint
   *  then works as well, but may be slower. */
  int plan_adjoint;
  /** A CUNUFFT_SORT_ and a CUNUFFT_FFT_ value. One that cannot serve the problem gives
   *  CUNUFFT_ERR_COMBINATION, from makeplan or from setpts. */
  int sort_engine, fft_engine;
  /** 1: the coordinate arrays given to a `cunufftf_` function hold doubles, so cast their pointers. The
   *  values stay single. It has no effect in double precision. */
  int double_coordinates;
  /** 1: the same inputs, options, build and GPU model give the same bits on every run. Where memory is short,
   *  setpts then fails rather than economise. CUNUFFT_REPRODUCIBLE=1 in the environment turns it on too. */
  int reproducible;
  /** 1: setpts times schedules on its points, for about 50 executes, and waits. The process keeps the winner
   *  for like problems. CUNUFFT_TUNE=1 in the environment turns it on too, in plans that are not
   *  reproducible. */
  int tune;
  /** Room for later options. Must be zero. */
  int reserved[30];
} cunufft_opts;

/** What a plan chose. The planner runs in setpts: before it, all is 0 from `method` on. For type 3
 *  the choices are those of the step that spreads the sources. The size is fixed. */
typedef struct cunufft_plan_info {
  int type, dim, ntransf;
  int device_id;        /**< As in the options. */
  int method;           /**< A CUNUFFT_METHOD_ value other than automatic. */
  int sorted;           /**< 1 if the points are stored in bin order. */
  int tensor_cores;     /**< 1 if the method runs on tensor cores. */
  int kernel_width;     /**< In cells; 0 for a direct sum. */
  int batch_size;       /**< Transforms that are computed together. */
  int bin_size[3];      /**< In cells; 0 for a direct sum. */
  int64_t fine_grid[3]; /**< In cells: 1 along unused axes, 0 for a direct sum. */
  double upsampfac;     /**< The least ratio of cells to modes over the axes; 0 for a direct sum. */
  double
      estimated_error;  /**< Modelled relative l2 error on random data; above tol if that is out of reach. */
  int64_t bytes;        /**< Memory that the plan holds on its device. */
  int sort_engine;      /**< A CUNUFFT_SORT_ value; 0 if the points are not sorted. */
  int fft_engine;       /**< A CUNUFFT_FFT_ value; 0 if there is no FFT. */
  int64_t concessions;  /**< CUNUFFT_CONCEDED_ bits; 0 unless memory was short. */
  int64_t reserved[18]; /**< Zero. */
} cunufft_plan_info;

typedef struct cunufft_plan_s* cunufft_plan;   /**< A double-precision plan. */
typedef struct cunufftf_plan_s* cunufftf_plan; /**< A single-precision plan. */

/** Sets gpu_sort = 1, gpu_kerevalmeth = 1, gpu_maxsubprobsize = 1024 and all else to 0. */
void cunufft_default_opts(cunufft_opts* opts);

/** Makes a plan for `ntransf` transforms that share their points. On failure *plan is null.
 *
 *  `modes` holds `dim` mode counts, x first; type 3 never reads it. `tol` is the relative l2 error
 *  wanted; one that the precision cannot reach gives the best that it can. `opts` may be null. */
int cunufft_makeplan(int type, int dim, const int64_t* modes, int iflag, int ntransf, double tol,
                     cunufft_plan* plan, const cunufft_opts* opts);
int cunufftf_makeplan(int type, int dim, const int64_t* modes, int iflag, int ntransf, float tol,
                      cunufftf_plan* plan, const cunufft_opts* opts);

/** Gives the plan M points (x, y, z), and for type 3 N frequencies (s, t, u), in place of any it had.
 *
 *  Arguments that the plan's type and dimension do not use are never read. Counts go up to 2^31 - 1.
 *  The plan keeps its own copy, made in stream order. In types 1 and 2, a coordinate that is not finite
 *  gives NaN in the output. Type 3 waits for the points' range, and refuses such a coordinate.
 *
 *  The call also loads the kernels of execute and its adjoint. CUDA may wait for the GPU the first time
 *  that a process loads one. Otherwise types 1 and 2 wait only to tune, if memory is short, or if the GPU has
 *  no memory pools.
 *
 *  After a failure the plan has no points, and execute's message repeats the cause. */
int cunufft_setpts(cunufft_plan plan, int64_t M, const double* x, const double* y, const double* z, int64_t N,
                   const double* s, const double* t, const double* u);
int cunufftf_setpts(cunufftf_plan plan, int64_t M, const float* x, const float* y, const float* z, int64_t N,
                    const float* s, const float* t, const float* u);

/** The same for transforms that each have their own points. M and N are host arrays of ntransf counts,
 *  which may be 0. The coordinates, and later the values, of each transform follow those of the one
 *  before with no gap. The counts plus ntransf may add up to 2^31 - 1. N is read only in type 3. */
int cunufft_setpts_each(cunufft_plan plan, const int64_t* M, const double* x, const double* y,
                        const double* z, const int64_t* N, const double* s, const double* t, const double* u);
int cunufftf_setpts_each(cunufftf_plan plan, const int64_t* M, const float* x, const float* y, const float* z,
                         const int64_t* N, const float* s, const float* t, const float* u);

/** Computes the transforms: types 1 and 3 read c and write f, and type 2 reads f and writes c.
 *
 *  For each transform, c holds M values, and f one for each mode or frequency. The call
 *  queues its work on the plan's stream, allocates nothing, never waits and can be captured in a
 *  CUDA graph, which stays valid until the next setpts or destroy. */
int cunufft_execute(cunufft_plan plan, void* c, void* f);
int cunufftf_execute(cunufftf_plan plan, void* c, void* f);

/** Applies the adjoint of execute, on the same terms: types 1 and 3 read f and write c, and type 2 reads
 *  c and writes f. For complex data that is the opposite transform with the opposite sign. For real data it
 *  is the adjoint in the inner product Re(sum conj(a) b), so only a type 2 plan applies the weights w. */
int cunufft_execute_adjoint(cunufft_plan plan, void* c, void* f);
int cunufftf_execute_adjoint(cunufftf_plan plan, void* c, void* f);

/** Moves the plan to another cudaStream_t of its device, and makes that wait for all the work now on the
 *  old one, which may then be destroyed. If only one of the two is being captured in a graph, there is
 *  no such wait. It does nothing on the host device. */
int cunufft_set_stream(cunufft_plan plan, void* stream);
int cunufftf_set_stream(cunufftf_plan plan, void* stream);

/** Frees the plan, in stream order: its work may still be pending, and its arrays in use. It waits only on
 *  a GPU without memory pools. */
int cunufft_destroy(cunufft_plan plan);
int cunufftf_destroy(cunufftf_plan plan);

/** Reports what the plan chose. */
int cunufft_get_info(cunufft_plan plan, cunufft_plan_info* info);
int cunufftf_get_info(cunufftf_plan plan, cunufft_plan_info* info);

/** Returns the pooled memory and the cuFFT plans that no plan is using to the driver. It first waits
 *  for the devices that the library has used. */
int cunufft_release_caches(void);

/** The library's version: 10000 major + 100 minor + patch. */
int cunufft_version(void);

/** A short, static description of any status. */
const char* cunufft_status_string(int status);

/** The cause of the calling thread's latest failure, with the argument and its value; "" if it has
 *  had none. The text lasts until that thread's next failure. */
const char* cunufft_last_error(void);

#ifdef __cplusplus
}
#endif

#include "cunufft_one_shot.h"

#endif /* CUNUFFT_H */
