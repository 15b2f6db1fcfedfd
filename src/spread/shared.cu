// SM: a block adds a subproblem's points to a tile in shared memory, and then the tile to the grid.
#include "device/memory.cuh"
#include "gridding/tile.cuh"
#include "spread/spread.hpp"

namespace cunufft {
namespace {

template <class Stencil, class V>
__global__ __launch_bounds__(Tiling::max_threads) void spread_shared_kernel(
    const __grid_constant__ SpreadJob<V> job, const __grid_constant__ Tiling tiling) {
  constexpr int dim = Stencil::dim;
  struct Point {
    std::array<PhaseWords, dim> phases;
    V strength;
  };
  const Slice slice = tiling.slice_of(job.batch);
  const int transform = slice.transform;
  auto* const tile = shared_memory<V>();
  tiling.for_each_subproblem<dim>(job, slice, [&](const Extents& origin, int first, int end) {
    tiling.for_each_cell<dim>(job.grid, origin, [&](int cell, int64_t) { store(tile + cell, V{}); });
    __syncthreads();

    Tiling::for_each_point<dim>(
        first, end,
        [&](int i) {
          return Point{job.points.template phases<dim>(i), job.strength(i, transform)};
        },
        [&](int, const Point& point) {
          Stencil(job, point.phases, tiling.tile, origin).spread(point.strength, tile, [](V* cell, V z) {
            add_to_shared(cell, z);
          });
        });
    __syncthreads();

    // A thread clears the same cells that it reads here, so the next subproblem needs no barrier first.
    tiling.for_each_cell<dim>(job.grid, origin, [&](int cell, int64_t in_grid) {
      if (const V sum = load(tile + cell); set_bits(sum) != 0)
        add_to_global(job.cells_of(transform) + in_grid, sum);
    });
  });
}

}  // namespace

template <class V>
void spread_shared(const Executor& executor, const GriddingSettings& settings, const SpreadJob<V>& job) {
  const Tiling tiling(settings);
  with_stencil<V>(settings, [&]<class Stencil>(std::type_identity<Stencil>) {
    launch(executor, spread_shared_kernel<Stencil, V>, tiling.launch_shape(job), job, tiling);
  });
}

template void spread_shared(const Executor&, const GriddingSettings&, const SpreadJob<Complex<float>>&);
template void spread_shared(const Executor&, const GriddingSettings&, const SpreadJob<Complex<double>>&);
template void spread_shared(const Executor&, const GriddingSettings&, const SpreadJob<float>&);
template void spread_shared(const Executor&, const GriddingSettings&, const SpreadJob<double>&);

}  // namespace cunufft
