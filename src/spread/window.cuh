// RW: the window sums its points in registers, and adds each plane to the grid once, as it leaves.
#pragma once

#include "gridding/stage.cuh"
#include "spread/retirement.cuh"
#include "spread/side_sums.cuh"

namespace cunufft {

/// A bound for the compiler, or 0. It would take twice the registers that several transforms need, and spill
/// in fixed point to keep a small window's usual few.
template <class W, class Sums, bool in_fixed_point>
constexpr int resident_blocks() {
  if (in_fixed_point && W::one_warp && sizeof(Sums) <= 256) return sizeof(Sums) <= 64 ? 16 : 12;
  return W::transforms == 1 ? 0 : sizeof(Sums) <= 128 ? 16 : 12;
}

template <class W, class Sums, bool own_points, bool in_fixed_point>
__global__
__launch_bounds__(W::max_threads, resident_blocks<W, Sums, in_fixed_point>()) void spread_window_kernel(
    const __grid_constant__ SpreadJob<typename W::Value> job, const __grid_constant__ WindowWalk walk) {
  using T = typename W::Real;
  using V = typename W::Value;
  using Retire = Retirement<W, Sums>;
  const Stage<W> stage(walk);
  await_inputs();
  const BlockSlice<W, own_points> slice(walk, job.batch);
  if (slice.is_empty()) return;
  Sums sums{};
  Cursor<W, typename Sums::Lane, T> cursor(reinterpret_cast<T*>(job.cells_of(slice.transform)),
                                           job.grid.extents, walk.plane_bytes, stage.depth());
  const Retire retirement{sums, cursor, job.cell_count * W::parts, slice.transforms - slice.transform};

  // Loads run one round ahead of their use, and the index that a strength's load depends on runs two.
  std::array<PhaseWords, W::dim> phases;
  V strengths[W::transforms];
  int index = job.points.sorted_index(slice.point(0));
  const auto fetch = [&](int done) {
    phases = job.template phases<W::dim>(slice.point(done));
    index = job.points.unshuffled(index);
    for (int k = 0; k < W::transforms; ++k) {
      const V* const strength = opaque(job.values_of(slice.transform_at(k))) + index;
      strengths[k] = W::dim == 3 && walk.streams_values ? load_streaming(strength) : load_once(strength);
    }
    index = job.points.sorted_index(slice.point(done + stage.capacity()));
  };
  if (stage.thread_has_row()) fetch(0);
  stage.clear_spare_rows();
  const auto put_strengths = [&](int done) {
    T parts[W::parts * W::transforms];
#pragma unroll
    for (int k = 0; k < W::transforms; ++k) {
      V strength = slice.has_transform(k) ? job.with_factor(slice.point(done), strengths[k]) : V{};
      if constexpr (in_fixed_point) strength = quantum_of(job, slice.transform_at(k)).in_quanta(strength);
      for (int part = 0; part < W::parts; ++part) parts[part * W::transforms + k] = part_of(strength, part);
    }
    store_vector(stage.values(stage.row(static_cast<int>(threadIdx.x))), parts);
  };

  // The whole walk is compiled for each way to add, so that the usual one pays nothing for the others.
  const auto walk_with = [&](auto retire) {
    int done = 0;
    do {
      if (stage.thread_has_row()) {
        if constexpr (W::is_unshifted) {
          stage.put_unshifted(job, phases[0]);
        } else {
          stage.put(job, phases);
        }
        put_strengths(done);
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
      stage.for_each_run(min(slice.count - done, stage.capacity()), add_run);
      W::synchronize();
      done += stage.capacity();
    } while (done < slice.count);
    retire(stage.depth());
  };
  if constexpr (in_fixed_point) {
    std::byte* const of_warp = stage.end() + threadIdx.x / warp_size * warp_size * Retire::gathered_bytes;
    auto* const room = reinterpret_cast<typename Retire::Sum*>(of_warp) + lane_id();
    walk_with([&](int planes) { retirement.in_fixed_point(planes, job, room); });
  } else {
    with_adder(job, slice.first, [&](auto add) { walk_with([&](int planes) { retirement(planes, add); }); });
  }
}

template <template <class> class Sums, Arithmetic arithmetic>
void spread_window(const Executor& executor, const GriddingSettings& settings, const GriddingArrays& arrays) {
  const WindowWalk walk(settings, arrays.batch);
  with_job<Direction::spread>(settings, arrays, [&]<class V>(const SpreadJob<V>& job) {
    with_window<Direction::spread, V, arithmetic>(settings.window, [&]<class W>(W) {
      constexpr bool own = W::transforms == 1;
      const std::array kernels = {
          spread_window_kernel<W, Sums<W>, false, false>, spread_window_kernel<W, Sums<W>, false, true>,
          spread_window_kernel<W, Sums<W>, own, false>, spread_window_kernel<W, Sums<W>, own, true>};
      const bool in_fixed_point = settings.carry_slots > 0;
      LaunchShape shape = walk.launch;
      if (in_fixed_point)
        shape.shared_bytes += settings.warps * warp_size * Retirement<W, Sums<W>>::gathered_bytes;
      launch_early(executor, kernels[2 * (job.batch.starts != nullptr) + in_fixed_point], shape, job, walk);
    });
  });
}

}  // namespace cunufft
