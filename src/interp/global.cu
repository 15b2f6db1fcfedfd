// GM and GM-sort: a thread for each point reads the grid through the caches.
#include "device/launch.cuh"
#include "gridding/stencil.hpp"
#include "interp/interp.hpp"

namespace cunufft {
namespace {

template <class Stencil, class T>
struct InterpolatePoint {
  InterpJob<T> job;

  CUNUFFT_HOST_DEVICE void operator()(int i, int transform) const {
    const int index = job.points.index(i);
    const Stencil stencil(job, job.template phases<Stencil::dim>(i), job.grid);
    store(job.values_of(transform) + index, job.with_factor(i, stencil.interpolate(job.cells_of(transform))));
  }
};

}  // namespace

template <class T>
void interp_global(const Executor& executor, const GriddingSettings& settings, const InterpJob<T>& job) {
  with_stencil<T, 3>(settings, [&]<class Stencil>(std::type_identity<Stencil>) {
    for_each(executor, job.points.count, job.batch, InterpolatePoint<Stencil, T>{job});
  });
}

template void interp_global(const Executor&, const GriddingSettings&, const InterpJob<float>&);
template void interp_global(const Executor&, const GriddingSettings&, const InterpJob<double>&);

}  // namespace cunufft
