// GM and GM-sort: a thread for each point reads the grid through the caches.
#include <cuda_pipeline_primitives.h>

#include "device/launch.cuh"
#include "device/warp.cuh"
#include "gridding/stencil.hpp"
#include "interp/interp.hpp"

namespace cunufft {
namespace {

template <class Stencil, class V>
struct InterpolatePoint {
  InterpJob<V> job;
  unsigned lookahead;  ///< About two waves of blocks.

  CUNUFFT_HOST_DEVICE void operator()(int column, int row) const {
    const auto [transform, i, count] = job.batch.slice(column, row, 1);
    if (count <= 0) return;
    // One warp prefetches for its block, a lane for each sector.
    if (const int lane = column % loop_threads; Stencil::dim > 1 && lane < warp_size)
      job.points.template prefetch<Stencil::dim>(i + lookahead + lane * (loop_threads / warp_size - 1));
    const int index = job.points.index(i);
    const Stencil stencil(job, job.points.template phases<Stencil::dim>(i), job.grid);
    store(job.values_of(transform) + index, job.with_factor(i, stencil.interpolate(job.cells_of(transform))));
  }
};

constexpr int row_threads = 128;

/// For unsorted points in 1D. L2 serves a cache line as quickly as a sector, so a warp copies its points'
/// cells to shared memory with adjacent lanes on adjacent cells.
template <class Stencil, class V>
__global__ __launch_bounds__(row_threads) void interp_rows_kernel(const __grid_constant__ InterpJob<V> job) {
  constexpr int length = Stencil::capacity;
  __shared__ __align__(16) V rows[row_threads][length | 1];
  const Slice slice =
      job.batch.slice(static_cast<int>(blockIdx.x), static_cast<int>(blockIdx.y), row_threads);
  if (slice.count <= 0) return;
  const int own = static_cast<int>(threadIdx.x), point = slice.first + min(own, slice.count - 1);
  const auto phases = job.points.template phases<1>(point);
  const int first = job.placement(0, phases[0]).first;
  const V* const cells = job.cells_of(slice.transform);
  const Stencil stencil(job, phases, job.grid);

  // Points that came in order share their cells in L1.
  V result;
  if (__all_sync(all_lanes, abs(first - __shfl_sync(all_lanes, first, 0)) < length * warp_size)) {
    result = stencil.interpolate(cells);
  } else {
#pragma unroll
    for (int round = 0; round < length; ++round) {
      const int i = round * warp_size + lane_id(), lane = i / length, k = i % length;
      const int cell = wrap(__shfl_sync(all_lanes, first, lane) + k, job.grid[0]);
      __pipeline_memcpy_async(&rows[own - lane_id() + lane][k], cells + cell, sizeof(V));
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncwarp();
    result = stencil.sum_row(rows[own]);
  }
  if (own < slice.count) job.set_result(point, slice.transform, result);
}

}  // namespace

template <class V>
void interp_global(const Executor& executor, const GriddingSettings& settings, const InterpJob<V>& job) {
  with_stencil<V, 3>(settings, [&]<class Stencil>(std::type_identity<Stencil>) {
    if constexpr (Stencil::dim == 1) {
      if (!settings.sorted && !executor.on_host() && job.grid[0] >= max_width) {
        return launch(executor, interp_rows_kernel<Stencil, V>,
                      {dim3(job.batch.columns(row_threads), job.batch.rows()), row_threads}, job);
      }
    }
    for_each(executor, job.batch.columns(1), job.batch.rows(),
             InterpolatePoint<Stencil, V>{job, 2048U * executor.properties().multiprocessors});
  });
}

template void interp_global(const Executor&, const GriddingSettings&, const InterpJob<Complex<float>>&);
template void interp_global(const Executor&, const GriddingSettings&, const InterpJob<Complex<double>>&);
template void interp_global(const Executor&, const GriddingSettings&, const InterpJob<float>&);
template void interp_global(const Executor&, const GriddingSettings&, const InterpJob<double>&);

}  // namespace cunufft
