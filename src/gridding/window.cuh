// What register-window spreading and interpolation share.
//
// A block takes an equal share of the sorted points, and holds a window of the grid in registers. A bin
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
  using Real = std::conditional_t<shape.is_double, double, float>;
  static constexpr Arithmetic arithmetic = shape.arithmetic;
  static constexpr int dim = shape.dim, x = shape.x, y = shape.y, planes = shape.planes;
  static constexpr int y_offset = shape.y_offset(), z_offset = shape.z_offset();
  static constexpr int max_threads = shape.max_warps * warp_size;
  static constexpr bool one_warp = shape.max_warps == 1;
  static constexpr int one_warp_pitch = shape.row_pitch(1);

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

/// Calls f(Window<index>{}), if that window has this direction and precision and uses tensor cores or not.
template <Direction direction, class T, bool tensor, int Index = 0, class F>
void with_window(int index, F f) {
  if constexpr (Index < std::ssize(window_shapes)) {
    constexpr WindowShape shape = window_shapes[Index];
    if constexpr (shape.direction == direction && shape.scalar_bytes() == sizeof(T) &&
                  (shape.arithmetic != Arithmetic::fma) == tensor) {
      if (index == Index) return f(Window<Index>{});
    }
    with_window<direction, T, tensor, Index + 1>(index, f);
  }
}

/// A window's first cell. z is along the last axis, and `slot` is z mod depth.
struct alignas(16) Origin {
  int x, y, z, slot;

  __device__ bool same_column(const Origin& other) const { return x == other.x && y == other.y; }
};

inline constexpr Origin nowhere = {-1, 0, 0, 0};

/// The run-time part of a window's layout.
struct WindowWalk {
  std::array<Divisor, 3> bin;
  Divisor depth;
  int share, staged, pitch, strength_offset;
  LaunchShape launch;

  WindowWalk(const GriddingSettings& settings, int points, int batch)
      : WindowWalk(settings, window_shapes[settings.window], dim3(ceil_div(points, settings.share), batch)) {}

 private:
  WindowWalk(const GriddingSettings& s, const WindowShape& shape, dim3 blocks)
      : bin{Divisor(s.bin[0]), Divisor(s.bin[1]), Divisor(s.bin[2])},
        depth(shape.planes * s.warps),
        share(s.share),
        staged(s.staged),
        pitch(shape.row_pitch(s.warps)),
        strength_offset(shape.strength_offset(s.warps)),
        launch{blocks, dim3(s.warps * warp_size), s.staged * shape.staged_bytes(s.warps)} {}
};

/// The points whose weights are in shared memory. WindowShape gives the layout of their rows.
template <class W>
class Stage {
  using T = typename W::Real;

 public:
  __device__ explicit Stage(const WindowWalk& walk) : walk_(walk) {}

  __device__ int capacity() const { return W::one_warp ? warp_size : walk_.staged; }
  __device__ int depth() const { return W::one_warp ? W::planes : walk_.depth.value(); }
  __device__ bool thread_has_row() const { return W::one_warp || static_cast<int>(threadIdx.x) < capacity(); }

  __device__ T* row(int point) const {
    return reinterpret_cast<T*>(origins() + capacity()) +
           point * (W::one_warp ? W::one_warp_pitch : walk_.pitch);
  }
  __device__ T* strength(int point) const {
    return row(point) + (W::one_warp ? W::z_offset + (W::dim > 1 ? W::planes : 0) : walk_.strength_offset);
  }

  /// Fills this thread's row with a point's weights.
  template <class Job>
  __device__ void put(const Job& job, const std::array<Phase, W::dim>& phases) const {
    constexpr int last = W::dim - 1;
    T* const own = row(static_cast<int>(threadIdx.x));
    const int weight_vectors = static_cast<int>((strength(0) - row(0)) * sizeof(T) / sizeof(int4));
    for (int i = 0; i < weight_vectors; ++i) reinterpret_cast<int4*>(own)[i] = {};

    int corner[W::dim], first[W::dim];
    T z[W::dim];
#pragma unroll
    for (int axis = 0; axis < W::dim; ++axis) {
      const Placement<T> at = job.placement(axis, phases[axis]);
      corner[axis] = walk_.bin[axis].floor(at.first);
      first[axis] = at.first - corner[axis];
      z[axis] = at.z;
    }
    Origin origin = {corner[0], 0, 0, 0};
    if constexpr (W::dim == 3) origin.y = corner[1];
    if constexpr (W::dim > 1) {
      origin.z = corner[last];
      origin.slot = W::one_warp ? static_cast<int>(static_cast<unsigned>(origin.z) % W::planes)
                                : walk_.depth.remainder(origin.z);
      first[last] += origin.slot;
    }
    origins()[threadIdx.x] = origin;

    const auto weight = [&](int axis, int k) -> T& {
      if (axis == 0) return own[first[0] + k];
      if (axis < last) return own[W::y_offset + first[axis] + k];
      return own[W::z_offset + wrap(first[axis] + k, depth())];
    };
    const int width = job.weights.width;
    if (job.weights.by_formula) {
#pragma unroll 1
      for (int k = 0; k < width; ++k) {
#pragma unroll
        for (int axis = 0; axis < W::dim; ++axis) weight(axis, k) = job.weights.formula(k, z[axis]);
      }
      return;
    }
    constexpr int widest = W::x < max_width ? W::x : max_width;
#pragma unroll
    for (int k = 0; 2 * k < widest; ++k) {
      if (2 * k >= width) break;
#pragma unroll
      for (int axis = 0; axis < W::dim; ++axis) {
        job.weights.mirrored_pieces(k, z[axis], weight(axis, k), weight(axis, width - 1 - k));
      }
    }
  }

  /// Calls f(origin, first, end) for each run of the first `count` points that share a window.
  template <class F>
  __device__ void for_each_run(int count, F f) const {
    for (int base = 0; base < count; base += warp_size) {
      const int lane = lane_id();
      const Origin own = origins()[base + lane], next = origins()[base + min(lane + 1, warp_size - 1)];
      const int last_lane = min(count - base, warp_size) - 1;
      unsigned ends = __ballot_sync(
          all_lanes, lane == last_lane || (lane < last_lane && (!own.same_column(next) || own.z != next.z)));
      for (int first = base; ends != 0; ends &= ends - 1) {
        const int end = base + __ffs(static_cast<int>(ends));
        f(origins()[first], first, end);
        first = end;
      }
      if constexpr (W::one_warp) break;
    }
  }

  /// How many planes the window gives up, and gains, on its way from one origin to another.
  __device__ int planes_between(const Origin& from, const Origin& to) const {
    if (!from.same_column(to)) return depth();
    return static_cast<int>(min(static_cast<unsigned>(to.z - from.z), static_cast<unsigned>(depth())));
  }

  /// Calls f(slot, j, the row's first cell) for this lane's rows in the window's planes [begin, end).
  /// The lane's rows are in the slots Lane::slot(slot), and at Lane::y(j) across.
  template <class Lane, class Cell, class F>
  __device__ void for_each_row(const Origin& origin, int begin, int end, const Extents& grid, Cell* cells,
                               F f) const {
#pragma unroll
    for (int slot = 0; slot < Lane::slots; ++slot) {
      const int plane = wrap(Lane::slot(slot) - origin.slot + depth(), depth());
      if (plane < begin || plane >= end) continue;
      const int z = W::dim > 1 ? wrap(origin.z + plane, grid[W::dim - 1]) : 0;
#pragma unroll
      for (int j = 0; j < Lane::rows; ++j) {
        const int row = W::dim == 3 ? z * grid[1] + wrap(origin.y + Lane::y(j), grid[1]) : z;
        f(slot, j, cells + int64_t{row} * grid[0]);
      }
    }
  }

 private:
  __device__ static Origin* origins() { return shared_memory<Origin>(); }

  const WindowWalk& walk_;
};

/// The points [first, first + count) are this block's.
struct Share {
  int first, count;

  __device__ Share(const WindowWalk& walk, const PointsView& points)
      : first(static_cast<int>(blockIdx.x) * walk.share), count(min(walk.share, points.count - first)) {}

  /// This thread's point among those staged after `done`. Past the end it repeats the last one.
  __device__ int point(int done) const {
    return first + min(done + static_cast<int>(threadIdx.x), count - 1);
  }
};

}  // namespace cunufft
