// One point's cells and weights, for the methods that give each point a thread: GM, SM and the host's.
#pragma once

#include "device/dispatch.hpp"
#include "gridding/job.hpp"

namespace cunufft {

/// The weights along x stay in registers, so their number is bounded at compile time by `Capacity`; those
/// past the kernel's width are zero. An `Exact` stencil is for polynomial pieces of just that width, and
/// takes half the instructions. Offsets within one x-y plane have 32 bits.
template <class V, int Dim, int Capacity, bool Exact>
class Stencil {
  using T = RealOf<V>;

 public:
  static constexpr int dim = Dim, capacity = Capacity;

  /// The cells are those of an array of `extents` that starts at the grid's cell `origin`.
  template <class Job>
  CUNUFFT_HOST_DEVICE Stencil(const Job& job, const std::array<PhaseWords, Dim>& phases,
                              const Extents& extents, const Extents& origin = {})
      : weights_(job.weights), extents_(extents) {
    CUNUFFT_UNROLL
    for (int axis = 0; axis < Dim; ++axis) {
      at_[axis] = job.placement(axis, phases[axis]);
      at_[axis].first -= origin[axis];
    }
    x_ = tabulate(0);
  }

  /// Calls add(cell, strength times its weight) for each cell.
  template <class Cell, class Add>
  CUNUFFT_HOST_DEVICE void spread(V strength, Cell* cells, Add add) const {
    along<2>([&](int z, T z_weight) {
      Cell* const plane = cells + plane_offset(z);
      along<1>([&](int y, T y_weight) {
        const V scaled = strength * (z_weight * y_weight);
        CUNUFFT_UNROLL
        for (int k = 0; k < Capacity; ++k) {
          if (k < weights_.width) add(plane + offset(k, y), scaled * x_.weights[k]);
        }
      });
    });
  }

  CUNUFFT_HOST_DEVICE V interpolate(const V* cells) const {
    if (Exact && at_[0].first + Capacity <= extents_[0]) {
      return sum_cells(cells, [&](const V* plane, int k, int y) { return plane + offset(0, y) + k; });
    }
    return sum_cells(cells, [&](const V* plane, int k, int y) { return plane + offset(k, y); });
  }

  /// In 1D, from a copy of the point's own cells.
  CUNUFFT_HOST_DEVICE V sum_row(const V* row) const {
    return sum_cells(row, [](const V* copy, int k, int) { return copy + k; });
  }

 private:
  struct Axis {
    int cells[Capacity];
    T weights[Capacity];
  };

  /// Branches would make each load wait for the one before, so this also reads the cells of weight zero.
  template <class Address>
  CUNUFFT_HOST_DEVICE V sum_cells(const V* cells, Address address) const {
    constexpr bool unrolls_y = Dim > 1 && Capacity <= 8;
    [[maybe_unused]] Axis y_axis;
    if constexpr (unrolls_y) y_axis = tabulate(1);
    V total{};
    along<2>([&](int z, T z_weight) {
      const V* const plane = cells + plane_offset(z);
      V plane_sum{};
      const auto add_row = [&](int y, T y_weight) {
        V sum{};
        CUNUFFT_UNROLL
        for (int k = 0; k < Capacity; ++k) sum += load(address(plane, k, y)) * x_.weights[k];
        plane_sum += sum * y_weight;
      };
      if constexpr (unrolls_y) {
        CUNUFFT_UNROLL
        for (int k = 0; k < Capacity; ++k) add_row(y_axis.cells[k], y_axis.weights[k]);
      } else {
        along<1>(add_row);
      }
      total += plane_sum * z_weight;
    });
    return total;
  }

  CUNUFFT_HOST_DEVICE Axis tabulate(int axis) const {
    Axis table;
    CUNUFFT_UNROLL
    for (int k = 0; k < Capacity; ++k) {
      table.cells[k] = k == 0 ? at_[axis].first : wrap(table.cells[k - 1] + 1, extents_[axis]);
      if constexpr (!Exact) {
        table.weights[k] = weights_.piece(k, at_[axis].z);
      } else if (2 * k < Capacity) {
        weights_.mirrored_pieces(k, at_[axis].z, table.weights[k], table.weights[Capacity - 1 - k]);
      }
    }
    if (!Exact && weights_.by_formula) {
      CUNUFFT_UNROLL
      for (int k = 0; k < Capacity; ++k) table.weights[k] = weights_.formula(k, at_[axis].z);
    }
    return table;
  }

  /// Calls f(cell, weight) for each cell along an axis, evaluating the weights as it goes.
  template <int axis, class F>
  CUNUFFT_HOST_DEVICE void along(F f) const {
    if constexpr (axis >= Dim) {
      f(0, T{1});
    } else {
      CUNUFFT_NO_UNROLL
      for (int k = 0, cell = at_[axis].first; k < weights_.width;
           ++k, cell = wrap(cell + 1, extents_[axis])) {
        f(cell, weights_(k, at_[axis].z));
      }
    }
  }

  constexpr int64_t plane_offset(int z) const { return int64_t{z} * extents_[1] * extents_[0]; }
  constexpr uint32_t offset(int k, int y) const {
    return static_cast<uint32_t>(y) * extents_[0] + x_.cells[k];
  }

  const KernelWeights<T>& weights_;
  const Extents& extents_;
  Placement<T> at_[Dim];
  Axis x_;
};

/// The widths that have exact stencils. Those cost code, so they are for the usual tolerances.
struct ExactWidths {
  int narrowest, widest;

  constexpr ExactWidths(bool is_double, int dim)
      : narrowest(is_double ? 5 : 3),
        widest(!is_double || dim == 2 ? 8
               : dim == 1             ? max_width
                                      : 0) {}
  constexpr bool contain(int width) const { return narrowest <= width && width <= widest; }
};

/// Calls f(std::type_identity<S>) with the smallest stencil S that serves the settings. A method asks for
/// exact ones up to the dimension in which it is often the fastest.
template <class V, int ExactDim = 0, class F>
void with_stencil(const GriddingSettings& settings, F f) {
  with_dimension(settings.dim, [&](auto dim) {
    constexpr int Dim = decltype(dim)::value;
    constexpr ExactWidths exact(std::is_same_v<RealOf<V>, double>, Dim);
    const int width = settings.kernel.width;
    if constexpr (Dim <= ExactDim && exact.widest > 0) {
      if (!settings.kernel.by_formula && exact.contain(width)) {
        return with_constant_in<exact.narrowest, exact.widest>(
            width, [&](auto just) { f(std::type_identity<Stencil<V, Dim, decltype(just)::value, true>>{}); });
      }
    }
    with_constant<7, max_width>(
        width, [&](auto most) { f(std::type_identity<Stencil<V, Dim, decltype(most)::value, false>>{}); });
  });
}

}  // namespace cunufft
