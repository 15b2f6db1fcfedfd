// RW: the window loads each plane of the grid once, as it enters, and its points read registers.
#pragma once

#include "gridding/window.cuh"

namespace cunufft {

/// Where a warp leaves its partial sums for a staged point: in the value, or over weights that only it reads.
template <class W>
__device__ typename W::Real* partial_sums(const Stage<W>& stage, int point,
                                          int transform = W::own_transform(), int slot = W::first_slot()) {
  return W::transforms > 1 ? stage.value(point, transform)
                           : stage.row(point) + (W::one_warp ? 0 : W::z_offset + slot);
}

/// How many fit there.
template <class W>
constexpr int room_for_partial_sums() {
  if (W::transforms > 1) return 1;
  return (W::one_warp ? W::z_offset + W::planes : W::planes) / W::parts;
}

/// `Cells` holds a warp's part of the window:
///   Cells::Lane                       deals the window's cells to lanes;
///   Cells::resident_blocks            is a bound for the compiler, or 0;
///   hold(slot, j, i, value)           takes one of the lane's cells, without waiting for its load;
///   prepare(slot, j, i)               is called for the same cells once all their loads have started;
///   sum(stage, first, end)            writes Cells::partials partial_sums() for the staged points of a run.
template <class W, class Cells, bool own_points>
__global__ __launch_bounds__(W::max_threads, Cells::resident_blocks) void interp_window_kernel(
    const __grid_constant__ InterpJob<typename W::Value> job, const __grid_constant__ WindowWalk walk) {
  using V = typename W::Value;
  const Stage<W> stage(walk);
  const Share<W, own_points> share(walk, job.batch);
  if (share.is_empty()) return;
  const auto own = static_cast<int>(threadIdx.x);
  Cells cells{};
  using Lane = typename Cells::Lane;
  Cursor<W, Lane> cursor(job.grid, stage.depth());
  const auto* const scalars =
      opaque(reinterpret_cast<const RealOf<V>*>(job.cells_of(share.transform_at(W::own_transform()))));
  const auto for_each_new_cell = [&](int planes, auto f) {
    cursor.for_each_row(stage.depth() - planes, planes, scalars, [&](int slot, int j, auto cell) {
#pragma unroll
      for (int i = 0; i < Lane::columns; ++i) f(slot, j, i, reinterpret_cast<const V*>(cell(i)));
    });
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
#pragma unroll 1
      for (int slot = 0; slot < stage.depth(); slot += W::planes) {
        V partials[Cells::partials];
        load_vector(reinterpret_cast<const V*>(partial_sums(stage, own, k, slot)), partials);
        for (const V partial : partials) total += partial;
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
