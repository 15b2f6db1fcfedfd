// The native one-shot calls.
#include "api/one_shot.hpp"

#include <cunufft_one_shot.h>

namespace {

int run_once(const cunufft::OneShot<double>& call, const cunufft_opts* opts) {
  return run_steps(call, opts, cunufft_makeplan, cunufft_setpts, cunufft_execute, cunufft_destroy);
}

int run_once(const cunufft::OneShot<float>& call, const cunufft_opts* opts) {
  return run_steps(call, opts, cunufftf_makeplan, cunufftf_setpts, cunufftf_execute, cunufftf_destroy);
}

}  // namespace

extern "C" {
CUNUFFT_ONE_SHOTS(cunufft, double, void, cunufft_opts)
CUNUFFT_ONE_SHOTS(cunufftf, float, void, cunufft_opts)
}
