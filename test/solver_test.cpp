// The inverse NUFFT, against dense linear algebra.
#include <numbers>

#include "support/scan.hpp"
#include "support/solver.hpp"

namespace cunufft::test {
namespace {

class Solves : public DeviceTest {
 protected:
  static Case small_case() {
    const std::array<Modes, 3> modes = {{{31}, {8, 5}, {3, 4, 5}}};
    return {.type = 2,
            .modes = modes.at(GetParam().dim - 1),
            .precision = GetParam().precision,
            .points = 90,
            .iflag = -1,
            .ntransf = 3};
  }
  static double tol() { return GetParam().precision == Precision::float32 ? 1e-5 : 1e-11; }
};
INSTANTIATE_TEST_SUITE_P(, Solves, testing::ValuesIn(each_kind({2})), testing::PrintToStringParamName());

TEST_P(Solves, OperatorsMatchTheirMatricesAndAdjoints) {
  const Dense dense(device(), small_case());
  const Values &x = dense.image, &y = dense.samples;
  for (const int form : forms) {
    const Solver solver(dense.shape, tol(), form, dense.opts({.upsampfac = 2, .max_batch = 2}));
    const Values dx = dense.apply(solver, CUNUFFT_APPLY_DIFFERENCE, x, dense.shape.dim() * x.size());
    const Values z(y.begin(), y.begin() + std::ssize(dx)),
        dhz = dense.apply(solver, CUNUFFT_APPLY_DIFFERENCE_ADJOINT, z, x.size());
    const double rounding = dense.shape.single() ? 1e-6 : 2e-15;
    EXPECT_LT(relative_error(dx, times(dense.differences, x)), rounding);
    EXPECT_LT(relative_error(dhz, adjoint_times(dense.differences, z)), rounding);
    EXPECT_NEAR(dot(dx, z), dot(x, dhz), rounding * norm(dx) * norm(z));

    ASSERT_EQ(dense.setpts(solver), CUNUFFT_SUCCESS) << cunufft_last_error();
    const Values ax = dense.apply(solver, CUNUFFT_APPLY_FORWARD, x, y.size()),
                 ahwy = dense.apply(solver, CUNUFFT_APPLY_ADJOINT, y, x.size());
    EXPECT_LT(relative_error(ax, times(dense.model, x)), tol());
    EXPECT_LT(relative_error(ahwy, adjoint_times(dense.model, y, dense.weights)), tol());
    Values wy = y;
    for (size_t j = 0; j < y.size(); ++j) wy[j] *= dense.weights[j % dense.weights.size()];
    EXPECT_NEAR(dot(ax, wy), dot(x, ahwy), rounding * norm(ax) * norm(wy));
    EXPECT_LT(relative_error(dense.apply(solver, CUNUFFT_APPLY_NORMAL, x, x.size()),
                             adjoint_times(dense.model, times(dense.model, x), dense.weights)),
              2 * tol())
        << "form " << form;
  }
}

TEST_P(Solves, MatchADenseSolve) {
  const Dense dense(device(), small_case());
  for (const int regularizer : {CUNUFFT_REGULARIZER_IDENTITY, CUNUFFT_REGULARIZER_DIFFERENCE}) {
    cunufft_solve_opts opts = solve_opts(40, tol());
    opts.regularizer = regularizer;
    const Values exact = dense.solution(opts.lambda, regularizer);
    for (const int form : forms) {
      Solver solver(dense.shape, tol(), form, dense.opts());
      ASSERT_EQ(dense.setpts(solver), CUNUFFT_SUCCESS);
      for (const int use_guess : {0, 1}) {
        Vector image = dense.vector(dense.image);
        opts.use_guess = use_guess;
        if (use_guess == 0) image.poison_all();
        ASSERT_EQ(solver.solve(dense.vector(dense.samples).data(), image.data(), opts), CUNUFFT_SUCCESS)
            << cunufft_last_error();
        EXPECT_EQ(solver.report.outcome, CUNUFFT_SOLVE_CONVERGED);
        EXPECT_EQ(solver.report.normal, form);
        EXPECT_LE(solver.report.residual, tol());
        // The condition number is below 30.
        EXPECT_LT(relative_error(image.read(), exact), 30 * tol())
            << "form " << form << ", regularizer " << regularizer;
      }
    }
  }
}

// Large enough for the line FFT, and for sums of several blocks.
TEST_P(Solves, ToeplitzMatchesThePairOnLargerImages) {
  Case shape = small_case();
  shape.modes = std::array<Modes, 3>{{{200}, {47, 64}, {32, 29, 31}}}.at(shape.dim() - 1);
  shape.points = 3000;
  shape.ntransf = 1;
  Random random(3);
  const StoredPoints points(device(), shape.precision, draw_points(shape, random), true);
  const Values x = draw_values(shape.frequencies(), shape.precision, random);
  std::vector<Values> results;
  for (const int form : forms) {
    const Solver solver(shape, 10 * tol(), form,
                        to_opts(device(), {.shape = shape, .scale = 0.5, .interleaved = true}));
    ASSERT_EQ(solver.setpts(shape.points, points.axes, nullptr, nullptr), CUNUFFT_SUCCESS);
    const Vector in(device(), shape.precision, false, x), out(device(), shape.precision, false, x);
    ASSERT_EQ(solver.apply(CUNUFFT_APPLY_NORMAL, in.data(), out.data()), CUNUFFT_SUCCESS);
    results.push_back(out.read());
  }
  EXPECT_LT(relative_error(results[0], results[1]), 20 * tol());
}

TEST_P(Solves, DensityWeightsAreEachPointsShareOfThePeriod) {
  // A lattice at the Nyquist rate whose spacing along x swells and shrinks smoothly.
  Case shape = small_case();
  shape.modes = std::array<Modes, 3>{{{40}, {24, 10}, {16, 6, 7}}}.at(shape.dim() - 1);
  Modes counts = shape.modes;
  counts[0] *= 3;
  const int64_t count = 3 * shape.frequencies();
  Points points(shape.dim());
  Values shares;
  for (int64_t j = 0; j < count; ++j) {
    for (int64_t axis = 0, rest = j; axis < shape.dim(); rest /= counts[axis++])
      points[axis].push_back(2 * std::numbers::pi * (rest % counts[axis]) / counts[axis]);
    shares.emplace_back((1 + 0.5 * std::cos(points[0][j])) / count);
    points[0][j] += 0.5 * std::sin(points[0][j]);
  }
  const StoredPoints x(device(), shape.precision, points, false);
  const Vector weights(device(), shape.precision, true, Values(count));
  const cunufft_opts opts = to_opts(device(), shape);
  const bool single = shape.single();
  ASSERT_EQ(BY_PRECISION(density_weights, shape.dim(), shape.modes.data(), count, Any{x.axes[0]},
                         Any{x.axes[1]}, Any{x.axes[2]}, 10, Any{weights.data()}, &opts),
            CUNUFFT_SUCCESS);
  EXPECT_LT(relative_error(weights.read(), shares), 0.01 * shape.dim());
}

}  // namespace
}  // namespace cunufft::test
