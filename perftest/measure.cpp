#include "measure.hpp"

#include <algorithm>
#include <chrono>
#include <vector>

namespace perftest {
namespace {

constexpr size_t most_repeats = 51;

/// Seconds that a first call may spend on loading its kernels, which says nothing of their speed.
constexpr double loading_allowance = 0.1;

/// The median of the times that `sample` returns, until they use up the budget. A hopeless first
/// time is the only one.
template <class Sample>
double median(Sample sample, double budget, double hopeless = std::numeric_limits<double>::infinity()) {
  std::vector<double> times{sample()};
  double spent = times.front();
  while (spent < budget && times.size() < most_repeats && times.front() < hopeless) {
    times.push_back(sample());
    spent += times.back();
  }
  std::sort(times.begin(), times.end());
  return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

}  // namespace

double time_once(const Device& device, const std::function<void()>& call) {
  device.synchronize();
  const auto start = std::chrono::steady_clock::now();
  call();
  device.synchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median_time(const Device& device, const std::function<void()>& call, double budget) {
  return median([&] { return time_once(device, call); }, budget);
}

Trial Bench::trial(const Settings& settings, double hopeless) const {
  const Device& device = problem_.device();
  std::optional<Plan> plan;
  const auto time_setpts = [&] { return time_once(device, [&] { plan->setpts(); }); };
  const auto time_execute = [&] { return time_once(device, [&] { plan->execute(); }); };

  Trial trial;
  trial.settings = settings;
  trial.first_makeplan = time_once(device, [&] { plan.emplace(library_, problem_, settings); });
  trial.first_setpts = time_setpts();
  problem_.poison_output();
  const double first_execute = time_execute();
  trial.error = problem_.error();

  trial.execute =
      first_execute > hopeless + loading_allowance ? first_execute : median(time_execute, budget_, hopeless);
  trial.setpts = median(time_setpts, trial.execute > hopeless ? 0 : budget_ / 2);
  if (is_ours()) trial.plan = plan->info();
  return trial;
}

PlanCost Bench::plan_cost(const Settings& settings) const {
  const Device& device = problem_.device();
  PlanCost cost;
  {
    const int64_t free_before = device.free_bytes();
    const Plan plan(library_, problem_, settings);
    plan.setpts();
    plan.execute();
    cost.bytes = is_ours() ? plan.info().bytes : free_before - device.free_bytes();
  }
  const auto time_makeplan = [&] {
    std::optional<Plan> plan;  // destroyed once the clock has stopped
    return time_once(device, [&] { plan.emplace(library_, problem_, settings); });
  };
  const auto time_one_shot = [&] {
    return time_once(device, [&] {
      const Plan plan(library_, problem_, settings);
      plan.setpts();
      plan.execute();
    });
  };
  cost.makeplan = median(time_makeplan, budget_ / 4);
  cost.one_shot = median(time_one_shot, budget_);
  return cost;
}

}  // namespace perftest
