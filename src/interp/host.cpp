// The host device sums each point's cells an axis at a time.
#include "gridding/host.hpp"

#include "interp/interp.hpp"

namespace cunufft {

void interp_on_host(const Executor&, const GriddingSettings& settings, const GriddingArrays& arrays) {
  with_job<Direction::interpolate>(settings, arrays, [&]<class V>(const InterpJob<V>& job) {
    const auto along = [](const auto& axis, const V* cells, auto value_at) {
      V sum{};
      for (int k = 0; k < axis.count; ++k) sum += value_at(cells + axis.offsets[k]) * axis.weights[k];
      return sum;
    };
    for_each_point_on_host(job, settings.dim,
                           [&](int point, int transform, const auto& x, const auto& y, const auto& z) {
                             const auto of_row = [&](const V* row) {
                               return along(x, row, [](const V* cell) { return *cell; });
                             };
                             const auto of_plane = [&](const V* plane) { return along(y, plane, of_row); };
                             job.set_result(point, transform, along(z, job.cells_of(transform), of_plane));
                           });
  });
}

}  // namespace cunufft
