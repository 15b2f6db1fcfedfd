// Runs the planner's candidates, and not only its pick: on another GPU, any of them may be the fastest.
#include <algorithm>
#include <functional>
#include <set>
#include <tuple>

#include "plan/gridding_choices.hpp"
#include "plan/plan.hpp"
#include "plan/planner.hpp"
#include "support/fixture.hpp"

namespace cunufft::test {
namespace {

/// Picks the settings to run from a problem's candidates, and may alter them.
using Selection = std::function<std::vector<Settings>(const std::vector<Settings>&)>;

/// The first of `all` for each value of key(settings).
template <class Key>
std::vector<Settings> first_of_each(const std::vector<Settings>& all, Key key) {
  std::set<decltype(key(Settings{}))> seen;
  std::vector<Settings> firsts;
  for (const Settings& settings : all) {
    if (seen.insert(key(settings)).second) firsts.push_back(settings);
  }
  return firsts;
}

class Variants : public DeviceTest {
 protected:
  static Executor executor() { return {on_gpu() ? 0 : CUNUFFT_DEVICE_HOST}; }

  /// Each of the selected settings must come within `factor` of its estimated error, or of the floor.
  void run_selected(const Problem& problem, double tol, const Constraints& forced, double factor,
                    const Selection& select) {
    const Case& shape = problem.shape;
    cunufft::Problem asked = {.type = shape.type,
                              .dim = shape.dim(),
                              .is_double = !shape.single(),
                              .tol = tol,
                              .transforms = shape.ntransf,
                              .forced = forced};
    if (shape.type != 3) std::ranges::copy(shape.modes, asked.modes.begin());
    if (shape.single()) return run_as<float>(problem, asked, factor, select);
    run_as<double>(problem, asked, factor, select);
  }

 private:
  template <class T>
  void run_as(const Problem& problem, const cunufft::Problem& asked, double factor, const Selection& select) {
    const Case& shape = problem.shape;
    Arrays arrays(device(), problem);
    const auto coordinates = [&](int64_t count, const Axes& axes) {
      Coordinates<T> all = {shape.dim(), static_cast<int>(count)};
      std::ranges::transform(axes, all.axes.begin(), [](auto* axis) { return static_cast<const T*>(axis); });
      return all;
    };
    cunufft::Plan<T> plan({executor(), asked});
    plan.set_points(coordinates(shape.points, arrays.points()),
                    coordinates(shape.type == 3 ? shape.targets : 0, arrays.targets()));
    for (const Settings& settings : select(candidates(plan.problem(), executor().properties()))) {
      plan.use(settings);
      arrays.fill_output(poison);
      plan.execute(arrays.c(), arrays.f());
      const double error = problem.error(arrays.output());
      const double bound = factor * std::max(settings.error, problem.error_floor());
      if (error <= bound) continue;
      const GriddingSettings& used = settings.points.forward;
      expect_none(
          format("error %.2e > %.2e | %s | tol=%.2g method=%d sorted=%d window=%d warps=%d w=%d sigma=%.2f "
                 "bins=%dx%dx%d groups=%d tiled=%d share=%d pruning=%d",
                 error, bound, describe(shape).c_str(), asked.tol, static_cast<int>(used.method), used.sorted,
                 used.window, used.warps, used.kernel.width, settings.upsampling, used.bin[0], used.bin[1],
                 used.bin[2], used.groups, used.tiled, used.share, static_cast<int>(settings.pruning)));
    }
  }
};

class Candidates : public Variants {};
INSTANTIATE_TEST_SUITE_P(, Candidates, testing::ValuesIn(each_kind({1, 2, 3})),
                         testing::PrintToStringParamName());

TEST_P(Candidates, EachUpsamplingAndArithmeticMeetsItsEstimate) {
  const Problem problem(usual_case());
  for (const double tol : {2e-2, 2e-3, problem.shape.single() ? 2e-5 : 2e-10}) {
    run_selected(problem, tol, {}, 1, [&](const std::vector<Settings>& all) {
      EXPECT_LE(std::ranges::max(all, {}, &Settings::error).error, tol);
      return first_of_each(
          all, [](const Settings& s) { return std::pair(s.upsampling, arithmetic_of(s.points.forward)); });
    });
  }
}

/// Small enough to run under compute-sanitizer.
class EveryKernel : public Variants {};
INSTANTIATE_TEST_SUITE_P(, EveryKernel, testing::ValuesIn(each_kind({1, 2})),
                         testing::PrintToStringParamName());

/// Turns on what the planner keeps for large problems.
void as_if_large(Settings& settings, int type, bool on_gpu) {
  GriddingSettings& gridding = settings.points.forward;
  if (gridding.method == Method::register_window) gridding.share = 2 * gridding.staged;
  if (gridding.sorted && gridding.method != Method::shared_memory) {
    gridding.tiled = type == 2 && on_gpu && gridding.kernel.width % 2 == 1;
    gridding.groups = gridding.tiled ? 1 : 2;
  }
  std::fill_n(gridding.wide.begin(), gridding.dim, true);
}

TEST_P(EveryKernel, OfSpreadingAndInterpolation) {
  std::set<int> windows;
  std::set<std::tuple<bool, Method, bool, int, int>> done;
  // The largest batch adds the windows that share their weights.
  for (const int transforms : {1, 2, shared_transforms + 1}) {
    const bool dense = transforms > 1;
    Case shape = usual_case();
    shape.points = dense ? 300 : 45;
    shape.layout = dense ? Layout::clustered : Layout::uniform;
    shape.ntransf = transforms;
    const Problem problem(shape);

    // A window meets its widest kernel with sparse points, and its narrowest with dense ones.
    std::vector widths = {16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2};
    if (dense) std::ranges::reverse(widths);

    const auto not_yet_done = [&](const std::vector<Settings>& all) {
      std::vector<Settings> fresh;
      for (Settings settings : all) {
        const GriddingSettings& gridding = settings.points.forward;
        const bool is_window = gridding.method == Method::register_window;
        // Spreading has two stencils, and interpolation has one for most widths.
        const int width = gridding.kernel.width;
        const int size = is_window                                            ? gridding.warps
                         : shape.type == 2 && (shape.dim() < 3 || width <= 8) ? width
                                                                              : width > 7;
        if (!done.emplace(dense, gridding.method, gridding.sorted, gridding.window, size).second) continue;
        if (is_window) windows.insert(gridding.window);
        if (dense) as_if_large(settings, shape.type, on_gpu());
        settings.pruning = dense && gridding.dim > 1 ? Pruning::slabs : Pruning::none;
        fresh.push_back(settings);
      }
      return fresh;
    };
    for (const int width : widths) {
      // A tolerance of 1 admits every kind of arithmetic.
      const Constraints any = {.upsampling = 2, .width = width};
      const Constraints tiles = {.method = Method::shared_memory,
                                 .bin = {6, 4, 3},
                                 .subproblem = 70,
                                 .upsampling = 2,
                                 .width = width};
      for (const Constraints& forced : {any, tiles})
        run_selected(problem, 1, forced, worst_case_factor, not_yet_done);
    }
  }

  const DeviceProperties& gpu = executor().properties();
  const Case shape = usual_case();
  const bool has_tensor_cores = gpu.architecture >= 80 && (shape.single() || gpu.double_slowdown <= 4);
  for (int index = 0; index < std::ssize(window_shapes) && on_gpu(); ++index) {
    const WindowShape& window = window_shapes[index];
    const bool applies = (window.direction == Direction::spread) == (shape.type == 1) &&
                         window.element == Element{!shape.single(), false} && window.dim == shape.dim() &&
                         (window.arithmetic == Arithmetic::fma || has_tensor_cores);
    EXPECT_EQ(windows.contains(index), applies) << "window " << index;
  }
}

// Several tiles of points, in buckets that fit a tile or overflow it, and in tiled order or groups.
TEST_P(EveryKernel, OfSorting) {
  for (const int type : {GetParam().type, 3}) {
    Case shape = usual_case();
    shape.type = type;
    shape.layout = GetParam().type == 1 ? Layout::clustered : Layout::uniform;
    shape.points = type == 3 ? 50 : sort_tile + 1077;
    shape.targets = sort_tile + 5;
    shape.ntransf = 2;
    const Constraints forced = {.method = Method::global_memory, .upsampling = 2};
    run_selected(Problem(shape), usual_tol(), forced, worst_case_factor,
                 [&](const std::vector<Settings>& all) {
                   std::vector<Settings> picked(3, all.front());
                   const auto large = [&](int i) -> GriddingSettings& {
                     return type == 3 ? picked[i].targets.forward : picked[i].points.forward;
                   };
                   large(1).groups = 3;
                   large(2).tiled = type != 1;
                   std::fill_n(large(2).wide.begin(), shape.dim(), true);
                   return picked;
                 });
  }
}

TEST_P(EveryKernel, OfDirectSumsType3AndTheFormula) {
  Case shape = usual_case();
  shape.points = shape.targets = 150;
  const Problem problem(shape);
  expect_accurate(problem, usual_tol(), {.method = CUNUFFT_METHOD_DIRECT});
  for (const int method : {1, 2, 3})
    expect_accurate(problem, usual_tol(), {.method = method, .kerevalmeth = 0});
  if (shape.type == 2) return;

  shape.type = 3;
  Problem off_centre(shape);
  for (Points* points : {&off_centre.points, &off_centre.targets}) {
    for (double& x : points->front()) x += 20;
  }
  off_centre.solve();
  for (const int method : {3, 16}) expect_accurate(off_centre, usual_tol(), {.method = method});
}

}  // namespace
}  // namespace cunufft::test
