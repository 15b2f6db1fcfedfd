// Measures a case: this library as asked, then a peer and forced settings to hold it against.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "limit.hpp"
#include "measure.hpp"
#include "study.hpp"

namespace perftest {

struct Request {
  Settings settings;  // for this library
  std::optional<Library> peer;
  bool forced = false;
  double budget = 0.02;  // seconds for each measurement
};

/// A library's trials over several settings.
struct Search {
  std::vector<Trial> trials;
  std::vector<std::string> refusals;  // the settings that it would not run, and why
  double allowed_error = 0;
  /// Among the trials within the allowed error; empty if there is none.
  std::optional<Trial> fastest, fastest_with_setpts;
};

struct PeerResult {
  std::optional<Trial> defaults;
  Search search;
  PlanCost cost;  // of search.fastest_with_setpts
};

struct Result {
  Case spec;
  Trial ours;
  cunufft_plan_info plan{};
  PlanCost cost;
  std::optional<HardwareLimit> limit;  // on a GPU
  std::optional<PeerResult> peer;
  std::optional<Search> forced;

  [[nodiscard]] bool accurate() const { return ours.error <= spec.error_bound(); }
  /// The peer's times over ours, where it ran: higher is better.
  [[nodiscard]] std::vector<Ratio> speedups() const;
  /// Our times over those of the best forced settings and of the hardware's limit: lower is better.
  [[nodiscard]] std::vector<Ratio> distances() const;
};

/// Throws a Refusal if this library will not run the case as asked.
Result measure_case(const Device& device, const Case& spec, const Request& request);

/// Tries the peer's defaults, then its other settings.
PeerResult measure_peer(const Problem& problem, const Request& request);

/// One ratio over all the results that have it.
struct Summary {
  std::string name;
  double geometric_mean = 0, worst = 0;
  std::string worst_case;
  int cases = 0;
};

std::vector<Summary> summarise(const std::vector<Result>& results);
std::vector<Summary> summarise(const std::vector<Study>& studies);

}  // namespace perftest
