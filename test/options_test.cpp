// Every option does what its name says, and get_info tells the truth.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "support/direct_sum.hpp"
#include "support/fixture.hpp"

namespace cunufft::test {
namespace {

TEST(Library, DefaultOptionsFillTheWholeStruct) {
  cunufft_opts opts, wanted;
  std::memset(&opts, 0x5a, sizeof opts);
  std::memset(&wanted, 0, sizeof wanted);
  wanted.gpu_sort = wanted.gpu_kerevalmeth = 1;
  wanted.gpu_maxsubprobsize = 1024;
  cunufft_default_opts(&opts);
  cunufft_default_opts(nullptr);
  EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(&opts, 1)), std::as_bytes(std::span(&wanted, 1))));
}

TEST(Library, HasItsHeadersVersion) { EXPECT_EQ(cunufft_version(), CUNUFFT_VERSION); }

TEST(Library, DescribesEachStatusDifferently) {
  std::set<std::string> seen = {""};
  for (const int status : {-1, 0, 2, 9, 10, 11, 12, 14, 15, 16, 17, 18, 19, 20, 21, 25}) {
    EXPECT_TRUE(seen.insert(cunufft_status_string(status)).second) << status;
  }
  for (const int status : {7, 8}) EXPECT_STRNE(cunufft_status_string(status), cunufft_status_string(-1));
}

class Options : public DeviceTest {
 protected:
  /// What a plan with these options chose; its result must be accurate.
  cunufft_plan_info chosen(const Choices& choices, double tol = usual_tol()) {
    const Outcome outcome = run(device(), problem(), tol, choices);
    expect_none(fault_in(outcome, problem(), promised_error(problem(), tol, choices, outcome.info)));
    return outcome.info;
  }

  const Problem& problem() {
    if (!problem_) problem_.emplace(usual_case());
    return *problem_;
  }

 private:
  std::optional<Problem> problem_;
};
INSTANTIATE_TEST_SUITE_P(, Options, testing::ValuesIn(each_kind({1, 2, 3})),
                         testing::PrintToStringParamName());

TEST_P(Options, MethodSortAndTensorCores) {
  for (const int method : {CUNUFFT_METHOD_SHARED_MEMORY, CUNUFFT_METHOD_REGISTER_WINDOW}) {
    const cunufft_plan_info info = chosen({.method = method, .no_tensor_cores = 1});
    EXPECT_EQ(info.method, on_gpu() ? method : CUNUFFT_METHOD_GLOBAL_MEMORY);
    // A grid that fits in shared memory is a single bin.
    EXPECT_EQ(info.sorted, !on_gpu() || method == CUNUFFT_METHOD_REGISTER_WINDOW ||
                               !std::ranges::equal(info.bin_size, info.fine_grid));
    EXPECT_EQ(info.tensor_cores, 0);
  }
  for (const int sort : {0, 1}) {
    const cunufft_plan_info info = chosen({.method = CUNUFFT_METHOD_GLOBAL_MEMORY, .sort = sort});
    EXPECT_EQ(info.method, CUNUFFT_METHOD_GLOBAL_MEMORY);
    EXPECT_EQ(info.sorted, sort);
  }
  EXPECT_EQ(describe(chosen({.method = 4})), describe(chosen({})));

  const cunufft_plan_info direct = chosen({.method = CUNUFFT_METHOD_DIRECT});
  EXPECT_EQ(direct.method, CUNUFFT_METHOD_DIRECT);
  EXPECT_EQ(direct.kernel_width, 0);
  EXPECT_EQ(direct.upsampfac, 0);
  EXPECT_EQ(direct.fine_grid[0], 0);
  EXPECT_EQ(direct.bin_size[0], 0);
}

TEST_P(Options, UpsamplingIsALowerLimit) {
  const Case& shape = problem().shape;
  for (const double upsampfac : {1.25, 1.7, 4.5}) {
    EXPECT_GE(chosen({.method = CUNUFFT_METHOD_GLOBAL_MEMORY, .upsampfac = upsampfac}).upsampfac, upsampfac);
  }
  const cunufft_plan_info info = chosen({.method = CUNUFFT_METHOD_REGISTER_WINDOW, .upsampfac = 2.6});
  EXPECT_GE(info.upsampfac, 2.6);
  EXPECT_LE(info.upsampfac, 2.6 * 1.4);
  for (int axis = shape.dim(); axis < 3; ++axis) EXPECT_EQ(info.fine_grid[axis], 1);
  if (shape.type == 3) return;
  double least = std::numeric_limits<double>::infinity();
  for (int axis = 0; axis < shape.dim(); ++axis) {
    least =
        std::min(least, static_cast<double>(info.fine_grid[axis]) / static_cast<double>(shape.modes[axis]));
  }
  EXPECT_DOUBLE_EQ(info.upsampfac, least);
}

TEST_P(Options, EveryWidthByEveryMethod) {
  for (Choices choices : grid_methods(device())) {
    choices.upsampfac = 2;
    for (choices.width = 2; choices.width <= 16; choices.width += on_gpu() ? 1 : 7) {
      const cunufft_plan_info info = chosen(choices, problem().error_floor());
      EXPECT_EQ(info.kernel_width, choices.width);
      // At this upsampling each cell of width gains about a digit.
      EXPECT_LE(info.estimated_error,
                std::max(std::pow(10.0, 1.2 - 0.9 * choices.width), problem().error_floor()));
    }
  }
}

TEST_P(Options, BinAndSubproblemSizes) {
  const std::array bins = {5, 4, 3};
  for (const int method : {1, 2, 3}) {
    for (const int subproblem : {1, 33, 0}) {
      const cunufft_plan_info info = chosen({.method = method, .bins = bins, .subproblem = subproblem});
      for (int axis = 0; axis < problem().shape.dim(); ++axis) {
        EXPECT_LE(info.bin_size[axis], bins[axis]);
        EXPECT_GE(info.bin_size[axis], method == CUNUFFT_METHOD_REGISTER_WINDOW ? 1 : bins[axis]);
      }
    }
    EXPECT_EQ(describe(chosen({.method = method, .bins = {-1, -1, -1}})),
              describe(chosen({.method = method})));
  }
}

TEST_P(Options, KernelByFormula) {
  for (Choices choices : grid_methods(device())) {
    choices.kerevalmeth = 0;
    for (const double tol : {1e-2, 1e-5, 1e-11}) expect_accurate(problem(), tol, choices);
  }
  Choices choices = {.method = CUNUFFT_METHOD_GLOBAL_MEMORY, .upsampfac = 2, .width = 3};
  const Values fitted = run(device(), problem(), 1e-5, choices).output;
  choices.kerevalmeth = 0;
  EXPECT_GT(relative_error(run(device(), problem(), 1e-5, choices).output, fitted), 1e-4)
      << "the same kernel";
}

TEST_P(Options, BatchSizeLimitsTheGridsHeld) {
  Case shape = usual_case();
  shape.ntransf = 6;
  const Arrays arrays(device(), Problem(shape));
  int64_t bytes = 0;
  for (const int max_batch : {1, 3, 100}) {
    Plan plan(device(), shape, usual_tol(), {.method = 1, .upsampfac = 2, .max_batch = max_batch});
    ASSERT_EQ(plan.setpts(arrays), CUNUFFT_SUCCESS);
    EXPECT_EQ(plan.info().batch_size, std::min(max_batch, shape.ntransf));
    EXPECT_GT(plan.info().bytes, std::exchange(bytes, plan.info().bytes));
  }
}

TEST_P(Options, InfoBeforeAndAfterSetpts) {
  const Case& shape = problem().shape;
  Plan plan(device(), shape, usual_tol(), on_a_grid);
  cunufft_plan_info info = plan.info();
  EXPECT_EQ(std::tuple(info.type, info.dim, info.ntransf), std::tuple(shape.type, shape.dim(), 1));
  EXPECT_EQ(info.device_id, on_gpu() ? 0 : CUNUFFT_DEVICE_HOST);
  EXPECT_EQ(describe(info), describe(cunufft_plan_info{}));
  EXPECT_EQ(info.bytes, 0);

  const Outcome outcome = run(plan, Arrays(device(), problem()));
  info = outcome.info;
  expect_none(fault_in(outcome, problem(), info.estimated_error));
  EXPECT_LE(info.estimated_error, usual_tol() * (1 + 1e-6));
  EXPECT_GE(problem().error(outcome.output), info.estimated_error / 30) << "the estimate is far too cautious";
  EXPECT_EQ(std::ranges::count(info.reserved, 0), std::ssize(info.reserved));
  EXPECT_GT(chosen(on_a_grid, 1e-30).estimated_error, 1e-17) << "no precision reaches that";
}

CUNUFFT_SUITE(Switches, each_device());

TEST_P(Switches, OnlyDebugPrints) {
  const Problem problem({});
  for (const int debug : {0, 1}) {
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    const std::string fault = fault_in_transform(device(), problem, 1e-30, {.debug = debug});
    const Plan failed(device(), {.type = 9}, 1e-6);
    EXPECT_EQ(testing::internal::GetCapturedStderr().empty(), debug == 0);
    EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
    expect_none(fault);
  }
}

TEST_P(Switches, HintsAreIgnored) {
  const Problem problem({});
  cunufft_opts opts = to_opts(device(), problem.shape, on_a_grid);
  opts.gpu_obinsizex = opts.gpu_obinsizey = opts.gpu_obinsizez = -3;
  opts.gpu_np = 1 << 30;
  Plan plan(problem.shape, 1e-6, opts);
  expect_accurate(plan, problem, 1e-6);
  EXPECT_EQ(describe(plan.info()), describe(run(device(), problem, 1e-6, on_a_grid).info));
}

TEST_P(Switches, TinyProblemsAreSummedDirectlyAndLargeOnesAreNot) {
  EXPECT_EQ(run(device(), Problem({.modes = {3, 2}, .points = 5}), 1e-9).info.method, CUNUFFT_METHOD_DIRECT);
  const Outcome large = run(device(), Problem({.type = 2, .modes = {128, 128}, .points = 100'000}), 1e-6);
  EXPECT_EQ(large.failure, "");
  EXPECT_NE(large.info.method, CUNUFFT_METHOD_DIRECT);
}

CUNUFFT_SUITE(SpreadOnly, each_kind({1, 2}));

/// The kernel that cuFINUFFT's clients expect for a tolerance and an upsampling.
struct ExpectedKernel {
  double tol, upsampfac;
  int width;
  double beta_per_cell;
};

std::vector<ExpectedKernel> expected_kernels(bool single) {
  const auto shape = [](double sigma) { return 0.97 * M_PI * (1 - 0.5 / sigma); };
  return {{2, 2, 2, 2.20},
          {0.3, 2, 2, 2.20},
          {3e-2, 0, 3, 2.26},
          {3e-3, 1, 4, 2.38},
          {3e-5, 2, 6, 2.30},
          {2e-3, 1.25, 5, shape(1.25)},
          {2e-5, 3, 5, shape(3)},
          {1e-30, 2, single ? 8 : 16, 2.30},
          {2e-6, 1.05, 16, shape(1.05)}};
}

TEST_P(SpreadOnly, MatchesTheFormulaOnWideAndNarrowGrids) {
  const std::array<Modes, 3> narrow = {{{3}, {1, 21}, {5, 2, 7}}};
  Case wide = usual_case();
  wide.points = 150;
  wide.ntransf = 2;
  Case small = wide;
  small.modes = narrow.at(small.dim() - 1);
  small.iflag = -1;
  small.modeord = 1;
  std::vector<Choices> methods = grid_methods(device());
  methods.emplace_back();
  for (const Case& shape : {wide, small}) {
    Problem problem(shape);
    for (const ExpectedKernel& kernel : expected_kernels(shape.single())) {
      problem.exact = spread_by_formula(shape, problem.points, problem.input, kernel.width,
                                        kernel.beta_per_cell * kernel.width);
      for (Choices choices : methods) {
        choices.spread_only = 1;
        choices.upsampfac = kernel.upsampfac;
        for (const int kerevalmeth : {0, 1}) {
          choices.kerevalmeth = kerevalmeth;
          // Polynomial pieces need be no closer to the formula than tol.
          const double bound =
              std::max(problem.error_floor(), std::min(kernel.tol, kerevalmeth == 1 ? 0.1 : 1e-5));
          const Outcome outcome = run(device(), problem, kernel.tol, choices);
          expect_none(fault_in(outcome, problem, bound));
          if (outcome.info.kernel_width == kernel.width && outcome.info.fine_grid[0] == shape.modes[0])
            continue;
          expect_none(describe(kernel.tol, choices) + " | " + describe(outcome.info));
        }
      }
    }
  }
}

}  // namespace
}  // namespace cunufft::test
