// GM and GM-sort: a thread for each point reads the grid through the caches.
#include "device/launch.cuh"
#include "gridding/stencil.hpp"
#include "interp/interp.hpp"

namespace cunufft {
namespace {

template <class Stencil, class V>
struct InterpolatePoint {
  InterpJob<V> job;

  CUNUFFT_HOST_DEVICE void operator()(int column, int row) const {
    const auto [transform, i, count] = job.batch.slice(column, row, 1);
    if (count <= 0) return;
    const int index = job.points.index(i);
    const Stencil stencil(job, job.points.template phases<Stencil::dim>(i), job.grid);
    store(job.values_of(transform) + index, job.with_factor(i, stencil.interpolate(job.cells_of(transform))));
  }
};

}  // namespace

template <class V>
void interp_global(const Executor& executor, const GriddingSettings& settings, const InterpJob<V>& job) {
  with_stencil<V, 3>(settings, [&]<class Stencil>(std::type_identity<Stencil>) {
    for_each(executor, job.batch.columns(1), job.batch.rows(), InterpolatePoint<Stencil, V>{job});
  });
}

template void interp_global(const Executor&, const GriddingSettings&, const InterpJob<Complex<float>>&);
template void interp_global(const Executor&, const GriddingSettings&, const InterpJob<Complex<double>>&);
template void interp_global(const Executor&, const GriddingSettings&, const InterpJob<float>&);
template void interp_global(const Executor&, const GriddingSettings&, const InterpJob<double>&);

}  // namespace cunufft
