// What register-window spreading and interpolation have in common.
//
// A block takes an equal slice of the sorted points, and holds a window of the grid in registers. A bin
// is as large as it can be while its points touch only cells of one window, and consecutive bins lie
// along the last axis, so the window slides. Its planes never change registers: plane z lives in slot
// z mod depth, and a point's weights along that axis are staged rotated to match.
#pragma once

#include <utility>

#include "device/launch.cuh"
#include "device/warp.cuh"
#include "gridding/job.hpp"
#include "gridding/window_shapes.hpp"

namespace cunufft {

/// An entry of window_shapes, as a type.
template <int Index>
struct Window {
  static constexpr WindowShape shape = window_shapes[Index];
  using Real = std::conditional_t<shape.element.is_double, double, float>;
  using Value = std::conditional_t<shape.element.is_real, Real, Complex<Real>>;
  static constexpr int parts = part_count<Value>;
  static constexpr int dim = shape.dim, x = shape.x, y = shape.y, planes = shape.planes;
  static constexpr int y_offset = shape.y_offset(), z_offset = shape.z_offset();
  static constexpr int transforms = shape.transforms, max_threads = shape.max_warps * warp_size;
  /// Whether a warp holds a whole window. The layout is then known at compile time.
  static constexpr bool one_warp = shape.max_warps == 1;
  static constexpr int one_warp_row_bytes = shape.row_bytes(1);
  /// Whether a plane's slot is the low bits of its z.
  static constexpr bool has_plain_slots = one_warp && std::has_single_bit<unsigned>(planes);
  static constexpr bool rotates = shape.rotates();
  /// Doubles at each point's own columns meet in the banks, which would bound 1D spreading. See
  /// Stage::put_unshifted().
  static constexpr bool is_unshifted =
      dim == 1 && shape.element.is_double && shape.direction == Direction::spread;
  static constexpr int spare_rows = shape.spare_rows();
  static_assert(transforms == 1 || (one_warp && (dim == 2 || shape.direction == Direction::spread)));

  /// A tensor-core lane's atomic additions cover a sector's worth of a row at a time. Rotating the window's
  /// columns by this many makes those start on sectors of the grid, wherever the window does.
  __device__ static int rotation(int first_column) {
    return rotates ? static_cast<int>(static_cast<unsigned>(first_column) % (32 / sizeof(Value))) : 0;
  }

  /// The first of this warp's slots.
  __device__ static int first_slot() {
    return one_warp ? 0 : static_cast<int>(threadIdx.x / warp_size) * planes;
  }

  __device__ static void synchronize() {
    if constexpr (one_warp) {
      __syncwarp();
    } else {
      __syncthreads();
    }
  }
};

/// Calls f(Window<index>{}), for a window of this direction, element and arithmetic.
template <Direction direction, class V, Arithmetic arithmetic, class F>
void with_window(int index, F f) {
  with_constant_in<0, std::ssize(window_shapes) - 1>(index, [&](auto own) {
    constexpr WindowShape shape = window_shapes[own];
    if constexpr (shape.direction == direction && shape.element == element_of<V> &&
                  shape.arithmetic == arithmetic)
      f(Window<own>{});
  });
}

/// A window's first cell. z is along the last axis, and `slot` is z mod depth.
struct alignas(16) Origin {
  int x, z, y, slot;

  __device__ bool same_column(const Origin& other) const { return ((x ^ other.x) | (y ^ other.y)) == 0; }
};

/// What is known of a window's layout only at run time.
struct WindowWalk {
  std::array<Divisor, 3> bin;
  Divisor depth;
  int width, slice, staged, row_bytes, value_offset;
  uint32_t plane_bytes;
  bool rounds_sums, streams_values;
  LaunchShape launch;

  WindowWalk(const GriddingSettings& settings, const Batch& batch)
      : WindowWalk(settings, window_shapes[settings.window], batch) {}

 private:
  WindowWalk(const GriddingSettings& s, const WindowShape& shape, const Batch& batch)
      : bin{Divisor(s.binning.bin[0]), Divisor(s.binning.bin[1]), Divisor(s.binning.bin[2])},
        depth(shape.planes * s.warps),
        width(s.kernel.width),
        slice(s.slice),
        staged(s.staged),
        row_bytes(shape.row_bytes(s.warps)),
        value_offset(shape.value_offset(s.warps)),
        plane_bytes(static_cast<uint32_t>(volume(s.cells()) / s.cells()[s.dim - 1] * s.element.bytes())),
        rounds_sums(s.rounds_sums),
        streams_values(s.streams_values),
        launch{dim3(batch.columns(s.slice), ceil_div(batch.rows(), shape.transforms)),
               dim3(s.warps * warp_size),
               s.staged * shape.staged_bytes(s.warps) + shape.spare_rows() * shape.row_bytes(s.warps),
               s.shared_percent} {}
};

/// This block's points, for W::transforms transforms from the slice's on.
///
/// A slice of shared points follows from the block's index and takes no registers. One that may have come
/// from memory takes a dozen, which most windows cannot spare, so each kernel is compiled both ways.
template <class W, bool own_points>
struct BlockSlice : Slice {
  static_assert(!own_points || W::transforms == 1, "Transforms that share weights share points");

  int transforms;

  __device__ BlockSlice(const WindowWalk& walk, const Batch& batch)
      : Slice(own_points ? batch.own_slice(static_cast<int>(blockIdx.x), walk.slice)
                         : batch.shared_slice(static_cast<int>(blockIdx.x),
                                              static_cast<int>(blockIdx.y) * W::transforms, walk.slice)),
        transforms(batch.transforms) {}

  __device__ bool is_empty() const { return own_points && count <= 0; }

  __device__ bool has_transform(int k) const { return W::transforms == 1 || transform + k < transforms; }

  /// The block's k-th transform. Past the end of the batch it repeats the first.
  __device__ int transform_at(int k) const { return transform + (has_transform(k) ? k : 0); }

  /// This thread's point among those staged after `done`. Past the end it repeats the last one.
  __device__ int point(int done) const {
    return first + min(done + static_cast<int>(threadIdx.x), count - 1);
  }
};

}  // namespace cunufft
