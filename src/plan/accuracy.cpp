#include "plan/accuracy.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "direct/direct.hpp"

namespace cunufft {
namespace {

/// A narrow phase is off by 2^-32 / sqrt(12) turns, and a typical frequency is N / sqrt(12). The first
/// factor is room for chance.
constexpr double phase_error_per_mode = 1.15 * 2 * std::numbers::pi * 0x1p-32 / 12;

/// A chain of float additions is off by this times the square root of its length.
constexpr double chain_error = 2.5e-8;

/// Room for the scatter between one random input and the next.
constexpr double margin = 1.06;

/// `chain` counts the additions into one cell beyond those that any transform has.
double total_error(const KernelError& kernel, bool is_double, Direction direction, Arithmetic arithmetic,
                   double chain) {
  double noise = is_double ? 5e-16 : std::hypot(2e-7, chain_error * std::sqrt(chain)), drift = 0;
  if (!is_double && arithmetic != Arithmetic::fma) {
    noise = arithmetic == Arithmetic::tensor ? 1e-6 : 3e-4;
    // Tensor cores truncate their sums. That shrinks them steadily, which deconvolution does not magnify.
    drift = direction == Direction::spread ? 6e-9 * max_share : 0;
    // Many cells share the rounding of one weight, so a part of this noise is not thinned out by upsampling.
    drift = std::hypot(drift, noise);
  }
  return margin * std::hypot(kernel.aliasing, kernel.noise_gain * noise, drift);
}

}  // namespace

std::array<bool, 3> wide_axes(const Problem& problem, const Extents& modes, double tol) {
  std::array<bool, 3> wide = {};
  // This keeps three wide axes, at 28 bytes a point, past the largest grid.
  if (!problem.is_double) tol = std::max(tol, promised_floor(false));
  for (int axis = 0; axis < problem.dim; ++axis) wide[axis] = phase_error_per_mode * modes[axis] > tol / 8;
  return wide;
}

double phase_error(const Problem& problem, const Extents& modes, const std::array<bool, 3>& wide) {
  double error = 0;
  for (int axis = 0; axis < problem.dim; ++axis) {
    if (!wide[axis]) error = std::hypot(error, phase_error_per_mode * modes[axis]);
  }
  return error;
}

double gridding_error(const KernelError& kernel, const GriddingSettings& settings, const GriddingTask& task,
                      const DeviceProperties& device) {
  double chain = 0;
  if (task.direction == Direction::spread && !device.is_host()) {
    // Every point that touches a cell adds to it, and to its error. SM and RW sum in two stages.
    const double terms = task.points * std::min(1.0, std::pow(settings.kernel.width, settings.dim) /
                                                         real_volume(settings.grid));
    const double first_stage = settings.method == Method::global_memory ? 1
                               : settings.sorted ? std::clamp<double>(terms, 1, settings.share)
                                                 : std::max(1.0, terms * settings.share / task.points);
    chain = first_stage + terms / first_stage;
  }
  return total_error(kernel, task.element.is_double, task.direction, arithmetic_of(settings), chain);
}

double direct_error(const Problem& problem) {
  if (problem.is_double) return 3e-15;
  // Type 1 sums in 512 chains and type 2 in 32 chains of patches; type 3 sums in double.
  const double chains[] = {problem.points / 512.0, real_volume(patch_counts(problem.dim, problem.modes)) / 32,
                           0};
  return std::hypot(8e-7, chain_error * std::sqrt(chains[problem.type - 1]));
}

// Rounding the upsampling down lets similar grids share a fit. Past 3 a wider band gains nothing.
KernelChooser::KernelChooser(const Problem& problem, double upsampling, const std::array<Band, 3>& bands,
                             double later_gain)
    : problem_(problem),
      upsampling_(std::clamp(std::floor(upsampling * 192 + 1e-9) / 192, 1.002, 3.0)),
      bands_(bands),
      later_gain_(later_gain) {}

const KernelError& KernelChooser::error_of(int width) {
  if (!errors_[width]) {
    errors_[width] = kernel_error(width, upsampling_, problem_.forced.by_formula, problem_.dim, bands_);
    errors_[width]->noise_gain *= later_gain_;
    // A point's error depends on its place in its cell, and a few points may all be badly placed.
    errors_[width]->aliasing *= std::min(2.0, 1 + 10 / std::sqrt(problem_.points));
  }
  return *errors_[width];
}

std::optional<KernelChooser::Choice> KernelChooser::narrowest(double tol, Arithmetic arithmetic) {
  const auto error = [&](int width) {
    return total_error(error_of(width), problem_.is_double, problem_.direction(), arithmetic, 0);
  };
  const bool is_reduced = arithmetic != Arithmetic::fma && !problem_.is_double;
  int width = problem_.forced.width;
  if (width == 0) {
    // Aliasing is above exp(-pi width sqrt(1 - 1 / upsampling)), so no narrower kernel can do.
    const double bound = -std::log(tol) / (std::numbers::pi * std::sqrt(1 - 1 / upsampling_));
    width = static_cast<int>(std::clamp<double>(bound, min_width, max_width));
    const double wanted = 0.97 * tol;  // The rest is for the phases and the chains.
    while (width < max_width && error(width) > wanted && error(width + 1) < error(width)) ++width;
    while (width > min_width && error(width) > wanted && error(width - 1) < error(width)) --width;
    if (error(width) > wanted && is_reduced) return std::nullopt;
  } else if (is_reduced &&
             total_error({0, error_of(width).noise_gain}, false, problem_.direction(), arithmetic, 0) > tol) {
    return std::nullopt;
  }
  return Choice{transform_kernel(width, upsampling_, problem_.forced.by_formula), error_of(width),
                error(width) <= 0.7 * tol};
}

}  // namespace cunufft
