#include "plan/gridder.hpp"

#include "interp/interp.hpp"
#include "plan/gridding_choices.hpp"
#include "spread/spread.hpp"

namespace cunufft {
namespace {

Folding from_first_cells(const GriddingSettings& settings, Folding folding) {
  for (int axis = 0; axis < settings.dim; ++axis)
    folding[axis].shift += first_cell_shift(settings.grid[axis], settings.kernel.width);
  return with_widths(settings, folding);
}

template <class Launcher>
Launcher select(const GriddingSettings& settings, Launcher global, Launcher shared, Launcher fma,
                Launcher tensor) {
  if (settings.method == Method::global_memory) return global;
  if (settings.method == Method::shared_memory) return shared;
  return arithmetic_of(settings) == Arithmetic::fma ? fma : tensor;
}

}  // namespace

Folding with_widths(const GriddingSettings& settings, Folding folding) {
  for (int axis = 0; axis < 3; ++axis) folding[axis].wide = settings.wide[axis];
  return folding;
}

template <class V>
Gridder<V>::Gridder(const Executor& executor, const GriddingSettings& forward,
                    const GriddingSettings& adjoint, const Coordinates<T>& coordinates,
                    const Folding& folding)
    : executor_(executor),
      forward_(forward),
      adjoint_(adjoint),
      weights_(fit_kernel<T>(forward.kernel).weights),
      points_(executor, coordinates, from_first_cells(leader(), folding),
              leader().sorted ? std::optional(leader().binning()) : std::nullopt) {}

template <class V>
void Gridder<V>::spread(const V* values, V* cells, const Part& part) const {
  const GriddingSettings& own = settings(part);
  executor_.zero(cells, volume(own.grid) * part.count * sizeof(V));
  if (points_.is_tiled()) points_.toggle_tiling();
  select(own, spread_global<V>, spread_shared<V>, spread_window_fma<V>, spread_window_tensor<V>)(
      executor_, own,
      {weights_, points_.view(), factors(part), values - points_.first_index(part.first), cells, own.grid,
       points_.batch(part.first, part.count)});
  if (points_.is_tiled()) points_.toggle_tiling();
}

template <class V>
void Gridder<V>::interpolate(const V* cells, V* values, const Part& part) const {
  const GriddingSettings& own = settings(part);
  select(own, interp_global<V>, interp_shared<V>, interp_window_fma<V>, interp_window_tensor<V>)(
      executor_, own,
      {weights_, points_.view(), points_.is_tiled() ? Factors<T>{} : factors(part),
       values - points_.first_index(part.first), cells, own.grid, points_.batch(part.first, part.count)});
  if (points_.is_tiled()) points_.untile(factors(part), values, part.count);
}

template class Gridder<Complex<float>>;
template class Gridder<Complex<double>>;
template class Gridder<float>;
template class Gridder<double>;

}  // namespace cunufft
