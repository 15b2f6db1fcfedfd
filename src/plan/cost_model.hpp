// How long each step takes. A step's workload is counted in terms that scale with the device's
// properties, and calibration.hpp holds a measured constant for each term.
#pragma once

#include <array>

#include "plan/gridding_choices.hpp"

namespace cunufft {

/// Each term is in seconds for a constant of 1. The compute terms add up, and so do the memory terms; the
/// two sums mostly overlap, and the time is `latency` and `serial` plus their hypotenuse.
struct Workload {
  int variant = 0;  ///< The row of constants: see variant_count.
  double latency = 0;
  std::array<double, 4> compute = {};
  std::array<double, 4> memory = {};
  double serial = 0;  ///< Passes that run at the speed of memory, and need no constant.
};

/// What each term of a Workload is multiplied by.
struct Calibration {
  double latency;
  std::array<double, 4> compute, memory;
};

/// Rows: the steps below, then GM, GM-sort and SM by direction, precision and dimension, for complex
/// and then for real data, then the windows.
enum Step {
  fft_step,
  sort_step,
  direct_type1_step,
  direct_type2_step,
  direct_type3_step,
  line_fft_step,
  step_count
};
inline constexpr int first_stencil_variant = 2 * step_count,
                     first_window_variant = first_stencil_variant + 72;
inline constexpr int variant_count = first_window_variant + static_cast<int>(window_shapes.size());

double seconds(const Workload& workload);

Workload gridding_workload(const GriddingSettings& settings, const GriddingTask& task,
                           const DeviceProperties& device);

/// setpts for those settings.
Workload sort_workload(const GriddingSettings& settings, const GriddingTask& task,
                       const DeviceProperties& device);

/// The FFT and the deconvolution, for one batch. `grid` counts complex cells.
Workload fft_workload(const Problem& problem, const Extents& grid, int batch, Pruning pruning,
                      const DeviceProperties& device);

/// One product with a Toeplitz matrix of the problem's modes, for one batch. `grid` is the embedding's.
double convolution_seconds(const Problem& problem, const Extents& grid, int batch, Pruning pruning,
                           const DeviceProperties& device);

Workload direct_workload(const Problem& problem, const DeviceProperties& device);

/// A length of at least `cells` that cuFFT transforms quickly.
int64_t fast_fft_length(int64_t cells);

}  // namespace cunufft
