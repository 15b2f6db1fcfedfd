// To every scheme, a slab of a grid is the same thing as a whole one.
#include <set>

#include "pipeline/gridder.hpp"
#include "planner/planner.hpp"
#include "support/fixture.hpp"
#include "support/operator.hpp"
#include "support/settings.hpp"

namespace cunufft::test {
namespace {

CUNUFFT_SUITE(GridViews, each_kind({1}));

TEST_P(GridViews, ASlabHoldsWhatTheWholeGridDoesThere) {
  // The slab runs past the period's end. Its points' first cells are 72 to 93.
  constexpr int period = 96, origin = 68, extent = 36;
  const Executor executor{on_gpu() ? 0 : CUNUFFT_DEVICE_HOST};
  Case shape = usual_case();
  const int last = shape.dim() - 1;
  Random random(1);
  Points points = draw_points(shape, random);
  points[last] = draw_uniform(shape.points, 2 * M_PI * 74.5 / period, 2 * M_PI * 95.5 / period, random);
  const StoredPoints stored(device(), shape.precision, points, false);
  const Vector strengths(device(), shape.precision, false,
                         draw_values(shape.points, shape.precision, random));

  cunufft::Problem problem{.dim = shape.dim(),
                           .is_double = !shape.single(),
                           .tol = 1e-3,
                           .points = static_cast<int>(shape.points)};
  std::fill_n(problem.modes.begin(), last, 24);
  problem.modes[last] = period;
  const int64_t plane = volume(problem.modes) / period;
  const auto there_and_back = [&](const Leg& leg) {
    const Gridder gridder(executor, leg, coordinates_of(shape, shape.points, stored.axes));
    const Vector cells(device(), shape.precision, false, Values(volume(leg.forward.cells()))),
        results(device(), shape.precision, false, Values(shape.points));
    gridder.spread(strengths.data(), cells.data(), {0, 1});
    gridder.interpolate(cells.data(), results.data(), {0, 1, true});
    return std::pair(cells.read(), results.read());
  };

  for (const Method method : {Method::global_memory, Method::shared_memory, Method::register_window}) {
    problem.forced = {.method = method, .bin = {8, 4, 4}, .width = 6, .spread_only = true};
    Leg leg = choose(problem, executor.properties()).points;
    const auto [whole, wanted] = there_and_back(leg);
    for (GriddingSettings* settings : {&leg.forward, &leg.adjoint}) {
      settings->binning.grid.origin[last] = origin;
      settings->binning.grid.extents[last] = extent;
      choose_sorter(settings->binning, problem.points, {}, executor.properties());
    }
    const auto [slab, results] = there_and_back(leg);
    Values there;
    for (int64_t i = 0; i < plane * extent; ++i)
      there.push_back(whole[(plane * origin + i) % (plane * period)]);
    EXPECT_LT(relative_error(slab, there), shape.single() ? 1e-5 : 1e-14) << static_cast<int>(method);
    EXPECT_LT(relative_error(results, wanted), shape.single() ? 1e-5 : 1e-14) << static_cast<int>(method);
  }
}

}  // namespace
}  // namespace cunufft::test
