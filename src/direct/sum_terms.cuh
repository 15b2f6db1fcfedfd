// Many sums over the same terms: a lane has one output, and the warps of a block split the terms. All the
// lanes of a warp then read the same input, which is a single broadcast.
#pragma once

#include "device/launch.cuh"
#include "device/warp.cuh"
#include "direct/direct.hpp"

namespace cunufft {

/// sum(output, transform, first) adds up the terms first, first + term_warps, ...
template <class Sum, class T>
__global__ __launch_bounds__(term_warps* warp_size) void sum_terms_kernel(const __grid_constant__ Sum sum,
                                                                          int outputs, Complex<T>* out) {
  __shared__ Complex<T> sums[term_warps][warp_size];
  const auto output = static_cast<int>(blockIdx.x * warp_size + lane_id()),
             transform = static_cast<int>(blockIdx.y);
  sums[threadIdx.x / warp_size][lane_id()] =
      sum(min(output, outputs - 1), transform, threadIdx.x / warp_size);
  __syncthreads();
  if (threadIdx.x >= warp_size || output >= outputs) return;
  Complex<T> total{};
  for (const auto& of_warp : sums) total += of_warp[threadIdx.x];
  store(out + int64_t{transform} * outputs + output, total);
}

template <class Sum, class T>
void sum_terms(const Executor& executor, const Sum& sum, int outputs, int transforms, Complex<T>* out) {
  if (!executor.on_host()) {
    return launch(executor, sum_terms_kernel<Sum, T>,
                  {dim3(ceil_div(outputs, warp_size), transforms), term_warps * warp_size}, sum, outputs,
                  out);
  }
  for (int transform = 0; transform < transforms; ++transform) {
    for (int output = 0; output < outputs; ++output) {
      Complex<T> total{};
      for (unsigned first = 0; first < term_warps; ++first) total += sum(output, transform, first);
      *out++ = total;
    }
  }
}

}  // namespace cunufft
