#include "sense.hpp"

#include <cunufft_solver.h>

#include "format.hpp"
#include "scan.hpp"

namespace perftest {
namespace {

constexpr int iterations = 20;
constexpr int density_iterations = 20;
/// The weights and maps make A^H W A about the identity.
constexpr float lambda = 0.01F;
constexpr double sample_tol = 1e-6;

/// An image's error may differ by this fraction from that of the image which it is held against.
constexpr double error_margin = 0.03;
/// Past this error, an image is wrong whatever the others are. That of an empty one is 1.
constexpr double useless_error = 0.25;

void check(int status, const char* call) { Library::ours().check(status, call); }

const float* coordinates(const Problem& model, int axis) {
  return static_cast<const float*>(model.points(axis));
}

using Solver = std::unique_ptr<cunufftf_solver_s, int (*)(cunufftf_solver)>;

Solver make_solver(const Problem& model, double tol, int normal, const Settings& settings) {
  const Case& spec = model.spec();
  const cunufft_opts options = Library::ours().options(model.device(), settings);
  cunufftf_solver solver = nullptr;
  check(cunufftf_solver_make(spec.dim(), spec.modes.data(), spec.sign, spec.batch, static_cast<float>(tol),
                             normal, &solver, &options),
        "solver_make");
  return {solver, cunufftf_solver_destroy};
}

void set_points(const Solver& solver, const Problem& model, const Scan& scan) {
  check(cunufftf_solver_setpts(solver.get(), scan.points, coordinates(model, 0), coordinates(model, 1),
                               coordinates(model, 2), static_cast<const float*>(scan.weights.get()),
                               scan.maps.get()),
        "solver_setpts");
}

Scan acquire(const Problem& model) {
  const Case& spec = model.spec();
  Scan scan(model);
  const cunufft_opts options = Library::ours().options(model.device(), {});
  check(cunufftf_density_weights(spec.dim(), spec.modes.data(), spec.points, coordinates(model, 0),
                                 coordinates(model, 1), coordinates(model, 2), density_iterations,
                                 static_cast<float*>(scan.weights.get()), &options),
        "density_weights");
  const Solver exact = make_solver(model, sample_tol, CUNUFFT_NORMAL_PAIR, {});
  set_points(exact, model, scan);
  check(cunufftf_solver_apply(exact.get(), CUNUFFT_APPLY_FORWARD, scan.phantom.get(), scan.samples.get()),
        "solver_apply");
  return scan;
}

struct Reconstruction {
  Run run;
  Buffer image;
};

/// `solve` takes the image and a number of iterations. One iteration warms it up.
Reconstruction reconstruct(const char* label, const Scan& scan, double budget,
                           const std::function<void()>& setpts,
                           const std::function<void(const Buffer&, int)>& solve) {
  Reconstruction result{{}, scan.allocate_complex(scan.pixels)};
  setpts();
  solve(result.image, 1);
  result.run.label = label;
  result.run.execute = median_time(
      scan.device, [&] { solve(result.image, iterations); }, budget);
  result.run.error = scan.distance(result.image, scan.phantom);
  result.run.most_error = useless_error;
  result.run.setpts = median_time(scan.device, setpts, budget);
  return result;
}

Reconstruction by_solver(const char* label, int normal, const Problem& model, const Scan& scan,
                         const Request& request) {
  const Solver solver = make_solver(model, model.spec().tol, normal, request.settings);
  cunufft_solve_report report{};
  const auto solve = [&](const Buffer& image, int count) {
    cunufft_solve_opts options{};
    cunufft_default_solve_opts(&options);
    options.lambda = lambda;
    options.tolerance = 0;
    options.max_iterations = count;
    check(cunufftf_solver_solve(solver.get(), scan.samples.get(), image.get(), &options, &report),
          "solver_solve");
  };
  Reconstruction result = reconstruct(
      label, scan, request.budget, [&] { set_points(solver, model, scan); }, solve);
  result.run.settings = format(
      "%s, %d iterations", report.normal == CUNUFFT_NORMAL_TOEPLITZ ? "Toeplitz" : "pair", report.iterations);
  return result;
}

Settings tune_peer(const Problem& problem, const Request& request) {
  const Search search = measure_peer(problem, request).search;
  if (search.fastest) return search.fastest->settings;
  throw Refusal(format("the peer has no accurate settings for type %d", problem.spec().type) +
                (search.refusals.empty() ? "" : "; " + search.refusals.front()));
}

Reconstruction by_peer(const Problem& model, const Scan& scan, const Request& request) {
  Case opposite = model.spec();
  opposite.type = 1;
  opposite.sign = -opposite.sign;
  const Problem adjoint_model(model.device(), opposite);
  const Settings forward_settings = tune_peer(model, request);
  const Settings adjoint_settings = tune_peer(adjoint_model, request);

  const Plan forward(*request.peer, model, forward_settings);
  const Plan adjoint(*request.peer, adjoint_model, adjoint_settings);
  const PlanSolver solver(scan, forward, adjoint, iterations);
  const auto setpts = [&] {
    forward.setpts();
    adjoint.setpts();
  };
  const auto solve = [&](const Buffer& image, int count) { solver.solve(image, lambda, count); };
  Reconstruction result = reconstruct("peer", scan, request.budget, setpts, solve);
  result.run.settings = "type 2: " + forward_settings.name() + "; type 1: " + adjoint_settings.name();
  return result;
}

}  // namespace

Study study_sense(const Device& device, const Case& spec, const Request& request) {
  const Problem model(device, spec);
  const Scan scan = acquire(model);
  std::vector<Reconstruction> others;
  others.push_back(by_solver("auto", CUNUFFT_NORMAL_AUTO, model, scan, request));
  others.push_back(by_solver("toeplitz", CUNUFFT_NORMAL_TOEPLITZ, model, scan, request));
  if (request.peer) others.push_back(by_solver("pair", CUNUFFT_NORMAL_PAIR, model, scan, request));
  const Reconstruction base = request.peer ? by_peer(model, scan, request)
                                           : by_solver("pair", CUNUFFT_NORMAL_PAIR, model, scan, request);

  Study study{spec, {}, {}};
  for (auto& [run, image] : others) {
    run.difference = scan.distance(image, base.image);
    run.least_error = (1 - error_margin) * base.run.error;
    run.most_error = (1 + error_margin) * base.run.error;
    study.runs.push_back(run);
    const std::string name = run.label + "_vs_" + base.run.label;
    study.ratios.push_back({name, base.run.execute / run.execute});
    study.ratios.push_back({name + "_with_setpts", base.run.setpts_and_execute() / run.setpts_and_execute()});
  }
  study.runs.push_back(base.run);
  return study;
}

}  // namespace perftest
