// What programs written for cuFINUFFT count on: work that is done when its plan is gone, and little memory.
#include <cufinufft.h>

#include <limits>

#include "support/fixture.hpp"
#include "support/gate.hpp"

namespace cunufft::test {
namespace {

using namespace std::chrono_literals;

/// A double-precision plan of type 1 or 2, under cuFINUFFT's names.
struct Client {
  Client(Device device, const Arrays& data, double tol, cudaStream_t stream = nullptr) : arrays(data) {
    const Case& shape = arrays.shape();
    cufinufft_default_opts(&opts);
    opts.gpu_device_id = to_opts(device, shape).gpu_device_id;
    opts.gpu_stream = stream;
    EXPECT_EQ(
        cufinufft_makeplan(shape.type, shape.dim(), shape.modes.data(), 1, shape.ntransf, tol, &plan, &opts),
        0);
  }

  const double* axis(int i) const { return static_cast<const double*>(arrays.points()[i]); }
  cuDoubleComplex* c() const { return reinterpret_cast<cuDoubleComplex*>(arrays.c()); }
  cuDoubleComplex* f() const { return reinterpret_cast<cuDoubleComplex*>(arrays.f()); }

  int setpts() const {
    return cufinufft_setpts(plan, arrays.shape().points, axis(0), axis(1), axis(2), 0, nullptr, nullptr,
                            nullptr);
  }
  int execute() const { return cufinufft_execute(plan, c(), f()); }
  int destroy() const { return cufinufft_destroy(plan); }
  int once() const {
    const Case& shape = arrays.shape();
    return cufinufft2d1(shape.points, axis(0), axis(1), c(), 1, 1e-6, shape.modes[0], shape.modes[1], f(),
                        &opts);
  }
  cunufft_plan_info info() const {
    cunufft_plan_info found{};
    EXPECT_EQ(cunufft_get_info(reinterpret_cast<cunufft_plan>(plan), &found), 0);
    return found;
  }

  const Arrays& arrays;
  cufinufft_opts opts{};
  cufinufft_plan plan = nullptr;
};

CUNUFFT_SUITE(CufinufftStreams, gpu_only());

TEST_P(CufinufftStreams, DestroyAndOneShotCallsWaitForTheWork) {
  const Problem problem({.modes = {200, 200}, .points = 20'000});
  const Stream stream(device());
  const Arrays arrays(device(), problem, stream);
  const Client client(device(), arrays, 1e-6, stream);
  ASSERT_EQ(client.setpts(), 0);
  for (const bool is_one_shot : {false, true}) {
    const Gate gate(stream, 100ms);
    EXPECT_EQ(is_one_shot ? client.once() : client.execute() + client.destroy(), 0);
    EXPECT_FALSE(gate.holds());
    EXPECT_EQ(cudaStreamQuery(stream), cudaSuccess);
    EXPECT_LE(problem.error(arrays.output()), 1e-6);
  }
}

// A garbage collector may destroy a plan at any time, on the captured stream or on another.
TEST_P(CufinufftStreams, NeitherBreaksACapture) {
  const Problem problem({.modes = {200, 200}, .points = 20'000});
  const Stream stream(device()), other(device());
  Arrays arrays(device(), problem, stream);
  const Client own(device(), arrays, 1e-6, stream), beside(device(), arrays, 1e-6, other),
      legacy(device(), arrays, 1e-6);
  ASSERT_EQ(own.setpts() + beside.setpts() + legacy.setpts() + own.once(), 0);
  arrays.fill_output(poison);

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT_EQ(own.destroy() + beside.destroy() + legacy.destroy(), 0) << cunufft_last_error();
  EXPECT_EQ(own.once(), 0) << cunufft_last_error();
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  require(cudaGraphInstantiate(&runnable, graph, 0));
  for (int replay = 0; replay < 2; ++replay) require(cudaGraphLaunch(runnable, stream));
  EXPECT_LE(problem.error(arrays.output()), 1e-6);
  require(cudaGraphExecDestroy(runnable));
  require(cudaGraphDestroy(graph));
}

class CufinufftMemory : public DeviceTest {
  void TearDown() override {
    faults::limit_bytes(std::numeric_limits<int64_t>::max());
    DeviceTest::TearDown();
  }
};
INSTANTIATE_TEST_SUITE_P(, CufinufftMemory, testing::ValuesIn(each_device()),
                         testing::PrintToStringParamName());

TEST_P(CufinufftMemory, StepsDownWithoutChangingTheOperator) {
  const double tol = 1e-5;
  for (const Modes& modes : {Modes{3000}, Modes{60, 50}, Modes{12, 16, 10}}) {
    for (const int type : {1, 2}) {
      const Problem problem(
          {.type = type, .modes = modes, .points = on_gpu() ? 1'000'003 : 100'003, .ntransf = 2},
          Problem::unsolved);
      Arrays arrays(device(), problem);
      faults::limit_bytes(std::numeric_limits<int64_t>::max());
      faults::peak_bytes();
      const Outcome roomy = run(device(), problem, tol);
      const int64_t peak = faults::peak_bytes(),
                    grid = 16 * roomy.info.fine_grid[0] * roomy.info.fine_grid[1] * roomy.info.fine_grid[2];
      EXPECT_LE(peak, roomy.info.bytes + 48 * problem.shape.points)
          << "the scratch that docs/guarantees.md states";

      // The last is what cuFINUFFT needs with its defaults: two indices a point, and two grids.
      for (const int64_t limit : {peak - 1, roomy.info.bytes - 1, 8 * problem.shape.points + 2 * grid}) {
        SCOPED_TRACE(describe(problem.shape) + format(" in %ld bytes", limit));
        faults::limit_bytes(limit);
        const Client client(device(), arrays, tol);
        ASSERT_EQ(client.setpts(), 0) << cunufft_last_error();
        arrays.fill_output(poison);
        faults::arm(faults::Site::allocation, 0, 1);
        EXPECT_EQ(client.execute(), 0) << cunufft_last_error();
        EXPECT_EQ(faults::disarm(), 0) << "execute allocated";
        EXPECT_LE(relative_error(arrays.output(), roomy.output), 1e-12);
        const int64_t concessions = client.info().concessions;
        EXPECT_EQ(concessions & ~CUNUFFT_CONCEDED_COPY, 0);
        EXPECT_TRUE(limit < roomy.info.bytes + 8 * problem.shape.points || concessions == 0);
        EXPECT_EQ(client.destroy(), 0);
      }

      // A native plan keeps its own copy, or fails.
      faults::limit_bytes(7 * problem.shape.points);
      Plan native(device(), problem.shape, tol);
      EXPECT_TRUE(refused(native.setpts(arrays), CUNUFFT_ERR_ALLOC, "out of memory"));
    }
  }
}

}  // namespace
}  // namespace cunufft::test
