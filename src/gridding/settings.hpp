// How points and a grid exchange values: what the planner decides, and the launchers obey.
#pragma once

#include <cunufft.h>

#include "device/complex.hpp"
#include "kernel/shape.hpp"
#include "points/bins.hpp"

namespace cunufft {

enum class Method {
  automatic = CUNUFFT_METHOD_AUTO,
  global_memory = CUNUFFT_METHOD_GLOBAL_MEMORY,
  shared_memory = CUNUFFT_METHOD_SHARED_MEMORY,
  register_window = CUNUFFT_METHOD_REGISTER_WINDOW,
  direct = CUNUFFT_METHOD_DIRECT,
};

enum class Direction { spread, interpolate };

constexpr Direction opposite(Direction direction) {
  return direction == Direction::spread ? Direction::interpolate : Direction::spread;
}

/// The type of the values and the cells.
struct Element {
  bool is_double = false, is_real = false;

  constexpr int scalar_bytes() const { return is_double ? 8 : 4; }
  constexpr int bytes() const { return (is_real ? 1 : 2) * scalar_bytes(); }
  bool operator==(const Element&) const = default;
};

template <class V>
inline constexpr Element element_of = {std::is_same_v<RealOf<V>, double>, !is_complex<V>};

struct GriddingSettings {
  Method method = Method::global_memory;
  int dim = 0;
  KernelShape kernel;
  Extents grid = {1, 1, 1};
  std::array<bool, 3> wide = {};  ///< The axes whose phases need 64 bits.

  int sets = 1;  ///< See Binning.

  /// Whether the points are stored as the settings of the opposite direction ask, which these then suit.
  bool follows = false;
  bool sorted = false;
  Extents bin = {1, 1, 1};
  int groups = 1;      ///< See Binning.
  bool tiled = false;  ///< Likewise.
  int share = 0;       ///< SM and RW: the points that one block takes.

  int window = -1;  ///< RW: an index into window_shapes.
  int warps = 1;    ///< RW: the warps that share one window.
  int staged = 0;   ///< RW: the points whose weights are in shared memory at once.

  Binning binning() const { return {grid, bin, groups, tiled, method == Method::shared_memory, sets}; }

  /// The 32-bit words of a sorted point: its index and its phases.
  int point_words() const { return 1 + dim + wide[0] + wide[1] + wide[2]; }

  /// SM: the cells that the points of one bin can touch.
  Extents tile() const {
    Extents cells = {1, 1, 1};
    for (int axis = 0; axis < dim; ++axis) cells[axis] = bin[axis] + kernel.width - 1;
    return cells;
  }
};

}  // namespace cunufft
