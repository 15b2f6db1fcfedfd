// Times one library with one choice of settings. Times are wall-clock seconds, from a call to the end
// of the device's work.
#pragma once

#include <functional>
#include <limits>
#include <optional>

#include "library.hpp"

namespace perftest {

double time_once(const Device& device, const std::function<void()>& call);

/// The median time of `call`, which is repeated for about `budget` seconds, and at least once.
double median_time(const Device& device, const std::function<void()>& call, double budget);

/// What is measured for every choice of settings.
struct Trial {
  Settings settings;
  double error = 0;
  double first_makeplan = 0, first_setpts = 0;  // single calls, which pay for whatever is not cached
  double setpts = 0, execute = 0;               // medians
  std::optional<cunufft_plan_info> plan;        // ours only

  [[nodiscard]] double setpts_and_execute() const { return setpts + execute; }
};

/// What is measured only for the settings that are reported.
struct PlanCost {
  double makeplan = 0;  // repeated
  double one_shot = 0;  // makeplan, setpts, execute and destroy
  int64_t bytes = 0;    // as the plan reports, or for a peer the drop in the device's free memory
};

class Bench {
 public:
  /// Each measurement repeats its call for about `budget` seconds, and at least once.
  Bench(const Library& library, const Problem& problem, double budget)
      : library_(library), problem_(problem), budget_(budget) {}

  /// An execute that takes more than `hopeless` seconds is not repeated.
  [[nodiscard]] Trial trial(const Settings& settings,
                            double hopeless = std::numeric_limits<double>::infinity()) const;

  /// Assumes that a trial of the same settings has warmed the library up.
  [[nodiscard]] PlanCost plan_cost(const Settings& settings) const;

 private:
  [[nodiscard]] bool is_ours() const { return &library_ == &Library::ours(); }

  const Library& library_;
  const Problem& problem_;
  double budget_;
};

}  // namespace perftest
