// Long axes, and sizes past 2^31. The suite Large needs a GPU to itself.
#include "support/direct_sum.hpp"
#include "support/fixture.hpp"

namespace cunufft::test {
namespace {

constexpr int64_t gib = int64_t{1} << 30;
constexpr int64_t two_to_31 = int64_t{1} << 31;

/// A type 1 or 2 with no large array on the host: its input is zero but for a sample of the last transform's
/// values, and a sample of that transform's outputs is read back. Only the points that are sampled are
/// distinct, unless there are few enough to draw them all.
class SparseProblem {
 public:
  SparseProblem(Device device, const Case& shape, int64_t samples = 1024)
      : shape_(shape),
        value_bytes_(2 * shape.real_bytes()),
        coordinates_(device, shape.dim() * shape.points * shape.real_bytes()),
        input_(device, shape.ntransf * shape.inputs() * value_bytes_),
        output_(device, shape.ntransf * shape.outputs() * value_bytes_) {
    Random random(shape.seed);
    const std::vector<int64_t> inputs = draw_indices(shape.inputs(), samples, random);
    outputs_ = draw_indices(shape.outputs(), samples, random);
    outputs_.back() = shape.outputs() - 1;
    const Points points = place_points(shape.type == 1 ? inputs : outputs_, random);
    const Points modes = frequencies_at(shape, shape.type == 1 ? outputs_ : inputs);

    const Values values = draw_values(std::ssize(inputs), shape.precision, random);
    input_.fill(0, shape.ntransf * shape.inputs() * value_bytes_, std::byte{0});
    for (size_t index = 0; index < inputs.size(); ++index) {
      input_.write(last_transform(shape.inputs(), inputs[index]), pack({values[index]}, shape.precision));
    }
    Case one = shape;
    one.ntransf = 1;
    exact_ = shape.type == 1 ? sum_waves(one, points, values, modes) : sum_waves(one, modes, values, points);
  }

  /// Runs the plan, and checks it against `bound`.
  void check(Plan& plan, double bound) {
    SCOPED_TRACE(describe(shape_));
    output_.fill(0, shape_.ntransf * shape_.outputs() * value_bytes_, poison);
    ASSERT_EQ(plan.status(), CUNUFFT_SUCCESS) << cunufft_last_error();
    ASSERT_EQ(plan.setpts(shape_.points, axes()), CUNUFFT_SUCCESS) << cunufft_last_error();
    std::byte *c = input_.at(0), *f = output_.at(0);
    if (shape_.type == 2) std::swap(c, f);
    ASSERT_EQ(plan.execute(c, f), CUNUFFT_SUCCESS) << cunufft_last_error();
    Values sampled;
    for (const int64_t index : outputs_) sampled.push_back(read(last_transform(shape_.outputs(), index)));
    EXPECT_LE(relative_error(sampled, exact_), bound) << describe(plan.info());
    // An offset that wrapped would put the last transform's values in an earlier one.
    for (int64_t transform = 0; transform + 1 < shape_.ntransf; ++transform) {
      ASSERT_EQ(read((transform * shape_.outputs() + outputs_.back()) * value_bytes_), Complex())
          << transform;
    }
  }

  Axes axes() const {
    Axes axes{};
    for (int axis = 0; axis < shape_.dim(); ++axis) axes[axis] = coordinates_.at(coordinate(axis, 0));
    return axes;
  }

 private:
  Points place_points(const std::vector<int64_t>& indices, Random& random) {
    const bool all = shape_.points <= 10'000'000;
    Case drawn = shape_;
    if (!all) drawn.points = std::ssize(indices);
    Points points = draw_points(drawn, random);
    if (!all) coordinates_.fill(0, coordinate(shape_.dim(), 0), std::byte{0x3f});
    for (int axis = 0; axis < shape_.dim(); ++axis) {
      const int64_t run = all ? drawn.points : 1;
      for (int64_t first = 0; first < drawn.points; first += run) {
        coordinates_.write(coordinate(axis, all ? 0 : indices[first]),
                           pack(&points[axis][first], run, shape_.precision));
      }
    }
    return all ? subset(points, indices) : points;
  }

  int64_t coordinate(int axis, int64_t index) const {
    return (axis * shape_.points + index) * shape_.real_bytes();
  }
  int64_t last_transform(int64_t length, int64_t index) const {
    return ((shape_.ntransf - 1) * length + index) * value_bytes_;
  }
  Complex read(int64_t offset) const {
    return unpack(output_.read(offset, value_bytes_), shape_.precision)[0];
  }

  Case shape_;
  int64_t value_bytes_;
  Memory coordinates_, input_, output_;
  std::vector<int64_t> outputs_;
  Values exact_;
};

CUNUFFT_SUITE(LongAxis, each_device());

TEST_P(LongAxis, KeepsTheFloorOfEachPrecision) {
  for (const Precision precision : both_precisions) {
    for (const int type : {1, 2}) {
      for (const Modes& modes : {Modes{300'000}, Modes{3, on_gpu() ? 200'000 : 20'000}}) {
        const Case shape = {.type = type, .modes = modes, .precision = precision};
        const double tol = error_floor(shape, static_cast<double>(modes.back()));
        Plan plan(device(), shape, tol, on_a_grid);
        SparseProblem(device(), shape, 400).check(plan, tol);
      }
    }
  }
}

// A launch has at most 65535 blocks along y.
TEST_P(LongAxis, OfTransforms) {
  for (const int type : {1, 2, 3}) {
    const Problem problem({.type = type, .modes = {4}, .points = 6, .targets = 5, .ntransf = 66'000});
    for (Choices choices : all_methods(device())) {
      choices.max_batch = problem.shape.ntransf;
      expect_none(fault_in(run(device(), problem, 1e-4, choices), problem, worst_case_factor * 1e-4));
    }
  }
}

class Large : public DeviceTest {
 protected:
  void TearDown() override {
    cunufft_release_caches();
    DeviceTest::TearDown();
  }

  static int64_t free_bytes() {
    size_t free = 0, total = 0;
    require(cudaDeviceSynchronize());
    require(cudaMemGetInfo(&free, &total));
    return static_cast<int64_t>(free);
  }

  /// Checks types 1 and 2 in single precision with each of `methods`.
  /// Skips the test unless `needed` bytes are free.
  static void check_both_types(int64_t needed, Case shape, double tol, const std::vector<Choices>& methods,
                               int64_t least_cells_held = 0) {
    if (free_bytes() < needed) GTEST_SKIP() << "Needs " << needed / gib << " GiB of GPU memory";
    shape.precision = Precision::float32;
    for (const int type : {1, 2}) {
      shape.type = type;
      SparseProblem problem(device(), shape);
      for (const Choices& choices : methods) {
        Plan plan(device(), shape, tol, choices);
        problem.check(plan, tol);
        const cunufft_plan_info info = plan.info();
        EXPECT_GE(info.batch_size * info.fine_grid[0] * info.fine_grid[1] * info.fine_grid[2],
                  least_cells_held);
      }
      cunufft_release_caches();
    }
  }

  static std::vector<Choices> grid_methods_with(double upsampfac, int max_batch = 0) {
    std::vector<Choices> methods = grid_methods(device());
    for (Choices& choices : methods) {
      choices.upsampfac = upsampfac;
      choices.max_batch = max_batch;
    }
    return methods;
  }
};
INSTANTIATE_TEST_SUITE_P(, Large, testing::ValuesIn(gpu_only()), testing::PrintToStringParamName());

TEST_P(Large, SinglePrecisionHoldsAtAnySize) {
  for (const Modes& modes : {Modes{100'000'000}, Modes{4096, 4096}}) {
    check_both_types(12 * gib, {.modes = modes, .points = 100'000}, 3e-6, {{}, on_a_grid});
  }
}

TEST_P(Large, GridPast32Bits) {
  check_both_types(44 * gib, {.modes = {672, 672, 672}, .points = 50'000}, 1e-3, grid_methods_with(2),
                   two_to_31);
}

TEST_P(Large, ModesPast32Bits) {
  check_both_types(74 * gib, {.modes = {1296, 1296, 1296}, .points = 50'000}, 1e-1,
                   {{.method = CUNUFFT_METHOD_REGISTER_WINDOW, .upsampfac = 1.18}}, two_to_31);
}

TEST_P(Large, BatchOfGridsPast32Bits) {
  check_both_types(48 * gib, {.modes = {1024, 1024}, .points = 2000, .ntransf = 520}, 1e-3,
                   grid_methods_with(2, 520), two_to_31);
}

TEST_P(Large, OffsetsOfStrengthsPast32Bits) {
  check_both_types(24 * gib, {.modes = {256, 256}, .points = 4'300'000, .ntransf = 501}, 1e-3,
                   grid_methods_with(0));
}

TEST_P(Large, OffsetsOfModesPast32Bits) {
  check_both_types(30 * gib, {.modes = {2048, 2048}, .points = 2000, .ntransf = 514}, 1e-3, {on_a_grid});
}

TEST_P(Large, MorePointsThanOneSortTakes) {
  check_both_types(8 * gib, {.modes = {2000, 2000}, .points = 90'000'001}, 1e-3, {{}, on_a_grid});
}

TEST_P(Large, TheMostPoints) {
  check_both_types(76 * gib, {.modes = {1000}, .points = two_to_31 - 1}, 1e-3, {{}});
}

TEST_P(Large, AGridThatFitsNoGpuIsAnError) {
  const Problem ordinary({.modes = {8, 8, 8}});
  const Arrays arrays(device(), ordinary);
  expect_accurate(ordinary, 1e-6, on_a_grid);
  const int64_t before = free_bytes();
  Plan plan(device(), {.modes = {1200, 1200, 1200}}, 1e-12, {.method = 1, .upsampfac = 2});
  EXPECT_TRUE(refused(plan.status() != 0 ? plan.status() : plan.setpts(arrays), CUNUFFT_ERR_ALLOC, "bytes"));
  EXPECT_LT(before - free_bytes(), gib / 16);
  expect_accurate(ordinary, 1e-6, on_a_grid);
}

TEST_P(Large, AFullGpuLowersTheBatchAndTheUpsampling) {
  const Case shape = {.type = 2, .modes = {160, 160, 160}, .points = 5000, .ntransf = 4};
  if (free_bytes() < 4 * gib) GTEST_SKIP() << "Needs 4 GiB of GPU memory";
  SparseProblem problem(device(), shape);
  const int64_t twice_upsampled = 8 * shape.frequencies() * 16;
  {
    Plan loads_the_kernels(device(), shape, 1e-6, on_a_grid);
    problem.check(loads_the_kernels, 1e-6);
  }
  cunufft_release_caches();
  const Memory others(device(), free_bytes() - twice_upsampled * 9 / 10);

  Plan forced(device(), shape, 1e-6, {.method = CUNUFFT_METHOD_REGISTER_WINDOW, .upsampfac = 2});
  EXPECT_TRUE(refused(forced.setpts(shape.points, problem.axes()), CUNUFFT_ERR_ALLOC));
  Plan automatic(device(), shape, 1e-6, on_a_grid);
  problem.check(automatic, 1e-6);
}

TEST_P(Large, MemoryStaysFlatAndCachesCanBeReleased) {
  const auto cycle = [&](int times) {
    for (const int type : {1, 2, 3}) {
      const Problem problem({.type = type, .modes = {128, 100}, .points = 3000});
      const Arrays arrays(device(), problem);
      for (int time = 0; time < times; ++time) {
        Plan plan(device(), problem.shape, 1e-6, on_a_grid);
        EXPECT_EQ(plan.setpts(arrays), CUNUFFT_SUCCESS);
        expect_none(fault_in(run(plan, arrays), problem, 1e-6));
      }
    }
    return free_bytes();
  };
  const int64_t warm = cycle(3);
  EXPECT_LT(warm - cycle(200), gib / 128);

  // The pool may keep a destroyed plan's memory, but only until it is asked for it.
  const Case shape = {.modes = {4096, 4096}};
  {
    Plan plan(device(), shape, 1e-6, on_a_grid);
    SparseProblem(device(), shape).check(plan, 1e-6);
  }
  EXPECT_EQ(cunufft_release_caches(), CUNUFFT_SUCCESS);
  EXPECT_LT(warm - free_bytes(), gib / 16);
}

}  // namespace
}  // namespace cunufft::test
