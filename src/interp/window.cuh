// RW: the window loads each plane of the grid once, as it enters, and its points read registers.
#pragma once

#include "gridding/cursor.cuh"
#include "gridding/stage.cuh"

namespace cunufft {

/// Where a warp leaves its partial sums for a staged point: over weights that only it reads.
template <class W>
__device__ typename W::Real* partial_sums(typename W::Real* row, int slot = W::first_slot()) {
  return row + (W::one_warp ? 0 : W::z_offset + slot);
}

/// How many fit there.
template <class W>
constexpr int room_for_partial_sums() {
  return (W::one_warp ? W::z_offset + W::planes : W::planes) / W::parts;
}

/// `Cells` holds a warp's planes of the window:
///   Cells::Lane                       deals the window's cells to lanes;
///   Cells::resident_blocks            is a bound for the compiler, or 0;
///   hold(slot, j, i, value)           takes one of the lane's cells, without waiting for its load;
///   prepare(slot, j, i)               is called for the same cells once all their loads have started;
///   sum(stage, first, end)            writes Cells::partials partial_sums() for the staged points of a run.
///                                     They are of the transforms in turn.
template <class W, class Cells, bool own_points>
__global__ __launch_bounds__(W::max_threads, Cells::resident_blocks) void interp_window_kernel(
    const __grid_constant__ InterpJob<typename W::Value> job, const __grid_constant__ WindowWalk walk) {
  using V = typename W::Value;
  const Stage<W> stage(walk);
  await_inputs();
  const BlockSlice<W, own_points> slice(walk, job.batch);
  if (slice.is_empty()) return;
  const auto own = static_cast<int>(threadIdx.x);
  Cells cells{};
  using Lane = typename Cells::Lane;
  const V* const grid = job.cells_of(slice.transform_at(W::transforms > 1 ? Lane::y(0) : 0));
  Cursor<W, Lane, const RealOf<V>> cursor(reinterpret_cast<const RealOf<V>*>(grid), job.grid.extents,
                                          walk.plane_bytes, stage.depth());
  const auto for_each_new_cell = [&](int planes, auto f) {
    cursor.for_each_plane(stage.depth() - planes, planes, [&](int slot, uint32_t z) {
#pragma unroll
      for (int n = 0; n < Lane::rows * Lane::columns; ++n) {
        const int j = n / Lane::columns, i = n % Lane::columns;
        f(slot, j, i, reinterpret_cast<const V*>(cursor.cell(z, j, i)));
      }
    });
  };

  auto phases = job.template phases<W::dim>(slice.point(0));
  for (int done = 0; done < slice.count; done += stage.capacity()) {
    const int count = min(slice.count - done, stage.capacity()),
              index = job.points.sorted_index(slice.point(done));
    if (stage.thread_has_row()) {
      stage.put(job, phases);
      phases = job.template phases<W::dim>(slice.point(done + stage.capacity()));
    }
    W::synchronize();

    const auto sum_run = [&](const Origin& origin, int first, int end) {
      if (const int planes = cursor.planes_to(origin); planes > 0) {
        cursor.move_to(origin);
        for_each_new_cell(planes,
                          [&](int slot, int j, int i, const V* cell) { cells.hold(slot, j, i, load(cell)); });
        for_each_new_cell(planes, [&](int slot, int j, int i, const V*) { cells.prepare(slot, j, i); });
      }
      cells.sum(stage, first, end);
    };
    stage.for_each_run(count, sum_run);
    W::synchronize();

    if (own >= count) continue;
    V totals[W::transforms] = {};
#pragma unroll 1
    for (int slot = 0; slot < stage.depth(); slot += W::planes) {
      V partials[Cells::partials];
      load_vector(reinterpret_cast<const V*>(partial_sums<W>(stage.row(own), slot)), partials);
      for (int i = 0; i < Cells::partials; ++i) totals[i % W::transforms] += partials[i];
    }
#pragma unroll
    for (int k = 0; k < W::transforms; ++k) {
      if (slice.has_transform(k))
        store(opaque(job.values_of(slice.transform + k)) + index,
              job.with_factor(slice.point(done), totals[k]));
    }
  }
}

template <template <class> class Cells, Arithmetic arithmetic>
void interp_window(const Executor& executor, const GriddingSettings& settings, const GriddingArrays& arrays) {
  const WindowWalk walk(settings, arrays.batch);
  with_job<Direction::interpolate>(settings, arrays, [&]<class V>(const InterpJob<V>& job) {
    with_window<Direction::interpolate, V, arithmetic>(settings.window, [&]<class W>(W) {
      const auto kernel = job.batch.starts == nullptr ? interp_window_kernel<W, Cells<W>, false>
                                                      : interp_window_kernel<W, Cells<W>, W::transforms == 1>;
      launch_early(executor, kernel, walk.launch, job, walk);
    });
  });
}

}  // namespace cunufft
