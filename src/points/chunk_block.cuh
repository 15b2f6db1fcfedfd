// A block that holds one chunk of points in registers.
#pragma once

#include "points/bins.hpp"

namespace cunufft::chunk_block {

inline constexpr int threads = 1024, items = chunk_size / threads;

/// A thread's k-th item of a chunk.
__device__ inline int item(int k) { return k * threads + static_cast<int>(threadIdx.x); }

}  // namespace cunufft::chunk_block
