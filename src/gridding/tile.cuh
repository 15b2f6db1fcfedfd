// What SM spreading and interpolation share: a block takes an equal share of the sorted points, and
// holds the padded tile of one bin at a time in shared memory.
#pragma once

#include "device/launch.cuh"
#include "gridding/stencil.hpp"

namespace cunufft {

struct Tiling {
  std::array<Divisor, 3> bin;
  Extents tile;
  Divisor row, plane;  ///< The tile's pitches.
  int share;
  bool single_bin;

  explicit Tiling(const GriddingSettings& settings)
      : bin{Divisor(settings.bin[0]), Divisor(settings.bin[1]), Divisor(settings.bin[2])},
        tile(settings.tile()),
        row(tile[0]),
        plane(tile[0] * tile[1]),
        share(settings.share),
        single_bin(!settings.sorted) {}

  __device__ Slice slice_of(const Batch& batch) const {
    return batch.slice(static_cast<int>(blockIdx.x), static_cast<int>(blockIdx.y), share);
  }

  /// Calls f(origin, first, end) for each of the slice's subproblems: its points that share a bin.
  template <int Dim, class Job, class F>
  __device__ void for_each_subproblem(const Job& job, const Slice& slice, F f) const {
    int first = slice.first;
    const int last = first + max(slice.count, 0);
    while (first < last) {
      const Extents origin = origin_of<Dim>(job, first);
      const auto is_inside = [&](int i) { return is_in<Dim>(job, first + i, origin); };
      const int count = last - first;
      const int end = single_bin || is_inside(count - 1) ? last : first + 1 + last_that(count, is_inside);
      f(origin, first, end);
      first = end;
    }
  }

  /// Calls f(offset in the tile, offset in the grid) for this thread's cells of the tile.
  template <int Dim, class F>
  __device__ void for_each_cell(const Extents& grid, const Extents& origin, F f) const {
    for (int i = static_cast<int>(threadIdx.x); i < volume(tile); i += static_cast<int>(blockDim.x)) {
      const int at[3] = {row.remainder(i), row.quotient(plane.remainder(i)), plane.quotient(i)};
      int64_t offset = 0;
#pragma unroll
      for (int axis = Dim - 1; axis >= 0; --axis) {
        int cell = origin[axis] + at[axis];
        if (cell >= grid[axis]) cell %= grid[axis];
        offset = offset * grid[axis] + cell;
      }
      f(i, offset);
    }
  }

  /// Calls use(i, fetch(i)) for this thread's points. In 1D there is so little to do for each that
  /// several must be fetched at once to hide the latency.
  template <int Dim, class Fetch, class Use>
  __device__ static void for_each_point(int first, int end, Fetch fetch, Use use) {
    constexpr unsigned items = Dim == 1 ? 4 : 1;
    const auto last = static_cast<unsigned>(end - 1);
    for (unsigned base = first + threadIdx.x; base <= last; base += items * blockDim.x) {
      decltype(fetch(0)) fetched[items];
#pragma unroll
      for (unsigned k = 0; k < items; ++k)
        fetched[k] = fetch(static_cast<int>(min(base + k * blockDim.x, last)));
#pragma unroll
      for (unsigned k = 0; k < items; ++k) {
        if (base + k * blockDim.x <= last) use(static_cast<int>(base + k * blockDim.x), fetched[k]);
      }
    }
  }

  static constexpr int max_threads = 1024;

  /// A large tile leaves room for few blocks, so they need more threads.
  template <class V, Direction direction>
  LaunchShape launch_shape(const Job<V, direction>& job) const {
    const int bytes = static_cast<int>(volume(tile) * sizeof(V));
    const int threads = std::clamp(static_cast<int>(std::bit_floor(bytes / 48U)), 256, max_threads);
    return {dim3(job.batch.columns(share), job.batch.rows()), dim3(threads), bytes};
  }

 private:
  template <int Dim, class Job>
  __device__ Extents origin_of(const Job& job, int i) const {
    Extents origin = {};
#pragma unroll
    for (int axis = 0; axis < Dim; ++axis) {
      origin[axis] = bin[axis].floor(job.placement(axis, job.points.phase(axis, i)).first);
    }
    return origin;
  }

  template <int Dim, class Job>
  __device__ bool is_in(const Job& job, int i, const Extents& origin) const {
    const Extents own = origin_of<Dim>(job, i);
    return own[0] == origin[0] && own[1] == origin[1] && own[2] == origin[2];
  }
};

}  // namespace cunufft
