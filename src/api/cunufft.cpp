// The native C API.
#include <cunufft.h>

#include <cstdio>
#include <vector>

#include "api/arguments.hpp"
#include "api/boundary.hpp"
#include "api/handles.hpp"
#include "plan/gridding_choices.hpp"
#include "plan/plan.hpp"

static_assert(sizeof(cunufft_opts) == 256 && sizeof(cunufft_plan_info) == 256, "the ABI only grows");

namespace cunufft {
namespace {

template <class T>
struct PlanEntry {
  static constexpr const char* noun = "plan";
  static constexpr uintptr_t first_handle = uintptr_t{0xc0ff7} << 28;

  Plan<T> plan;
  Strides strides;
  bool debug;
};

using Plans = Handles<PlanEntry>;

template <class T>
cunufft_plan_info info_of(const Plan<T>& plan) {
  cunufft_plan_info info{};
  info.type = plan.problem().type;
  info.dim = plan.problem().dim;
  info.ntransf = plan.problem().transforms;
  info.device_id = plan.executor().device;
  info.bytes = plan.bytes();
  if (!plan.has_points()) return info;
  const Settings& settings = plan.settings();
  const GriddingSettings& gridding = settings.points.forward;
  info.method = static_cast<int>(gridding.method);
  info.batch_size = settings.batch;
  info.estimated_error = settings.error;
  if (gridding.method == Method::direct) return info;
  info.sorted = gridding.sorted;
  info.tensor_cores = arithmetic_of(gridding) != Arithmetic::fma;
  info.kernel_width = gridding.kernel.width;
  info.upsampfac = settings.upsampling;
  std::ranges::copy(gridding.bin, info.bin_size);
  std::ranges::copy(gridding.grid, info.fine_grid);
  return info;
}

void print(const cunufft_plan_info& info) {
  std::fprintf(stderr,
               "[cunufft] %dD type %d: method %d, sorted %d, tensor cores %d, width %d, upsampfac %.3g, grid "
               "%ld x %ld x %ld, "
               "bins %d x %d x %d, batch %d, estimated error %.2g, %ld bytes\n",
               info.dim, info.type, info.method, info.sorted, info.tensor_cores, info.kernel_width,
               info.upsampfac, info.fine_grid[0], info.fine_grid[1], info.fine_grid[2], info.bin_size[0],
               info.bin_size[1], info.bin_size[2], info.batch_size, info.estimated_error, info.bytes);
}

template <class T, class Handle>
int makeplan(int type, int dim, const int64_t* modes, int iflag, int ntransf, T tol, Handle* handle,
             const cunufft_opts* given) {
  return guarded([&] {
    Plans::clear(handle);
    const cunufft_opts options = options_or_defaults(given);
    const Request<T> request = checked_request(type, dim, modes, iflag, ntransf, tol, options);
    std::unique_ptr<PlanEntry<T>> entry(
        new PlanEntry<T>{Plan<T>(request), checked_strides(options), options.debug > 0});
    *handle = Plans::instance().add<Handle>(std::move(entry));
  });
}

/// setpts gives `count`, and setpts_each `counts`.
template <class T>
struct GivenPoints {
  int64_t count;
  const int64_t* counts;
  std::array<const T*, 3> axes;
};

template <class T>
int setpts(const void* handle, bool each, GivenPoints<T> points, GivenPoints<T> targets) {
  return guarded([&] {
    auto& [plan, strides, debug] = Plans::instance().find<T>(handle);
    const DeviceScope scope(plan.executor().device);
    const Problem& problem = plan.problem();
    plan.drop_points();
    if (problem.type != 3) targets = {};
    std::vector<int> point_starts, target_starts;
    if (each) {
      point_starts = checked_starts(problem, "M", points.counts, points.count);
      if (problem.type == 3) target_starts = checked_starts(problem, "N", targets.counts, targets.count);
    } else {
      check_counts(problem, points.count, targets.count);
    }
    Coordinates<T> xyz =
        checked_coordinates(plan.executor(), problem.dim, points.count, points.axes, "xyz", strides.points);
    Coordinates<T> stu = checked_coordinates(plan.executor(), problem.dim, targets.count, targets.axes, "stu",
                                             strides.targets);
    xyz.starts = point_starts;
    stu.starts = target_starts;
    plan.set_points(xyz, stu);
    if (debug) print(info_of(plan));
  });
}

template <class T>
int execute(const void* handle, void* c, void* f, bool is_adjoint) {
  return guarded([&] {
    const Plan<T>& plan = Plans::instance().find<T>(handle).plan;
    if (!plan.has_points())
      fail(CUNUFFT_ERR_ARGUMENT, "execute needs points, and setpts has not been called or has failed");
    const DeviceScope scope(plan.executor().device);
    const Request<T>& request = plan.request();
    const int all = request.problem.transforms;
    check_array(plan.executor(), "c", c, request.c_before(all), request.c_element_bytes(), sizeof(T));
    check_array(plan.executor(), "f", f, request.f_before(all), request.f_element_bytes(), sizeof(T));
    plan.execute(c, f, is_adjoint);
  });
}

template <class T>
int set_stream(const void* handle, void* stream) {
  return guarded([&] {
    Plan<T>& plan = Plans::instance().find<T>(handle).plan;
    const DeviceScope scope(plan.executor().device);
    plan.set_stream(static_cast<cudaStream_t>(stream));
  });
}

template <class T>
int destroy(const void* handle) {
  return guarded([&] {
    auto entry = Plans::instance().remove<T>(handle);
    const DeviceScope scope(entry->plan.executor().device);
    entry.reset();
  });
}

template <class T>
int get_info(const void* handle, cunufft_plan_info* info) {
  return guarded([&] {
    const Plan<T>& plan = Plans::instance().find<T>(handle).plan;
    if (info == nullptr) fail(CUNUFFT_ERR_ARGUMENT, "info is null");
    *info = info_of(plan);
  });
}

}  // namespace
}  // namespace cunufft

void cunufft_default_opts(cunufft_opts* opts) {
  if (opts == nullptr) return;
  *opts = {};
  opts->gpu_sort = 1;
  opts->gpu_kerevalmeth = 1;
  opts->gpu_maxsubprobsize = 1024;
}

#define CUNUFFT_DEFINE_STEPS(prefix, T)                                                                      \
  int prefix##_makeplan(int type, int dim, const int64_t* modes, int iflag, int ntransf, T tol,              \
                        prefix##_plan* plan, const cunufft_opts* opts) {                                     \
    return cunufft::makeplan(type, dim, modes, iflag, ntransf, tol, plan, opts);                             \
  }                                                                                                          \
  int prefix##_setpts(prefix##_plan plan, int64_t M, const T* x, const T* y, const T* z, int64_t N,          \
                      const T* s, const T* t, const T* u) {                                                  \
    return cunufft::setpts<T>(plan, false, {M, nullptr, {x, y, z}}, {N, nullptr, {s, t, u}});                \
  }                                                                                                          \
  int prefix##_setpts_each(prefix##_plan plan, const int64_t* M, const T* x, const T* y, const T* z,         \
                           const int64_t* N, const T* s, const T* t, const T* u) {                           \
    return cunufft::setpts<T>(plan, true, {0, M, {x, y, z}}, {0, N, {s, t, u}});                             \
  }                                                                                                          \
  int prefix##_execute(prefix##_plan plan, void* c, void* f) {                                               \
    return cunufft::execute<T>(plan, c, f, false);                                                           \
  }                                                                                                          \
  int prefix##_execute_adjoint(prefix##_plan plan, void* c, void* f) {                                       \
    return cunufft::execute<T>(plan, c, f, true);                                                            \
  }                                                                                                          \
  int prefix##_set_stream(prefix##_plan plan, void* stream) { return cunufft::set_stream<T>(plan, stream); } \
  int prefix##_destroy(prefix##_plan plan) { return cunufft::destroy<T>(plan); }                             \
  int prefix##_get_info(prefix##_plan plan, cunufft_plan_info* info) {                                       \
    return cunufft::get_info<T>(plan, info);                                                                 \
  }

CUNUFFT_DEFINE_STEPS(cunufft, double)
CUNUFFT_DEFINE_STEPS(cunufftf, float)

int cunufft_release_caches() {
  return cunufft::guarded([] {
    for (const int device : cunufft::pooled_devices()) {
      const cunufft::DeviceScope scope(device);
      cunufft::release_caches(device);
    }
  });
}

int cunufft_version() { return CUNUFFT_VERSION; }

const char* cunufft_last_error() { return cunufft::last_failure(); }

const char* cunufft_status_string(int status) {
  switch (status) {
    case CUNUFFT_SUCCESS:
      return "success";
    case CUNUFFT_ERR_GRID_TOO_LARGE:
      return "the fine grid is too large";
    case CUNUFFT_ERR_UPSAMPFAC_TOO_SMALL:
      return "upsampfac is too small";
    case CUNUFFT_ERR_UPSAMPFAC_NOT_FITTED:
      return "upsampfac is too small for a polynomial kernel";
    case CUNUFFT_ERR_NTRANSF:
      return "invalid number of transforms";
    case CUNUFFT_ERR_TYPE:
      return "invalid transform type";
    case CUNUFFT_ERR_ALLOC:
      return "out of memory";
    case CUNUFFT_ERR_DIM:
      return "invalid dimension";
    case CUNUFFT_ERR_SIZE:
      return "invalid size";
    case CUNUFFT_ERR_CUDA:
      return "a CUDA call failed, or there is no such device";
    case CUNUFFT_ERR_PLAN:
      return "invalid plan";
    case CUNUFFT_ERR_METHOD:
      return "invalid method";
    case CUNUFFT_ERR_BINSIZE:
      return "invalid bin size";
    case CUNUFFT_ERR_SHARED_MEMORY:
      return "the bins exceed shared memory";
    case CUNUFFT_ERR_POINT_COUNT:
      return "negative point count";
    case CUNUFFT_ERR_ARGUMENT:
      return "invalid argument";
    case CUNUFFT_ERR_INTERNAL:
      return "internal error";
    case CUNUFFT_ERR_COMBINATION:
      return "arguments or options that do not go together";
    case CUNUFFT_ERR_NOT_CONVERGED:
      return "the solve did not converge";
    case CUNUFFT_ERR_SINGULAR:
      return "the system is singular";
    case CUNUFFT_ERR_NOT_FINITE:
      return "a value is not finite";
    case CUNUFFT_ERR_RANK:
      return "another process failed or disagreed";
    default:
      return "unknown status";
  }
}
