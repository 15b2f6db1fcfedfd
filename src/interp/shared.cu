// SM: a block copies a subproblem's tile to shared memory, and interpolates its points from there.
#include "gridding/tile.cuh"
#include "interp/interp.hpp"

namespace cunufft {
namespace {

template <class Stencil, class V>
__global__ __launch_bounds__(Tiling::max_threads) void interp_shared_kernel(
    const __grid_constant__ InterpJob<V> job, const __grid_constant__ Tiling tiling) {
  constexpr int dim = Stencil::dim;
  const Slice slice = tiling.slice_of(job.batch);
  const int transform = slice.transform;
  auto* const tile = shared_memory<V>();
  tiling.for_each_subproblem<dim>(job, slice, [&](const Extents& origin, int first, int end) {
    tiling.for_each_cell<dim>(job.grid, origin, [&](int cell, int64_t in_grid) {
      store(tile + cell, load(job.cells_of(transform) + in_grid));
    });
    __syncthreads();

    Tiling::for_each_point<dim>(
        first, end, [&](int i) { return job.points.template phases<dim>(i); },
        [&](int i, const std::array<PhaseWords, dim>& phases) {
          job.set_result(i, transform, Stencil(job, phases, tiling.tile, origin).interpolate(tile));
        });
    __syncthreads();
  });
}

}  // namespace

template <class V>
void interp_shared(const Executor& executor, const GriddingSettings& settings, const InterpJob<V>& job) {
  const Tiling tiling(settings);
  with_stencil<V, 1>(settings, [&]<class Stencil>(std::type_identity<Stencil>) {
    launch(executor, interp_shared_kernel<Stencil, V>, tiling.launch_shape(job), job, tiling);
  });
}

template void interp_shared(const Executor&, const GriddingSettings&, const InterpJob<Complex<float>>&);
template void interp_shared(const Executor&, const GriddingSettings&, const InterpJob<Complex<double>>&);
template void interp_shared(const Executor&, const GriddingSettings&, const InterpJob<float>&);
template void interp_shared(const Executor&, const GriddingSettings&, const InterpJob<double>&);

}  // namespace cunufft
