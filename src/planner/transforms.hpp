// The ways to transform a fine grid, or to do without one, and what they cost.
#pragma once

#include <vector>

#include "planner/cost_model.hpp"
#include "planner/settings.hpp"

namespace cunufft {

/// A length of at least `cells` that cuFFT transforms quickly.
int64_t fast_fft_length(int64_t cells);

/// For a grid of complex cells. cuFFT is offered only the lengths that its model covers.
std::vector<Pruning> prunings(const Problem& problem, const Extents& grid, const DeviceProperties& device);

/// The FFT and the multiplier, for one batch.
Workload fft_workload(const Problem& problem, const Extents& grid, int batch, Pruning pruning,
                      const DeviceProperties& device);

/// One product with a Toeplitz matrix of the problem's modes, for one batch. `grid` is the embedding's.
double convolution_seconds(const Problem& problem, const Extents& grid, int batch, Pruning pruning,
                           const DeviceProperties& device);

Workload direct_workload(const Problem& problem, const DeviceProperties& device);

}  // namespace cunufft
