// Sums over a patch of 8 x 4 modes, in a real basis.
//
// With h(t) = cos(t - pi / 4), and a mode (a, b) away from the patch's centre,
//
//   exp(i (a x + b y)) = h(a x) h(-b y) + h(-a x) h(b y) + i (h(a x) h(b y) - h(-a x) h(-b y)).
//
// So a point costs two multiplications a mode instead of four, and the patch is mixed once for all points.
#pragma once

#include "direct/direct.hpp"

namespace cunufft {

/// The mixing above, at one place of a patch. It is its own transpose, so it serves both types.
template <class At>
CUNUFFT_HOST_DEVICE auto mixed(int place, At at) {
  constexpr int flip_x = patch_columns - 1, flip_both = patch_size - 1, flip_y = flip_both ^ flip_x;
  return at(place ^ flip_x) + at(place ^ flip_y) + times_i(at(place) - at(place ^ flip_both));
}

/// The frequencies of a patch's first mode.
using Patch = std::array<int, 3>;

template <int Dim>
class Patches {
 public:
  explicit Patches(const Modes& modes)
      : modes_(modes),
        mode_count_(volume(modes.counts)),
        counts_(patch_counts(Dim, modes.counts)),
        in_row_(counts_[0]),
        rows_in_plane_(counts_[1]) {}

  constexpr int count() const { return static_cast<int>(volume(counts_)); }
  constexpr int64_t mode_count() const { return mode_count_; }

  constexpr Patch operator[](int i) const {
    const int row = Dim > 1 ? in_row_.quotient(i) : 0, plane = Dim > 2 ? rows_in_plane_.quotient(row) : 0;
    return {(i - row * counts_[0]) * patch_width(Dim) - modes_[0].negative(),
            Dim > 1 ? (row - plane * counts_[1]) * patch_rows - modes_[1].negative() : 0,
            plane - modes_[2].negative()};
  }

  /// Where one of a patch's modes is among those of a transform, or -1 if it is past their edge.
  constexpr int64_t offset(const Patch& patch, int place) const {
    const int x = patch[0] + place % patch_width(Dim), y = patch[1] + place / patch_width(Dim);
    if (x >= modes_[0].positive() || y >= modes_[1].positive()) return -1;
    const int64_t plane = Dim > 2 ? modes_[2].index(patch[2]) : 0;
    return (plane * modes_.counts[1] + modes_[1].index(y)) * modes_.counts[0] + modes_[0].index(x);
  }

 private:
  Modes modes_;
  int64_t mode_count_;
  Extents counts_;
  Divisor in_row_, rows_in_plane_;
};

/// exp(i k . x) for one point. Phases multiply exactly, so no k is too large.
template <class T, int Dim>
class Wave {
 public:
  CUNUFFT_HOST_DEVICE explicit Wave(const std::array<PhaseWords, Dim>& phases) {
    CUNUFFT_UNROLL
    for (int axis = 0; axis < Dim; ++axis) {
      if (phases[axis].joined() == not_finite) poison_ = std::numeric_limits<T>::quiet_NaN();
      halves_[axis] = phases[axis].joined() / 2;
    }
    if constexpr (Dim == 1) halves_[1] = patch_columns * halves_[0];
    tabulate(halves_[0], columns);
    tabulate(halves_[1], rows);
  }

  CUNUFFT_HOST_DEVICE Complex<T> at_centre(const Patch& patch) const {
    const auto along = [&](int axis, int count) {
      return halves_[axis] * (int64_t{2} * patch[axis] + count - 1);
    };
    return unit(along(0, patch_columns) + along(1, patch_rows) + along(2, 1), poison_);
  }

  T columns[patch_columns], rows[patch_rows];  ///< h(a x) and h(b y).

 private:
  /// The hardware's sine is off by up to 4e-7, and far quicker than the exact one.
  static CUNUFFT_HOST_DEVICE Complex<T> unit(Phase phase, T poison = 0) {
    const T angle = half_turns<T>(phase) + poison;
#ifdef __CUDA_ARCH__
    if constexpr (std::is_same_v<T, float>) {
      return {__cosf(angle * std::numbers::pi_v<float>), __sinf(angle * std::numbers::pi_v<float>)};
    }
#endif
    return cispi(angle);
  }

  /// exp(i (t - pi / 4)) = h(t) - i h(-t). A recurrence would pile up the error of float's sine.
  template <int N>
  static CUNUFFT_HOST_DEVICE void tabulate(Phase half, T (&h)[N]) {
    constexpr Phase eighth_turn = half_turn / 4;
    Complex<T> z = unit(half - eighth_turn);
    const Complex<T> step = times_i(z * z);
    CUNUFFT_UNROLL
    for (int k = 0; k < N / 2; ++k) {
      h[N / 2 + k] = z.re;
      h[N / 2 - 1 - k] = -z.im;
      z = std::is_same_v<T, float> ? unit((2 * k + 3) * (half >> 32 << 32) - eighth_turn) : z * step;
    }
  }

  Phase halves_[3] = {};  ///< Of the phase from one column, row and plane to the next.
  T poison_ = 0;
};

}  // namespace cunufft
