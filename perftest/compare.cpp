#include "compare.hpp"

#include <algorithm>
#include <cmath>

namespace perftest {
namespace {

/// Settings whose execute takes this many times the best setpts and execute so far get one timed run.
constexpr double hopeless_factor = 3;

/// A tuned peer may exceed by this factor the larger of tol and its own error with defaults.
constexpr double peer_error_margin = 1.2;

void rank(Search& search, const Trial& trial) {
  search.trials.push_back(trial);
  if (trial.error > search.allowed_error) return;
  if (!search.fastest || trial.execute < search.fastest->execute) search.fastest = trial;
  auto& with_setpts = search.fastest_with_setpts;
  if (!with_setpts || trial.setpts_and_execute() < with_setpts->setpts_and_execute()) with_setpts = trial;
}

/// `time_to_beat` is a time for setpts and execute that is known from outside the search.
std::optional<Trial> attempt(Search& search, const Bench& bench, const Settings& settings,
                             double time_to_beat = HUGE_VAL) {
  if (search.fastest_with_setpts) {
    time_to_beat = std::min(time_to_beat, search.fastest_with_setpts->setpts_and_execute());
  }
  try {
    return bench.trial(settings, hopeless_factor * time_to_beat);
  } catch (const Refusal& refusal) {
    search.refusals.push_back(settings.name() + ": " + refusal.what());
    return std::nullopt;
  }
}

/// The likely winners come first, so that the others are found hopeless early. cuFINUFFT's method 3
/// only spreads, and its kernel for sigma 1.25 stops at 1e-9.
std::vector<Settings> peer_candidates(const Case& spec) {
  std::vector<Settings> candidates;
  for (const int method : {3, 2, 1}) {
    for (const double upsampfac : {2.0, 1.25}) {
      if ((method == 3 && spec.type == 2) || (upsampfac < 2 && spec.tol < 1e-9)) continue;
      candidates.push_back({.method = method, .upsampfac = upsampfac, .batch_size = std::min(spec.batch, 8)});
    }
  }
  return candidates;
}

std::vector<Settings> forced_candidates(const Device& device, const Case& spec) {
  std::vector<Settings> candidates;
  for (Settings settings :
       {Settings{.method = CUNUFFT_METHOD_REGISTER_WINDOW},
        Settings{.method = CUNUFFT_METHOD_REGISTER_WINDOW, .no_tensor_cores = true},
        Settings{.method = CUNUFFT_METHOD_SHARED_MEMORY}, Settings{.method = CUNUFFT_METHOD_GLOBAL_MEMORY},
        Settings{.method = CUNUFFT_METHOD_GLOBAL_MEMORY, .unsorted = true}}) {
    for (const double upsampfac : {1.25, 1.5, 2.0}) {
      settings.upsampfac = upsampfac;
      candidates.push_back(settings);
    }
  }
  // A direct sum is tried only where it cannot take long.
  const double terms =
      static_cast<double>(spec.points) * static_cast<double>(spec.frequency_count()) * spec.batch;
  if (terms <= (device.is_host() ? 1e6 : 1e9)) candidates.push_back({.method = CUNUFFT_METHOD_DIRECT});
  return candidates;
}

Search measure_forced(const Bench& bench, const Problem& problem, const Trial& ours) {
  Search search;
  search.allowed_error = problem.spec().error_bound();
  for (const Settings& settings : forced_candidates(problem.device(), problem.spec())) {
    if (const auto trial = attempt(search, bench, settings, ours.setpts_and_execute())) rank(search, *trial);
  }
  return search;
}

void add(std::vector<Summary>& summaries, const Ratio& ratio, const Case& spec, bool higher_is_better) {
  auto summary = std::find_if(summaries.begin(), summaries.end(),
                              [&](const Summary& s) { return s.name == ratio.name; });
  if (summary == summaries.end())
    summary = summaries.insert(summary, {ratio.name, 1, ratio.value, spec.name(), 0});
  summary->geometric_mean *= std::pow(ratio.value / summary->geometric_mean, 1.0 / ++summary->cases);
  if (higher_is_better ? ratio.value < summary->worst : ratio.value > summary->worst) {
    summary->worst = ratio.value;
    summary->worst_case = spec.name();
  }
}

}  // namespace

PeerResult measure_peer(const Problem& problem, const Request& request) {
  const Case& spec = problem.spec();
  const Bench bench(*request.peer, problem, request.budget);
  PeerResult peer;
  Search& search = peer.search;
  peer.defaults = attempt(search, bench, {});
  const double default_error =
      peer.defaults && std::isfinite(peer.defaults->error) ? peer.defaults->error : 0;
  search.allowed_error = peer_error_margin * std::max(spec.tol, default_error);
  if (peer.defaults) rank(search, *peer.defaults);
  for (const Settings& settings : peer_candidates(spec)) {
    if (const auto trial = attempt(search, bench, settings)) rank(search, *trial);
  }
  if (search.fastest_with_setpts) peer.cost = bench.plan_cost(search.fastest_with_setpts->settings);
  return peer;
}

Result measure_case(const Device& device, const Case& spec, const Request& request) {
  const Problem problem(device, spec);
  const Bench bench(Library::ours(), problem, request.budget);

  Result result;
  result.spec = spec;
  result.ours = bench.trial(request.settings);
  result.plan = result.ours.plan.value_or(cunufft_plan_info{});
  result.cost = bench.plan_cost(request.settings);
  if (!device.is_host() && spec.kind == Kind::complex)
    result.limit = hardware_limit(device, spec, result.plan);
  if (request.forced) result.forced = measure_forced(bench, problem, result.ours);
  if (request.peer) result.peer = measure_peer(problem, request);
  return result;
}

std::vector<Ratio> Result::speedups() const {
  std::vector<Ratio> ratios;
  if (!peer) return ratios;
  if (peer->defaults) ratios.push_back({"vs_default", peer->defaults->execute / ours.execute});
  if (const auto& tuned = peer->search.fastest) ratios.push_back({"vs_tuned", tuned->execute / ours.execute});
  if (const auto& tuned = peer->search.fastest_with_setpts) {
    ratios.push_back({"vs_tuned_with_setpts", tuned->setpts_and_execute() / ours.setpts_and_execute()});
    ratios.push_back({"vs_tuned_one_shot", peer->cost.one_shot / cost.one_shot});
  }
  return ratios;
}

std::vector<Ratio> Result::distances() const {
  std::vector<Ratio> ratios;
  if (limit) ratios.push_back({"over_limit", ours.execute / limit->seconds()});
  if (!forced) return ratios;
  if (const auto& best = forced->fastest) ratios.push_back({"over_forced", ours.execute / best->execute});
  if (const auto& best = forced->fastest_with_setpts) {
    ratios.push_back({"over_forced_with_setpts", ours.setpts_and_execute() / best->setpts_and_execute()});
  }
  return ratios;
}

std::vector<Summary> summarise(const std::vector<Result>& results) {
  std::vector<Summary> summaries;
  for (const Result& result : results) {
    for (const Ratio& ratio : result.speedups()) add(summaries, ratio, result.spec, true);
    for (const Ratio& ratio : result.distances()) add(summaries, ratio, result.spec, false);
  }
  return summaries;
}

std::vector<Summary> summarise(const std::vector<Study>& studies) {
  std::vector<Summary> summaries;
  for (const Study& study : studies) {
    for (const Ratio& ratio : study.ratios) add(summaries, ratio, study.spec, true);
  }
  return summaries;
}

}  // namespace perftest
