// cuFINUFFT's entry points, over the native ones. A cuFINUFFT plan is the native plan under another
// type. CUNUFFT_CUFINUFFT_ABI picks the release whose option struct the callers have.
#include <cufinufft.h>
#include <cunufft.h>

#include <cstdlib>
#include <limits>
#include <string>
#include <string_view>
#include <utility>

#include "api/boundary.hpp"
#include "api/habits.hpp"
#include "api/one_shot.hpp"
#include "device/error.hpp"

namespace cunufft::compat {
namespace {

constexpr int last_method = 4;
constexpr int64_t most_modes = std::numeric_limits<int32_t>::max();

/// Copies field by field, since an older struct ends early and may have padding where a newer has a field.
template <class From, class To>
void copy_options(const From& from, To& to) {
  to.upsampfac = from.upsampfac;
  to.gpu_method = from.gpu_method;
  to.gpu_sort = from.gpu_sort;
  to.gpu_binsizex = from.gpu_binsizex;
  to.gpu_binsizey = from.gpu_binsizey;
  to.gpu_binsizez = from.gpu_binsizez;
  to.gpu_obinsizex = from.gpu_obinsizex;
  to.gpu_obinsizey = from.gpu_obinsizey;
  to.gpu_obinsizez = from.gpu_obinsizez;
  to.gpu_maxsubprobsize = from.gpu_maxsubprobsize;
  to.gpu_kerevalmeth = from.gpu_kerevalmeth;
  to.gpu_spreadinterponly = from.gpu_spreadinterponly;
  to.gpu_maxbatchsize = from.gpu_maxbatchsize;
  to.gpu_device_id = from.gpu_device_id;
  to.gpu_stream = from.gpu_stream;
#if CUNUFFT_CUFINUFFT_ABI >= 23
  to.modeord = from.modeord;
#endif
#if CUNUFFT_CUFINUFFT_ABI >= 24
  to.debug = from.debug;
#endif
#if CUNUFFT_CUFINUFFT_ABI >= 25
  to.gpu_np = from.gpu_np;
#endif
}

cunufft_opts native_defaults() {
  cunufft_opts opts;
  cunufft_default_opts(&opts);
  return opts;
}

/// Whether the user has asked to overrule clients that hard-code gpu_method = 1.
bool method_1_is_automatic() {
  const char* value = std::getenv("CUNUFFT_AUTO_METHOD");
  return value != nullptr && std::string_view(value) == "1";
}

cunufft_opts native_options(const cufinufft_opts* opts) {
  cunufft_opts native = native_defaults();
  if (opts != nullptr) copy_options(*opts, native);
  if (native.gpu_method == CUNUFFT_METHOD_GLOBAL_MEMORY && method_1_is_automatic()) {
    // Bin sizes and sorting that were tuned for method 1 must not bind the planner's pick.
    native.gpu_method = CUNUFFT_METHOD_AUTO;
    native.gpu_sort = 1;
    native.gpu_binsizex = native.gpu_binsizey = native.gpu_binsizez = 0;
  }
  return native;
}

void check_mode_total(int dim, const int64_t* modes) {
  double total = 1;  // Exact up to 2^53, and cannot overflow.
  std::string shape;
  for (int axis = 0; axis < dim; ++axis) {
    if (modes[axis] < 1) return;
    total *= static_cast<double>(modes[axis]);
    shape += (axis == 0 ? "" : " x ") + std::to_string(modes[axis]);
  }
  if (total > most_modes) {
    throw Error(CUNUFFT_ERR_SIZE,
                "modes = " + shape + " is more than the " + std::to_string(most_modes) +
                    " in all that the cufinufft functions take; cunufft_makeplan takes more");
  }
}

/// Refuses what only the native API accepts. Other faults are left to the native checks, and a bad
/// type, dim or ntransf comes first there.
int check_limits(int type, int dim, const int64_t* modes, int ntransf, const cunufft_opts& opts) {
  if (type < 1 || type > 3 || dim < 1 || dim > 3 || ntransf < 1) return CUNUFFT_SUCCESS;
  return guarded([&] {
    if (type != 3 && modes != nullptr) check_mode_total(dim, modes);
    if (opts.gpu_method < 0 || opts.gpu_method > last_method) {
      throw Error(CUNUFFT_ERR_METHOD, "gpu_method = " + std::to_string(opts.gpu_method) +
                                          " is outside the 0 to 4 that the cufinufft functions take");
    }
  });
}

template <class Real>
using NativePlan = std::conditional_t<std::is_same_v<Real, double>, cunufft_plan, cunufftf_plan>;

/// The one of two twins that is for the precision.
template <class Real, class Double, class Single>
constexpr auto twin(Double* of_double, Single* of_single) {
  return std::get<std::is_same_v<Real, float>>(std::pair(of_double, of_single));
}

template <class Real, class Plan>
int makeplan(int type, int dim, const int64_t* modes, int iflag, int ntransf, Real tol, Plan* plan,
             const cufinufft_opts* opts) {
  const cunufft_opts native = native_options(opts);
  NativePlan<Real> made = nullptr;
  int status = check_limits(type, dim, modes, ntransf, native);
  if (status == CUNUFFT_SUCCESS) {
    status = twin<Real>(cunufft_makeplan, cunufftf_makeplan)(type, dim, modes, iflag, ntransf, tol,
                                                             plan != nullptr ? &made : nullptr, &native);
  }
  if (status == CUNUFFT_SUCCESS) Habits<Real>::allow_borrowing(made);
  if (plan != nullptr) *plan = reinterpret_cast<Plan>(made);
  return status;
}

template <class Real>
int run_once(const OneShot<Real>& call, const cufinufft_opts* opts) {
  using Plan = NativePlan<Real>;
  return run_steps(
      call, opts, makeplan<Real, Plan>, twin<Real>(cunufft_setpts, cunufftf_setpts),
      twin<Real>(cunufft_execute, cunufftf_execute),
      +[](Plan plan) { return Habits<Real>::destroy_when_done(plan); });
}

}  // namespace
}  // namespace cunufft::compat

#define CUNUFFT_CUFINUFFT_CALLS(prefix, native, Real, Complex)                                        \
  int prefix##_makeplan(int type, int dim, const int64_t* modes, int iflag, int ntransf, Real tol,    \
                        prefix##_plan* plan, const cufinufft_opts* opts) {                            \
    return makeplan(type, dim, modes, iflag, ntransf, tol, plan, opts);                               \
  }                                                                                                   \
  int prefix##_setpts(prefix##_plan plan, cufinufft_point_count M, const Real* x, const Real* y,      \
                      const Real* z, int N, const Real* s, const Real* t, const Real* u) {            \
    return native##_setpts(reinterpret_cast<native##_plan>(plan), M, x, y, z, N, s, t, u);            \
  }                                                                                                   \
  int prefix##_execute(prefix##_plan plan, Complex* c, Complex* f) {                                  \
    return native##_execute(reinterpret_cast<native##_plan>(plan), c, f);                             \
  }                                                                                                   \
  int prefix##_destroy(prefix##_plan plan) { return cunufft::Habits<Real>::destroy_when_done(plan); } \
  CUNUFFT_ONE_SHOTS(prefix, Real, Complex, cufinufft_opts)

using namespace cunufft::compat;

extern "C" {

void cufinufft_default_opts(cufinufft_opts* opts) {
  if (opts != nullptr) copy_options(native_defaults(), *opts);
}

CUNUFFT_CUFINUFFT_CALLS(cufinufft, cunufft, double, cuDoubleComplex)
CUNUFFT_CUFINUFFT_CALLS(cufinufftf, cunufftf, float, cuFloatComplex)

}  // extern "C"
