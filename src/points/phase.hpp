// A coordinate as a fixed-point fraction of the period, and where that falls on a grid.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "device/arithmetic.hpp"

namespace cunufft {

/// In units of 2^-64 turns, so that integer overflow is the periodic fold.
using Phase = uint64_t;

inline constexpr Phase half_turn = Phase{1} << 63;

/// A phase as it is stored. Joining the words needs them both, so a prefetch leaves them apart.
struct PhaseWords {
  uint32_t high, low;

  constexpr Phase joined() const { return Phase{high} << 32 | low; }
};

constexpr PhaseWords split(Phase phase) {
  return {static_cast<uint32_t>(phase >> 32), static_cast<uint32_t>(phase)};
}

/// A narrow phase keeps only its high word, and stands for the middle of that word's interval.
inline constexpr uint32_t implied_low_word = 1U << 31;

/// Stands for a coordinate that is not finite, in wide and in narrow form.
inline constexpr Phase not_finite = Phase{~0U} << 32 | implied_low_word;

/// Maps one axis's coordinate x to the phase (x - centre) (scale + scale_tail) + shift.
struct AxisFold {
  double centre = 0;
  double scale = 0.15915494309189535, scale_tail = -9.839338337591243e-18;  ///< 1 / (2 pi), to 106 bits.
  Phase shift = 0;
  bool wide = true;  ///< Whether the low word is kept.

  CUNUFFT_HOST_DEVICE Phase operator()(double x) const {
    if (!std::isfinite(x)) return not_finite;
    x -= centre;
    if (std::abs(x * scale) > 0x1p40) x = reduce_exactly(x);
    const double turns = std::fma(x, scale, -std::rint(x * scale)) + x * scale_tail;
    const Phase phase = (static_cast<Phase>(std::llrint(turns * 0x1p62)) << 2) + shift;
    if (wide) return phase == not_finite ? phase + 1 : phase;
    const Phase narrow = phase >> 32 << 32 | implied_low_word;
    return narrow == not_finite ? implied_low_word : narrow;
  }

 private:
  /// x mod 2 pi for a huge x, by way of the maths library's exact argument reduction.
#ifdef __CUDACC__
  __host__ __device__ __noinline__
#endif
      static double
      reduce_exactly(double x) {
    return std::atan2(std::sin(x), std::cos(x));
  }
};

/// A phase in half turns, in [-1, 1].
template <class T>
CUNUFFT_HOST_DEVICE T half_turns(Phase phase) {
  if constexpr (std::is_same_v<T, float>) {
    return static_cast<float>(static_cast<int32_t>(phase >> 32)) * 0x1p-31F;
  } else {
    return static_cast<double>(static_cast<int64_t>(phase)) * 0x1p-63;
  }
}

/// The cells that a point touches along one axis.
template <class T>
struct Placement {
  int first;  ///< In [0, cells). The others follow it, periodically.
  T z;        ///< The argument of KernelWeights; NaN for a coordinate that is not finite.
};

/// Cell j of `cells` lies at the phase j / cells. Adding this to a point's phase, as setpts does, moves it
/// back by width / 2 - 1 cells, into the first cell that it touches.
inline Phase first_cell_shift(int cells, int width) {
  __extension__ using Wide = unsigned __int128;
  return -static_cast<Phase>((static_cast<Wide>(width - 2) << 63) / static_cast<Wide>(cells));
}

/// For a phase that includes that shift. Its product with `cells` has 32 whole and 64 fraction bits.
template <class T>
CUNUFFT_HOST_DEVICE Placement<T> place(PhaseWords phase, int cells) {
  const auto n = static_cast<uint32_t>(cells);
  const uint64_t low = uint64_t{phase.low} * n, high = uint64_t{phase.high} * n + (low >> 32);
  const T z = half_turns<T>((high << 32 | static_cast<uint32_t>(low)) ^ half_turn);
  return {static_cast<int>(high >> 32),
          phase.joined() == not_finite ? std::numeric_limits<T>::quiet_NaN() : z};
}

}  // namespace cunufft
