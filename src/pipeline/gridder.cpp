#include "pipeline/gridder.hpp"

#include "planner/schemes.hpp"
#include "spread/spread.hpp"

namespace cunufft {
namespace {

Folding from_first_cells(const GriddingSettings& settings, Folding folding) {
  for (int axis = 0; axis < settings.dim; ++axis)
    folding[axis].shift += first_cell_shift(settings.binning.grid.period[axis], settings.kernel.width);
  return with_widths(settings.wide, folding);
}

const GriddingSettings& spreading_of(const Leg& leg) {
  return scheme_of(leg.forward).direction == Direction::spread ? leg.forward : leg.adjoint;
}

Census census_of(const GriddingSettings& spreading) {
  return {.slice = Divisor(spreading.slice),
          .limit = static_cast<uint32_t>(spreading.side_lines > 0 ? spreading.crowd_limit : 0)};
}

}  // namespace

Folding with_widths(const std::array<bool, 3>& wide, Folding folding) {
  for (int axis = 0; axis < 3; ++axis) folding[axis].wide = wide[axis];
  return folding;
}

Gridder::Gridder(const Executor& executor, const Leg& leg, const Coordinates& coordinates,
                 const Folding& folding)
    : executor_(executor),
      leg_(leg),
      points_(executor, coordinates, from_first_cells(leg.forward, folding), leg.leader().binning,
              census_of(spreading_of(leg))),
      side_sums_(executor, int64_t{spreading_of(leg).side_lines} * SideSums::bytes_for_line) {
  executor.zero(side_sums_.data(), side_sums_.bytes());
  with_precision(leg.forward.element.is_double,
                 [&]<class T>(T) { weights_ = fit_kernel<T>(leg.forward.kernel).weights; });
}

void Gridder::launch(const void* values, const void* cells, const void* factors,
                     const BatchRange& range) const {
  const GriddingSettings& own = settings(range);
  auto* const words = reinterpret_cast<unsigned long long*>(side_sums_.data());
  const SideSums side_sums{words, reinterpret_cast<double*>(words + own.side_lines),
                           static_cast<uint32_t>(own.side_lines), static_cast<uint32_t>(own.side_replicas)};
  points_.for_each_load(
      range.first, range.count, [&](const PointsView& points, const Batch& batch, int offset) {
        auto* const first =
            static_cast<std::byte*>(const_cast<void*>(values)) + int64_t{offset} * own.element.bytes();
        scheme_of(own).launch(executor_, own,
                              {weights_, points, batch, first, points_.value_pitch(),
                               const_cast<void*>(cells), factors, range.is_adjoint, side_sums});
      });
  if (own.side_lines > 0) settle(executor_, side_sums, own.element.is_double);
}

void Gridder::spread(const void* values, void* cells, const BatchRange& range) const {
  executor_.zero(cells, volume(leg_.forward.cells()) * range.count * leg_.forward.element.bytes());
  launch(values, cells, factors_.data(), range);
}

void Gridder::interpolate(const void* cells, void* values, const BatchRange& range) const {
  launch(values, cells, is_shuffled() ? nullptr : factors_.data(), range);
  if (!is_shuffled()) return;
  with_element(leg_.forward.element, [&]<class V>(V) {
    points_.unshuffle(Factors<RealOf<V>>(factors_.data(), range.is_adjoint), static_cast<V*>(values),
                      range.count);
  });
}

}  // namespace cunufft
