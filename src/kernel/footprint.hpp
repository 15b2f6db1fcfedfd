// The cells of a fine grid that its points can touch. Real points seldom fill their period: a scan covers a
// ball, and a telescope or a crowd far less. The other cells need be neither cleared nor transformed.
#pragma once

#include <algorithm>
#include <cmath>

#include "device/arithmetic.hpp"

namespace cunufft {

/// How far some points lie from phase 0 at the most.
struct Reach {
  static constexpr int bits = 16;  ///< Of a turn.
  static constexpr int squared_radius = 3;

  uint32_t bounds[4];  ///< Along each axis, and then of the squared radius.

  /// From the high word of a phase.
  static constexpr uint32_t distance(uint32_t phase) { return (std::min(phase, ~phase) >> (32 - bits)) + 1; }

  /// Grows to hold a point, whose phase along an axis has the high word phase(axis).
  template <int Dim, class F>
  constexpr void include(F phase) {
    uint32_t squares = 0;
    for (int axis = 0; axis < Dim; ++axis) {
      const uint32_t own = distance(phase(axis));
      bounds[axis] = std::max(bounds[axis], own);
      squares += own * own;
    }
    bounds[squared_radius] = std::max(bounds[squared_radius], squares);
  }
};

/// The cells within a margin of both the box and the ball of a Reach. Each line through it is one stretch,
/// centred on cell 0.
class Footprint {
 public:
  /// Of a line that misses it.
  static constexpr int missed = -1;

  /// The whole grid.
  Footprint() = default;

  /// The reach is on the GPU. A kernel may read it before await_inputs(), since a sort goes on after writing
  /// it.
  Footprint(const Reach* reach, const Extents& cells, const Extents& margins)
      : reach_(reach), cells_(cells), margins_(margins) {
    for (int axis = 0; axis < 3; ++axis) spacings_[axis] = static_cast<uint32_t>(~0U / cells[axis]);
  }

  constexpr bool is_whole() const { return reach_ == nullptr; }
  constexpr const Extents& cells() const { return cells_; }

  /// Periodically, from cell 0.
  constexpr int distance(int axis, int cell) const { return std::min(cell, cells_[axis] - cell); }

  /// How far from cell 0 a line along `axis` stays inside. It lies at `at` on the earlier axes, and stands
  /// for all that differ only on the later ones.
  CUNUFFT_HOST_DEVICE int half_width(int axis, const std::array<int, 2>& at) const {
    const Reach reach = *reach_;
    uint32_t room = reach.bounds[Reach::squared_radius];
    int half = 0;
    CUNUFFT_UNROLL
    for (int own = 0; own < 3; ++own) {
      const auto in_ball = static_cast<uint32_t>(root(static_cast<float>(room))) + 2;
      const uint64_t bound = std::min(reach.bounds[own], in_ball);
      half = static_cast<int>(bound * cells_[own] >> Reach::bits) + margins_[own];
      if (own == axis || own == 2) break;
      if (distance(own, at[own]) > half) return missed;
      // The cells of a cache line go together.
      const int nearest = own > 0 ? distance(own, at[own]) : std::min(at[0] & ~15, cells_[0] - (at[0] | 15));
      const uint32_t least = std::max(nearest - margins_[own], 0) * spacings_[own] >> (32 - Reach::bits);
      room -= std::min(room, least * least);
    }
    return half;
  }

 private:
  /// To within a few units in the last place.
  static CUNUFFT_HOST_DEVICE float root(float x) {
#ifdef __CUDA_ARCH__
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#else
    return std::sqrt(x);
#endif
  }

  const Reach* reach_ = nullptr;
  Extents cells_ = {}, margins_ = {};
  std::array<uint32_t, 3> spacings_ = {};  ///< Of the cells, as the high word of a phase.
};

}  // namespace cunufft
