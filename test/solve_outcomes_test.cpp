// How a solve ends: on hard systems, at its limits, and with bad input.
#include "support/scan.hpp"
#include "support/solver.hpp"

namespace cunufft::test {
namespace {

class SolveOutcomes : public DeviceTest {
 protected:
  int solve(const Dense& dense, const cunufft_solve_opts& opts, int form = CUNUFFT_NORMAL_AUTO) {
    Solver solver(dense.shape, 1e-12, form, dense.opts());
    EXPECT_EQ(dense.setpts(solver), CUNUFFT_SUCCESS);
    const Vector x = dense.vector(dense.image);
    const int status = solver.solve(dense.vector(dense.samples).data(), x.data(), opts);
    image = x.read();
    ended = solver.report;
    return status;
  }

  static constexpr Case (*usual)() = [] {
    return Case{.type = 2, .modes = {6, 5}, .points = 60, .ntransf = 2};
  };
  Values image;
  cunufft_solve_report ended = {};
};
INSTANTIATE_TEST_SUITE_P(, SolveOutcomes, testing::ValuesIn(each_device()),
                         testing::PrintToStringParamName());

// Undersampled spokes make the system singular, with a norm that the centre raises far above the other
// eigenvalues.
TEST_P(SolveOutcomes, TheToeplitzOperatorIsAsGoodAsThePairAtAnyTolerance) {
  struct Scan {
    Modes modes;
    int spokes;
  };
  for (const auto& [modes, spokes] : on_gpu() ? std::vector<Scan>{{{256, 256}, 64}, {{128, 128, 128}, 8000}}
                                              : std::vector<Scan>{{{128, 128}, 32}}) {
    const Case shape = {.type = 2,
                        .modes = modes,
                        .precision = Precision::float32,
                        .points = 2 * modes[0] * spokes,
                        .iflag = -1};
    const StoredPoints points(device(), shape.precision, radial_points(modes, spokes), false);
    const Values truth = smooth_image(modes);
    const Vector image(device(), shape.precision, false, truth),
        found(device(), shape.precision, false, truth),
        samples(device(), shape.precision, false, Values(shape.points));
    Plan scanner(device(), shape, 1e-6);
    ASSERT_EQ(scanner.setpts(shape.points, points.axes) + scanner.execute(samples.data(), image.data()), 0);
    for (const double tol : {1e-2, 1e-3}) {
      const auto error_by = [&](int form) {
        Solver solver(shape, tol, form, to_opts(device(), shape));
        EXPECT_EQ(solver.setpts(shape.points, points.axes, nullptr, nullptr), CUNUFFT_SUCCESS);
        EXPECT_EQ(solver.solve(samples.data(), found.data(), solve_opts(0, 0, 30)), CUNUFFT_SUCCESS);
        return relative_error(found.read(), truth);
      };
      const double pair = error_by(CUNUFFT_NORMAL_PAIR), toeplitz = error_by(CUNUFFT_NORMAL_TOEPLITZ);
      EXPECT_LE(std::max(toeplitz, error_by(CUNUFFT_NORMAL_AUTO)), 1.05 * pair);
      report(describe(shape) + format(" tol %g: pair %.4f, Toeplitz %.4f", tol, pair, toeplitz));
    }
  }
}

TEST_P(SolveOutcomes, ZeroDataGivesAZeroImage) {
  Case none = usual();
  none.points = 0;
  for (Dense dense : {Dense(device(), usual()), Dense(device(), none)}) {
    std::ranges::fill(dense.samples, 0);
    cunufft_solve_opts opts = solve_opts(0, 1e-6);
    opts.use_guess = 1;
    for (const int form : forms) {
      EXPECT_EQ(solve(dense, opts, form), CUNUFFT_SUCCESS);
      EXPECT_EQ(ended.outcome, CUNUFFT_SOLVE_ZERO_DATA);
      EXPECT_EQ(ended.residual, 0);
      EXPECT_EQ(image, Values(dense.pixels));
    }
  }
}

TEST_P(SolveOutcomes, TheLimitIsAFailureOnlyWithATolerance) {
  const Dense dense(device(), usual());
  EXPECT_TRUE(refused(solve(dense, solve_opts(0, 1e-9, 3)), CUNUFFT_ERR_NOT_CONVERGED, "after 3 iterations"));
  const Values third = image;
  EXPECT_EQ(solve(dense, solve_opts(0, 0, 3)), CUNUFFT_SUCCESS);
  EXPECT_EQ(ended.outcome, CUNUFFT_SOLVE_LIMIT);
  EXPECT_EQ(ended.iterations, 3);
  EXPECT_LT(relative_error(image, third), 1e-12);

  Values rhs = adjoint_times(dense.model, dense.samples, dense.weights);
  EXPECT_NEAR(ended.residual,
              relative_error(adjoint_times(dense.model, times(dense.model, image), dense.weights), rhs),
              1e-10);
}

TEST_P(SolveOutcomes, ProgressSeesEachIterationAndCanStop) {
  std::vector<double> seen;
  cunufft_solve_opts opts = solve_opts(1, 1e-9);
  opts.context = &seen;
  opts.progress = [](void* context, int iteration, double residual) {
    auto& all = *static_cast<std::vector<double>*>(context);
    EXPECT_EQ(iteration, std::ssize(all));
    all.push_back(residual);
    return static_cast<int>(iteration == 4);
  };
  EXPECT_EQ(solve(Dense(device(), usual()), opts), CUNUFFT_SUCCESS);
  EXPECT_EQ(ended.outcome, CUNUFFT_SOLVE_STOPPED);
  ASSERT_EQ(seen.size(), 5);
  EXPECT_EQ(seen.front(), 1);
  EXPECT_EQ(seen.back(), ended.residual);
}

TEST_P(SolveOutcomes, ASingularSystemConvergesOrSaysSo) {
  Case few = usual();
  few.points = 4;
  Dense dense(device(), few);
  for (const int form : forms) {
    // The data is in the matrix's range, so the iteration finds the image of least norm.
    EXPECT_EQ(solve(dense, solve_opts(0, 1e-8), form), CUNUFFT_SUCCESS);
    EXPECT_LT(relative_error(image, dense.solution(1e-7, CUNUFFT_REGULARIZER_IDENTITY)), 1e-5);
  }
  dense.weights[1] = -1;
  EXPECT_TRUE(refused(solve(dense, solve_opts(0, 1e-8)), CUNUFFT_ERR_SINGULAR, "singular"));
  EXPECT_EQ(ended.outcome, CUNUFFT_SOLVE_SINGULAR);
  EXPECT_TRUE(std::isfinite(norm(image) + ended.residual));
}

TEST_P(SolveOutcomes, NanIsNeverSilent) {
  for (int place = 0; place < 5; ++place) {
    Dense dense(device(), usual());
    Values* const arrays[] = {&dense.samples, &dense.weights, &dense.maps, &dense.image};
    place < 4 ? void((*arrays[place])[7] = NAN) : void(dense.points[1][7] = INFINITY);
    cunufft_solve_opts opts = solve_opts(1, 1e-6);
    opts.use_guess = place == 3;
    EXPECT_TRUE(refused(solve(dense, opts), CUNUFFT_ERR_NOT_FINITE, "NaN")) << place;
    EXPECT_EQ(ended.outcome, CUNUFFT_SOLVE_NOT_FINITE);
  }
}

TEST_P(SolveOutcomes, AnImageThatOverflowsIsNotASolution) {
  Case shape = usual();
  shape.precision = Precision::float32;
  Dense dense(device(), shape);
  for (Complex& value : dense.maps) value *= 1e-10;
  for (Complex& value : dense.samples) value *= 1e31;
  EXPECT_TRUE(refused(solve(dense, solve_opts(0, 1e-3)), CUNUFFT_ERR_NOT_FINITE, "overflowed"));
}

TEST_P(SolveOutcomes, DensityWeightsTakeOnlyThePlaceFromTheOptionsAndLimitTheirGrid) {
  const Vector x(device(), Precision::float64, true, Values(1)),
      weight(device(), Precision::float64, true, Values(1));
  cunufft_opts opts = to_opts(device(), usual());
  opts.gpu_method = CUNUFFT_METHOD_SHARED_MEMORY;
  opts.gpu_binsizex = opts.gpu_binsizey = 1024;
  const auto weigh = [&](int64_t side) {
    const int64_t modes[] = {side, side};
    return cunufft_density_weights(2, modes, 1, Any{x.data()}, Any{x.data()}, nullptr, 1, Any{weight.data()},
                                   &opts);
  };
  EXPECT_EQ(weigh(8), CUNUFFT_SUCCESS);
  EXPECT_TRUE(refused(weigh(40'000), CUNUFFT_ERR_GRID_TOO_LARGE, "2^32 an x-y plane"));
}

TEST_P(SolveOutcomes, BadArgumentsAreNamed) {
  const Dense dense(device(), usual());
  Case ordered = usual();
  ordered.modeord = 1;
  EXPECT_TRUE(refused(Solver(ordered, 1e-6, 0, to_opts(device(), ordered)).status, CUNUFFT_ERR_COMBINATION,
                      "modeord = 1"));
  EXPECT_TRUE(refused(Solver(usual(), 1e-6, 3, dense.opts()).status, CUNUFFT_ERR_ARGUMENT, "normal = 3"));
  EXPECT_TRUE(refused(Solver({.modes = {1 << 16, 1 << 15}}, 1e-6, 0, dense.opts()).status, CUNUFFT_ERR_SIZE,
                      "pixels"));

  Solver solver(usual(), 1e-6, 0, dense.opts());
  const Vector x = dense.vector(dense.image), y = dense.vector(dense.samples);
  EXPECT_TRUE(refused(solver.solve(y.data(), x.data(), {}), CUNUFFT_ERR_ARGUMENT, "setpts"));
  EXPECT_EQ(solver.report.outcome, CUNUFFT_SOLVE_FAILED);
  EXPECT_TRUE(refused(solver.setpts(0, {}, nullptr, nullptr), CUNUFFT_ERR_ARGUMENT, "maps is null"));
  ASSERT_EQ(dense.setpts(solver), CUNUFFT_SUCCESS);
  EXPECT_TRUE(refused(solver.apply(5, x.data(), y.data()), CUNUFFT_ERR_ARGUMENT, "operation = 5"));
  EXPECT_TRUE(
      refused(solver.apply(CUNUFFT_APPLY_NORMAL, x.data(), x.data()), CUNUFFT_ERR_COMBINATION, "overlap"));
  EXPECT_TRUE(
      refused(solver.solve(y.data(), x.data(), solve_opts(-1, 0)), CUNUFFT_ERR_ARGUMENT, "lambda = -1"));
  EXPECT_TRUE(
      refused(solver.solve(y.data(), x.data(), {.sum_over_shares = [](void*, void*, int64_t) { return 7; }}),
              CUNUFFT_ERR_RANK, "returned 7"));
  EXPECT_TRUE(refused(cunufft_destroy(Any{solver.handle}), CUNUFFT_ERR_PLAN, "never made"));
}

TEST_P(SolveOutcomes, AFailedAllocationLeaksNothingAndFallsBackOrFails) {
  const Dense dense(device(), usual());
  const Values exact = dense.solution(1, CUNUFFT_REGULARIZER_IDENTITY);
  bool has_struck = true;
  for (int nth = 0; has_struck; ++nth) {
    Solver solver(dense.shape, 1e-8, CUNUFFT_NORMAL_TOEPLITZ, dense.opts(on_a_grid));
    const Vector x = dense.vector(dense.image), y = dense.vector(dense.samples);
    faults::arm(faults::Site::allocation, nth, 1);
    int status = dense.setpts(solver);
    if (status == CUNUFFT_SUCCESS) status = solver.solve(y.data(), x.data(), solve_opts(1, 1e-8));
    has_struck = faults::disarm() > 0;
    if (status == CUNUFFT_SUCCESS) {
      EXPECT_LT(relative_error(x.read(), exact), 1e-6);
    } else {
      EXPECT_TRUE(refused(status, CUNUFFT_ERR_ALLOC, "out of memory"));
    }
  }
}

}  // namespace
}  // namespace cunufft::test
