#include "kernel/kernel.hpp"

#include <array>
#include <functional>
#include <numbers>

#include "device/registry.hpp"
#include "kernel/prolate.hpp"

namespace cunufft {
namespace {

using Real = long double;
using Function = std::function<Real(Real)>;
constexpr Real pi = std::numbers::pi_v<Real>;

/// The Chebyshev series that matches f at N Chebyshev nodes.
template <int N>
std::array<Real, N> chebyshev_series(const Function& f) {
  std::array<Real, N> series{};
  for (int node = 0; node < N; ++node) {
    const Real x = std::cos(pi * (node + Real{0.5}) / N), value = f(x) / N;
    Real before = x, current = 1;  // T_{-1} and T_0
    for (int i = 0; i < N; ++i) {
      series[i] += (i == 0 ? 1 : 2) * value * current;
      before = std::exchange(current, 2 * x * current - before);
    }
  }
  return series;
}

template <size_t N>
std::array<Real, N> to_powers(const std::array<Real, N>& series) {
  std::array<Real, N> powers{}, before{0, 1}, current{1};
  for (const Real coefficient : series) {
    std::array<Real, N> next{};
    for (size_t p = 0; p < N; ++p) {
      powers[p] += coefficient * current[p];
      next[p] = (p > 0 ? 2 * current[p - 1] : 0) - before[p];
    }
    before = std::exchange(current, next);
  }
  return powers;
}

template <class T>
KernelWeights<T> fit_weights(const KernelShape& shape, const Function& phi) {
  constexpr int terms = KernelWeights<T>::terms;
  KernelWeights<T> weights{{}, shape.width, shape.by_formula, static_cast<T>(shape.beta)};
  for (int k = 0; 2 * k < shape.width; ++k) {
    const auto powers = to_powers(
        chebyshev_series<terms>([&](Real z) { return phi((2 * k + 1 - shape.width - z) / shape.width); }));
    for (int p = 0; p < terms; ++p) {
      weights.pieces[shape.width - 1 - k][p] = static_cast<T>(p % 2 == 0 ? powers[p] : -powers[p]);
      weights.pieces[k][p] = static_cast<T>(powers[p]);
    }
  }
  return weights;
}

/// The transform is width times the integral of phi(x) cos(pi width f x) over [0, 1]. With x = sin(a)
/// the semicircle's root is gone, and what the midpoint rule misses is far below phi(1), which the
/// kernel's own error exceeds.
KernelSpectrum fit_spectrum(const KernelShape& shape, const Function& phi) {
  constexpr int nodes = 48;
  std::array<Real, nodes> x{}, mass{};
  for (int i = 0; i < nodes; ++i) {
    const Real angle = pi / 2 * (i + Real{0.5}) / nodes;
    x[i] = std::sin(angle);
    mass[i] = shape.width * phi(x[i]) * std::cos(angle) * pi / 2 / nodes;
  }
  const auto series = chebyshev_series<KernelSpectrum::terms>([&](Real u) {
    const Real rate = pi * shape.width * std::sqrt((u + 1) / 8);
    Real sum = 0;
    for (int i = 0; i < nodes; ++i) sum += mass[i] * std::cos(rate * x[i]);
    return sum;
  });
  KernelSpectrum spectrum{};
  for (int i = 0; i < KernelSpectrum::terms; ++i) spectrum.series[i] = static_cast<double>(series[i]);
  return spectrum;
}

}  // namespace

template <class T>
Kernel<T> fit_kernel(const KernelShape& shape) {
  return remembered(shape, [&] {
    const Function phi = shape.family == KernelFamily::prolate
                             ? Function(Prolate(shape.beta))
                             : Function([&](Real x) { return semicircle<Real>(shape.beta, x, 1); });
    return Kernel<T>{fit_weights<T>(shape, phi), fit_spectrum(shape, phi)};
  });
}

template Kernel<float> fit_kernel(const KernelShape&);
template Kernel<double> fit_kernel(const KernelShape&);

}  // namespace cunufft
