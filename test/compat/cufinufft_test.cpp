// What the cufinufft functions add to the native ones: two limits and an environment variable.
#include <cufinufft.h>

#include <cstdlib>

#include "support/fixture.hpp"

namespace cunufft::test {
namespace {

CUNUFFT_SUITE(Cufinufft, each_device());

cufinufft_opts with_method(int method) {
  cufinufft_opts opts;
  cufinufft_default_opts(&opts);
  opts.gpu_method = method;
  return opts;
}

/// The status of a makeplan that is meant to fail.
int refusal(int type, int dim, const Modes& modes, int ntransf = 1, int method = 0) {
  cufinufft_opts opts = with_method(method);
  auto* plan = reinterpret_cast<cufinufftf_plan>(&opts);
  const int status = cufinufftf_makeplan(type, dim, modes.data(), 1, ntransf, 1e-4F, &plan, &opts);
  EXPECT_EQ(plan, nullptr);
  return status;
}

TEST(CufinufftLimits, RefusesMoreModesThanFitAnInt) {
  constexpr int64_t half = int64_t{1} << 30;
  EXPECT_TRUE(refused(refusal(1, 1, {2 * half}), FINUFFT_ERR_NDATA_NOTVALID, "2147483648"));
  EXPECT_TRUE(refused(refusal(2, 2, {half, 2}), FINUFFT_ERR_NDATA_NOTVALID, "1073741824 x 2"));
  EXPECT_TRUE(refused(refusal(1, 3, {half, half, half}), FINUFFT_ERR_NDATA_NOTVALID));  // 0 modulo 2^64.
  EXPECT_TRUE(refused(cufinufft2d1(0, nullptr, nullptr, nullptr, 1, 1e-6, half, 2, nullptr, nullptr),
                      FINUFFT_ERR_NDATA_NOTVALID, "1073741824 x 2"));
}

TEST(CufinufftLimits, RefusesMethodsThatCufinufftLacks) {
  for (const int method : {-1, 5, int{CUNUFFT_METHOD_DIRECT}}) {
    EXPECT_TRUE(refused(refusal(1, 1, {8}, 1, method), FINUFFT_ERR_METHOD_NOTVALID, std::to_string(method)));
  }
}

TEST(CufinufftLimits, ComeAfterTheChecksOfDimTypeAndBatch) {
  const Modes huge = {int64_t{1} << 40};
  EXPECT_EQ(refusal(1, 4, huge, 1, 5), FINUFFT_ERR_DIM_NOTVALID);
  EXPECT_EQ(refusal(4, 1, huge, 1, 5), FINUFFT_ERR_TYPE_NOTVALID);
  EXPECT_EQ(refusal(1, 1, huge, 0, 5), FINUFFT_ERR_NTRANS_NOTVALID);
}

TEST(CufinufftLimits, NullArgumentsAreRefused) {
  const int64_t modes = 8;
  cufinufft_default_opts(nullptr);
  EXPECT_NE(cufinufft_makeplan(1, 1, &modes, 1, 1, 1e-6, nullptr, nullptr), 0);
  EXPECT_NE(refusal(1, 1, {}), 0);
  EXPECT_EQ(cufinufft_destroy(nullptr), FINUFFT_ERR_PLAN_NOTVALID);
}

/// Runs the four steps, checks the result and returns the method that the plan used.
int method_used(Device device, const Problem& problem, int method) {
  const Case& shape = problem.shape;
  const Arrays arrays(device, problem);
  const auto* x = static_cast<const double*>(arrays.points()[0]);
  const auto* s = shape.type == 3 ? static_cast<const double*>(arrays.targets()[0]) : nullptr;
  cufinufft_opts opts = with_method(method);
  opts.gpu_device_id = to_opts(device, shape).gpu_device_id;

  cufinufft_plan plan = nullptr;
  cunufft_plan_info info{};
  EXPECT_EQ(cufinufft_makeplan(shape.type, 1, shape.type == 3 ? nullptr : shape.modes.data(), 1, 1, 1e-9,
                               &plan, &opts),
            0);
  EXPECT_EQ(cufinufft_setpts(plan, shape.points, x, nullptr, nullptr, static_cast<int>(shape.targets), s,
                             nullptr, nullptr),
            0);
  EXPECT_EQ(cufinufft_execute(plan, reinterpret_cast<cuDoubleComplex*>(arrays.c()),
                              reinterpret_cast<cuDoubleComplex*>(arrays.f())),
            0);
  EXPECT_EQ(cunufft_get_info(reinterpret_cast<cunufft_plan>(plan), &info), 0);
  EXPECT_EQ(cufinufft_destroy(plan), 0);
  EXPECT_LE(problem.error(arrays.output()), 1e-9) << "type " << shape.type << ", method " << method;
  return info.method;
}

TEST_P(Cufinufft, RunsEachTypeByEachMethod) {
  for (const int type : {1, 2, 3}) {
    const Problem problem({.type = type, .modes = {200}});
    for (int method = 0; method <= 4; ++method) EXPECT_NE(method_used(device(), problem, method), 0);
  }
}

TEST_P(Cufinufft, EnvironmentMovesMethodOneToAutomatic) {
  const Problem tiny({.modes = {2}, .points = 2});
  ASSERT_EQ(method_used(device(), tiny, 0), CUNUFFT_METHOD_DIRECT);
  setenv("CUNUFFT_AUTO_METHOD", "1", 1);
  EXPECT_EQ(method_used(device(), tiny, 1), CUNUFFT_METHOD_DIRECT);
  EXPECT_NE(method_used(device(), tiny, 2), CUNUFFT_METHOD_DIRECT);
  setenv("CUNUFFT_AUTO_METHOD", "0", 1);
  EXPECT_EQ(method_used(device(), tiny, 1), CUNUFFT_METHOD_GLOBAL_MEMORY);
  unsetenv("CUNUFFT_AUTO_METHOD");
  EXPECT_EQ(method_used(device(), tiny, 1), CUNUFFT_METHOD_GLOBAL_MEMORY);
}

}  // namespace
}  // namespace cunufft::test
