#include "device/launch.cuh"
#include "fft/multiplier.hpp"

namespace cunufft {
namespace {

template <class T>
struct Tabulate {
  ModeMap<T> map;
  Weighting weighting;
  bool has_kernel;
  KernelSpectrum spectrum;

  CUNUFFT_HOST_DEVICE void operator()(int k, int axis) const {
    if (k > map.modes.reach(axis)) return;
    const bool is_halved = axis == 0 && map.half_steps != nullptr;
    const double cycles = (is_halved ? 0.5 : 1.0) * k / map.grid[axis];
    double factor = has_kernel && axis < map.modes.dim ? 1 / spectrum(cycles) : 1;
    if (axis == 0) {
      const bool has_mirror = weighting.counts_mirrors && k != 0 && 2 * k != map.modes.counts[0];
      factor *= has_mirror ? 2 * weighting.scale : weighting.scale;
    }
    map.factors[axis][k] = static_cast<T>(factor);
    if (is_halved) store(map.half_steps + k, cispi(2 * cycles).as<T>());
  }
};

}  // namespace

template <class T>
Multiplier<T>::Multiplier(const Executor& executor, const Modes& modes, const Extents& grid,
                          const KernelShape& kernel, const Weighting& weighting)
    : is_one_(kernel.width == 0 && weighting == Weighting{}) {
  const int x = modes.reach(0) + 1, y = modes.reach(1) + 1, z = modes.reach(2) + 1;
  factors_ = Buffer<T>(executor, int64_t{x} + y + z);
  half_steps_ = Buffer<Complex<T>>(executor, modes.kind == Kind::complex ? 0 : x);
  map_ = {modes, grid, {factors_.data(), factors_.data() + x, factors_.data() + x + y}, half_steps_.data()};
  const bool has_kernel = kernel.width > 0;
  for_each(executor, std::max({x, y, z}), 3,
           Tabulate<T>{map_, weighting, has_kernel,
                       has_kernel ? fit_kernel<T>(kernel).spectrum : KernelSpectrum{}});
}

template class Multiplier<float>;
template class Multiplier<double>;

}  // namespace cunufft
