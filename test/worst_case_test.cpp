// The floors, and inputs that are not random. These tests print the figures of docs/guarantees.md.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/fixture.hpp"

namespace cunufft::test {
namespace {

class WorstCase : public DeviceTest {
 protected:
  double error_of(const Problem& problem, double tol, const Choices& choices, double bound) {
    const Outcome outcome = run(device(), problem, tol, choices);
    expect_none(fault_in(outcome, problem, bound));
    return outcome.failure.empty() ? problem.error(outcome.output) : bound;
  }

  /// The largest error, as a multiple of tol, over tolerances and methods.
  double worst_multiple_of_tol(const Problem& problem) {
    double worst = 0;
    for (int step = 0;; ++step) {
      const double tol = 1e-1 / std::pow(problem.shape.single() ? 3 : 17, step);
      if (tol < 10 * problem.error_floor()) return worst;
      for (const Choices& method : {Choices{.method = CUNUFFT_METHOD_GLOBAL_MEMORY}, on_a_grid}) {
        worst = std::max(worst, error_of(problem, tol, method, worst_case_factor * tol) / tol);
      }
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, WorstCase, testing::ValuesIn(each_kind({1, 2, 3})),
                         testing::PrintToStringParamName());

TEST_P(WorstCase, Floors) {
  const Problem problem(usual_case());
  std::string figures;
  for (const double upsampfac : {0.0, 2.0, 1.5, 1.25}) {
    double worst = 0;
    for (Choices choices : grid_methods(device())) {
      choices.upsampfac = upsampfac;
      worst = std::max(worst,
                       error_of(problem, 0, choices, upsampfac == 0 ? problem.error_floor() : usual_tol()));
    }
    figures += format(" upsampfac=%g: %.1e", upsampfac, worst);
  }
  report(describe(problem.shape).substr(0, 7) + figures);
}

// The corner of the modes is where deconvolution amplifies most. A lone point gets no averaging over its
// place in a cell.
TEST_P(WorstCase, ALoneCornerModeOrPoint) {
  Case shape = usual_case();
  shape.points = 300;
  Problem problem(shape);
  std::ranges::fill(problem.input, 0);
  problem.input.front() = 1;
  if (shape.type == 3) {
    for (auto& axis : problem.points) axis.front() = -M_PI;
  }
  problem.solve();
  report(describe(shape).substr(0, 7) + format(" %.1f tol", worst_multiple_of_tol(problem)));
}

CUNUFFT_SUITE(OnePlace, each_kind({1}));

// Equal terms round the same way each time, so a chain of n additions in single precision is off by about n /
// 2^26 of its sum, and not by the square root of that.
TEST_P(OnePlace, AMillionPoints) {
  Case shape = usual_case();
  shape.points = 1;
  shape.layout = Layout::one_place;
  const Problem one(shape);
  const double tol = 1e-3;

  Problem problem = one;
  problem.shape.points = on_gpu() || shape.dim() < 3 ? 1'000'000 : 100'000;
  for (auto& axis : problem.points) axis.resize(problem.shape.points, axis.front());
  std::string figures;
  for (const bool equal : {false, true}) {
    Random random(3);
    problem.input =
        equal ? Values(problem.shape.points, 1) : draw_values(problem.shape.points, shape.precision, random);
    const Complex total = std::reduce(problem.input.begin(), problem.input.end());
    std::ranges::transform(one.exact, problem.exact.begin(),
                           [&](Complex f) { return f / one.input[0] * total; });
    figures += equal ? " equal strengths:" : " random strengths:";
    std::vector<Choices> methods = {{}, {.method = CUNUFFT_METHOD_GLOBAL_MEMORY}};
    if (on_gpu()) methods.insert(methods.end(), {{.method = CUNUFFT_METHOD_SHARED_MEMORY}, on_a_grid});
    for (const Choices& method : methods) {
      const Outcome outcome = run(device(), problem, tol, method);
      expect_none(fault_in(outcome, problem, worst_case_factor * tol));
      figures += format(" method %d: %.1e", method.method, problem.error(outcome.output));
    }
  }
  report(describe(shape).substr(0, 7) + figures);
}

}  // namespace
}  // namespace cunufft::test
