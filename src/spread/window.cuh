// RW: the window sums its points in registers, and adds each plane to the grid once, as it leaves.
#pragma once

#include "gridding/window.cuh"

namespace cunufft {

/// `Sums` holds a warp's part of the window:
///   Sums::Lane                        deals the window's rows to lanes;
///   add(stage, first, end)            adds the staged points of a run;
///   flush(slot, j, row, x, length)    adds a row, from x on, to a periodic row of the grid, and clears it.
template <class W, class Sums>
__global__ __launch_bounds__(W::max_threads) void spread_window_kernel(
    const __grid_constant__ SpreadJob<typename W::Real> job, const __grid_constant__ WindowWalk walk) {
  using T = typename W::Real;
  const Stage<W> stage(walk);
  const Share share(walk, job.points);
  const auto transform = static_cast<int>(blockIdx.y);
  Sums sums{};
  Origin at = nowhere;
  const auto retire = [&](int planes) {
    stage.template for_each_row<typename Sums::Lane>(
        at, 0, planes, job.grid, job.cells_of(transform),
        [&](int slot, int j, Complex<T>* row) { sums.flush(slot, j, row, at.x, job.grid[0]); });
  };

  // Loads run one round ahead of their use, and the index that a strength's load depends on runs two.
  std::array<Phase, W::dim> phases;
  Complex<T> strength;
  int index = job.points.index(share.point(0));
  const auto fetch = [&](int done) {
    phases = job.template phases<W::dim>(share.point(done));
    strength = load(job.values_of(transform) + index);
    index = job.points.index(share.point(done + stage.capacity()));
  };
  if (stage.thread_has_row()) fetch(0);

  for (int done = 0; done < share.count; done += stage.capacity()) {
    if (stage.thread_has_row()) {
      stage.put(job, phases);
      store(reinterpret_cast<Complex<T>*>(stage.strength(static_cast<int>(threadIdx.x))),
            job.with_factor(share.point(done), strength));
      fetch(done + stage.capacity());
    }
    W::synchronize();

    stage.for_each_run(min(share.count - done, stage.capacity()),
                       [&](const Origin& origin, int first, int end) {
                         const int planes = stage.planes_between(at, origin);
                         if (planes > 0 && at.x != nowhere.x) retire(planes);
                         at = origin;
                         sums.add(stage, first, end);
                       });
    W::synchronize();
  }
  retire(stage.depth());
}

template <template <class> class Sums, bool tensor, class T>
void spread_window(const Executor& executor, const GriddingSettings& settings, const SpreadJob<T>& job) {
  const WindowWalk walk(settings, job.points.count, job.batch);
  with_window<Direction::spread, T, tensor>(settings.window, [&]<class W>(W) {
    launch(executor, spread_window_kernel<W, Sums<W>>, walk.launch, job, walk);
  });
}

}  // namespace cunufft
