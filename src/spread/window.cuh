// RW: the window sums its points in registers, and adds each plane to the grid once, as it leaves.
#pragma once

#include "gridding/window.cuh"
#include "spread/side_sums.cuh"

namespace cunufft {

/// `Sums` holds a warp's planes of the window:
///   Sums::Lane                        deals the window's cells to lanes;
///   add(stage, first, end)            adds the staged points of a run;
///   get(slot, j, i)                   is what the lane holds of one of its cells;
///   clear(slot, j, i)                 sets that to zero.
template <class W, class Sums, bool own_points>
__global__ __launch_bounds__(W::max_threads) void spread_window_kernel(
    const __grid_constant__ SpreadJob<typename W::Value> job, const __grid_constant__ WindowWalk walk) {
  using V = typename W::Value;
  const Stage<W> stage(walk);
  const BlockSlice<W, own_points> slice(walk, job.batch);
  if (slice.is_empty()) return;
  const bool has_work = slice.has_transform(W::own_transform());
  Sums sums{};
  using Lane = typename Sums::Lane;
  Cursor<W, Lane> cursor(job.grid.extents, stage.depth());
  auto* const scalars =
      opaque(reinterpret_cast<RealOf<V>*>(job.cells_of(slice.transform_at(W::own_transform()))));

  // Zeros are not added. A test costs a branch, so doubles, with twice the additions, test whole rows.
  constexpr int tested = std::is_same_v<RealOf<V>, double> ? Lane::columns : 1;
  const auto retire = [&](int planes, auto add) {
    cursor.for_each_row(0, planes, scalars, [&](int slot, int j, auto cell) {
#pragma unroll
      for (int first = 0; first < Lane::columns; first += tested) {
        uint32_t bits = 0;
        for (int i = 0; i < tested; ++i) bits |= set_bits(sums.get(slot, j, first + i));
        if (bits == 0) continue;
#pragma unroll
        for (int i = 0; i < tested; ++i) {
          auto sum = sums.get(slot, j, first + i);
          add(reinterpret_cast<decltype(&sum)>(cell(first + i)), sum);
          sums.clear(slot, j, first + i);
        }
      }
    });
  };

  // Loads run one round ahead of their use, and the index that a strength's load depends on runs two.
  std::array<PhaseWords, W::dim> phases;
  V strengths[W::transforms];
  int index = job.points.index(slice.point(0));
  const auto fetch = [&](int done) {
    phases = job.points.template phases<W::dim>(slice.point(done));
    index = job.points.unshuffled(index);
    for (int k = 0; k < W::transforms; ++k)
      strengths[k] = load_once(job.values_of(slice.transform_at(k)) + index);
    index = job.points.index(slice.point(done + stage.capacity()));
  };
  if (stage.thread_has_row()) fetch(0);

  // The whole walk is compiled for each adder, so that the usual one pays nothing for the other.
  with_adder(job, slice.first, [&](auto add) {
    int done = 0;
    do {
      if (stage.thread_has_row()) {
        stage.put(job, phases);
        for (int k = 0; k < W::transforms; ++k) {
          store(reinterpret_cast<V*>(stage.value(static_cast<int>(threadIdx.x), k)),
                job.with_factor(slice.point(done), strengths[k]));
        }
        fetch(done + stage.capacity());
      }
      W::synchronize();

      const auto add_run = [&](const Origin& origin, int first, int end) {
        if (const int planes = cursor.planes_to(origin); planes > 0) {
          retire(cursor.has_started() ? planes : 0, add);
          cursor.move_to(origin);
        }
        sums.add(stage, first, end);
      };
      if (has_work) stage.for_each_run(min(slice.count - done, stage.capacity()), add_run);
      W::synchronize();
      done += stage.capacity();
    } while (done < slice.count);
    if (has_work) retire(stage.depth(), add);
  });
}

template <template <class> class Sums, Arithmetic arithmetic>
void spread_window(const Executor& executor, const GriddingSettings& settings, const GriddingArrays& arrays) {
  const WindowWalk walk(settings, arrays.batch);
  with_job<Direction::spread>(settings, arrays, [&]<class V>(const SpreadJob<V>& job) {
    with_window<Direction::spread, V, arithmetic>(settings.window, [&]<class W>(W) {
      const auto kernel = job.batch.starts == nullptr ? spread_window_kernel<W, Sums<W>, false>
                                                      : spread_window_kernel<W, Sums<W>, W::transforms == 1>;
      launch(executor, kernel, walk.launch, job, walk);
    });
  });
}

}  // namespace cunufft
