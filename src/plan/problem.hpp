// The planner's input and output.
#pragma once

#include "fft/fine_grid.hpp"
#include "gridding/settings.hpp"
#include "kernel/error_model.hpp"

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
  Kind kind = Kind::complex;
  bool plans_adjoint = false;
  /// Above 0, each transform has its own points. `points` and `targets` are then means, and this is the
  /// greatest count of either.
  int most_points = 0;

  /// How many complex modes reach as far as the problem's own.
  Extents bandwidth() const {
    Extents counts = modes;
    for (int axis = 0; axis < dim && is_trigonometric(kind); ++axis) counts[axis] *= 2;
    return counts;
  }
  Element element() const { return {is_double, kind != Kind::complex}; }
  int sets() const { return most_points > 0 ? transforms : 1; }
  Direction direction() const { return type == 2 ? Direction::interpolate : Direction::spread; }

  bool is_empty() const { return points == 0 || (type == 3 && targets == 0); }
  bool operator==(const Problem&) const = default;
};

/// The exchange between one set of points and a grid.
struct Leg {
  GriddingSettings forward, adjoint;
  KernelError kernel_error = {};
};

struct Settings {
  /// For the points. Its method may be Method::direct, and then only its `wide` has a meaning. In type 3
  /// its grid is the coarse one, whose cells are the modes of an inner type 2.
  Leg points;
  Leg targets;            ///< Type 3: on the fine grid.
  double upsampling = 0;  ///< Of the points' grid.
  int batch = 1;
  Pruning pruning = Pruning::none;

  // The models' estimates.
  double error = 0;
  double seconds = 0;  ///< For execute, and its adjoint if that is planned, plus a part of setpts.
  double grid_bytes = 0;
};

}  // namespace cunufft
