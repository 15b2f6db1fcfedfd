// SM: a block copies a subproblem's tile to shared memory, and interpolates its points from there.
#include "gridding/tile.cuh"
#include "interp/interp.hpp"

namespace cunufft {
namespace {

template <class Stencil, class T>
__global__ __launch_bounds__(Tiling::max_threads) void interp_shared_kernel(
    const __grid_constant__ InterpJob<T> job, const __grid_constant__ Tiling tiling) {
  constexpr int dim = Stencil::dim;
  const auto transform = static_cast<int>(blockIdx.y);
  auto* const tile = shared_memory<Complex<T>>();
  tiling.for_each_subproblem<dim>(job, [&](const Extents& origin, int first, int end) {
    tiling.for_each_cell<dim>(job.grid, origin, [&](int cell, int64_t in_grid) {
      store(tile + cell, load(job.cells_of(transform) + in_grid));
    });
    __syncthreads();

    Tiling::for_each_point<dim>(
        first, end, [&](int i) { return job.template phases<dim>(i); },
        [&](int i, const std::array<PhaseWords, dim>& phases) {
          job.set_result(i, transform, Stencil(job, phases, tiling.tile, origin).interpolate(tile));
        });
    __syncthreads();
  });
}

}  // namespace

template <class T>
void interp_shared(const Executor& executor, const GriddingSettings& settings, const InterpJob<T>& job) {
  const Tiling tiling(settings);
  with_stencil<T, 1>(settings, [&]<class Stencil>(std::type_identity<Stencil>) {
    launch(executor, interp_shared_kernel<Stencil, T>, tiling.launch_shape(job), job, tiling);
  });
}

template void interp_shared(const Executor&, const GriddingSettings&, const InterpJob<float>&);
template void interp_shared(const Executor&, const GriddingSettings&, const InterpJob<double>&);

}  // namespace cunufft
