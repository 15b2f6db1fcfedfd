// A plan's error budget on random data: the kernel's aliases, rounding, and the points' fixed-point phases.
#pragma once

#include <optional>

#include "kernel/error_model.hpp"
#include "plan/gridding_choices.hpp"

namespace cunufft {

/// A smaller tolerance asks for no more than this one, since rounding would swallow the gain.
constexpr double finest_tolerance(bool is_double) { return is_double ? 1e-14 : 8e-7; }

/// Every tolerance down to this one is met, on axes of moderate length.
constexpr double promised_floor(bool is_double) { return is_double ? 5e-14 : 3e-6; }

/// The axes on which 32-bit phases would use up a noticeable part of the tolerance.
std::array<bool, 3> wide_axes(const Problem& problem, const Extents& modes, double tol);

double phase_error(const Problem& problem, const Extents& modes, const std::array<bool, 3>& wide);

/// Of a whole transform that grids its points in this way.
double gridding_error(const KernelError& kernel, const GriddingSettings& settings, const GriddingTask& task,
                      const DeviceProperties& device);

double direct_error(const Problem& problem);

/// Finds kernels for one grid.
class KernelChooser {
 public:
  struct Choice {
    KernelShape shape;
    KernelError error;
    bool suffices;
  };

  /// Noise is magnified by `later_gain` after this transform.
  KernelChooser(const Problem& problem, double upsampling, const std::array<Band, 3>& bands,
                double later_gain);

  /// The narrowest kernel that meets tol. Failing that, FMA arithmetic gets the most accurate one, and
  /// the others, which it then beats, get none.
  std::optional<Choice> narrowest(double tol, Arithmetic arithmetic);

 private:
  const KernelError& error_of(int width);

  const Problem& problem_;
  double upsampling_;
  const std::array<Band, 3>& bands_;
  double later_gain_;
  std::array<std::optional<KernelError>, max_width + 1> errors_;
};

}  // namespace cunufft
