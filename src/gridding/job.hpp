// What a spreading or interpolating kernel is given.
#pragma once

#include "device/complex.hpp"
#include "gridding/settings.hpp"
#include "kernel/kernel.hpp"
#include "points/point_set.hpp"

namespace cunufft {

template <class T, Direction direction>
struct Job {
  using Value = std::conditional_t<direction == Direction::spread, const Complex<T>, Complex<T>>;
  using Cell = std::conditional_t<direction == Direction::spread, Complex<T>, const Complex<T>>;

  KernelWeights<T> weights;
  PointsView points;
  const Complex<T>* factors;  ///< If not null, multiplies each point's value. In stored order.
  Value* values;              ///< By transform, then in the caller's order.
  Cell* cells;                ///< By transform. Spreading adds to them.
  Extents grid;
  int batch;
  int64_t cell_count = volume(grid);

  CUNUFFT_HOST_DEVICE Value* values_of(int transform) const {
    return values + int64_t{transform} * points.count;
  }
  CUNUFFT_HOST_DEVICE Cell* cells_of(int transform) const { return cells + transform * cell_count; }

  CUNUFFT_HOST_DEVICE Complex<T> with_factor(int i, Complex<T> value) const {
    return factors != nullptr ? value * load(factors + i) : value;
  }

  /// The i-th stored point's strength.
  CUNUFFT_HOST_DEVICE Complex<T> strength(int i, int transform) const {
    return with_factor(i, load(values_of(transform) + points.index(i)));
  }

  CUNUFFT_HOST_DEVICE void set_result(int i, int transform, Complex<T> value) const {
    store(values_of(transform) + points.index(i), with_factor(i, value));
  }

  template <int Dim>
  CUNUFFT_HOST_DEVICE std::array<PhaseWords, Dim> phases(int i) const {
    std::array<PhaseWords, Dim> result;
    CUNUFFT_UNROLL
    for (int axis = 0; axis < Dim; ++axis) result[axis] = points.phase(axis, i);
    return result;
  }

  CUNUFFT_HOST_DEVICE Placement<T> placement(int axis, PhaseWords phase) const {
    return place<T>(phase, grid[axis]);
  }
};

template <class T>
using SpreadJob = Job<T, Direction::spread>;
template <class T>
using InterpJob = Job<T, Direction::interpolate>;

}  // namespace cunufft
