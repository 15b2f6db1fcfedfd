// The terms that one point shares with a run of modes along x.
#pragma once

#include "direct/direct.hpp"

namespace cunufft {

struct Segment {
  int frequency[3];  ///< Of its first mode.
  int length;
  int64_t offset;  ///< Of its first mode, among one transform's modes.
};

class Segments {
 public:
  explicit Segments(const Modes& modes)
      : modes_(modes), in_row_(segments_in_row(modes[0])), rows_in_plane_(modes.counts[1]) {}

  constexpr int count() const { return in_row_.value() * modes_.counts[1] * modes_.counts[2]; }
  constexpr int64_t mode_count() const { return volume(modes_.counts); }
  constexpr int dim() const { return modes_.dim; }

  constexpr Segment operator[](int i) const {
    const ModeAxis x = modes_[0];
    const int row = in_row_.quotient(i), below_zero = ceil_div(x.negative(), segment_length);
    const int from_zero = in_row_.remainder(i) - below_zero;
    const int first = std::max(from_zero * segment_length, -x.negative());
    const int end = std::min((from_zero + 1) * segment_length, x.positive());
    return {{first, modes_[1].frequency(rows_in_plane_.remainder(row)),
             modes_[2].frequency(rows_in_plane_.quotient(row))},
            end - first,
            int64_t{row} * x.count + x.index(first)};
  }

 private:
  Modes modes_;
  Divisor in_row_, rows_in_plane_;
};

/// exp(sign i k . x) for one point. Phases multiply exactly, so no k is too large.
template <class T>
class Wave {
 public:
  CUNUFFT_HOST_DEVICE Wave(const PointsView& points, int i, int dim, int sign) {
    bool finite = true;
    CUNUFFT_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Phase phase = axis < dim ? points.phase(axis, i).joined() : 0;
      finite = finite && phase != not_finite;
      phases_[axis] = sign > 0 ? phase : -phase;
    }
    poison_ = finite ? 0 : std::numeric_limits<T>::quiet_NaN();
    step = cispi(half_turns<T>(phases_[0]));
  }

  CUNUFFT_HOST_DEVICE Complex<T> at(const int (&k)[3]) const {
    const T angle = half_turns<T>(phases_[0] * k[0] + phases_[1] * k[1] + phases_[2] * k[2]) + poison_;
#ifdef __CUDA_ARCH__
    // The hardware's sine is off by up to 4e-7, which unlike the step's error does not pile up.
    if constexpr (std::is_same_v<T, float>) {
      return {__cosf(angle * std::numbers::pi_v<float>), __sinf(angle * std::numbers::pi_v<float>)};
    }
#endif
    return cispi(angle);
  }

  Complex<T> step;  ///< From one mode to the next along x.

 private:
  Phase phases_[3];
  T poison_;
};

}  // namespace cunufft
