// Bad input gets a status and a message that names the cause, and harms neither the plan nor the device.
#include <algorithm>
#include <cmath>
#include <limits>
#include <thread>

#include "support/fixture.hpp"

namespace cunufft::test {
namespace {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr int64_t huge = std::numeric_limits<int64_t>::max();

CUNUFFT_SUITE(BadPlan, each_device());

struct BadShape {
  Case shape;
  int status;
  const char* cause;
};

TEST_P(BadPlan, Shapes) {
  const std::vector<BadShape> all = {
      {{.type = 0}, CUNUFFT_ERR_TYPE, "type"},
      {{.type = 47}, CUNUFFT_ERR_TYPE, "47"},
      {{.modes = {}}, CUNUFFT_ERR_DIM, "dim"},
      {{.modes = {2, 2, 2, 2}}, CUNUFFT_ERR_DIM, "4"},
      {{.ntransf = 0}, CUNUFFT_ERR_NTRANSF, "ntransf"},
      {{.ntransf = -31}, CUNUFFT_ERR_NTRANSF, "-31"},
      {{.modes = {8, 0}}, CUNUFFT_ERR_SIZE, "modes"},
      {{.modes = {-6, -6}}, CUNUFFT_ERR_SIZE, "-6"},
      {{.modes = {huge}}, CUNUFFT_ERR_SIZE, "modes"},
      // Products that wrap to 0, to 1, and only once they are counted in bytes.
      {{.modes = {1LL << 32, 1LL << 32}}, CUNUFFT_ERR_SIZE, "modes"},
      {{.modes = {huge, huge}}, CUNUFFT_ERR_SIZE, "modes"},
      {{.modes = {1 << 20, 1 << 20, 1 << 20}}, CUNUFFT_ERR_SIZE, "modes"},
      {{.modes = {1 << 16, 1 << 16}, .ntransf = 1 << 30}, CUNUFFT_ERR_SIZE, ""}};
  for (auto [shape, status, cause] : all) {
    for (const Precision precision : both_precisions) {
      shape.precision = precision;
      const Plan plan(device(), shape, 1e-4);
      EXPECT_TRUE(refused(plan.status(), status, cause)) << describe(shape);
      EXPECT_EQ(plan.handle(), nullptr);
    }
  }
  expect_accurate(Problem({}), 1e-6, on_a_grid);
}

struct BadChoices {
  Choices choices;
  int status;
  const char* cause;
};

TEST_P(BadPlan, Options) {
  const std::vector<BadChoices> all = {
      {{.method = 99}, CUNUFFT_ERR_METHOD, "99"},
      {{.method = -1}, CUNUFFT_ERR_METHOD, "gpu_method"},
      {{.upsampfac = 1}, CUNUFFT_ERR_UPSAMPFAC_NOT_FITTED, "upsampfac"},
      {{.upsampfac = -2.5}, CUNUFFT_ERR_UPSAMPFAC_NOT_FITTED, "-2.5"},
      {{.upsampfac = nan}, CUNUFFT_ERR_UPSAMPFAC_NOT_FITTED, "upsampfac"},
      {{.upsampfac = 0.75, .kerevalmeth = 0}, CUNUFFT_ERR_UPSAMPFAC_TOO_SMALL, "0.75"},
      {{.bins = {4, -2, 4}}, CUNUFFT_ERR_BINSIZE, "-2"},
      {{.width = 1}, CUNUFFT_ERR_ARGUMENT, "kernel_width"},
      {{.width = 17}, CUNUFFT_ERR_ARGUMENT, "17"},
      {{.subproblem = -5}, CUNUFFT_ERR_ARGUMENT, "gpu_maxsubprobsize"},
      {{.kerevalmeth = 2}, CUNUFFT_ERR_ARGUMENT, "gpu_kerevalmeth"},
      {{.max_batch = -1}, CUNUFFT_ERR_ARGUMENT, "gpu_maxbatchsize"},
      {{.method = CUNUFFT_METHOD_DIRECT, .spread_only = 1}, CUNUFFT_ERR_METHOD, "gpu_method"}};
  for (const auto& [choices, status, cause] : all) {
    EXPECT_TRUE(refused(Plan(device(), {}, 1e-4, choices).status(), status, cause))
        << describe(1e-4, choices);
  }
  EXPECT_TRUE(refused(Plan(device(), {.modeord = 2}, 1e-4).status(), CUNUFFT_ERR_ARGUMENT, "modeord"));
  for (const double tol : {nan, infinity, -1e-3}) {
    EXPECT_TRUE(refused(Plan(device(), {}, tol).status(), CUNUFFT_ERR_ARGUMENT, "tol")) << tol;
  }

  cunufft_opts opts = to_opts(device(), {});
  opts.reserved[std::size(opts.reserved) - 1] = 1;
  EXPECT_TRUE(refused(Plan({}, 1e-4, opts).status(), CUNUFFT_ERR_ARGUMENT, "reserved"));
  opts = to_opts(device(), {});
  for (const int id : {-1, 4096}) {
    opts.gpu_device_id = id;
    EXPECT_TRUE(refused(Plan({}, 1e-4, opts).status(), CUNUFFT_ERR_CUDA, "gpu_device_id"));
  }
  expect_accurate(Problem({}), 1e-6, on_a_grid);
}

TEST_P(BadPlan, GridsPastTheLimit) {
  const Problem problem({});
  const Arrays arrays(device(), problem);
  for (const double upsampfac : {1e9, 1e300}) {
    Plan plan(device(), problem.shape, 1e-4, {.method = 1, .upsampfac = upsampfac});
    const int status = plan.status() != 0 ? plan.status() : plan.setpts(arrays);
    EXPECT_TRUE(refused(status, CUNUFFT_ERR_GRID_TOO_LARGE, "grid")) << upsampfac;
  }
}

TEST_P(BadPlan, NullArguments) {
  const cunufft_opts opts = to_opts(device(), {});
  const int64_t modes = 8;
  EXPECT_TRUE(
      refused(cunufft_makeplan(1, 1, &modes, 1, 1, 1e-6, nullptr, &opts), CUNUFFT_ERR_ARGUMENT, "plan"));
  cunufft_plan_info info;
  auto* plan = reinterpret_cast<cunufft_plan>(&info);
  EXPECT_TRUE(
      refused(cunufft_makeplan(1, 1, nullptr, 1, 1, 1e-6, &plan, &opts), CUNUFFT_ERR_ARGUMENT, "modes"));
  EXPECT_EQ(plan, nullptr);
  const Plan good(device(), {}, 1e-6);
  EXPECT_TRUE(refused(cunufft_get_info(static_cast<cunufft_plan>(good.handle()), nullptr),
                      CUNUFFT_ERR_ARGUMENT, "info"));
}

TEST_P(BadPlan, NullDestroyedAndOtherPrecisionPlans) {
  const auto expect_refused = [](void* as_double, void* as_single) {
    auto* const plan = static_cast<cunufft_plan>(as_double);
    auto* const planf = static_cast<cunufftf_plan>(as_single);
    cunufft_plan_info info;
    for (const int status :
         {cunufft_setpts(plan, 0, {}, {}, {}, 0, {}, {}, {}), cunufft_execute(plan, {}, {}),
          cunufft_get_info(plan, &info), cunufft_destroy(plan),
          cunufftf_setpts(planf, 0, {}, {}, {}, 0, {}, {}, {}), cunufftf_execute(planf, {}, {}),
          cunufftf_get_info(planf, &info), cunufftf_destroy(planf)}) {
      EXPECT_TRUE(refused(status, CUNUFFT_ERR_PLAN, "plan"));
    }
  };
  expect_refused(nullptr, nullptr);

  const Problem wide({}), narrow({.precision = Precision::float32});
  Plan in_double(device(), wide.shape, 1e-4), in_single(device(), narrow.shape, 1e-4);
  void* const double_handle = in_double.handle();
  void* const single_handle = in_single.handle();
  expect_refused(single_handle, double_handle);
  expect_accurate(in_double, wide, 1e-4);
  expect_accurate(in_single, narrow, 1e-4);

  in_double.destroy();
  in_single.destroy();
  expect_refused(double_handle, single_handle);
}

TEST_P(BadPlan, TheMessageBelongsToTheCallingThread) {
  const Plan bad_type(device(), {.type = 47}, 1e-6);
  std::thread([] {
    EXPECT_STREQ(cunufft_last_error(), "");
    EXPECT_TRUE(refused(Plan(device(), {.ntransf = -31}, 1e-6).status(), CUNUFFT_ERR_NTRANSF, "-31"));
  }).join();
  const Plan good(device(), {}, 1e-6);
  EXPECT_TRUE(refused(bad_type.status(), CUNUFFT_ERR_TYPE, "47"));
}

CUNUFFT_SUITE(BadArrays, each_kind({1, 2, 3}));

TEST_P(BadArrays, AFailedSetptsLeavesNoPoints) {
  const Problem problem(usual_case());
  const Case& shape = problem.shape;
  const Arrays arrays(device(), problem);
  Plan plan(device(), shape, usual_tol(), on_a_grid);
  EXPECT_TRUE(refused(plan.execute(arrays), CUNUFFT_ERR_ARGUMENT, "setpts"));

  const auto expect_refused = [&](int64_t count, Axes x, int64_t target_count, Axes s, int status,
                                  const std::string& cause) {
    ASSERT_EQ(plan.setpts(arrays), CUNUFFT_SUCCESS);
    EXPECT_TRUE(refused(plan.setpts(count, x, target_count, s), status, cause)) << cause;
    EXPECT_TRUE(refused(plan.execute(arrays), CUNUFFT_ERR_ARGUMENT, "setpts")) << cause;
  };
  const Axes x = arrays.points(), s = arrays.targets();
  expect_refused(-17, {}, shape.targets, {}, CUNUFFT_ERR_POINT_COUNT, "-17");
  expect_refused(1LL << 31, x, shape.targets, s, CUNUFFT_ERR_SIZE, "2147483648");
  expect_refused(huge, x, shape.targets, s, CUNUFFT_ERR_SIZE, "M");
  if (shape.type == 3) {
    expect_refused(shape.points, {}, -19, s, CUNUFFT_ERR_POINT_COUNT, "-19");
    expect_refused(shape.points, x, 1LL << 31, s, CUNUFFT_ERR_SIZE, "N");
  }
  for (int axis = 0; axis < shape.dim(); ++axis) {
    Axes holed_x = x, holed_s = s;
    holed_x[axis] = holed_s[axis] = nullptr;
    const std::string x_name(1, "xyz"[axis]), s_name(1, "stu"[axis]);
    expect_refused(shape.points, holed_x, shape.targets, s, CUNUFFT_ERR_ARGUMENT, x_name + " is null");
    if (shape.type < 3) continue;
    expect_refused(shape.points, x, shape.targets, holed_s, CUNUFFT_ERR_ARGUMENT, s_name + " is null");
  }
  expect_accurate(plan, problem, usual_tol());
}

TEST_P(BadArrays, NullIsOnlyForEmptyAndUnusedArrays) {
  const Problem problem(usual_case());
  const Case& shape = problem.shape;
  const Arrays arrays(device(), problem);
  for (const Choices& method : all_methods(device())) {
    Plan plan(device(), shape, usual_tol(), method);
    ASSERT_EQ(plan.setpts(0, {}, shape.targets, arrays.targets()), CUNUFFT_SUCCESS) << cunufft_last_error();
    Arrays empty(device(), problem);
    ASSERT_EQ(plan.execute(nullptr, empty.f()), CUNUFFT_SUCCESS) << cunufft_last_error();
    EXPECT_EQ(norm(empty.output()) == 0, shape.type != 2)
        << "no points give zeros, and type 2 writes nothing";

    // What the type and dimension do not use may hold anything.
    Axes x = arrays.points(), s = arrays.targets();
    const auto* const junk = reinterpret_cast<const void*>(3);
    for (Axes* axes : {&x, &s}) std::ranges::replace(*axes, static_cast<const void*>(nullptr), junk);
    ASSERT_EQ(plan.setpts(shape.points, x, shape.type == 3 ? shape.targets : -1, s), CUNUFFT_SUCCESS);
    EXPECT_TRUE(refused(plan.execute(nullptr, arrays.f()), CUNUFFT_ERR_ARGUMENT, "c is null"));
    EXPECT_TRUE(refused(plan.execute(arrays.c(), nullptr), CUNUFFT_ERR_ARGUMENT, "f is null"));
    ASSERT_EQ(plan.execute(arrays), CUNUFFT_SUCCESS);
    EXPECT_LE(problem.error(arrays.output()), usual_tol());
  }
}

TEST_P(BadArrays, PointsThatAreNotFiniteAreNeverHidden) {
  Case shape = usual_case();
  shape.points = 200;
  const Problem good(shape);
  constexpr int victim = 131;
  for (const Choices& method : all_methods(device())) {
    Plan plan(device(), shape, usual_tol(), method);
    for (const double bad : {nan, infinity, -infinity}) {
      Problem problem = good;
      (shape.type == 3 && bad > 0 ? problem.targets : problem.points).back()[victim] = bad;
      Arrays arrays(device(), problem);
      if (shape.type == 3) {
        EXPECT_TRUE(refused(plan.setpts(arrays), CUNUFFT_ERR_ARGUMENT, "finite"));
        continue;
      }
      arrays.fill_output(std::byte{0});
      const Outcome outcome = run(plan, arrays);
      ASSERT_EQ(outcome.failure, "");
      // Every mode depends on the bad point.
      const Values affected = shape.type == 1 ? outcome.output : Values{outcome.output[victim]};
      EXPECT_TRUE(std::ranges::all_of(affected, [](Complex value) { return std::isnan(std::norm(value)); }))
          << bad << ": " << describe(outcome.info);
    }
    expect_accurate(plan, good, usual_tol());
  }
}

CUNUFFT_SUITE(BadMemory, gpu_only());

TEST_P(BadMemory, OversizedBinsAreRefusedByMakeplan) {
  const Choices choices = {.method = CUNUFFT_METHOD_SHARED_MEMORY, .bins = {700, 700, 700}};
  EXPECT_TRUE(refused(Plan(device(), {.modes = {8, 8, 8}}, 1e-6, choices).status(), CUNUFFT_ERR_SHARED_MEMORY,
                      "shared memory"));
}

TEST_P(BadMemory, MisalignedArraysAreRefused) {
  const Problem problem({});
  const Arrays arrays(device(), problem);
  Plan plan(device(), problem.shape, 1e-6);
  Axes x = arrays.points();
  x[1] = static_cast<const std::byte*>(x[1]) + 4;
  EXPECT_TRUE(refused(plan.setpts(problem.shape.points, x), CUNUFFT_ERR_ARGUMENT, "align"));
  ASSERT_EQ(plan.setpts(arrays), CUNUFFT_SUCCESS);
  EXPECT_TRUE(refused(plan.execute(arrays.c() - 8, arrays.f()), CUNUFFT_ERR_ARGUMENT, "align"));
  EXPECT_TRUE(refused(plan.execute(arrays.c(), arrays.f() - 8), CUNUFFT_ERR_ARGUMENT, "align"));
  expect_accurate(plan, problem, 1e-6);
}

TEST_P(BadMemory, PageableArraysAreRefusedUnlessTheyCanBeRead) {
  int readable = 0;
  require(cudaDeviceGetAttribute(&readable, cudaDevAttrPageableMemoryAccess, 0));
  for (const int type : {1, 2, 3}) {
    const Problem problem({.type = type});
    const Arrays pageable(Device::host, problem), resident(device(), problem);
    Plan plan(device(), problem.shape, 1e-6, on_a_grid);
    if (readable != 0) {
      ASSERT_EQ(plan.setpts(pageable), CUNUFFT_SUCCESS);
      ASSERT_EQ(plan.execute(pageable), CUNUFFT_SUCCESS);
      require(cudaDeviceSynchronize());
      EXPECT_LE(problem.error(pageable.output()), 1e-6);
      continue;
    }
    EXPECT_TRUE(refused(plan.setpts(pageable), CUNUFFT_ERR_ARGUMENT, "host"));
    ASSERT_EQ(plan.setpts(resident), CUNUFFT_SUCCESS);
    EXPECT_TRUE(refused(plan.execute(pageable.c(), resident.f()), CUNUFFT_ERR_ARGUMENT, "host"));
    EXPECT_TRUE(refused(plan.execute(resident.c(), pageable.f()), CUNUFFT_ERR_ARGUMENT, "host"));
    expect_accurate(plan, problem, 1e-6);
  }
}

TEST_P(BadMemory, PinnedArraysAreAccepted) {
  const Problem problem({});
  const Arrays pinned(Device::host, problem);
  require(cudaHostRegister(pinned.base(), pinned.image().size(), cudaHostRegisterDefault));
  Plan plan(device(), problem.shape, 1e-6, on_a_grid);
  EXPECT_EQ(plan.setpts(pinned), CUNUFFT_SUCCESS) << cunufft_last_error();
  EXPECT_EQ(plan.execute(pinned), CUNUFFT_SUCCESS) << cunufft_last_error();
  require(cudaDeviceSynchronize());
  EXPECT_LE(problem.error(pinned.output()), 1e-6);
  require(cudaHostUnregister(pinned.base()));
}

}  // namespace
}  // namespace cunufft::test
