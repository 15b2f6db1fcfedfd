// A block that holds one tile of points in registers.
#pragma once

#include "points/bins.hpp"

namespace cunufft::tile_block {

inline constexpr int threads = 1024, items = sort_tile / threads;

/// A thread's k-th item of a tile.
__device__ inline int item(int k) { return k * threads + static_cast<int>(threadIdx.x); }

}  // namespace cunufft::tile_block
