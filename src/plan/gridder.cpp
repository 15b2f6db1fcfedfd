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

template <class T>
Gridder<T>::Gridder(const Executor& executor, const GriddingSettings& settings,
                    const Coordinates<T>& coordinates, const Folding& folding)
    : executor_(executor),
      settings_(settings),
      weights_(fit_kernel<T>(settings.kernel).weights),
      points_(executor, coordinates, from_first_cells(settings, folding),
              settings.sorted ? std::optional(settings.binning()) : std::nullopt) {}

template <class T>
void Gridder<T>::spread(const Complex<T>* values, Complex<T>* cells, int batch) const {
  executor_.zero(cells, volume(settings_.grid) * batch * sizeof(Complex<T>));
  select(settings_, spread_global<T>, spread_shared<T>, spread_window_fma<T>, spread_window_tensor<T>)(
      executor_, settings_,
      {weights_, points_.view(), factors_.data(), values, cells, settings_.grid, batch});
}

template <class T>
void Gridder<T>::interpolate(const Complex<T>* cells, Complex<T>* values, int batch) const {
  const Complex<T>* const factors = points_.is_tiled() ? nullptr : factors_.data();
  select(settings_, interp_global<T>, interp_shared<T>, interp_window_fma<T>, interp_window_tensor<T>)(
      executor_, settings_, {weights_, points_.view(), factors, values, cells, settings_.grid, batch});
  if (points_.is_tiled()) points_.untile(executor_, factors_.data(), values, batch);
}

template class Gridder<float>;
template class Gridder<double>;

}  // namespace cunufft
