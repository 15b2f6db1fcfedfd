// RW: the window loads each plane of the grid once, as it enters, and its points read registers.
#pragma once

#include "gridding/window.cuh"

namespace cunufft {

/// Where a warp leaves its part of a staged point's result.
template <class W>
__device__ typename W::Real* partial_sum(const Stage<W>& stage, int point, int transform = W::own_transform(),
                                         int slot = W::first_slot()) {
  return W::transforms > 1 ? stage.value(point, transform) : stage.row(point) + W::z_offset + slot;
}

/// `Cells` holds a warp's part of the window:
///   Cells::Lane                       deals the window's cells to lanes;
///   hold(slot, j, i, value)           takes one of the lane's cells, without waiting for its load;
///   prepare(slot, j, i)               is called for the same cells once all their loads have started;
///   sum(stage, first, end)            writes partial_sum() for the staged points of a run.
template <class W, class Cells, bool own_points>
__global__ __launch_bounds__(W::max_threads) void interp_window_kernel(
    const __grid_constant__ InterpJob<typename W::Value> job, const __grid_constant__ WindowWalk walk) {
  using V = typename W::Value;
  const Stage<W> stage(walk);
  const Share<W, own_points> share(walk, job.batch);
  if (share.is_empty()) return;
  const auto own = static_cast<int>(threadIdx.x);
  Cells cells{};
  Cursor<W, typename Cells::Lane> cursor(job.grid, stage.depth());
  const V* const grid = opaque(job.cells_of(share.transform_at(W::own_transform())));
  const auto for_each_new_cell = [&](int planes, auto f) {
    cursor.for_each_cell(stage.depth() - planes, planes, grid, f);
  };

  auto phases = job.points.template phases<W::dim>(share.point(0));
  for (int done = 0; done < share.count; done += stage.capacity()) {
    const int count = min(share.count - done, stage.capacity()), index = job.points.index(share.point(done));
    if (stage.thread_has_row()) {
      stage.put(job, phases);
      phases = job.points.template phases<W::dim>(share.point(done + stage.capacity()));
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
    if (share.has_transform(W::own_transform())) stage.for_each_run(count, sum_run);
    W::synchronize();

    for (int k = 0; k < W::transforms && own < count && share.has_transform(k); ++k) {
      V total{};
      for (int slot = 0; slot < stage.depth(); slot += W::planes) {
        total += load(reinterpret_cast<const V*>(partial_sum(stage, own, k, slot)));
      }
      store(job.values_of(share.transform_at(k)) + index, job.with_factor(share.point(done), total));
    }
  }
}

template <template <class> class Cells, bool tensor, class V>
void interp_window(const Executor& executor, const GriddingSettings& settings, const InterpJob<V>& job) {
  const WindowWalk walk(settings, job.batch);
  with_window<Direction::interpolate, V, tensor>(settings.window, [&]<class W>(W) {
    const auto kernel = job.batch.starts == nullptr ? interp_window_kernel<W, Cells<W>, false>
                                                    : interp_window_kernel<W, Cells<W>, W::transforms == 1>;
    launch(executor, kernel, walk.launch, job, walk);
  });
}

}  // namespace cunufft
