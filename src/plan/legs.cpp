#include "plan/legs.hpp"

#include <algorithm>
#include <cmath>

#include "plan/accuracy.hpp"
#include "plan/cost_model.hpp"

namespace cunufft {
namespace {

/// Plans are executed anywhere from once to thousands of times for each setpts.
constexpr double setpts_weight = 0.15;

}  // namespace

double LegPlanner::gridding_seconds(const GriddingSettings& settings, const GriddingTask& task) const {
  return ceil_div(problem_.transforms, task.batch) * seconds(gridding_workload(settings, task, device_));
}

double LegPlanner::error(const KernelError& kernel, const GriddingSettings& settings,
                         GriddingTask task) const {
  task.points = std::max(task.points, problem_.most_points);
  return gridding_error(kernel, settings, task, device_);
}

GriddingSettings LegPlanner::follower(const GriddingSettings& leader, const GriddingTask& task,
                                      const KernelError& kernel, double allowed) const {
  std::vector<GriddingSettings> all;
  for (const Arithmetic arithmetic : arithmetics(true))
    std::ranges::copy(following_choices(leader, task, arithmetic, problem_.forced, device_),
                      std::back_inserter(all));
  const auto own_error = [&](const GriddingSettings& settings) { return error(kernel, settings, task); };
  allowed = std::max(allowed, 1.05 * own_error(std::ranges::min(all, {}, own_error)));
  return std::ranges::min(all, {}, [&](const GriddingSettings& settings) {
    return own_error(settings) <= allowed ? gridding_seconds(settings, task) : HUGE_VAL;
  });
}

void LegPlanner::add_adjoint(Leg& leg, double spare) const {
  leg.adjoint = follower(leg.forward, task_.reversed(), leg.kernel_error,
                         std::hypot(error(leg.kernel_error, leg.forward, task_), spare));
}

std::vector<PricedLeg> LegPlanner::choices(Leg base, Arithmetic arithmetic, double tol) const {
  base.forward.sets = problem_.sets();
  const KernelError& kernel = base.kernel_error;
  std::vector<PricedLeg> found;
  for (const bool adjoint_leads : {false, true}) {
    if (adjoint_leads && !problem_.plans_adjoint) break;
    const GriddingTask task = adjoint_leads ? task_.reversed() : task_;
    for (const GriddingSettings& leader :
         gridding_choices(base.forward, task, arithmetic, problem_.forced, device_)) {
      PricedLeg& priced = found.emplace_back(PricedLeg{
          {leader, {}, kernel},
          gridding_seconds(leader, task) + setpts_weight * seconds(sort_workload(leader, task, device_)),
          error(kernel, leader, task)});
      if (!problem_.plans_adjoint) continue;
      priced.leg.adjoint = follower(leader, task.reversed(), kernel, 0.97 * tol);
      priced.seconds += gridding_seconds(priced.leg.adjoint, task.reversed());
      priced.error = std::max(priced.error, error(kernel, priced.leg.adjoint, task.reversed()));
      if (adjoint_leads) std::swap(priced.leg.forward, priced.leg.adjoint);
    }
  }
  return found;
}

}  // namespace cunufft
