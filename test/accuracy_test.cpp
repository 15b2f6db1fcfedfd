// The error is at most tol, against direct sums: for every kind of transform, method and point layout.
#include <cmath>

#include "support/fixture.hpp"

namespace cunufft::test {
namespace {

CUNUFFT_SUITE(Accuracy, each_kind({1, 2, 3}));

/// From 1e-1 to past the precision's floor.
std::vector<double> tolerances(const Case& shape, int per_decade) {
  std::vector<double> all;
  for (int step = per_decade; step <= per_decade * (shape.single() ? 7 : 15); ++step) {
    all.push_back(std::pow(10.0, -static_cast<double>(step) / per_decade));
  }
  return all;
}

TEST_P(Accuracy, MeetsEveryToleranceByEveryMethod) {
  const Problem problem(usual_case());
  for (const double tol : tolerances(problem.shape, on_gpu() ? 2 : 1)) {
    for (const Choices& method : grid_methods(device())) expect_accurate(problem, tol, method);
    expect_accurate(problem, tol);
  }
  expect_accurate(problem, 0, {.method = CUNUFFT_METHOD_DIRECT});
}

// Many points a mode make the planner trade a larger grid for a narrower kernel, and few the reverse.
TEST_P(Accuracy, HoldsAtLowAndHighDensity) {
  const std::array<Modes, 3> many = {{{12000}, {120, 100}, {24, 25, 22}}},
                             few = {{{64}, {12, 10}, {6, 7, 6}}};
  Case sparse = usual_case(), dense = usual_case();
  sparse.modes = many.at(sparse.dim() - 1);
  sparse.points = 300;
  dense.modes = few.at(dense.dim() - 1);
  dense.points = on_gpu() ? 20000 : 2000;
  dense.ntransf = 4;
  for (const Case& shape : {sparse, dense}) {
    const Problem problem(shape);
    for (const double tol : {3e-3, 2e-5, 1e-20}) {
      expect_accurate(problem, tol);
      expect_accurate(problem, tol, on_a_grid);
    }
  }
}

TEST_P(Accuracy, ForcedUpsamplingMeetsTolOrItsOwnEstimate) {
  const Problem problem(usual_case());
  const std::vector<Choices> methods = grid_methods(device());
  size_t turn = 0;
  for (const double upsampfac : {1.1, 1.25, 1.5, 2.0, 3.0}) {
    for (const double tol : {3e-2, 1e-3, 2e-5, 1e-8, 1e-12}) {
      Choices choices = methods[turn++ % methods.size()];
      choices.upsampfac = upsampfac;
      expect_accurate(problem, tol, choices);
    }
    ++turn;
  }
}

TEST_P(Accuracy, BothSignsAndOrders) {
  Case shape = usual_case();
  shape.points = 500;
  for (const auto& [iflag, modeord] : {std::pair{-1, 0}, {0, 1}, {-7, 1}}) {
    shape.iflag = iflag;
    shape.modeord = modeord;  // The reference, like the library, ignores it for type 3.
    expect_accurate_by_all_methods(Problem(shape), usual_tol());
  }
}

TEST_P(Accuracy, ClusteredAndBoundaryPoints) {
  Case shape = usual_case();
  shape.points = 500;
  for (const Layout layout : {Layout::gaussian, Layout::ascending, Layout::boundary, Layout::clustered}) {
    shape.layout = layout;
    // A cluster in 1D has only a few independent values, so the error is pooled over many transforms.
    shape.ntransf = layout == Layout::clustered && shape.dim() < 3 ? 32 / shape.dim() : 1;
    expect_accurate_by_all_methods(Problem(shape), usual_tol());
  }
}

TEST_P(Accuracy, BatchesWithARemainder) {
  Case shape = usual_case();
  shape.points = 300;
  for (const auto& [ntransf, max_batch] : {std::pair{2, 0}, {7, 3}, {on_gpu() ? 37 : 3, 0}}) {
    shape.ntransf = ntransf;
    const Problem problem(shape);
    for (Choices choices : all_methods(device())) {
      choices.max_batch = max_batch;
      expect_accurate(problem, usual_tol(), choices);
    }
  }
}

TEST_P(Accuracy, ValuesOfExtremeMagnitude) {
  const double large = usual_case().single() ? 1e26 : 1e280;
  for (const double scale : {1 / large, large}) {
    Problem problem(usual_case());
    for (Complex& value : problem.input) value *= scale;
    problem.solve();
    expect_accurate_by_all_methods(problem, 2e-5);
  }
}

TEST_P(Accuracy, RepeatedSetptsAndExecute) {
  std::vector<Problem> problems;
  Case shape = usual_case();
  for (const int64_t points : {400, 1500, 0, 200}) {
    shape.points = points;
    ++shape.seed;
    problems.emplace_back(shape);
  }
  for (const Choices& method : all_methods(device())) {
    Plan plan(device(), shape, usual_tol(), method);
    for (const Problem& problem : problems) expect_accurate(plan, problem, usual_tol());
  }
}

TEST_P(Accuracy, PlansKeepTheirOwnCopyOfThePoints) {
  Case shape = usual_case();
  shape.points = 300;
  const Problem first(shape);
  ++shape.seed;
  const Problem second(shape);
  for (const Choices& method : all_methods(device())) {
    Plan plan(device(), shape, usual_tol(), method);
    Arrays arrays(device(), first);
    expect_none(fault_in(run(plan, arrays), first, usual_tol()));
    arrays.refill(second);  // New points at the old addresses.
    expect_none(fault_in(run(plan, arrays), second, usual_tol()));
    arrays.spoil_coordinates();
    arrays.fill_output(poison);
    ASSERT_EQ(plan.execute(arrays), CUNUFFT_SUCCESS);
    EXPECT_LE(second.error(arrays.output()), usual_tol()) << describe(plan.info());
  }
}

CUNUFFT_SUITE(Lattice, each_kind({1, 2}));

TEST_P(Lattice, TinyPrimeAndLopsidedSizes) {
  const std::array<std::vector<Modes>, 3> sizes = {{{{1}, {2}, {3}, {7}, {127}},
                                                    {{1, 1}, {1, 40}, {41, 2}, {3, 5}},
                                                    {{1, 1, 1}, {2, 3, 2}, {7, 1, 11}, {2, 2, 43}}}};
  Case shape = usual_case();
  shape.points = 200;
  for (const Modes& modes : sizes.at(shape.dim() - 1)) {
    shape.modes = modes;
    shape.modeord ^= 1;
    shape.ntransf = static_cast<int>(1 + 96 / shape.frequencies());  // About a hundred modes in all.
    expect_accurate_by_all_methods(Problem(shape), usual_tol());
  }
}

// Kernels take points a warp or a block at a time.
TEST_P(Lattice, PointCountsAroundPowersOfTwo) {
  Case shape = usual_case();
  for (const int64_t points : {31, 32, 33, 127, 129, 256, 257, 1025}) {
    shape.points = points;
    shape.ntransf = points < 100 ? 4 : 1;
    const Problem problem(shape);
    for (const Choices& method : grid_methods(device())) expect_accurate(problem, usual_tol(), method);
  }
}

TEST_P(Lattice, PointsOnTheNodesOfTheChosenGrid) {
  for (const Choices& method : grid_methods(device())) {
    Problem problem(usual_case());
    for (const double upsampfac : {1.25, 2.0}) {
      for (const int width : {6, 7}) {
        Choices choices = method;
        choices.upsampfac = upsampfac;
        choices.width = width;
        const cunufft_plan_info info = run(device(), problem, usual_tol(), choices).info;
        // The kernel's ends fall on cells: from a node if its width is even, and from midway if it is odd.
        for (int axis = 0; axis < problem.shape.dim(); ++axis) {
          const double half_cell = M_PI / static_cast<double>(info.fine_grid[axis]);
          for (double& x : problem.points[axis]) x = std::round(x / half_cell) * half_cell;
        }
        problem.solve();
        const Outcome outcome = run(device(), problem, usual_tol(), choices);
        expect_none(fault_in(outcome, problem, worst_case_factor * info.estimated_error));
      }
    }
  }
}

TEST_P(Lattice, DistantPointsFoldExactly) {
  Case shape = usual_case();
  shape.layout = Layout::distant;
  shape.points = 300;
  Problem problem(shape);
  expect_accurate_by_all_methods(problem, 0);

  // Every magnitude that the precision has.
  Random random(2);
  for (auto& axis : problem.points) {
    for (double& x : axis) x = std::ldexp(x, static_cast<int>(random() % (shape.single() ? 112 : 1008)));
  }
  problem.solve();
  expect_accurate_by_all_methods(problem, usual_tol());
}

// <A c, f> = <c, A* f>. With one grid and one kernel this holds to rounding, however large the error is.
TEST_P(Lattice, IsTheAdjointOfTheOtherType) {
  Case shape = usual_case();
  const Problem forward(shape);
  shape.type = 3 - shape.type;
  shape.iflag = -1;
  const Problem backward(shape);  // The seed gives it the same points.
  const auto inner = [](const Values& left, const Values& right) {
    Complex sum = 0;
    for (size_t index = 0; index < left.size(); ++index) sum += left[index] * std::conj(right.at(index));
    return sum;
  };
  for (Choices choices : grid_methods(device())) {
    choices.upsampfac = 2;
    choices.width = 3;
    const double tol = forward.error_floor();  // Rules out arithmetic of lower precision.
    const Outcome there = run(device(), forward, tol, choices), back = run(device(), backward, tol, choices);
    ASSERT_EQ(there.failure + back.failure, "");
    const double typical = norm(there.output) * norm(backward.input) / std::sqrt(backward.input.size());
    EXPECT_LE(std::abs(inner(there.output, backward.input) - inner(forward.input, back.output)),
              tol * typical)
        << describe(there.info) << "; " << describe(back.info);
  }
}

}  // namespace
}  // namespace cunufft::test
