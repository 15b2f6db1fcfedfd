// GM and GM-sort: a thread for each point adds to the grid with atomics.
#include <vector>

#include "device/launch.cuh"
#include "device/warp.cuh"
#include "gridding/stencil.hpp"
#include "spread/spread.hpp"

namespace cunufft {
namespace {

template <class Stencil, class T>
__global__ __launch_bounds__(loop_threads) void spread_global_kernel(
    const __grid_constant__ SpreadJob<T> job) {
  const auto i = static_cast<int>(blockIdx.x * loop_threads + threadIdx.x),
             transform = static_cast<int>(blockIdx.y);
  if (i >= job.points.count) return;
  const Complex<T> strength = job.strength(i, transform);
  Stencil(job, job.template phases<Stencil::dim>(i), job.grid)
      .spread(strength, job.cells_of(transform),
              [](Complex<T>* cell, Complex<T> z) { add_to_global(cell, z); });
}

/// The host adds all of a cell's terms in one chain, so it sums in double.
template <class Stencil, class T>
void spread_on_host(const SpreadJob<T>& job) {
  for (int transform = 0; transform < job.batch; ++transform) {
    std::vector<Complex<double>> sums(volume(job.grid));
    for (int i = 0; i < job.points.count; ++i) {
      Stencil(job, job.template phases<Stencil::dim>(i), job.grid)
          .spread(job.strength(i, transform), sums.data(),
                  [](Complex<double>* cell, Complex<T> z) { *cell += z.template as<double>(); });
    }
    for (size_t i = 0; i < sums.size(); ++i) job.cells_of(transform)[i] += sums[i].template as<T>();
  }
}

}  // namespace

template <class T>
void spread_global(const Executor& executor, const GriddingSettings& settings, const SpreadJob<T>& job) {
  with_stencil<T>(settings, [&]<class Stencil>(std::type_identity<Stencil>) {
    if (executor.on_host()) return spread_on_host<Stencil>(job);
    launch(executor, spread_global_kernel<Stencil, T>,
           {dim3(ceil_div(job.points.count, loop_threads), job.batch), loop_threads}, job);
  });
}

template void spread_global(const Executor&, const GriddingSettings&, const SpreadJob<float>&);
template void spread_global(const Executor&, const GriddingSettings&, const SpreadJob<double>&);

}  // namespace cunufft
