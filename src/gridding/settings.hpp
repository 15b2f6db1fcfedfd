// How points and a grid exchange values: what the planner decides, and the launchers obey.
#pragma once

#include <cunufft.h>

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

struct GriddingSettings {
  Method method = Method::global_memory;
  int dim = 0;
  KernelShape kernel;
  Extents grid = {1, 1, 1};
  std::array<bool, 3> wide = {};  ///< The axes whose phases need 64 bits.

  bool sorted = false;
  Extents bin = {1, 1, 1};
  int groups = 1;      ///< See Binning.
  bool tiled = false;  ///< Likewise.
  int share = 0;       ///< SM and RW: the points that one block takes.

  int window = -1;  ///< RW: an index into window_shapes.
  int warps = 1;    ///< RW: the warps that share one window.
  int staged = 0;   ///< RW: the points whose weights are in shared memory at once.

  Binning binning() const { return {grid, bin, groups, tiled, method == Method::shared_memory}; }

  /// SM: the cells that the points of one bin can touch.
  Extents tile() const {
    Extents cells = {1, 1, 1};
    for (int axis = 0; axis < dim; ++axis) cells[axis] = bin[axis] + kernel.width - 1;
    return cells;
  }
};

}  // namespace cunufft
