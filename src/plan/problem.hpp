// The planner's input and output.
#pragma once

#include "gridding/settings.hpp"

namespace cunufft {

/// What the caller's options fix. Zero leaves a choice to the planner.
struct Constraints {
  Method method = Method::automatic;
  bool sort = true;  ///< For Method::global_memory.
  Extents bin = {};
  int subproblem = 0;
  double upsampling = 0;
  int width = 0;
  int batch = 0;
  bool by_formula = false;
  bool spread_only = false;
  bool no_tensor_cores = false;

  bool operator==(const Constraints&) const = default;
};

struct Problem {
  int type = 1, dim = 1;
  bool is_double = false;
  double tol = 0;
  int transforms = 1;
  Extents modes = {1, 1, 1};  ///< Types 1 and 2.
  int points = 0;
  int targets = 0;                  ///< Type 3.
  std::array<double, 3> span = {};  ///< Type 3: the sources' radius times the targets', along each axis.
  Constraints forced;

  Direction direction() const { return type == 2 ? Direction::interpolate : Direction::spread; }
  int complex_bytes() const { return is_double ? 16 : 8; }
  bool is_empty() const { return points == 0 || (type == 3 && targets == 0); }
  bool operator==(const Problem&) const = default;
};

struct Settings {
  /// For the points. Its method may be Method::direct, and then only its `wide` has a meaning. In type 3
  /// its grid is the coarse one, whose cells are the modes of an inner type 2.
  GriddingSettings gridding;
  GriddingSettings inner;  ///< Type 3: for the targets, on the fine grid.
  double upsampling = 0;   ///< Of `gridding`.
  int batch = 1;
  bool pruned = false;  ///< See FineGridShape.

  // The models' estimates.
  double error = 0;
  double seconds = 0;  ///< For execute, plus a part of setpts.
  double grid_bytes = 0;
};

}  // namespace cunufft
