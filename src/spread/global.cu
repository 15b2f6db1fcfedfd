// GM and GM-sort: a team for each point adds to the grid with atomics.
#include "gridding/team.cuh"
#include "spread/side_sums.cuh"
#include "spread/spread.hpp"

namespace cunufft {
namespace {

template <class Team, class V>
__global__ __launch_bounds__(global_team_warps* warp_size) void spread_global_kernel(
    const __grid_constant__ SpreadJob<V> job, int slice_size) {
  const Slice slice = slice_of_block(job.batch, slice_size);
  if (slice.count <= 0) return;
  const Team team(job);
  with_adder(job, slice.first,
             [&](auto add) { team.spread(slice, job.grid, job.cells_of(slice.transform), add); });
}

}  // namespace

void spread_global(const Executor& executor, const GriddingSettings& settings, const GriddingArrays& arrays) {
  with_team<Direction::spread>(settings, arrays,
                               [&]<class V, class Team>(const SpreadJob<V>& job, std::type_identity<Team>) {
                                 launch(executor, spread_global_kernel<Team, V>,
                                        block_for_slice(settings, job.batch), job, settings.slice);
                               });
}

}  // namespace cunufft
