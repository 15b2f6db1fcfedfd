// The register windows that the library is built with.
#pragma once

#include <iterator>

#include "gridding/settings.hpp"

namespace cunufft {

enum class Arithmetic {
  fma,     ///< Any GPU.
  tensor,  ///< FP64, or in single precision a TF32 product and a BF16 correction: about 21 bits.
};

/// Whether the code for an architecture has tensor windows. Those of 12.x would never be worth choosing.
constexpr bool has_tensor_windows(int architecture) { return architecture >= 80 && architecture / 10 != 12; }

/// A window is `x` by `y` cells across, and slides along the last axis. Each warp holds `planes` of its
/// planes, so more warps make it deeper. y is 1 below 3D, and in 1D the window is a single row.
struct WindowShape {
  Direction direction;
  Element element;
  Arithmetic arithmetic;
  int dim, x, y, planes, max_warps;
  /// Above 1, one warp holds the window in this many transforms, which share the weights.
  int transforms = 1;

  constexpr int scalar_bytes() const { return element.scalar_bytes(); }

  /// Whether it has too few planes for the rows of a tensor core's product, which then has them as its
  /// columns.
  constexpr bool is_transposed() const { return arithmetic == Arithmetic::tensor && dim == 2 && planes == 8; }

  /// How many rows a plane has. Interpolation takes a row of each transform in 2D as it takes those along y
  /// in 3D.
  constexpr int rows() const { return direction == Direction::interpolate ? y * transforms : y; }

  /// See Window::rotation().
  constexpr bool rotates() const {
    return direction == Direction::spread && arithmetic != Arithmetic::fma && !is_transposed();
  }

  /// Tensor-core lanes add floats to the grid in pairs, so a real window must start on an even cell.
  constexpr int x_alignment() const { return rotates() && element.is_real && !element.is_double ? 2 : 1; }

  // A staged point is a row of scalars in shared memory: its weights along x, y and the last axis, each
  // padded with zeros to the window, and then its strengths' real parts and their imaginary parts.
  constexpr int y_offset() const { return x; }
  constexpr int z_offset() const { return dim == 3 ? x + y : x; }
  constexpr int value_offset(int warps) const { return z_offset() + (dim > 1 ? planes * warps : 0); }

  /// Where no other warp reads a warp's weights along the last axis, results can overwrite those.
  constexpr bool stages_values() const { return direction == Direction::spread || dim == 1; }

  /// An odd multiple of four scalars spreads the rows that a warp reads at once over the banks. In 1D writing
  /// them costs more, and an odd multiple of 16 bytes suits that.
  constexpr int row_bytes(int warps) const {
    const int unit = dim == 1 ? 16 : 4 * scalar_bytes();
    return (ceil_div((value_offset(warps) + (stages_values() ? 2 * transforms : 0)) * scalar_bytes(), unit) |
            1) *
           unit;
  }

  /// Rows after the last staged point, which a group of 8 may run into. They save a few instructions a group,
  /// where they take little room.
  constexpr int spare_rows() const { return arithmetic == Arithmetic::tensor && !element.is_double ? 7 : 0; }

  /// The row, and the origin of the point's window.
  constexpr int staged_bytes(int warps) const { return row_bytes(warps) + 16; }

  constexpr Extents extents(int warps) const {
    if (dim == 3) return {x, y, planes * warps};
    return {x, dim == 2 ? planes * warps : 1, 1};
  }
};

/// A window finds its planes by a 32-bit pitch in bytes.
inline constexpr double max_window_plane_bytes = 0x1p32 - 1;

/// The most transforms that a window has.
inline constexpr int shared_transforms = 4;

inline constexpr auto window_shapes = [] {
  using enum Arithmetic;
  using enum Direction;
  constexpr Element c32 = {false, false}, c64 = {true, false}, r32 = {false, true}, r64 = {true, true};
  return std::to_array<WindowShape>({
      {spread, c32, fma, 1, 8, 1, 1, 1},
      {spread, c32, fma, 1, 16, 1, 1, 1},
      {spread, c32, fma, 2, 16, 1, 8, 2},
      {spread, c32, fma, 3, 8, 8, 8, 1},
      {spread, c32, fma, 3, 16, 8, 8, 1},
      {spread, c32, fma, 3, 16, 16, 4, 4},
      {spread, c32, tensor, 2, 8, 1, 8, 1},
      {spread, c32, tensor, 2, 8, 1, 16, 1},
      {spread, c32, tensor, 2, 16, 1, 16, 1},
      {spread, c32, tensor, 2, 32, 1, 16, 1},
      {spread, c32, tensor, 3, 8, 8, 8, 1},
      {spread, c32, tensor, 3, 12, 8, 8, 1},
      {spread, c32, tensor, 3, 12, 12, 8, 1},
      {spread, c32, tensor, 3, 16, 8, 8, 1},
      {spread, c32, tensor, 3, 16, 16, 4, 4},
      {spread, c64, fma, 1, 16, 1, 1, 1},
      {spread, c64, fma, 2, 16, 1, 8, 2},
      {spread, c64, fma, 3, 8, 8, 8, 1},
      {spread, c64, fma, 3, 16, 16, 2, 8},
      {spread, c64, tensor, 2, 16, 1, 16, 1},
      {spread, c64, tensor, 2, 24, 1, 16, 1},
      {spread, c64, tensor, 3, 8, 8, 8, 1},
      {spread, c64, tensor, 3, 12, 8, 8, 1},
      {spread, c64, tensor, 3, 12, 12, 4, 4},
      {spread, c64, tensor, 3, 12, 16, 4, 4},
      {spread, c64, tensor, 3, 16, 16, 4, 4},
      {spread, c32, tensor, 2, 8, 1, 16, 1, 4},
      {spread, c32, tensor, 2, 16, 1, 16, 1, 4},
      {spread, c32, tensor, 3, 8, 8, 8, 1, 2},
      {spread, c64, tensor, 2, 16, 1, 16, 1, 2},

      {interpolate, c32, fma, 1, 16, 1, 1, 1},
      {interpolate, c32, fma, 2, 16, 1, 8, 2},
      {interpolate, c32, fma, 3, 8, 8, 8, 1},
      {interpolate, c32, fma, 3, 16, 8, 8, 1},
      {interpolate, c32, fma, 3, 16, 16, 4, 4},
      {interpolate, c32, tensor, 2, 16, 1, 16, 1},
      {interpolate, c32, tensor, 3, 8, 8, 8, 1},
      {interpolate, c32, tensor, 3, 16, 8, 4, 4},
      {interpolate, c32, tensor, 3, 16, 16, 2, 8},
      {interpolate, c64, fma, 1, 16, 1, 1, 1},
      {interpolate, c64, fma, 2, 16, 1, 8, 2},
      {interpolate, c64, fma, 3, 8, 8, 8, 1},
      {interpolate, c64, fma, 3, 16, 16, 2, 8},
      {interpolate, c64, tensor, 2, 16, 1, 16, 1},
      {interpolate, c64, tensor, 2, 24, 1, 16, 1},
      {interpolate, c64, tensor, 3, 8, 8, 8, 1},
      {interpolate, c64, tensor, 3, 12, 8, 8, 1},
      {interpolate, c64, tensor, 3, 12, 12, 4, 4},
      {interpolate, c64, tensor, 3, 12, 16, 2, 5},
      {interpolate, c64, tensor, 3, 12, 16, 4, 4},
      {interpolate, c64, tensor, 3, 16, 16, 4, 4},
      {interpolate, c32, tensor, 2, 16, 1, 12, 1, 4},

      {spread, r32, fma, 1, 16, 1, 1, 1},
      {spread, r32, fma, 2, 16, 1, 8, 2},
      {spread, r32, fma, 3, 8, 8, 8, 1},
      {spread, r32, fma, 3, 16, 16, 8, 2},
      {spread, r32, tensor, 2, 16, 1, 16, 1},
      {spread, r32, tensor, 2, 32, 1, 16, 1},
      {spread, r32, tensor, 3, 16, 8, 8, 1},
      {spread, r32, tensor, 3, 16, 16, 4, 4},
      {spread, r64, fma, 1, 16, 1, 1, 1},
      {spread, r64, fma, 2, 16, 1, 8, 2},
      {spread, r64, fma, 3, 16, 16, 4, 4},
      {spread, r64, tensor, 2, 24, 1, 16, 1},
      {spread, r64, tensor, 3, 16, 8, 8, 1},
      {spread, r64, tensor, 3, 16, 16, 4, 4},
      {spread, r64, tensor, 3, 16, 16, 10, 1},
      {interpolate, r32, fma, 3, 8, 8, 8, 1},
      {interpolate, r32, fma, 3, 16, 16, 8, 2},
      {interpolate, r32, tensor, 2, 16, 1, 16, 1},
      {interpolate, r32, tensor, 3, 16, 8, 8, 1},
      {interpolate, r32, tensor, 3, 16, 16, 4, 4},
      {interpolate, r64, fma, 2, 16, 1, 8, 2},
      {interpolate, r64, fma, 3, 16, 16, 4, 4},
      {interpolate, r64, tensor, 2, 24, 1, 16, 1},
      {interpolate, r64, tensor, 3, 8, 8, 8, 1},
      {interpolate, r64, tensor, 3, 12, 16, 10, 1},
      {interpolate, r64, tensor, 3, 16, 16, 4, 4},
  });
}();

}  // namespace cunufft
