// The error that a kernel leaves in a transform of random data.
#pragma once

#include <array>
#include <cmath>

namespace cunufft {

/// What one axis asks of the kernel.
struct Band {
  double upsampling = 2;     ///< The band is |f| <= 1 / (2 upsampling) cycles a cell.
  double samples = 1;        ///< How many independent frequencies lie in it.
  double wanted = HUGE_VAL;  ///< How many of those are outputs, if not all.
};

struct KernelError {
  double aliasing = 0;    ///< Relative l2 error in exact arithmetic.
  double noise_gain = 1;  ///< The factor by which deconvolution magnifies relative noise on the grid.
  double corner_aliasing = 0, corner_gain = 1;  ///< The same for the worst mode alone.

  bool operator==(const KernelError&) const = default;
};

/// For the kernel transform_kernel(width, upsampling, by_formula); no band may be wider than it allows.
KernelError kernel_error(int width, double upsampling, bool by_formula, int dim,
                         const std::array<Band, 3>& bands);

}  // namespace cunufft
