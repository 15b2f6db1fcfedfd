#include "methods.hpp"

#include <cmath>

#include "output.hpp"

namespace perftest {
namespace {

Run run_method(const std::string& label, const Bench& bench, const Settings& settings, double most_error) {
  const Trial trial = bench.trial(settings);
  Run run;
  run.label = label;
  run.settings = trial.plan ? plan_name(*trial.plan) : settings.name();
  run.setpts = trial.setpts;
  run.execute = trial.execute;
  run.error = trial.error;
  run.most_error = most_error;
  return run;
}

}  // namespace

Study study_methods(const Device& device, const Case& spec, const Request& request) {
  const Problem problem(device, spec);
  Study study{spec, {}, {}};
  for (const std::string name : {"gm", "gm-sort", "sm"}) {
    const Settings& method = methods_by_name().at(name);
    Settings settings = request.settings;
    settings.method = method.method;
    settings.unsorted = method.unsorted;
    if (method.unsorted) settings.sort = CUNUFFT_SORT_AUTO;
    const Run ours =
        run_method(name, {Library::ours(), problem, request.budget}, settings, spec.error_bound());
    study.runs.push_back(ours);
    if (!request.peer) continue;
    try {
      const Run peer = run_method("peer_" + name, {*request.peer, problem, request.budget}, method, HUGE_VAL);
      study.runs.push_back(peer);
      study.ratios.push_back({name + "_vs_peer", peer.execute / ours.execute});
      study.ratios.push_back(
          {name + "_vs_peer_with_setpts", peer.setpts_and_execute() / ours.setpts_and_execute()});
    } catch (const Refusal& refusal) {
      study.refusals.push_back("peer_" + name + ": " + refusal.what());
    }
  }
  return study;
}

}  // namespace perftest
