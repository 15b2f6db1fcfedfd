// What only type 3 has to get right: centring, degenerate ranges, and ranges too large for any grid.
#include <cmath>

#include "support/fixture.hpp"

namespace cunufft::test {
namespace {

CUNUFFT_SUITE(Type3, each_kind({3}));

/// Replaces each coordinate x by scale x + shift.
void move(Points& points, double scale, double shift) {
  for (auto& axis : points) {
    for (double& x : axis) x = scale * x + shift;
    shift *= -0.7;
  }
}

TEST_P(Type3, OffCentreRangesCostNoLargerGrid) {
  const Problem centred(usual_case());
  Problem problem = centred;
  move(problem.points, 1, 2e4);
  move(problem.targets, 1, -3e3);
  problem.solve();
  expect_accurate_by_all_methods(problem, usual_tol());

  Choices choices = on_a_grid;
  choices.upsampfac = 2;
  const cunufft_plan_info near = run(device(), centred, usual_tol(), choices).info;
  const cunufft_plan_info far = run(device(), problem, usual_tol(), choices).info;
  for (int axis = 0; axis < 3; ++axis) EXPECT_LE(far.fine_grid[axis], 2 * near.fine_grid[axis]);
}

TEST_P(Type3, OnlyTheProductOfTheRangesMatters) {
  for (const double scale : {1e-20, 1e20}) {
    Problem problem(usual_case());
    move(problem.points, scale, 0);
    move(problem.targets, 1 / scale, 0);
    problem.solve();
    expect_accurate_by_all_methods(problem, usual_tol());
  }
}

TEST_P(Type3, OneSourceOrOneTarget) {
  Case shape = usual_case();
  shape.ntransf = 8;
  for (const auto& [points, targets] : {std::pair{1, 200}, {200, 1}, {1, 1}}) {
    shape.points = points;
    shape.targets = targets;
    expect_accurate_by_all_methods(Problem(shape), usual_tol());
  }
}

TEST_P(Type3, RangesOfZeroLength) {
  Case shape = usual_case();
  shape.points = shape.targets = 200;
  shape.ntransf = 8;
  for (const auto& [flat_points, flat_targets] : {std::pair{true, false}, {false, true}, {true, true}}) {
    for (const double place : {0.0, 2.5}) {
      Problem problem(shape);
      if (flat_points) problem.points.back().assign(shape.points, place);
      if (flat_targets) problem.targets.back().assign(shape.targets, -place);
      problem.solve();
      expect_accurate_by_all_methods(problem, usual_tol());
    }
  }
}

TEST_P(Type3, NoTargets) {
  Case shape = usual_case();
  shape.targets = 0;
  const Problem problem(shape);
  const Arrays arrays(device(), problem);
  for (const Choices& method : all_methods(device())) {
    Plan plan(device(), shape, usual_tol(), method);
    EXPECT_EQ(plan.setpts(shape.points, arrays.points(), 0, {}), CUNUFFT_SUCCESS) << cunufft_last_error();
    EXPECT_EQ(plan.execute(arrays.c(), nullptr), CUNUFFT_SUCCESS) << cunufft_last_error();
    EXPECT_TRUE(arrays.output().empty());
  }
}

TEST_P(Type3, AHugeRangeIsSummedDirectlyOrRefused) {
  // No memory holds a grid of 1e12 cells.
  const std::array<double, 3> stretch = {4e9, 1e5, 1e3};
  const Problem ordinary(usual_case());
  Problem problem = ordinary;
  move(problem.points, stretch.at(problem.shape.dim() - 1), 0);
  problem.solve();
  const Outcome outcome = run(device(), problem, usual_tol());
  // Phases of 1e12 radians are known to about 1e-4 in double, whatever the precision of the data.
  const double phase_error = 1.2e-15 * M_PI * stretch.at(problem.shape.dim() - 1) * 250;
  expect_none(fault_in(outcome, problem, std::max(usual_tol(), phase_error)));
  EXPECT_EQ(outcome.info.method, CUNUFFT_METHOD_DIRECT);

  move(problem.points, 1e4, 0);
  Plan plan(device(), problem.shape, usual_tol(), on_a_grid);
  const Arrays arrays(device(), problem);
  EXPECT_TRUE(refused(plan.setpts(arrays), CUNUFFT_ERR_GRID_TOO_LARGE, "grid"));
  EXPECT_TRUE(refused(plan.execute(arrays), CUNUFFT_ERR_ARGUMENT));
  expect_accurate(plan, ordinary, usual_tol());
}

TEST_P(Type3, OnePlanServesChangingRanges) {
  Case shape = usual_case();
  shape.ntransf = 2;
  shape.points = 300;
  Plan automatic(device(), shape, usual_tol()), gridded(device(), shape, usual_tol(), on_a_grid);
  for (const double scale : {1.0, 1.0, 0.98, 0.1, 1.6, 1.0}) {
    ++shape.seed;
    shape.targets += 30;
    Problem problem(shape);
    move(problem.points, scale, 3 * scale);
    move(problem.targets, 1, static_cast<double>(shape.seed));
    problem.solve();
    expect_accurate(automatic, problem, usual_tol());
    expect_accurate(gridded, problem, usual_tol());
  }
}

CUNUFFT_SUITE(Type3Limit, each_device());

TEST_P(Type3Limit, TargetsMayBeAsLargeAsADouble) {
  Problem problem({.type = 3, .modes = {2}, .points = 200, .targets = 200});
  move(problem.points, 0, 0);
  problem.solve();  // With every source at 0, the targets do not matter.
  move(problem.targets, 1.7e308, 0);
  expect_accurate(problem, 1e-6, on_a_grid);
  expect_accurate(problem, 1e-6, {.method = CUNUFFT_METHOD_GLOBAL_MEMORY, .upsampfac = 4});
}

TEST_P(Type3Limit, TooManyPointsForADirectSumAreRefusedAtOnce) {
  const Case shape = {.type = 3, .modes = {2000, 2000, 2000}, .precision = Precision::float32};
  constexpr int64_t count = 10'000'000;
  Memory coordinates(device(), count * 4);
  coordinates.fill(0, count * 4, std::byte{0});
  const std::array ends = {-1e4, 1e4};
  coordinates.write(0, pack(ends.data(), ends.size(), shape.precision));
  const Axes axes = {coordinates.at(0), coordinates.at(0), coordinates.at(0)};
  Plan plan(device(), shape, 1e-3);
  EXPECT_TRUE(refused(plan.setpts(count, axes, count, axes), CUNUFFT_ERR_GRID_TOO_LARGE, "grid"));
}

}  // namespace
}  // namespace cunufft::test
