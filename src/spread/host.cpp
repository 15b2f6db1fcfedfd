// The host device adds all of a cell's terms in one chain, so it sums in a wider type.
#include "gridding/host.hpp"

#include <vector>

#include "spread/spread.hpp"

namespace cunufft {
namespace {

template <class Sum, class V>
void spread_summing_in(const SpreadJob<V>& job, int dim) {
  using T = RealOf<V>;
  constexpr int parts = part_count<V>;
  std::vector<Sum> sums(parts * job.cell_count * job.batch.transforms);
  for_each_point_on_host(
      job, dim, [&](int point, int transform, const auto& x, const auto& y, const auto& z) {
        const V strength = job.strength(point, transform);
        for (int k = 0; k < z.count; ++k) {
          for (int j = 0; j < y.count; ++j) {
            Sum* const row = &sums[parts * (transform * job.cell_count + z.offsets[k] + y.offsets[j])];
            const V scaled = strength * (z.weights[k] * y.weights[j]);
            for (int i = 0; i < x.count; ++i) {
              for (int part = 0; part < parts; ++part)
                row[parts * x.offsets[i] + part] += part_of(scaled, part) * x.weights[i];
            }
          }
        }
      });
  T* const scalars = reinterpret_cast<T*>(job.cells);
  for (size_t i = 0; i < sums.size(); ++i) scalars[i] += static_cast<T>(sums[i]);
}

}  // namespace

void spread_on_host(const Executor&, const GriddingSettings& settings, const GriddingArrays& arrays) {
  with_job<Direction::spread>(settings, arrays, [&](const auto& job) {
    settings.crowd_limit > 0 ? spread_summing_in<long double>(job, settings.dim)
                             : spread_summing_in<double>(job, settings.dim);
  });
}

}  // namespace cunufft
