#include "kernel/error_model.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernel/shape.hpp"

// The prolate function of bandwidth c has the fraction 4 sqrt(pi c) exp(-2 c) of its energy outside its
// band, and that energy folds back as aliases. Like rounding noise on the grid it is roughly white, so
// deconvolution magnifies the power of both by gain(f) = (the kernel's energy) / (its transform at f)^2.
// The factors that correct for the aliases' not being white are fitted to exact alias sums, for widths
// 2 to 16 and upsampling 1.1 to 3.

namespace cunufft {
namespace {

using std::numbers::pi;

/// From the function's asymptotic form for large c, which is within 3% where it matters.
double gain(int width, double c, double frequency) {
  const double x = pi * width * frequency / c, s = std::sqrt(std::max(1 - x * x, 0.04));
  return std::exp(2 * c * (1 - s)) * s * (1 + s) / 2 * std::sqrt(c / pi) / width;
}

/// The mean gain over the band, by the positive half of the 12-point Gauss-Legendre rule.
double mean_gain(int width, double c, double edge) {
  constexpr double rule[][2] = {{0.125233, 0.249147}, {0.367831, 0.233493}, {0.587318, 0.203167},
                                {0.769903, 0.160078}, {0.904117, 0.106939}, {0.981561, 0.047175}};
  double sum = 0;
  for (const auto& [node, weight] : rule) sum += weight * gain(width, c, edge * node);
  return sum;
}

}  // namespace

KernelError kernel_error(int width, double upsampling, bool by_formula, int dim,
                         const std::array<Band, 3>& bands) {
  const double c = kernel_bandwidth(width, upsampling), leak = 4 * std::sqrt(pi * c) * std::exp(-2 * c);
  const double typical =
      1.12 + width * (0.012 + 0.015 / std::pow(upsampling - 1, 0.7)) + 0.06 * std::max(upsampling - 2, 0.0);
  constexpr double outermost = 3.3;
  // The outermost frequency is by far the worst. This is its fraction of the data's power, with room for
  // three standard deviations of bad luck.
  const auto outer_fraction = [&](int axis, auto count) {
    double all = 1;
    for (int other = 0; other < dim; ++other) all *= count(bands[other]);
    return std::min(1.0, 0.5 / count(bands[axis]) + 3 / std::sqrt(count(bands[axis]) * all));
  };
  const auto samples = [](const Band& band) { return band.samples; };
  const auto outputs = [](const Band& band) { return std::min(band.samples, band.wanted); };

  double alias_power = 0, noise_power = 1, corner_alias_power = 0, corner_power = 1;
  for (int axis = 0; axis < dim; ++axis) {
    const double edge = 0.5 / bands[axis].upsampling;
    const double mean = mean_gain(width, c, edge), peak = gain(width, c, edge);
    alias_power += leak * std::lerp(typical * typical * mean, outermost * outermost * peak,
                                    outer_fraction(axis, outputs));
    noise_power *= std::lerp(mean, peak, outer_fraction(axis, samples));
    corner_alias_power += leak * outermost * outermost * peak;
    corner_power *= peak;
  }
  const double semicircle_excess = by_formula ? 1.5 + 0.22 * width : 1;
  return {semicircle_excess * std::sqrt(alias_power), std::sqrt(noise_power),
          semicircle_excess * std::sqrt(corner_alias_power), std::sqrt(corner_power)};
}

}  // namespace cunufft
