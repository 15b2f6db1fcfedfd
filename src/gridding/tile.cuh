// What SM spreading and interpolation share: a block takes an equal slice of the sorted points, and holds the
// tile of one bin at a time in shared memory.
#pragma once

#include "gridding/team.cuh"

namespace cunufft {

struct Tiling {
  std::array<Divisor, 3> bin;
  Extents tile;
  Divisor row, plane;  ///< The tile's pitches.
  int slice;
  bool single_bin;

  explicit Tiling(const GriddingSettings& settings)
      : bin{Divisor(settings.binning.bin[0]), Divisor(settings.binning.bin[1]),
            Divisor(settings.binning.bin[2])},
        tile(settings.tile()),
        row(tile[0]),
        plane(tile[0] * tile[1]),
        slice(settings.slice),
        single_bin(!settings.binning.is_sorted()) {}

  static LaunchShape launch_shape(const GriddingSettings& settings, const Batch& batch) {
    return block_for_slice(settings, batch, static_cast<int>(settings.tile_bytes()));
  }

  template <class V>
  __device__ static V* cells() {
    return reinterpret_cast<V*>(shared_memory<int4>() + 1);
  }

  /// Calls f(subproblem, the tile's view) for each run of the block's points that share a bin. f must have a
  /// barrier.
  template <int Dim, class Job, class F>
  __device__ void for_each_subproblem(const Job& job, F f) const {
    Slice rest = slice_of_block(job.batch, slice);
    while (rest.count > 0) {
      const Extents corner = corner_of<Dim>(job, rest.first);
      const int count = single_bin ? rest.count : leading_in<Dim>(job, rest, corner);
      const Extents& origin = job.grid.origin;
      f(Slice{rest.transform, rest.first, count},
        GridView{
            job.grid.period, {origin[0] + corner[0], origin[1] + corner[1], origin[2] + corner[2]}, tile});
      rest = {rest.transform, rest.first + count, rest.count - count};
    }
  }

  /// Calls f(offset in the tile, offset in the grid) for the tile's cells. `Lanes` adjacent threads get each.
  template <int Dim, int Lanes = 1, class F>
  __device__ void for_each_cell(const GridView& grid, const GridView& view, F f) const {
    for (auto i = static_cast<int>(threadIdx.x / Lanes); i < volume(tile);
         i += static_cast<int>(blockDim.x / Lanes)) {
      const int at[3] = {row.remainder(i), row.quotient(plane.remainder(i)), plane.quotient(i)};
      int64_t offset = 0;
#pragma unroll
      for (int axis = Dim - 1; axis >= 0; --axis) {
        int cell = view.origin[axis] - grid.origin[axis] + at[axis];
        while (cell >= grid.extents[axis]) cell -= grid.extents[axis];
        offset = offset * grid.extents[axis] + cell;
      }
      f(i, offset);
    }
  }

 private:
  template <int Dim, class Job>
  __device__ Extents corner_of(const Job& job, int i) const {
    Extents corner = {};
#pragma unroll
    for (int axis = 0; axis < Dim; ++axis)
      corner[axis] = bin[axis].floor(job.placement(axis, job.points.phase(axis, i)).first);
    return corner;
  }

  /// How many of the slice's points are in the bin before one is not.
  template <int Dim, class Job>
  __device__ int leading_in(const Job& job, const Slice& points, const Extents& corner) const {
    int& least = *shared_memory<int>();
    if (threadIdx.x == 0) least = points.count;
    __syncthreads();
    auto i = threadIdx.x;
    for (; i < static_cast<unsigned>(points.count); i += blockDim.x) {
      const Extents own = corner_of<Dim>(job, points.first + static_cast<int>(i));
      if (own[0] != corner[0] || own[1] != corner[1] || own[2] != corner[2]) break;
    }
    atomicMin(&least, static_cast<int>(min(i, static_cast<unsigned>(points.count))));
    __syncthreads();
    return least;
  }
};

}  // namespace cunufft
