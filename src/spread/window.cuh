// RW: the window sums its points in registers, and adds each plane to the grid once, as it leaves.
#pragma once

#include "gridding/window.cuh"

namespace cunufft {

/// `Sums` holds a warp's part of the window:
///   Sums::Lane                        deals the window's cells to lanes;
///   add(stage, first, end)            adds the staged points of a run;
///   flush(slot, j, i, cell)           adds one of the lane's cells to the grid, and clears it.
template <class W, class Sums, bool own_points>
__global__ __launch_bounds__(W::max_threads) void spread_window_kernel(
    const __grid_constant__ SpreadJob<typename W::Value> job, const __grid_constant__ WindowWalk walk) {
  using V = typename W::Value;
  const Stage<W> stage(walk);
  const Share<W, own_points> share(walk, job.batch);
  if (share.is_empty()) return;
  const bool has_work = share.has_transform(W::own_transform());
  Sums sums{};
  Cursor<W, typename Sums::Lane> cursor(job.grid, stage.depth());
  V* const cells = opaque(job.cells_of(share.transform_at(W::own_transform())));
  const auto retire = [&](int planes) {
    cursor.for_each_cell(0, planes, cells,
                         [&](int slot, int j, int i, V* cell) { sums.flush(slot, j, i, cell); });
  };

  // Loads run one round ahead of their use, and the index that a strength's load depends on runs two.
  std::array<PhaseWords, W::dim> phases;
  V strengths[W::transforms];
  int index = job.points.index(share.point(0));
  const auto fetch = [&](int done) {
    phases = job.points.template phases<W::dim>(share.point(done));
    for (int k = 0; k < W::transforms; ++k) strengths[k] = load(job.values_of(share.transform_at(k)) + index);
    index = job.points.index(share.point(done + stage.capacity()));
  };
  if (stage.thread_has_row()) fetch(0);

  int done = 0;
  do {
    if (stage.thread_has_row()) {
      stage.put(job, phases);
      for (int k = 0; k < W::transforms; ++k) {
        store(reinterpret_cast<V*>(stage.value(static_cast<int>(threadIdx.x), k)),
              job.with_factor(share.point(done), strengths[k]));
      }
      fetch(done + stage.capacity());
    }
    W::synchronize();

    const auto add_run = [&](const Origin& origin, int first, int end) {
      if (const int planes = cursor.planes_to(origin); planes > 0) {
        retire(cursor.has_started() ? planes : 0);
        cursor.move_to(origin);
      }
      sums.add(stage, first, end);
    };
    if (has_work) stage.for_each_run(min(share.count - done, stage.capacity()), add_run);
    W::synchronize();
    done += stage.capacity();
  } while (done < share.count);
  if (has_work) retire(stage.depth());
}

template <template <class> class Sums, bool tensor, class V>
void spread_window(const Executor& executor, const GriddingSettings& settings, const SpreadJob<V>& job) {
  const WindowWalk walk(settings, job.batch);
  with_window<Direction::spread, V, tensor>(settings.window, [&]<class W>(W) {
    const auto kernel = job.batch.starts == nullptr ? spread_window_kernel<W, Sums<W>, false>
                                                    : spread_window_kernel<W, Sums<W>, W::transforms == 1>;
    launch(executor, kernel, walk.launch, job, walk);
  });
}

}  // namespace cunufft
