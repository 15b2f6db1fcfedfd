// The planner's output: every decision, as plain values.
#pragma once

#include "fft/grid_fft.hpp"
#include "kernel/error_model.hpp"
#include "planner/problem.hpp"

namespace cunufft {

/// The errors that one exchange between points and a grid may have.
struct Budget {
  double typical = 0;  ///< On random data.
  double corner = 0;   ///< In the worst mode.

  bool operator==(const Budget&) const = default;
};

/// That exchange as an operator.
struct LegNumerics {
  Extents grid = {1, 1, 1};
  KernelShape kernel;
  std::array<bool, 3> wide = {};  ///< The axes whose phases have 64 bits.
  KernelError error;              ///< As it reaches the transform's output.
  Budget budget;

  bool operator==(const LegNumerics&) const = default;
};

/// Which operator a plan is. Nothing else changes its results by more than rounding.
struct Numerics {
  /// Whether it is the sum as written. It then has a grid only if one is wanted, and that is accurate to
  /// rounding.
  bool is_exact = false;
  /// In type 3 the points' grid is the coarse one, whose cells are the modes of an inner type 2.
  LegNumerics points;
  LegNumerics targets;    ///< Type 3: on the fine grid.
  double upsampling = 0;  ///< Of the points' grid.
  double phase_error = 0;

  bool has_grid() const { return points.kernel.width > 0; }
  bool operator==(const Numerics&) const = default;
};

/// How an exchange runs.
struct Leg {
  GriddingSettings forward, adjoint;

  const GriddingSettings& leader() const { return forward.follows ? adjoint : forward; }
};

struct Settings {
  Numerics numerics;

  // The schedule.
  bool sums_directly = false;
  Leg points, targets;
  int batch = 1;
  Pruning pruning = Pruning::none;

  int concessions = 0;  ///< CUNUFFT_CONCEDED_ bits.

  // The models' estimates.
  double error = 0;
  double seconds = 0;  ///< For execute, and its adjoint if that is planned, plus a fraction of setpts.
  double grid_bytes = 0;
};

}  // namespace cunufft
