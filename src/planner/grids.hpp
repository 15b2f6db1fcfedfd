// The search for a grid and a kernel.
#pragma once

#include <vector>

#include "planner/settings.hpp"

namespace cunufft {

/// All that numerics may depend on, besides the GPU.
struct Outline {
  /// Stands for all the problems of a class, whatever their direction, batch and count of points.
  Problem typical;
  int fewest_points = 1;  ///< Or targets, of any of them.

  bool operator==(const Outline&) const = default;
};

struct Demand {
  /// Whether it holds the worst mode and the gain of rounding to their bounds, and not only the error to tol.
  bool is_strict = true;
  /// For the grids of one transform. Below the promised floor, accuracy gives way to this.
  double bytes = 0;

  bool operator==(const Demand&) const = default;
};

struct GridChoice {
  Numerics numerics;
  double error;
  double cost;  ///< The geometric mean of the seconds in the two directions.
};

/// Those that meet the demand, or come nearest to it. The best is first: the fastest that fits, or else the
/// smallest. There are none if every grid is past the limits.
std::vector<GridChoice> grid_choices(const Outline& outline, const Demand& demand,
                                     const DeviceProperties& device);

}  // namespace cunufft
