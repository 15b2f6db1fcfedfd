// How points and a grid exchange values: what the planner decides, and the launchers obey.
#pragma once

#include <cunufft.h>

#include "device/complex.hpp"
#include "device/dispatch.hpp"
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

/// Calls f with a zero of the element's type.
template <class F>
void with_element(Element element, F f) {
  with_precision(element.is_double, [&]<class T>(T) { element.is_real ? f(T{}) : f(Complex<T>{}); });
}

template <class V>
inline constexpr Element element_of = {std::is_same_v<RealOf<V>, double>, !is_complex<V>};

/// Up to this width, interpolation can give each point a thread. Single precision seldom needs more.
constexpr int widest_stencil(bool is_double) { return is_double ? max_width : 8; }

/// The shared memory of a block that holds a portion's results and their indices.
constexpr int portion_bytes(Element element) { return chunk_size * (element.bytes() + 4); }

/// The most warps in a block that works on a tile. A thread for each point in 1D needs few registers.
inline constexpr int max_tile_warps = 16, max_line_tile_warps = 32;

/// Teams are compiled for two bounds on the width.
constexpr int team_capacity(int width) { return width <= max_width / 2 ? max_width / 2 : max_width; }

/// The warps in a block of teams that work on the grid itself.
inline constexpr int global_team_warps = 4;

struct GriddingSettings {
  int scheme = -1;  ///< An index into the planner's schemes().
  Element element;
  int dim = 0;
  KernelShape kernel;
  std::array<bool, 3> wide = {};  ///< The axes whose phases need 64 bits.
  Binning binning;

  /// Whether the points are stored as the settings of the opposite direction ask, which these then suit.
  bool follows = false;
  int slice = 1;  ///< The points that one block takes.
  int warps = 1;  ///< In a block, or for RW in one window.

  int window = -1;         ///< RW: an index into window_shapes.
  int staged = 0;          ///< RW: the points whose weights are in shared memory at once.
  int shared_percent = 0;  ///< RW: see LaunchShape.
  /// RW: whether spreading adds up its products of floats outside the tensor cores, which truncate.
  bool rounds_sums = false;
  /// RW in 3D: whether spreading leaves L2 to the grid, as the strengths would not stay there anyway.
  bool streams_values = false;

  // Spreading: see spread/side_sums.cuh. With a limit of 0, all goes straight to the grid.
  int crowd_limit = 0, side_lines = 0, side_replicas = 1;

  // With slots, it is in fixed point instead, so many transforms at a time. See spread/fixed_point.cuh.
  int carry_slots = 0, carry_transforms = 0;

  const Extents& cells() const { return binning.grid.extents; }

  /// The 32-bit words of a stored point: its index and its phases.
  int point_words() const { return binning.is_sorted() + dim + wide[0] + wide[1] + wide[2]; }

  /// The cells that the points of one bin can touch. SM holds them in shared memory.
  Extents tile() const {
    Extents cells = {1, 1, 1};
    for (int axis = 0; axis < dim; ++axis) cells[axis] = binning.bin[axis] + kernel.width - 1;
    return cells;
  }

  /// SM: the tile, after a word for the block to agree on.
  double tile_bytes() const { return 16 + real_volume(tile()) * element.bytes(); }
};

}  // namespace cunufft
