// The order in which sorted points are stored.
#pragma once

#include <algorithm>
#include <cmath>

#include "device/arithmetic.hpp"

namespace cunufft {

/// Points are binned by the first cell that they touch. Bins are ordered along the last axis first,
/// so that a column of them is consecutive, then along x, then (in 3D) along y.
///
/// The caller's order can be cut into `groups` equal runs that are sorted apart. Each run's values
/// then fit in the L2 cache while they are gathered or scattered.
struct Binning {
  Extents grid = {1, 1, 1};
  Extents bin = {1, 1, 1};

  int groups = 1;

  constexpr Extents counts() const {
    return {ceil_div(grid[0], bin[0]), ceil_div(grid[1], bin[1]), ceil_div(grid[2], bin[2])};
  }
  int key_bits() const { return static_cast<int>(std::ceil(std::log2(real_volume(counts()) * groups))); }
  bool operator==(const Binning&) const = default;
};

inline constexpr int max_key_bits = 32;

}  // namespace cunufft
