// The native C API.
#include <cunufft.h>

#include <cstdio>
#include <map>
#include <mutex>
#include <variant>

#include "api/arguments.hpp"
#include "api/boundary.hpp"
#include "plan/gridding_choices.hpp"
#include "plan/plan.hpp"

static_assert(sizeof(cunufft_opts) == 256 && sizeof(cunufft_plan_info) == 256, "the ABI only grows");

namespace cunufft {
namespace {

/// The live plans. A handle is a serial number and not an address, so a stale or foreign one is an
/// error and never a crash. The table is never destroyed, so plans may outlive main().
class Handles {
 public:
  template <class T>
  struct Entry {
    Plan<T> plan;
    bool debug;
  };

  static Handles& instance() {
    static auto* const handles = new Handles;
    return *handles;
  }

  template <class T>
  uintptr_t add(std::unique_ptr<Entry<T>> entry) {
    const std::lock_guard lock(mutex_);
    latest_ += alignof(std::max_align_t);
    entries_.emplace(latest_, std::move(entry));
    return latest_;
  }

  template <class T>
  Entry<T>& find(const void* handle) {
    const std::lock_guard lock(mutex_);
    return *slot<T>(handle);
  }

  template <class T>
  std::unique_ptr<Entry<T>> remove(const void* handle) {
    const std::lock_guard lock(mutex_);
    auto entry = std::move(slot<T>(handle));
    entries_.erase(reinterpret_cast<uintptr_t>(handle));
    return entry;
  }

 private:
  template <class T>
  std::unique_ptr<Entry<T>>& slot(const void* handle) {
    if (handle == nullptr) fail(CUNUFFT_ERR_PLAN, "plan is null");
    const auto found = entries_.find(reinterpret_cast<uintptr_t>(handle));
    if (found == entries_.end()) fail(CUNUFFT_ERR_PLAN, "plan = ", handle, " was destroyed, or never made");
    auto* entry = std::get_if<std::unique_ptr<Entry<T>>>(&found->second);
    if (entry == nullptr) {
      fail(CUNUFFT_ERR_PLAN, "plan = ", handle, " is of the other precision: it was made in ",
           std::is_same_v<T, float> ? "double" : "single");
    }
    return *entry;
  }

  std::mutex mutex_;
  uintptr_t latest_ = uintptr_t{0xc0ff7} << 28;
  std::map<uintptr_t, std::variant<std::unique_ptr<Entry<float>>, std::unique_ptr<Entry<double>>>> entries_;
};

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
  const GriddingSettings& gridding = settings.gridding;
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
    if (handle == nullptr)
      fail(CUNUFFT_ERR_ARGUMENT, "plan is null, so there is nowhere to put the new plan");
    *handle = nullptr;
    cunufft_opts options;
    given != nullptr ? void(options = *given) : cunufft_default_opts(&options);
    const Problem problem =
        checked_problem(type, dim, modes, ntransf, tol, std::is_same_v<T, double>, options);
    const Executor executor = checked_executor(options);
    const DeviceScope scope(executor.device);
    check_bins_fit(problem, executor.properties());
    std::unique_ptr<Handles::Entry<T>> entry(new Handles::Entry<T>{
        {executor, problem, iflag >= 0 ? 1 : -1, options.modeord == 1}, options.debug > 0});
    *handle = std::bit_cast<Handle>(Handles::instance().add(std::move(entry)));
  });
}

template <class T>
Coordinates<T> checked_coordinates(const Plan<T>& plan, int64_t count, const std::array<const T*, 3>& axes,
                                   const std::array<const char*, 3>& names) {
  Coordinates<T> coordinates{plan.problem().dim, static_cast<int>(count)};
  for (int axis = 0; axis < coordinates.dim; ++axis) {
    check_array(plan.executor(), names[axis], axes[axis], count, sizeof(T), sizeof(T));
    coordinates.axes[axis] = axes[axis];
  }
  return coordinates;
}

template <class T>
int setpts(const void* handle, int64_t points, const std::array<const T*, 3>& xyz, int64_t targets,
           const std::array<const T*, 3>& stu) {
  return guarded([&] {
    auto& [plan, debug] = Handles::instance().find<T>(handle);
    const DeviceScope scope(plan.executor().device);
    plan.drop_points();
    if (plan.problem().type != 3) targets = 0;
    check_counts(plan.problem(), points, targets);
    const Coordinates<T> sources = checked_coordinates(plan, points, xyz, {"x", "y", "z"});
    plan.set_points(sources, checked_coordinates(plan, targets, stu, {"s", "t", "u"}));
    if (debug) print(info_of(plan));
  });
}

template <class T>
int execute(const void* handle, void* c, void* f) {
  return guarded([&] {
    const Plan<T>& plan = Handles::instance().find<T>(handle).plan;
    if (!plan.has_points())
      fail(CUNUFFT_ERR_ARGUMENT, "execute needs points, and setpts has not been called or has failed");
    const DeviceScope scope(plan.executor().device);
    check_array(plan.executor(), "c", c, plan.problem().points, sizeof(Complex<T>), sizeof(T));
    check_array(plan.executor(), "f", f, plan.f_count(), sizeof(Complex<T>), sizeof(T));
    plan.execute(static_cast<Complex<T>*>(c), static_cast<Complex<T>*>(f));
  });
}

template <class T>
int destroy(const void* handle) {
  return guarded([&] {
    auto entry = Handles::instance().remove<T>(handle);
    const DeviceScope scope(entry->plan.executor().device);
    entry.reset();
  });
}

template <class T>
int get_info(const void* handle, cunufft_plan_info* info) {
  return guarded([&] {
    const Plan<T>& plan = Handles::instance().find<T>(handle).plan;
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

#define CUNUFFT_DEFINE_STEPS(prefix, T)                                                                  \
  int prefix##_makeplan(int type, int dim, const int64_t* modes, int iflag, int ntransf, T tol,          \
                        prefix##_plan* plan, const cunufft_opts* opts) {                                 \
    return cunufft::makeplan(type, dim, modes, iflag, ntransf, tol, plan, opts);                         \
  }                                                                                                      \
  int prefix##_setpts(prefix##_plan plan, int64_t M, const T* x, const T* y, const T* z, int64_t N,      \
                      const T* s, const T* t, const T* u) {                                              \
    return cunufft::setpts<T>(plan, M, {x, y, z}, N, {s, t, u});                                         \
  }                                                                                                      \
  int prefix##_execute(prefix##_plan plan, void* c, void* f) { return cunufft::execute<T>(plan, c, f); } \
  int prefix##_destroy(prefix##_plan plan) { return cunufft::destroy<T>(plan); }                         \
  int prefix##_get_info(prefix##_plan plan, cunufft_plan_info* info) {                                   \
    return cunufft::get_info<T>(plan, info);                                                             \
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
    default:
      return "unknown status";
  }
}
