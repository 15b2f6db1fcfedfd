// Where the modes of one axis are stored.
#pragma once

#include "device/arithmetic.hpp"

namespace cunufft {

/// Frequencies run from -negative() to positive() - 1.
struct ModeAxis {
  int count;
  bool fft_order;

  constexpr int negative() const { return count / 2; }
  constexpr int positive() const { return count - count / 2; }
  constexpr int index(int frequency) const {
    if (!fft_order) return frequency + negative();
    return frequency < 0 ? frequency + count : frequency;
  }
  constexpr int frequency(int index) const {
    if (!fft_order) return index - negative();
    return index < positive() ? index : index - count;
  }
};

struct Modes {
  int dim = 0;
  Extents counts = {1, 1, 1};
  bool fft_order = false;

  constexpr ModeAxis operator[](int axis) const { return {counts[axis], fft_order}; }
  bool operator==(const Modes&) const = default;
};

}  // namespace cunufft
