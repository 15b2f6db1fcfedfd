// GM and GM-sort: a thread for each point adds to the grid with atomics.
#include <vector>

#include "device/launch.cuh"
#include "device/memory.cuh"
#include "gridding/stencil.hpp"
#include "spread/spread.hpp"

namespace cunufft {
namespace {

/// Calls add(cell, term) for the terms of the point in one column and row of the batch.
template <class Stencil, class V, class Cell, class Add>
CUNUFFT_HOST_DEVICE void spread_point(const SpreadJob<V>& job, int column, int row, Cell* cells, Add add) {
  const Slice own = job.batch.slice(column, row, 1);
  if (own.count <= 0) return;
  const V strength = job.strength(own.first, own.transform);
  Stencil(job, job.points.template phases<Stencil::dim>(own.first), job.grid)
      .spread(strength, cells + own.transform * job.cell_count, add);
}

template <class Stencil, class V>
__global__ __launch_bounds__(loop_threads) void spread_global_kernel(
    const __grid_constant__ SpreadJob<V> job) {
  spread_point<Stencil>(job, static_cast<int>(blockIdx.x * loop_threads + threadIdx.x),
                        static_cast<int>(blockIdx.y), job.cells,
                        [](V* cell, V term) { add_to_global(cell, term); });
}

/// The host adds all of a cell's terms in one chain, so it sums in double.
struct AddInDouble {
  template <class Sum, class V>
  constexpr void operator()(Sum* cell, V term) const {
    *cell += converted<double>(term);
  }
};

template <class Stencil, class V>
void spread_on_host(const SpreadJob<V>& job) {
  using Sum = decltype(converted<double>(V{}));
  std::vector<Sum> sums(job.cell_count * job.batch.transforms);
  for (int row = 0; row < job.batch.rows(); ++row) {
    for (int column = 0; column < job.batch.columns(1); ++column)
      spread_point<Stencil>(job, column, row, sums.data(), AddInDouble{});
  }
  for (size_t i = 0; i < sums.size(); ++i) job.cells[i] += converted<RealOf<V>>(sums[i]);
}

}  // namespace

template <class V>
void spread_global(const Executor& executor, const GriddingSettings& settings, const SpreadJob<V>& job) {
  with_stencil<V>(settings, [&]<class Stencil>(std::type_identity<Stencil>) {
    if (executor.on_host()) return spread_on_host<Stencil>(job);
    launch(executor, spread_global_kernel<Stencil, V>,
           {dim3(ceil_div(job.batch.columns(1), loop_threads), job.batch.rows()), loop_threads}, job);
  });
}

template void spread_global(const Executor&, const GriddingSettings&, const SpreadJob<Complex<float>>&);
template void spread_global(const Executor&, const GriddingSettings&, const SpreadJob<Complex<double>>&);
template void spread_global(const Executor&, const GriddingSettings&, const SpreadJob<float>&);
template void spread_global(const Executor&, const GriddingSettings&, const SpreadJob<double>&);

}  // namespace cunufft
