// A simulated MRI scan in single precision, and its reconstruction over any library's plans.
#pragma once

#include "library.hpp"

namespace perftest {

/// Arrays on the device, laid out as cunufft_solver.h has them.
struct Scan {
  /// Draws the phantom and the maps. The weights and samples are left for the caller to fill.
  explicit Scan(const Problem& model);

  [[nodiscard]] Buffer allocate_complex(int64_t count) const {
    return device.allocate(count * int64_t{sizeof(float2)});
  }

  /// The relative l2 distance of one image from another.
  [[nodiscard]] double distance(const Buffer& image, const Buffer& reference) const;

  const Device& device;
  int64_t pixels, points;
  int coils;
  Buffer phantom, maps, weights, samples;
};

/// Conjugate gradients on (A^H W A + lambda I) x = A^H W y, as a careful user of a type 2 and a type 1 would
/// write them. An iteration is the two transforms and four kernels; it allocates nothing and never waits.
class PlanSolver {
 public:
  PlanSolver(const Scan& scan, const Plan& forward, const Plan& adjoint, int most_iterations);

  void solve(const Buffer& image, float lambda, int iterations) const;

 private:
  const Scan& scan_;
  const Plan &forward_, &adjoint_;
  Buffer coil_images_, coil_samples_, residual_, direction_, product_, scalars_;
};

}  // namespace perftest
