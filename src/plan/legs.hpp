// Chooses how one set of points meets a grid, in both directions.
#pragma once

#include <span>
#include <vector>

#include "plan/gridding_choices.hpp"

namespace cunufft {

/// An adjoint is only as exact as the products on both sides, so one that counts rules out the coarse ones.
inline std::span<const Arithmetic> arithmetics(bool for_adjoint) {
  static constexpr Arithmetic all[] = {Arithmetic::fma, Arithmetic::tensor, Arithmetic::coarse_tensor};
  return {all, for_adjoint ? 2U : 3U};
}

struct PricedLeg {
  Leg leg;
  double seconds, error;
};

class LegPlanner {
 public:
  LegPlanner(const Problem& problem, int batch, const DeviceProperties& device)
      : problem_(problem),
        task_{problem.direction(), problem.element(), problem.points, batch},
        device_(device) {}

  /// Completes `base`, which has the kernel and the grid, in each way whose order of points is chosen for
  /// this arithmetic. They have an adjoint only if the problem plans one, and that then aims for an error of
  /// tol.
  std::vector<PricedLeg> choices(Leg base, Arithmetic arithmetic, double tol) const;

  /// The adjoint may have the forward error and `spare`, in quadrature.
  void add_adjoint(Leg& leg, double spare) const;

 private:
  double gridding_seconds(const GriddingSettings& settings, const GriddingTask& task) const;
  double error(const KernelError& kernel, const GriddingSettings& settings, GriddingTask task) const;

  /// The fastest within `allowed`, or else the most accurate.
  GriddingSettings follower(const GriddingSettings& leader, const GriddingTask& task,
                            const KernelError& kernel, double allowed) const;

  const Problem& problem_;
  GriddingTask task_;
  const DeviceProperties& device_;
};

}  // namespace cunufft
