// SM: a block adds a subproblem's points to a tile in shared memory, and then the tile to the grid.
#include "gridding/tile.cuh"
#include "spread/side_sums.cuh"
#include "spread/spread.hpp"

namespace cunufft {
namespace {

template <class Team, class V>
__global__ __launch_bounds__(max_tile_warps* warp_size) void spread_shared_kernel(
    const __grid_constant__ SpreadJob<V> job, const __grid_constant__ Tiling tiling) {
  using Atom = typename Team::Atom;
  constexpr int lanes = Team::lanes_in_cell;
  const Team team(job);
  V* const tile = Tiling::cells<V>();
  const auto atom = [](V* cell) { return reinterpret_cast<Atom*>(cell) + threadIdx.x % lanes; };
  tiling.for_each_subproblem<Team::dim>(job, [&](const Slice& points, const GridView& view) {
    tiling.for_each_cell<Team::dim, lanes>(job.grid, view,
                                           [&](int cell, int64_t) { store(atom(tile + cell), Atom{}); });
    __syncthreads();

    team.spread(points, view, tile, [](Atom* to, Atom term) { add_to_shared(to, term); });
    __syncthreads();

    // A thread clears the same cells that it reads here, so the next subproblem needs no barrier first.
    with_adder(job, points.first, [&](auto add) {
      tiling.for_each_cell<Team::dim, lanes>(job.grid, view, [&](int cell, int64_t in_grid) {
        if (const Atom sum = load(atom(tile + cell)); set_bits(sum) != 0)
          add(atom(job.cells_of(points.transform) + in_grid), sum);
      });
    });
  });
}

}  // namespace

void spread_shared(const Executor& executor, const GriddingSettings& settings, const GriddingArrays& arrays) {
  with_team<Direction::spread>(settings, arrays,
                               [&]<class V, class Team>(const SpreadJob<V>& job, std::type_identity<Team>) {
                                 launch(executor, spread_shared_kernel<Team, V>,
                                        Tiling::launch_shape(settings, job.batch), job, Tiling(settings));
                               });
}

}  // namespace cunufft
