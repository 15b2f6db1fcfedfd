// The numerics depend only on what they may: a sweep of seeded problems, planned for GPUs without one.
#include <gtest/gtest.h>

#include <set>

#include "device/error.hpp"
#include "planner/accuracy.hpp"
#include "planner/crowds.hpp"
#include "planner/planner.hpp"
#include "support/cards.hpp"
#include "support/dice.hpp"

namespace cunufft {
namespace {

using test::Dice;

int draw_count(Dice& dice, double low, double high) { return static_cast<int>(dice.log_uniform(low, high)); }

/// A type 1.
Problem draw_outline(Dice& dice) {
  Problem problem{.dim = dice.between(1, 3), .is_double = dice.one_in(2)};
  problem.tol = dice.log_uniform(problem.is_double ? 1e-14 : 5e-7, 1e-1);
  const double side = std::pow(dice.log_uniform(16, 3e7), 1.0 / problem.dim);
  for (int axis = 0; axis < problem.dim; ++axis) problem.modes[axis] = draw_count(dice, side / 2, 2 * side);
  problem.points =
      std::max(1, static_cast<int>(std::min(real_volume(problem.modes) * dice.log_uniform(1e-3, 1e3), 1e9)));
  if (dice.one_in(5)) problem.kind = dice.pick<Kind>({Kind::real, Kind::cosine, Kind::sine});
  if (dice.one_in(4))
    problem.forced.method =
        dice.pick<Method>({Method::global_memory, Method::shared_memory, Method::register_window});
  if (dice.one_in(8)) problem.forced.upsampling = dice.pick<double>({1.25, 2});
  return problem;
}

/// The same operator, to be run in another way.
Problem rescheduled(Problem problem, Dice& dice) {
  if (problem.type != 3) problem.type = dice.between(1, 2);
  problem.transforms = draw_count(dice, 1, 500);
  problem.plans_adjoint = dice.one_in(3);
  problem.forced.batch = dice.pick<int>({0, 0, 1, 8});
  problem.forced.subproblem = dice.pick<int>({0, 1024});
  if (dice.one_in(4)) problem.forced.sorter = Sorter::thrust;
  if (problem.forced.method == Method::shared_memory && dice.one_in(2))
    problem.forced.method = Method::global_memory;
  if (dice.one_in(6) && 1.0 * problem.points * problem.transforms < 1e9 && problem.transforms > 1)
    problem.most_points = std::max(problem.points, problem.targets);
  return problem;
}

template <class Check>
void for_each_outline(int count, Check check) {
  for (int seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    const auto device = dice.pick<DeviceProperties>({h100, h100, rtx3090, t4, {}});
    check(draw_outline(dice), device, dice);
  }
}

void expect_one_operator(const Problem& problem, const DeviceProperties& device, Dice& dice) {
  const Numerics first = choose(problem, device).numerics;
  for (int again = 0; again < 5; ++again) {
    const Settings other = choose(rescheduled(problem, dice), device);
    ASSERT_EQ(other.numerics.is_exact, first.is_exact);
    EXPECT_TRUE(first.is_exact || other.numerics == first);
    const double rounding = problem.is_double ? 1e-13 : 1e-6;
    EXPECT_TRUE(!first.is_exact ||
                other.numerics.points.error.aliasing + other.numerics.targets.error.aliasing <= 2 * rounding);
  }
}

TEST(Numerics, DependOnNeitherTypeNorBatchNorSchedule) { for_each_outline(1500, expect_one_operator); }

TEST(Numerics, OfType3DependOnNeitherBatchNorSchedule) {
  for_each_outline(150, [](Problem problem, const DeviceProperties& device, Dice& dice) {
    std::copy_n(problem.modes.begin(), problem.dim, problem.span.begin());
    problem.type = 3;
    problem.kind = Kind::complex;
    problem.modes = {1, 1, 1};
    problem.targets = draw_count(dice, 1, 1e7);
    expect_one_operator(problem, device, dice);
  });
}

TEST(Numerics, MeetThreeGridsAtMostOverAllCounts) {
  for_each_outline(150, [](Problem problem, const DeviceProperties& device, Dice& dice) {
    problem.type = dice.between(1, 2);
    problem.transforms = dice.pick<int>({1, 200});
    std::set<std::tuple<Extents, int, Pruning>> ffts;
    for (problem.points = 1; problem.points < 1'000'000'000; problem.points += problem.points / 2 + 1) {
      const Settings settings = choose(problem, device);
      if (!settings.sums_directly)
        ffts.emplace(settings.numerics.points.grid, settings.batch, settings.pruning);
    }
    EXPECT_LE(ffts.size(), 3);
  });
}

TEST(Numerics, KeepTheirBoundsUnderEverySchedule) {
  for_each_outline(1500, [](Problem problem, const DeviceProperties& device, Dice& dice) {
    problem.forced = {};
    problem = rescheduled(problem, dice);
    const Settings settings = choose(problem, device);
    const double tol = std::max(problem.tol, promised_floor(problem.is_double));
    EXPECT_LE(settings.error, tol);
    if (settings.sums_directly) return;
    const LegNumerics& leg = settings.numerics.points;
    EXPECT_LE(leg.error.noise_gain, most_noise_gain(problem.is_double));
    EXPECT_LE(leg.error.corner_aliasing, 10 * tol);
    EXPECT_TRUE(!problem.is_double || std::ranges::count(leg.wide, true) == problem.dim);
    const GriddingSettings& spreading = problem.type == 1 ? settings.points.forward : settings.points.adjoint;
    EXPECT_TRUE(is_steady(spreading, settings.points.leader(),
                          {Direction::spread, problem.points, settings.batch}, leg, device))
        << scheme_of(spreading).name << " on " << problem.points << " points, in type " << problem.type;
  });
}

TEST(Numerics, OfTheLineFftMeetTolOrAreRefused) {
  for (int modes = 6000; modes < 14000; modes += 200) {
    const Problem problem{.is_double = true,
                          .tol = 1e-12,
                          .modes = {modes, 1, 1},
                          .points = 100'000,
                          .forced = {.fft = FftEngine::line}};
    try {
      EXPECT_LE(choose(problem, h100).error, problem.tol) << modes;
    } catch (const Error& error) {
      EXPECT_GT(modes, 7000) << error.what();
    }
  }
}

TEST(Schedules, HaveNoCliffBelowTheFloorOfSinglePrecision) {
  for_each_outline(300, [](Problem problem, const DeviceProperties& device, Dice& dice) {
    problem.forced = {};
    problem.is_double = false;
    problem.type = dice.between(1, 2);
    problem.tol = promised_floor(false);
    const double at_floor = choose(problem, device).seconds;
    problem.tol = dice.pick<double>({1e-6, 1e-7});
    EXPECT_LE(choose(problem, device).seconds, 4 * at_floor);
  });
}

TEST(Schedules, TakeTimeInProportionToManyTransforms) {
  Problem problem{.type = 2,
                  .dim = 3,
                  .tol = 1e-4,
                  .transforms = 100,
                  .modes = {128, 128, 128},
                  .points = 20'000'000,
                  .forced = {.batch = 1}};
  const double fewer = choose(problem, h100).seconds;
  problem.transforms *= 10;
  EXPECT_NEAR(choose(problem, h100).seconds / fewer, 10, 0.1);
}

}  // namespace
}  // namespace cunufft
