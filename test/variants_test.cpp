// Runs the planner's candidates, and not only its pick: on another GPU, any of them may be the fastest.
#include <algorithm>
#include <functional>
#include <set>
#include <tuple>

#include "interp/interp.hpp"
#include "pipeline/plan.hpp"
#include "planner/planner.hpp"
#include "planner/sorts.hpp"
#include "planner/window_schemes.hpp"
#include "support/fixture.hpp"
#include "support/settings.hpp"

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
    cunufft::Plan<T> plan({executor(), asked});
    plan.set_points(coordinates_of(shape, shape.points, arrays.points()),
                    coordinates_of(shape, shape.type == 3 ? shape.targets : 0, arrays.targets()));
    for (const Settings& settings : select(candidates(plan.problem(), executor().properties()))) {
      plan.use(settings);
      arrays.fill_output(poison);
      plan.execute(arrays.c(), arrays.f());
      const double error = problem.error(arrays.output());
      const double bound = factor * std::max(settings.error, problem.error_floor());
      if (error <= bound) continue;
      expect_none(format("error %.2e > %.2e | tol=%.2g ", error, bound, asked.tol) + describe(shape) +
                  describe(settings));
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
      return first_of_each(all, [](const Settings& s) {
        return std::pair(s.numerics.upsampling, arithmetic_of(s.points.forward));
      });
    });
  }
}

/// Small enough to run under compute-sanitizer.
class EveryKernel : public Variants {};
INSTANTIATE_TEST_SUITE_P(, EveryKernel, testing::ValuesIn(each_kind({1, 2})),
                         testing::PrintToStringParamName());

TEST_P(EveryKernel, OfSpreadingAndInterpolation) {
  std::set<int> windows, used_schemes;
  std::set<std::tuple<bool, bool, KernelKey>> done;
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
        if (!done.emplace(dense, gridding.carry_slots > 0, kernel_of(gridding)).second) continue;
        if (gridding.window >= 0) windows.insert(gridding.window);
        used_schemes.insert(gridding.scheme);
        settings.points.forward.rounds_sums = dense;
        if (dense) as_if_large(settings.points, static_cast<int>(shape.points), executor().properties());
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
      const Constraints in_fixed_point = {.upsampling = 2, .width = width, .reproducible = true};
      for (const Constraints& forced : {any, tiles, in_fixed_point})
        run_selected(problem, 1, forced, worst_case_factor, not_yet_done);
    }
  }

  const DeviceProperties& gpu = executor().properties();
  const Case shape = usual_case();
  const bool has_tensor_cores = has_fast_tensor_cores(gpu, !shape.single());
  for (int index = 0; index < std::ssize(window_shapes) && on_gpu(); ++index) {
    const WindowShape& window = window_shapes[index];
    const bool applies = (window.direction == Direction::spread) == (shape.type == 1) &&
                         window.element == Element{!shape.single(), false} && window.dim == shape.dim() &&
                         (window.arithmetic == Arithmetic::fma || has_tensor_cores);
    EXPECT_EQ(windows.contains(index), applies) << "window " << index;
  }
  for (int index = 0; index < std::ssize(schemes()) && on_gpu(); ++index) {
    const std::string_view name = schemes()[index].name;
    const bool is_left_out = name == "host" || name == "GM portions" ||
                             (name == "GM rows" && shape.dim() > 1) ||
                             (name == "RW tensor" && (shape.dim() == 1 || !has_tensor_cores));
    const bool applies = (schemes()[index].direction == Direction::spread) == (shape.type == 1);
    EXPECT_EQ(used_schemes.contains(index), applies && !is_left_out) << name;
  }
}

// Several chunks of points, in buckets that fit a chunk or overflow it: in groups, shuffled, and by Thrust.
TEST_P(EveryKernel, OfSorting) {
  for (const int type : {GetParam().type, 3}) {
    Case shape = usual_case();
    shape.type = type;
    shape.layout = GetParam().type == 1 ? Layout::clustered : Layout::uniform;
    shape.points = type == 3 ? 50 : chunk_size + 1077;
    shape.targets = chunk_size + 5;
    shape.ntransf = 2;
    const Constraints forced = {.method = Method::global_memory, .upsampling = 2};
    run_selected(
        Problem(shape), usual_tol(), forced, worst_case_factor, [&](const std::vector<Settings>& all) {
          std::vector<Settings> picked(4, all.front());
          const auto resort = [&](int i, int groups, bool shuffled, Sorter sorter) -> GriddingSettings& {
            GriddingSettings& large = (type == 3 ? picked[i].targets : picked[i].points).forward;
            large.binning.groups = groups;
            large.binning.shuffled = shuffled;
            choose_sorter(large.binning, static_cast<int>(type == 3 ? shape.targets : shape.points),
                          {.sorter = sorter}, executor().properties());
            return large;
          };
          resort(1, 3, false, Sorter::none);
          std::fill_n(resort(2, 1, true, Sorter::none).wide.begin(), shape.dim(), true);
          resort(3, 3, false, Sorter::thrust);
          // Only far more points than these are offered whole portions.
          if (type != 1 && on_gpu() && shape.single() && shape.dim() < 3) {
            picked.push_back(all.front());
            GriddingSettings& large = resort(4, 1, true, Sorter::none);
            large.binning.keeps_portions = true;
            large.scheme = static_cast<int>(std::ranges::find(schemes(), &interp_portions, &Scheme::launch) -
                                            schemes().begin());
          }
          return picked;
        });
  }
}

/// Whether a chunk's points are stored in one stretch, and their results go straight to the caller's order.
bool is_sorted_alone(const PointsView& points, int chunk) {
  std::vector<int> order(points.count);
  std::vector<uint16_t> origins(chunk_size);
  require(cudaMemcpy(order.data(), points.order, order.size() * sizeof(int), cudaMemcpyDefault));
  require(cudaMemcpy(origins.data(), points.origins + int64_t{chunk} * chunk_size,
                     origins.size() * sizeof(uint16_t), cudaMemcpyDefault));
  const auto is_own = [&](int index) { return index / chunk_size == chunk; };
  const auto first = std::ranges::find_if(order, is_own);
  return std::ranges::is_sorted(origins) &&
         std::find_if_not(first, order.end(), is_own) - first == chunk_size;
}

class SortingEveryKernel : public Variants {};
INSTANTIATE_TEST_SUITE_P(, SortingEveryKernel, testing::ValuesIn(each_kind({2}, {Device::gpu})),
                         testing::PrintToStringParamName());

// One chunk is uniform. The next, and a last one that is short, crowd around the grid's corner.
TEST_P(SortingEveryKernel, OfACrowdAmongOtherPoints) {
  Case shape = usual_case();
  shape.points = 2 * chunk_size + 77;
  Problem problem(shape);
  for (std::vector<double>& axis : problem.points) {
    for (size_t i = chunk_size; i < axis.size(); ++i) axis[i] /= 64;
  }
  problem.solve();
  const Arrays arrays(device(), problem);
  const Executor gpu = executor();
  const auto isolated = [&](std::vector<Settings> all) {
    std::erase_if(all, [](const Settings& own) { return !own.points.forward.binning.is_sorted(); });
    all = first_of_each(all, [](const Settings& own) { return own.points.forward.scheme; });
    EXPECT_GT(all.size(), 1);
    for (Settings& settings : all) {
      Binning& binning = settings.points.forward.binning;
      binning.shuffled = binning.isolates_crowds = true;
      choose_sorter(binning, static_cast<int>(shape.points), {.sorter = Sorter::bucket}, gpu.properties());
      const PointSet set(gpu, coordinates_of(shape, shape.points, arrays.points()), {}, binning);
      EXPECT_TRUE(binning.keys() < 100 || !is_sorted_alone(set.view(), 0)) << describe(settings);
      EXPECT_TRUE(is_sorted_alone(set.view(), 1)) << describe(settings);
    }
    return all;
  };
  run_selected(problem, usual_tol(), {.upsampling = 2}, worst_case_factor, isolated);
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
