// The least time that a GPU could take over a transform.
#pragma once

#include <algorithm>
#include <cmath>

#include "device.hpp"

namespace perftest {

/// Seconds at the GPU's peak rates.
struct HardwareLimit {
  double traffic = 0;     // moving each coordinate, strength and mode once
  double arithmetic = 0;  // the kernel's FMAs at the plan's width, and the FFT of its grid

  [[nodiscard]] double seconds() const { return std::max(traffic, arithmetic); }
};

inline HardwareLimit hardware_limit(const Device& device, const Case& spec, const cunufft_plan_info& plan) {
  const auto points = static_cast<double>(spec.points);
  const auto frequencies = static_cast<double>(spec.frequency_count());
  const double nonuniform = spec.type == 3 ? points + frequencies : points;
  const double reals = spec.dim() * nonuniform + 2 * (points + frequencies) * spec.batch;

  // A term of a direct sum is a complex product: 4 FMAs. A cell under the kernel is a real weight times
  // a complex value: 2 FMAs. An FFT is 5 N log2 N flops, at 2 to an FMA.
  const auto cells = static_cast<double>(plan.fine_grid[0] * plan.fine_grid[1] * plan.fine_grid[2]);
  const double fmas =
      plan.method == CUNUFFT_METHOD_DIRECT
          ? 4 * points * frequencies
          : 2 * nonuniform * std::pow(plan.kernel_width, spec.dim()) + 2.5 * cells * std::log2(cells);
  return {reals * static_cast<double>(spec.real_bytes()) / device.bytes_per_second(),
          fmas * spec.batch / device.fmas_per_second(spec.precision)};
}

}  // namespace perftest
