// What a spreading or interpolating kernel is given.
#pragma once

#include "device/complex.hpp"
#include "gridding/settings.hpp"
#include "kernel/kernel.hpp"
#include "points/point_set.hpp"

namespace cunufft {

template <class V, Direction direction>
struct Job {
  using T = RealOf<V>;
  using Value = std::conditional_t<direction == Direction::spread, const V, V>;
  using Cell = std::conditional_t<direction == Direction::spread, V, const V>;

  KernelWeights<T> weights;
  PointsView points;
  Factors<T> factors;
  Value* values;  ///< By transform, then in the caller's order.
  Cell* cells;    ///< By transform. Spreading adds to them.
  Extents grid;
  Batch batch;
  int64_t cell_count = volume(grid);
  int value_pitch = batch.value_pitch();

  CUNUFFT_HOST_DEVICE Value* values_of(int transform) const {
    return values + int64_t{transform} * value_pitch;
  }
  CUNUFFT_HOST_DEVICE Cell* cells_of(int transform) const { return cells + transform * cell_count; }

  CUNUFFT_HOST_DEVICE V with_factor(int i, V value) const {
    if constexpr (is_complex<V>) {
      if (factors.values == nullptr) return value;
      return value *
             factors[direction == Direction::spread && factors.in_callers_order ? points.index(i) : i];
    } else {
      return value;
    }
  }

  /// The i-th stored point's strength.
  CUNUFFT_HOST_DEVICE V strength(int i, int transform) const {
    return with_factor(i, load(values_of(transform) + points.index(i)));
  }

  CUNUFFT_HOST_DEVICE void set_result(int i, int transform, V value) const {
    store(values_of(transform) + points.index(i), with_factor(i, value));
  }

  CUNUFFT_HOST_DEVICE Placement<T> placement(int axis, PhaseWords phase) const {
    return place<T>(phase, grid[axis]);
  }
};

template <class V>
using SpreadJob = Job<V, Direction::spread>;
template <class V>
using InterpJob = Job<V, Direction::interpolate>;

}  // namespace cunufft
