// A team of lanes for each point, with a lane for each of its cells along x.
//
//   lane   0  1  2  3  4 | 5  6  7  8  9 | ... | 30 31       for a width of 5
//   cell   0  1  2  3  4 | 0  1  2  3  4 | ... | idle
//
// A row of the point's cells is then one access, to a sector or two. A lane evaluates only its own piece of
// the kernel, on each axis, and the team trades those along y and z. A warp loads its points a lane for each,
// and deals them to its teams.
#pragma once

#include "device/launch.cuh"
#include "device/warp.cuh"
#include "gridding/job.hpp"

namespace cunufft {

/// `Capacity` bounds the width, so that a plane's rows are in registers.
template <class V, Direction direction, int Dim, int Capacity>
class Team {
  using T = RealOf<V>;

 public:
  static constexpr int dim = Dim;

  /// What one atomic instruction adds. A complex double takes two lanes.
  using Atom = std::conditional_t<direction == Direction::spread && sizeof(V) == 16, double, V>;
  static constexpr int lanes_in_cell = std::is_same_v<Atom, V> ? 1 : 2;

  __device__ explicit Team(const Job<V, direction>& job)
      : job_(job),
        size_(job.weights.width * lanes_in_cell),
        teams_(warp_size / size_),
        index_(lane_id() / size_),
        column_(lane_id() % size_ / lanes_in_cell) {
#pragma unroll
    for (int i = 0; i < terms; ++i) piece_[i] = job.weights.pieces[column_][i];
  }

  /// The block calls add(atom, term) for the terms of the slice's points, on the cells of `grid`.
  template <class Add>
  __device__ void spread(const Slice& slice, const GridView& grid, V* cells, Add add) const {
    for_each_warpful(slice, grid, [&](int own, int count, const Placements& placements) {
      const V strength = job_.strength(own, slice.transform);
      for (int done = 0; done < count; done += teams_) {
        const Rows rows = rows_of(done + index_, placements, grid.extents);
        const Atom along_x = atom_of(from_lane(done + index_, strength)) * rows.x_weight;
        for_each_plane(rows, grid.extents, cells, [&](V* plane, T z_weight) {
          const Atom scaled = along_x * z_weight;
#pragma unroll
          for (int j = 0; j < row_count; ++j) {
            if (has_point(done, count) && has_row(j))
              add(reinterpret_cast<Atom*>(plane + rows.offsets[j]) + part(), scaled * rows.y_weights[j]);
          }
        });
      }
    });
  }

  /// The block sets the results of the slice's points.
  __device__ void interpolate(const Slice& slice, const GridView& grid, const V* cells) const {
    for_each_warpful(slice, grid, [&](int own, int count, const Placements& placements) {
      V result{};
      for (int done = 0; done < count; done += teams_) {
        const Rows rows = rows_of(done + index_, placements, grid.extents);
        // Where the grid is not cached, an idle team's loads would cost as much as any.
        const int rows_read = has_point(done, count) ? job_.weights.width : 0;
        V sum{};
        for_each_plane(rows, grid.extents, cells, [&](const V* plane, T z_weight) {
          V read[row_count], in_plane{};
#pragma unroll
          for (int j = 0; j < row_count; ++j) read[j] = j < rows_read ? load(plane + rows.offsets[j]) : V{};
#pragma unroll
          for (int j = 0; j < row_count; ++j) in_plane += read[j] * rows.y_weights[j];
          sum += in_plane * z_weight;
        });
        sum = sum * rows.x_weight;
        for (int step = 1; step < size_; step *= 2) {
          const V further = from_lane(lane_id() + step, sum);
          if (column_ + step < size_) sum += further;
        }
        const V of_own = from_lane((lane_id() - done) * size_, sum);
        if (lane_id() >= done) result = of_own;
      }
      if (lane_id() < count) job_.set_result(own, slice.transform, result);
    });
  }

 private:
  static constexpr int terms = KernelWeights<T>::terms, row_count = Dim > 1 ? Capacity : 1;
  using Placements = std::array<Placement<T>, Dim>;

  /// This lane's cells of one point, in one plane.
  struct Rows {
    uint32_t offsets[row_count];
    T y_weights[row_count], x_weight;
    int first_plane;
    T z_weight;  ///< Of the plane that is as far along as the lane's column.
  };

  /// Calls f(this lane's point, how many lanes have one, its placements). The others repeat the last.
  template <class F>
  __device__ void for_each_warpful(const Slice& slice, const GridView& grid, F f) const {
    const auto warps = static_cast<int>(blockDim.x / warp_size),
               step = min(warp_size, ceil_div(slice.count, warps));
    for (int64_t done = threadIdx.x / warp_size * step; done < slice.count; done += warps * step) {
      const int count = min(step, slice.count - static_cast<int>(done));
      const int own = slice.first + static_cast<int>(done) + min(lane_id(), count - 1);
      Placements placements;
#pragma unroll
      for (int axis = 0; axis < Dim; ++axis)
        placements[axis] = grid.place<T>(axis, job_.points.phase(axis, own));
      f(own, count, placements);
    }
  }

  __device__ Rows rows_of(int lane, const Placements& placements, const Extents& extents) const {
    int first[3] = {};
    T weights[3] = {1, 1, 1};
#pragma unroll
    for (int axis = 0; axis < Dim; ++axis) {
      first[axis] = from_lane(lane, placements[axis].first);
      weights[axis] = weight(from_lane(lane, placements[axis].z));
    }
    Rows rows{.x_weight = weights[0], .first_plane = first[2], .z_weight = weights[2]};
    int x = first[0] + column_;
    while (x >= extents[0]) x -= extents[0];  // The grid may be narrower than the kernel.
#pragma unroll
    for (int j = 0, y = first[1]; j < row_count; ++j, y = wrap(y + 1, extents[1])) {
      rows.offsets[j] = static_cast<uint32_t>(y) * extents[0] + x;
      rows.y_weights[j] = Dim == 1 ? 1 : has_row(j) ? from_column(j, weights[1]) : 0;
    }
    return rows;
  }

  template <class Cell, class F>
  __device__ void for_each_plane(const Rows& rows, const Extents& extents, Cell* cells, F f) const {
    if constexpr (Dim < 3) {
      f(cells, T{1});
    } else {
#pragma unroll 1
      for (int k = 0, z = rows.first_plane; k < job_.weights.width; ++k, z = wrap(z + 1, extents[2]))
        f(cells + int64_t{z} * extents[1] * extents[0], from_column(k, rows.z_weight));
    }
  }

  __device__ T weight(T z) const {
    if (job_.weights.by_formula) return job_.weights.formula(column_, z);
    T sum = piece_[terms - 1];
#pragma unroll
    for (int i = terms - 2; i >= 0; --i) sum = sum * z + piece_[i];
    return sum;
  }

  __device__ bool has_point(int done, int count) const { return index_ < teams_ && done + index_ < count; }
  __device__ bool has_row(int j) const { return j < min_width || j < job_.weights.width; }
  __device__ T from_column(int k, T own) const { return from_lane(index_ * size_ + k * lanes_in_cell, own); }
  __device__ static int part() { return lane_id() % lanes_in_cell; }
  __device__ static Atom atom_of(V value) {
    if constexpr (lanes_in_cell > 1) {
      return part_of(value, part());
    } else {
      return value;
    }
  }

  const Job<V, direction>& job_;
  int size_, teams_, index_, column_;
  T piece_[terms];
};

/// Calls f(job, std::type_identity<Team>) with the smallest team that serves the settings.
template <Direction direction, class F>
void with_team(const GriddingSettings& settings, const GriddingArrays& arrays, F f) {
  with_job<direction>(settings, arrays, [&]<class V>(const Job<V, direction>& job) {
    with_dimension(settings.dim, [&](auto dim) {
      constexpr int Dim = decltype(dim)::value, narrow = team_capacity(Dim > 1 ? min_width : max_width);
      settings.kernel.width <= narrow ? f(job, std::type_identity<Team<V, direction, Dim, narrow>>{})
                                      : f(job, std::type_identity<Team<V, direction, Dim, max_width>>{});
    });
  });
}

/// For kernels whose blocks each take one slice of one transform.
inline LaunchShape block_for_slice(const GriddingSettings& settings, const Batch& batch,
                                   int shared_bytes = 0) {
  return {dim3(batch.columns(settings.slice), batch.rows()), dim3(settings.warps * warp_size), shared_bytes};
}

__device__ inline Slice slice_of_block(const Batch& batch, int size) {
  return batch.slice(static_cast<int>(blockIdx.x), static_cast<int>(blockIdx.y), size);
}

}  // namespace cunufft
