// The planner: pure functions from a problem and a device to settings.
#pragma once

#include <optional>
#include <vector>

#include "device/executor.hpp"
#include "plan/problem.hpp"

namespace cunufft {

inline constexpr int max_grid_length = 1 << 30;
inline constexpr double max_plane_cells = 0x1p32, max_grid_cells = 0x1p34;

/// The ways to transform a grid of complex cells. cuFFT is offered only the lengths that its model covers.
std::vector<Pruning> prunings(const Extents& grid, int dim, bool is_double, const DeviceProperties& device);

/// Every way to do the problem within its constraints and its tolerance, or as near to the tolerance as
/// any way comes. Throws if there is none.
std::vector<Settings> candidates(const Problem& problem, const DeviceProperties& device);

/// The fastest candidate whose grids fit in `budget` bytes, at a smaller batch size if need be.
std::optional<Settings> choose(const Problem& problem, const DeviceProperties& device, double budget);

}  // namespace cunufft
