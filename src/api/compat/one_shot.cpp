// The native one-shot calls.
#include "api/compat/one_shot.hpp"

#include <cunufft_one_shot.h>

namespace cunufft::compat {
namespace {

template <class Plan, auto makeplan, auto setpts, auto execute, auto destroy, class Real>
int run_steps(const OneShot<Real>& call, const cunufft_opts* opts) {
  Plan plan = nullptr;
  int status =
      makeplan(call.type, call.dim, call.modes.data(), call.iflag, call.ntransf, call.tol, &plan, opts);
  if (status != CUNUFFT_SUCCESS) return status;

  const auto [x, y, z] = call.points;
  const auto [s, t, u] = call.frequencies;
  status = setpts(plan, call.point_count, x, y, z, call.frequency_count, s, t, u);
  // execute writes only the array that the entry point took as writable.
  if (status == CUNUFFT_SUCCESS) status = execute(plan, const_cast<void*>(call.c), const_cast<void*>(call.f));

  const int destroyed = destroy(plan);
  return status != CUNUFFT_SUCCESS ? status : destroyed;
}

}  // namespace

int run_once(const OneShot<double>& call, const cunufft_opts* opts) {
  return run_steps<cunufft_plan, cunufft_makeplan, cunufft_setpts, cunufft_execute, cunufft_destroy>(call,
                                                                                                     opts);
}

int run_once(const OneShot<float>& call, const cunufft_opts* opts) {
  return run_steps<cunufftf_plan, cunufftf_makeplan, cunufftf_setpts, cunufftf_execute, cunufftf_destroy>(
      call, opts);
}

}  // namespace cunufft::compat

extern "C" {
CUNUFFT_ONE_SHOTS(cunufft, double, void, cunufft_opts)
CUNUFFT_ONE_SHOTS(cunufftf, float, void, cunufft_opts)
}
