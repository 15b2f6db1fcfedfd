// Several ways to do one job, side by side.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "case.hpp"

namespace perftest {

/// A time or size over another, with its key in JSON.
struct Ratio {
  std::string name;
  double value;
};

/// One of the ways. Times are median seconds.
struct Run {
  std::string label;  // its key in JSON
  std::string settings;
  double setpts = 0, execute = 0;
  double error = 0, least_error = 0, most_error = 0;
  std::optional<int64_t> grid_bytes, bytes;
  std::optional<double> difference;  // of its result from that of the run which it is held against

  [[nodiscard]] bool accurate() const { return error >= least_error && error <= most_error; }
  [[nodiscard]] double setpts_and_execute() const { return setpts + execute; }
};

struct Study {
  Case spec;
  std::vector<Run> runs;
  std::vector<Ratio> ratios;               // higher is better
  std::vector<std::string> refusals = {};  // the ways that a peer would not run, and why

  [[nodiscard]] bool accurate() const {
    return std::all_of(runs.begin(), runs.end(), [](const Run& run) { return run.accurate(); });
  }
};

}  // namespace perftest
