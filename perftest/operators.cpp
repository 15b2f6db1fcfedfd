#include "operators.hpp"

#include <list>

#include "output.hpp"

namespace perftest {
namespace {

/// A run of `plans` plans like this one, without its times.
Run describe(const char* label, const Case& spec, const cunufft_plan_info& plan, int plans = 1) {
  const int64_t cells = plan.fine_grid[0] * plan.fine_grid[1] * plan.fine_grid[2];
  Run run;
  run.label = label;
  run.settings = plan_name(plan) + (plan.batch_size > 1 ? " by " + std::to_string(plan.batch_size) : "");
  run.most_error = spec.error_bound();
  run.grid_bytes = cells * plan.batch_size * spec.c_parts() * spec.real_bytes() * plans;
  run.bytes = plan.bytes * plans;
  return run;
}

Run run_plan(const char* label, const Problem& problem, const Settings& settings, double budget) {
  const Trial trial = Bench(Library::ours(), problem, budget).trial(settings);
  Run run = describe(label, problem.spec(), *trial.plan);
  if (settings.as_adjoint) run.settings = "adjoint of " + run.settings;
  run.setpts = trial.setpts;
  run.execute = trial.execute;
  run.error = trial.error;
  return run;
}

/// A plan for each transform. Their calls are queued back to back.
Run run_loop(const Problem& problem, const Request& request) {
  const Case& spec = problem.spec();
  std::list<Plan> plans;
  for (int transform = 0; transform < spec.batch; ++transform) {
    plans.emplace_back(Library::ours(), problem, request.settings, transform);
  }
  const auto setpts = [&] {
    for (const Plan& plan : plans) plan.setpts();
  };
  const auto execute = [&] {
    for (const Plan& plan : plans) plan.execute();
  };
  setpts();
  problem.poison_output();
  execute();

  Run run = describe("loop", spec, plans.front().info(), spec.batch);
  run.error = problem.error();
  run.execute = median_time(problem.device(), execute, request.budget);
  run.setpts = median_time(problem.device(), setpts, request.budget);
  return run;
}

Study study_real(const Device& device, const Case& spec, const Request& request) {
  Case as_complex = spec;
  as_complex.kind = Kind::complex;
  const Run real = run_plan("real", Problem(device, spec), request.settings, request.budget);
  const Run complex = run_plan("complex", Problem(device, as_complex), request.settings, request.budget);

  Study study{spec, {real, complex}, {{"real_vs_complex", complex.execute / real.execute}}};
  const auto add_saving = [&](const char* name, int64_t of_complex, int64_t of_real) {
    if (of_complex == 0 || of_real == 0) return;  // a direct sum has no grid
    study.ratios.push_back({name, static_cast<double>(of_complex) / static_cast<double>(of_real)});
  };
  add_saving("real_grid_saving", *complex.grid_bytes, *real.grid_bytes);
  add_saving("real_memory_saving", *complex.bytes, *real.bytes);
  return study;
}

Study study_own_points(const Problem& problem, const Request& request) {
  const Run each = run_plan("setpts_each", problem, request.settings, request.budget);
  const Run loop = run_loop(problem, request);
  return {problem.spec(),
          {each, loop},
          {{"each_vs_loop", loop.execute / each.execute},
           {"each_vs_loop_with_setpts", loop.setpts_and_execute() / each.setpts_and_execute()}}};
}

Study study_adjoint(const Problem& problem, const Request& request) {
  const auto run = [&](const char* label, bool as_adjoint, bool plan_adjoint) {
    Settings settings = request.settings;
    settings.as_adjoint = as_adjoint;
    settings.plan_adjoint = plan_adjoint;
    return run_plan(label, problem, settings, request.budget);
  };
  const Run plan = run("plan", false, false);
  const Run adjoint = run("adjoint", true, false);
  const Run planned_adjoint = run("planned_adjoint", true, true);
  const Run planned_forward = run("planned_forward", false, true);

  Study study{problem.spec(), {plan}, {}};
  for (const Run& other : {adjoint, planned_adjoint, planned_forward}) {
    study.runs.push_back(other);
    study.ratios.push_back({other.label + "_vs_plan", plan.execute / other.execute});
  }
  return study;
}

}  // namespace

Study study_operator(const Device& device, const Case& spec, const Request& request) {
  if (spec.kind == Kind::real) return study_real(device, spec, request);
  const Problem problem(device, spec);
  return spec.own_points ? study_own_points(problem, request) : study_adjoint(problem, request);
}

}  // namespace perftest
