// The ways in which a device can spread or interpolate with a given kernel and grid.
#pragma once

#include <vector>

#include "device/executor.hpp"
#include "gridding/window_shapes.hpp"
#include "plan/problem.hpp"

namespace cunufft {

/// One launch's work.
struct GriddingTask {
  Direction direction = Direction::spread;
  Element element;
  int points = 0, batch = 1;

  GriddingTask reversed() const { return {opposite(direction), element, points, batch}; }
};

/// The longest share of a window. It bounds the chain of additions into one register, and the part of the
/// grid that the blocks in flight cover.
inline constexpr int max_share = 512;

/// Completes `base`, which gives the kernel and the grid, in each way that has this arithmetic and that
/// the constraints allow. With FMA arithmetic there is at least one, unless bins are too large or too many.
std::vector<GriddingSettings> gridding_choices(const GriddingSettings& base, const GriddingTask& task,
                                               Arithmetic arithmetic, const Constraints& forced,
                                               const DeviceProperties& device);

/// The same for points that are stored as `leader` asks, for the opposite direction. With FMA arithmetic
/// there is always one.
std::vector<GriddingSettings> following_choices(const GriddingSettings& leader, const GriddingTask& task,
                                                Arithmetic arithmetic, const Constraints& forced,
                                                const DeviceProperties& device);

Arithmetic arithmetic_of(const GriddingSettings& settings);

}  // namespace cunufft
