// A coordinate as a fixed-point fraction of the period, and where that falls on a grid.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "device/arithmetic.hpp"

namespace cunufft {

/// In units of 2^-64 turns, so that integer overflow is the periodic fold.
using Phase = uint64_t;

__extension__ using Wide = unsigned __int128;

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
    x -= centre;
    const bool is_near = std::abs(x * scale) < 0x1p18;
    if (!is_near && !(std::isfinite(x) && std::abs(x) > 1)) return not_finite;
    const Phase phase = (is_near ? near_phase(x) : distant_phase(x)) + shift;
    if (wide) return phase == not_finite ? phase + 1 : phase;
    const Phase narrow = phase >> 32 << 32 | implied_low_word;
    return narrow == not_finite ? implied_low_word : narrow;
  }

 private:
  /// Adding a constant whose last bit is worth 2^-32, or 2^-64, leaves a fixed-point number in the mantissa.
  /// A GPU converts between types far more slowly.
  CUNUFFT_HOST_DEVICE Phase near_phase(double x) const {
    constexpr double coarse = 0x1.8p20, fine = 0x1.8p-12;
    const double high = std::fma(x, scale, coarse);
    const double low = std::fma(x, scale_tail, std::fma(x, scale, coarse - high)) + fine;
    return (std::bit_cast<Phase>(high) << 32) + (std::bit_cast<Phase>(low) - std::bit_cast<Phase>(fine));
  }

  /// Only the period 2 pi has distant points. For x = m 2^e, the bits of 1 / (2 pi) above 2^-e add whole
  /// turns, so m is multiplied by the 128 that follow (Payne and Hanek, 1983).
  static CUNUFFT_HOST_DEVICE Phase distant_phase(double x) {
    static constexpr uint64_t inverse_period[] = {0,
                                                  0x28be60db9391054a,
                                                  0x7f09d5f47d4d3770,
                                                  0x36d8a5664f10e410,
                                                  0x7f9458eaf7aef158,
                                                  0x6dc91b8e909374b8,
                                                  0x01924bba82746487,
                                                  0x3f877ac72c4a69cf,
                                                  0xba208d7d4baed121,
                                                  0x3a671c09ad17df90,
                                                  0x4e64758e60d4ce7d,
                                                  0x272117e2ef7e4a0e,
                                                  0xc7fe25fff7816603,
                                                  0xfbcbc462d6829b47,
                                                  0xdb4d9fb3c9f2c26d,
                                                  0xd3d18fd9a797fa8b,
                                                  0x5d49eeb1faf97c5e,
                                                  0xcf41ce7de294a4ba,
                                                  0x9afed7ec47e35742};
    const auto bits = std::bit_cast<uint64_t>(x);
    const uint64_t m = (bits << 11 | uint64_t{1} << 63) >> 11, start = (bits >> 52 & 0x7ff) - 1075 + 64;
    const auto word = [&](uint64_t i) {
      return static_cast<uint64_t>((Wide{inverse_period[i]} << 64 | inverse_period[i + 1]) << start % 64 >>
                                   64);
    };
    const Phase phase = m * word(start / 64) + static_cast<uint64_t>(Wide{m} * word(start / 64 + 1) >> 64);
    return x < 0 ? -phase : phase;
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

/// The cells of a periodic grid that an array holds: all of them, or a box that holds every cell that its
/// points touch. A box may run on past the period's end, but starts within it.
struct GridView {
  Extents period = {1, 1, 1}, origin = {}, extents = period;

  /// `first` counts from the origin, and the other cells follow it modulo the extent.
  template <class T>
  CUNUFFT_HOST_DEVICE Placement<T> place(int axis, PhaseWords phase) const {
    const Placement<T> at = cunufft::place<T>(phase, period[axis]);
    return {at.first - origin[axis], at.z};
  }

  bool operator==(const GridView&) const = default;
};

}  // namespace cunufft
