// Runs a functor for each index, on the GPU's default stream or on the host.
#pragma once

#include "device.hpp"

namespace perftest {

constexpr int loop_threads = 256;

inline int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }

template <class Functor>
__global__ void for_each_kernel(int64_t count, Functor functor) {
  const int64_t index = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < count) functor(index);
}

template <class Functor>
__global__ void add_each_kernel(int64_t count, Functor functor, double* total) {
  __shared__ double warp_sums[loop_threads / 32];
  const int64_t index = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  double sum = index < count ? functor(index) : 0;
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(~0U, sum, offset);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < loop_threads / 32; ++warp) sum += warp_sums[warp];
  atomicAdd(total, sum);
}

template <class Functor>
void for_each(const Device& device, int64_t count, const Functor& functor) {
  if (device.is_host()) {
    for (int64_t index = 0; index < count; ++index) functor(index);
    return;
  }
  for_each_kernel<<<static_cast<unsigned>(ceil_div(count, loop_threads)), loop_threads>>>(count, functor);
  check_cuda(cudaGetLastError(), "launching a kernel of perftest's own");
}

/// Adds the functor's results to `total`, which is on the device.
template <class Functor>
void add_each(const Device& device, int64_t count, const Functor& functor, double* total) {
  if (device.is_host()) {
    for (int64_t index = 0; index < count; ++index) *total += functor(index);
    return;
  }
  add_each_kernel<<<static_cast<unsigned>(ceil_div(count, loop_threads)), loop_threads>>>(count, functor,
                                                                                          total);
  check_cuda(cudaGetLastError(), "launching a kernel of perftest's own");
}

}  // namespace perftest
