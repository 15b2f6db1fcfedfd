// One point's cells and weights, for the methods that give each point a thread: GM, SM and the host's.
#pragma once

#include "device/dispatch.hpp"
#include "gridding/job.hpp"

namespace cunufft {

/// The weights along x stay in registers, so their number is bounded at compile time by `Capacity`.
/// The others are evaluated row by row.
template <class T, int Dim, int Capacity>
class Stencil {
 public:
  static constexpr int dim = Dim;

  /// The cells are those of an array of `extents` that starts at the grid's cell `origin`.
  template <class Job>
  CUNUFFT_HOST_DEVICE Stencil(const Job& job, const std::array<Phase, Dim>& phases, const Extents& extents,
                              const Extents& origin = {})
      : weights_(job.weights), extents_(extents) {
    CUNUFFT_UNROLL
    for (int axis = 0; axis < Dim; ++axis) {
      at_[axis] = job.placement(axis, phases[axis]);
      at_[axis].first -= origin[axis];
    }
    CUNUFFT_UNROLL
    for (int k = 0; k < Capacity; ++k) {
      columns_[k] = k == 0 ? at_[0].first : wrap(columns_[k - 1] + 1, extents[0]);
      x_weights_[k] = weights_.piece(k, at_[0].z);
    }
    if (weights_.by_formula) {
      CUNUFFT_UNROLL
      for (int k = 0; k < Capacity; ++k) x_weights_[k] = weights_.formula(k, at_[0].z);
    }
  }

  /// Calls add(cell, strength times its weight) for each cell.
  template <class Cell, class Add>
  CUNUFFT_HOST_DEVICE void spread(Complex<T> strength, Cell* cells, Add add) const {
    for_each_row([&](int64_t row, T weight) {
      const Complex<T> scaled = strength * weight;
      CUNUFFT_UNROLL
      for (int k = 0; k < Capacity; ++k) {
        if (k < weights_.width) add(cells + row + columns_[k], scaled * x_weights_[k]);
      }
    });
  }

  CUNUFFT_HOST_DEVICE Complex<T> interpolate(const Complex<T>* cells) const {
    Complex<T> total{};
    for_each_row([&](int64_t row, T weight) {
      Complex<T> sum{};
      CUNUFFT_UNROLL
      for (int k = 0; k < Capacity; ++k) {
        if (k < weights_.width) sum += load(cells + row + columns_[k]) * x_weights_[k];
      }
      total += sum * weight;
    });
    return total;
  }

 private:
  /// Calls f(the offset of a row, its weight) for each row along the axes from `Axis` down to y.
  template <int Axis = Dim - 1, class F>
  CUNUFFT_HOST_DEVICE void for_each_row(F f, int64_t outer = 0, T weight = 1) const {
    if constexpr (Axis == 0) {
      f(outer * extents_[0], weight);
    } else {
      CUNUFFT_NO_UNROLL
      for (int k = 0, cell = at_[Axis].first; k < weights_.width;
           ++k, cell = wrap(cell + 1, extents_[Axis])) {
        for_each_row<Axis - 1>(f, outer * extents_[Axis] + cell, weight * weights_(k, at_[Axis].z));
      }
    }
  }

  const KernelWeights<T>& weights_;
  const Extents& extents_;
  Placement<T> at_[Dim];
  int columns_[Capacity];
  T x_weights_[Capacity];
};

/// Calls f(std::type_identity<S>) with the smallest stencil S that serves the settings.
template <class T, class F>
void with_stencil(const GriddingSettings& settings, F f) {
  with_dimension(settings.dim, [&](auto dim) {
    const auto call = [&](auto capacity) {
      f(std::type_identity<Stencil<T, decltype(dim)::value, decltype(capacity)::value>>{});
    };
    if constexpr (std::is_same_v<T, float>) {
      with_constant<4, 6, 8, max_width>(settings.kernel.width, call);
    } else {
      with_constant<8, 12, max_width>(settings.kernel.width, call);
    }
  });
}

}  // namespace cunufft
