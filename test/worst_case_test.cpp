// The floors, and inputs that are not random. These tests print the figures of docs/guarantees.md.
#include <algorithm>
#include <cmath>

#include "support/fixture.hpp"

namespace cunufft::test {
namespace {

class WorstCase : public DeviceTest {
 protected:
  /// The corners of a large grid are far worse than those of a small one.
  static Case large_case() {
    const std::array<Modes, 3> on_a_gpu = {{{100'000}, {512, 512}, {128, 128, 128}}},
                               on_the_host = {{{20'000}, {128, 128}, {32, 32, 32}}};
    Case shape = usual_case();
    shape.modes = (on_gpu() ? on_a_gpu : on_the_host).at(shape.dim() - 1);
    shape.targets = shape.points = on_gpu() ? 5000 : 1000;
    return shape;
  }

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
      for (const Choices& method : {Choices{.method = CUNUFFT_METHOD_GLOBAL_MEMORY}, on_a_grid, Choices{}}) {
        worst = std::max(worst, error_of(problem, tol, method, worst_case_factor * tol) / tol);
      }
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, WorstCase, testing::ValuesIn(each_kind({1, 2, 3})),
                         testing::PrintToStringParamName());

// The table of docs/guarantees.md, by upsampling: types 1 and 2 in single and double precision, and then
// type 3.
constexpr std::pair<double, std::array<double, 4>> published_floors[] = {
    {0, {6e-7, 8e-14, 8e-7, 5e-13}},
    {2, {4e-7, 8e-14, 8e-7, 5e-13}},
    {1.5, {1.5e-6, 1e-12, 2e-6, 8e-12}},
    {1.25, {6e-5, 1.2e-9, 1e-4, 1.5e-8}}};

TEST_P(WorstCase, Floors) {
  const Problem problem(large_case());
  const Case& shape = problem.shape;
  std::string figures;
  for (const auto& [upsampfac, floors] : published_floors) {
    // Type 3's phases are rounded, in proportion to its ranges.
    const double bound = std::max(floors[2 * (shape.type == 3) + !shape.single()],
                                  shape.type == 3 ? problem.error_floor() : 0);
    double worst = 0;
    for (Choices choices : on_gpu() ? grid_methods(device()) : std::vector{on_a_grid}) {
      choices.upsampfac = upsampfac;
      worst = std::max(worst, error_of(problem, 0, choices, bound));
    }
    figures += format(" upsampfac=%g: %.1e", upsampfac, worst);
  }
  report(describe(shape).substr(0, 7) + figures);
}

// The corner of the modes is where deconvolution amplifies most. A lone point gets no averaging over its
// place in a cell.
TEST_P(WorstCase, ALoneCornerModeOrPoint) {
  Case shape = on_gpu() ? large_case() : usual_case();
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

}  // namespace
}  // namespace cunufft::test
