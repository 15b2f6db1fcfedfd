// Which modes a transform has, and where they are stored.
#pragma once

#include <cunufft.h>

#include "device/arithmetic.hpp"

namespace cunufft {

/// Frequencies run from -negative() to positive() - 1.
struct ModeAxis {
  int count;
  bool fft_order;

  constexpr int negative() const { return count / 2; }
  constexpr int positive() const { return count - count / 2; }
  constexpr bool has(int frequency) const { return -negative() <= frequency && frequency < positive(); }
  constexpr int index(int frequency) const {
    if (!fft_order) return frequency + negative();
    return frequency < 0 ? frequency + count : frequency;
  }
  constexpr int frequency(int index) const {
    if (!fft_order) return index - negative();
    return index < positive() ? index : index - count;
  }
};

/// cunufft.h defines these.
enum class Kind {
  complex = CUNUFFT_KIND_COMPLEX,
  real = CUNUFFT_KIND_REAL,
  cosine = CUNUFFT_KIND_COSINE,
  sine = CUNUFFT_KIND_SINE,
};

constexpr bool is_trigonometric(Kind kind) { return kind == Kind::cosine || kind == Kind::sine; }

struct Modes {
  int dim = 0;
  Extents counts = {1, 1, 1};
  bool fft_order = false;
  Kind kind = Kind::complex;

  constexpr ModeAxis operator[](int axis) const { return {counts[axis], fft_order}; }

  /// The frequency of the first cosine or sine.
  constexpr int lowest(int axis) const { return kind == Kind::sine && axis < dim; }

  /// The greatest |frequency|.
  constexpr int reach(int axis) const {
    return is_trigonometric(kind) ? lowest(axis) + counts[axis] - 1 : counts[axis] / 2;
  }

  /// The sizes of one transform's array of modes.
  constexpr Extents stored() const {
    return {kind == Kind::real ? reach(0) + 1 : counts[0], counts[1], counts[2]};
  }

  bool operator==(const Modes&) const = default;
};

}  // namespace cunufft
