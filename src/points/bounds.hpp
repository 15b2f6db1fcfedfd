// The box that holds a set of points.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "device/executor.hpp"
#include "points/coordinates.hpp"

namespace cunufft {

/// With a coordinate that is not finite, `high` is +infinity.
struct Interval {
  double low = std::numeric_limits<double>::max(), high = std::numeric_limits<double>::lowest();

  double centre() const { return low / 2 + high / 2; }
  double radius() const { return std::max(high / 2 - low / 2, 0.0); }
  bool is_finite() const { return std::isfinite(high); }
};

using Box = std::array<Interval, 3>;

/// The boxes of two sets of points. It waits for the GPU, once.
std::array<Box, 2> bounding_boxes(const Executor& executor, const std::array<Coordinates, 2>& sets);

}  // namespace cunufft
