// The inverse NUFFT, against dense linear algebra.
#include <cunufft_solver.h>

#include <numbers>

#include "support/fixture.hpp"
#include "support/operator.hpp"
#include "support/scan.hpp"

namespace cunufft::test {
namespace {

using Matrix = std::vector<Values>;  ///< By columns.

Values times(const Matrix& matrix, const Values& x) {
  Values y(matrix[0].size());
  for (size_t k = 0; k < x.size(); ++k) {
    for (size_t j = 0; j < y.size(); ++j) y[j] += matrix[k][j] * x[k];
  }
  return y;
}

/// M^H W y, where the weights repeat; none are all 1.
Values adjoint_times(const Matrix& matrix, const Values& y, const Values& weights = {}) {
  Values x(matrix.size());
  for (size_t k = 0; k < x.size(); ++k) {
    for (size_t j = 0; j < y.size(); ++j)
      x[k] += std::conj(matrix[k][j]) * y[j] * (weights.empty() ? 1 : weights[j % weights.size()]);
  }
  return x;
}

/// Gauss-Jordan elimination by columns, which a positive definite matrix needs no pivoting for.
Values solved(Matrix matrix, Values b) {
  for (size_t pivot = 0; pivot < b.size(); ++pivot) {
    const Values column = matrix[pivot];
    const auto eliminate = [&](Values& target) {
      const Complex factor = target[pivot] / column[pivot];
      for (size_t j = 0; j < b.size(); ++j) target[j] = j == pivot ? factor : target[j] - factor * column[j];
    };
    std::ranges::for_each(matrix, eliminate);
    eliminate(b);
  }
  return b;
}

/// Calls cunufft_NAME or cunufftf_NAME, with pointers cast to what that takes.
#define BY_PRECISION(name, ...) (single ? cunufftf_##name(__VA_ARGS__) : cunufft_##name(__VA_ARGS__))

struct Any {
  const void* pointer;
  template <class T>
  operator T*() const {
    return static_cast<T*>(const_cast<void*>(pointer));
  }
};

struct Solver {
  Solver(const Case& shape, double tol, int normal, const cunufft_opts& opts) : single(shape.single()) {
    status = BY_PRECISION(solver_make, shape.dim(), shape.modes.data(), shape.iflag, shape.ntransf, tol,
                          normal, Any{&handle}, &opts);
  }
  Solver(const Solver&) = delete;
  ~Solver() {
    if (handle != nullptr) BY_PRECISION(solver_destroy, Any{handle});
  }

  int setpts(int64_t count, const Axes& x, const void* weights, const void* maps) const {
    return BY_PRECISION(solver_setpts, Any{handle}, count, Any{x[0]}, Any{x[1]}, Any{x[2]}, Any{weights},
                        maps);
  }
  int apply(int operation, const void* in, void* out) const {
    return BY_PRECISION(solver_apply, Any{handle}, operation, in, out);
  }
  int solve(const void* samples, void* image, const cunufft_solve_opts& opts) {
    return BY_PRECISION(solver_solve, Any{handle}, samples, image, &opts, &report);
  }

  bool single;
  void* handle = nullptr;
  int status;
  cunufft_solve_report report = {};
};

/// A small, non-square problem with its matrices written out.
struct Dense {
  Dense(Device device, const Case& shape) : device(device), shape(shape) {
    Random random(shape.seed);
    points = draw_points(shape, random);
    maps = draw_values(shape.ntransf * pixels, shape.precision, random);
    samples = draw_values(shape.ntransf * shape.points, shape.precision, random);
    image = draw_values(pixels, shape.precision, random);
    for (const double w : draw_uniform(shape.points, 0.5, 1.5, random))
      weights.emplace_back(static_cast<float>(w));
    for (int64_t k = 0; k < pixels; ++k) {
      Values &column = model.emplace_back(), &steps = differences.emplace_back(shape.dim() * pixels);
      std::vector<double> angles(shape.points);
      for (int64_t axis = 0, step = 1; axis < shape.dim(); step *= shape.modes[axis++]) {
        const int64_t n = shape.modes[axis], along = k / step % n, frequency = along - n / 2;
        for (int64_t j = 0; j < shape.points; ++j) angles[j] += shape.iflag * frequency * points[axis][j];
        if (along + 1 < n) steps[axis * pixels + k] = -1;
        if (along > 0) steps[axis * pixels + k - step] = 1;
      }
      for (int coil = 0; coil < shape.ntransf; ++coil) {
        for (const double angle : angles) column.push_back(maps[coil * pixels + k] * std::polar(1.0, angle));
      }
    }
  }

  Vector vector(const Values& values) const { return {device, shape.precision, false, values}; }
  cunufft_opts opts(const Choices& choices = {}) const { return to_opts(device, shape, choices); }

  /// The arrays are freed at once, since the solver has its own copies.
  int setpts(const Solver& solver) const {
    return solver.setpts(shape.points, StoredPoints(device, shape.precision, points, false).axes,
                         Vector(device, shape.precision, true, weights).data(), vector(maps).data());
  }

  Values apply(const Solver& solver, int operation, const Values& in, size_t outputs) const {
    Vector out = vector(Values(outputs));
    out.poison_all();
    EXPECT_EQ(solver.apply(operation, vector(in).data(), out.data()), CUNUFFT_SUCCESS)
        << cunufft_last_error();
    return out.read();
  }

  Values solution(double lambda, int regularizer) const {
    Matrix system;
    for (int64_t k = 0; k < pixels; ++k) {
      Values& column = system.emplace_back(adjoint_times(model, model[k], weights));
      const Values smoothing = adjoint_times(differences, differences[k]);
      for (int64_t j = 0; j < pixels; ++j)
        column[j] += lambda * (regularizer == 0 ? Complex(j == k) : smoothing[j]);
    }
    return solved(system, adjoint_times(model, samples, weights));
  }

  Device device;
  Case shape;
  int64_t pixels = shape.frequencies();
  Points points;
  Values weights, maps, samples, image;
  Matrix model, differences;
};

constexpr int forms[] = {CUNUFFT_NORMAL_TOEPLITZ, CUNUFFT_NORMAL_PAIR};

cunufft_solve_opts solve_opts(double lambda, double tolerance, int max_iterations = 200) {
  return {.lambda = lambda, .tolerance = tolerance, .max_iterations = max_iterations};
}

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
