// cunufft::Plan, against direct sums.
#include <vector_types.h>

#include "cpp/helpers.hpp"

namespace cunufft::test::cpp {
namespace {

CUNUFFT_SUITE(OperatorsCppPlan, each_device());

TEST_P(OperatorsCppPlan, TransformsArraysAndPointers) {
  in_both_precisions([]<class T>(T, double tol) {
    using Z = std::complex<T>;
    using Pair = std::conditional_t<std::is_same_v<T, float>, float2, double2>;
    const Scene scene;
    const Array<T> x = upload<T>(scene.x), y = upload<T>(scene.y);
    v1::Plan<T> made(1, 2, modes, +1, 1, tol, Options(here()));
    made.setpts({x, y});
    v1::Plan<T> plan = std::move(made);
    const Array<Z> c = upload<Z>(values(Scene::count));
    Array<Z> f(plan.f_shape(), plan.place());
    plan.execute(c, f);
    EXPECT_LT(relative_error(download(f), scene.type1(download(c))), 2 * tol);
    EXPECT_EQ(plan.info().dim, 2);

    plan = v1::Plan<T>(2, 2, modes, +1, 1, tol, Options(here()));
    plan.setpts({Scene::count, x.data(), y.data()});
    Array<Z> out(plan.c_shape(), plan.place());
    plan.execute(reinterpret_cast<Pair*>(out.data()), std::as_const(f).data());
    EXPECT_LT(relative_error(download(out), scene.type2(download(f))), 2 * tol);
  });
}

TEST_P(OperatorsCppPlan, AppliesTheAdjointWithAScaleAndAStride) {
  const Scene scene;
  Reals pairs;
  for (int j = 0; j < Scene::count; ++j) pairs.insert(pairs.end(), {scene.x[j], scene.y[j]});
  const Array<double> xy = upload<double>(pairs);
  Options options(here());
  options.point_stride = 2;
  options.scale = 0.5;
  v1::Plan<double> plan(2, 2, modes, -1, 1, 1e-10, options);
  plan.setpts({xy, xy.data() + 1});
  Values c = values(Scene::count);
  Array<Complex> f(plan.f_shape(), plan.place());
  plan.execute_adjoint(upload<Complex>(c), f);
  for (Complex& z : c) z *= 0.5;
  EXPECT_LT(relative_error(download(f), scene.type1(c)), 1e-9);
}

TEST_P(OperatorsCppPlan, KnowsTheArraysOfEachKind) {
  const Scene scene;
  const Reals c = coordinates(Scene::count, 3);
  const auto expect_sum = [&]<class E>(E, int kind, int64_t nx, auto term) {
    Options options(here());
    options.kind = kind;
    v1::Plan<double> plan(1, 2, modes, +1, 1, 1e-10, options);
    plan.setpts({upload<double>(scene.x), upload<double>(scene.y)});
    Array<E> f({nx, Scene::ny}, here());
    EXPECT_REFUSED(plan.execute(upload<Complex>(c), f), COMBINATION, "c is complex, but should be real");
    plan.execute(upload<double>(c), f);
    const Values exact = direct_sum(f.size(), {c.begin(), c.end()},
                                    [&](int64_t k, int64_t j) { return term(k % nx, k / nx, j); });
    EXPECT_LT(relative_error(download(f), exact), 1e-9) << "kind " << kind;
  };
  expect_sum(Complex{}, CUNUFFT_KIND_REAL, Scene::nx / 2 + 1,
             [&](int64_t kx, int64_t ky, int64_t j) { return scene.wave(kx, ky - Scene::ny / 2, j); });
  expect_sum(0.0, CUNUFFT_KIND_COSINE, Scene::nx, [&](int64_t kx, int64_t ky, int64_t j) {
    return std::cos(kx * scene.x[j]) * std::cos(ky * scene.y[j]);
  });
  expect_sum(0.0, CUNUFFT_KIND_SINE, Scene::nx, [&](int64_t kx, int64_t ky, int64_t j) {
    return std::sin((kx + 1) * scene.x[j]) * std::sin((ky + 1) * scene.y[j]);
  });
}

TEST_P(OperatorsCppPlan, Type3WithSharedAndOwnPoints) {
  const Reals x = coordinates(30, 1), s = coordinates(12, 2);
  const Array<double> sources = upload<double>(x), targets = upload<double>(s);
  v1::Plan<double> plan(3, 1, {}, +1, 2, 1e-10, Options(here()));
  const auto expect_sum = [&](const std::function<Complex(int64_t, int64_t)>& term) {
    const Values c = values(plan.c_shape().size());
    Array<Complex> f(plan.f_shape(), plan.place());
    plan.execute(upload<Complex>(c), f);
    EXPECT_LT(relative_error(download(f), direct_sum(f.size(), c, term)), 1e-9);
  };
  plan.setpts({sources}, {targets});
  EXPECT_EQ(plan.f_shape(), (Shape{12, 1, 1, 2}));
  expect_sum(
      [&](int64_t k, int64_t j) { return k / 12 == j / 30 ? std::polar(1.0, s[k % 12] * x[j % 30]) : 0; });
  plan.setpts_each({10, 20}, {sources.data()}, {7, 5}, {targets});
  EXPECT_EQ(plan.f_shape(), Shape{12});
  expect_sum([&](int64_t k, int64_t j) { return (k < 7) == (j < 10) ? std::polar(1.0, s[k] * x[j]) : 0; });
}

TEST_P(OperatorsCppPlan, ReportsTheSortAndTheFftThatItIsGiven) {
  const Scene scene;
  Options options(here());
  options.gpu_method = CUNUFFT_METHOD_GLOBAL_MEMORY;
  options.sort_engine = CUNUFFT_SORT_THRUST;
  options.fft_engine = CUNUFFT_FFT_CUFFT;
  v1::Plan<double> plan(1, 2, modes, +1, 1, 1e-6, options);
  plan.setpts({upload<double>(scene.x), upload<double>(scene.y)});
  EXPECT_EQ(plan.info().sort_engine, CUNUFFT_SORT_THRUST);
  EXPECT_EQ(plan.info().fft_engine, CUNUFFT_FFT_CUFFT);
  EXPECT_EQ(plan.info().concessions, 0);
}

TEST_P(OperatorsCppPlan, TakesCoordinatesOnlyInThePrecisionThatTheOptionsSay) {
  const Scene scene;
  const Array<double> x = upload<double>(scene.x), y = upload<double>(scene.y);
  Array<float> floats = upload<float>(scene.x);
  Options options(here());
  v1::Plan<float> plan(1, 2, modes, +1, 1, 1e-4, options);
  EXPECT_REFUSED(plan.setpts_double({x, y}), COMBINATION, "double_coordinates = 0");

  options.double_coordinates = 1;
  plan = v1::Plan<float>(1, 2, modes, +1, 1, 1e-4, options);
  EXPECT_REFUSED(plan.setpts({floats, floats}), COMBINATION, "double_coordinates = 1");
  EXPECT_REFUSED(plan.setpts_each({Scene::count}, {floats, floats}), COMBINATION, "as floats");
  EXPECT_REFUSED(v1::Solver<float>(2, modes, +1, 1, 1e-4, CUNUFFT_NORMAL_AUTO, options), COMBINATION,
                 "as floats");
  EXPECT_REFUSED(density_weights<float>(1, modes, {floats}, 1, floats, options), COMBINATION, "as floats");

  const Values c = values(Scene::count);
  Array<std::complex<float>> f(plan.f_shape(), plan.place());
  for (const bool each : {false, true}) {
    each ? plan.setpts_each_double({Scene::count}, {x, y}) : plan.setpts_double({x, y});
    plan.execute(upload<std::complex<float>>(c), f);
    EXPECT_LT(relative_error(download(f), scene.type1(c)), 2e-4);
  }
}

TEST_P(OperatorsCppPlan, NamesWhatItRefuses) {
  EXPECT_REFUSED(v1::Plan<double>(1, 2, {8}, +1, 1, 1e-6, Options(here())), SIZE, "modes[1] = 0");
  v1::Plan<double> plan(1, 2, modes, +1, 2, 1e-6, Options(here()));
  const Array<double> x = upload<double>(coordinates(6, 1));
  Array<Complex> c({6, 1, 1, 2}, here()), f(plan.f_shape(), here());
  plan.setpts({x, x});
  EXPECT_REFUSED(plan.execute(c.image(0), f), SIZE, "c holds 6 values, but should hold 12");
  EXPECT_REFUSED(plan.execute(c, std::as_const(f)), ARGUMENT, "f is const");
  EXPECT_REFUSED(plan.execute_adjoint(std::as_const(c), f), ARGUMENT, "c is const");
  EXPECT_REFUSED(plan.execute(nullptr, f), ARGUMENT, "c is null");
  f.resize({5, 8, 1, 2});
  EXPECT_REFUSED(plan.execute(c, f), SIZE, "f has the shape 5 x 8 x 1 x 2, but should have 8 x 5 x 1 x 2");

  EXPECT_REFUSED(plan.setpts({x, Reals(7)}), SIZE, "y holds 7 coordinates, but should hold 6");
  EXPECT_REFUSED(plan.execute(c, f), ARGUMENT, "no points");
  EXPECT_REFUSED(plan.setpts({x}), ARGUMENT, "y is null");
  EXPECT_REFUSED(plan.setpts({x.data(), x.data()}), ARGUMENT, "x is missing or has no size");
  EXPECT_REFUSED(plan.setpts({-1, x.data(), x.data()}), POINT_COUNT, "M = -1");
  EXPECT_REFUSED(plan.setpts_each({6}, {x, x}), SIZE, "M holds 1 counts, but ntransf = 2");
  EXPECT_REFUSED(plan.setpts_each({7, -1}, {x, x}), POINT_COUNT, "M[1] = -1");
  EXPECT_REFUSED(plan.setpts_each({2, 3}, {x, x}), SIZE, "x holds 6 coordinates, but should hold 5");
}

}  // namespace
}  // namespace cunufft::test::cpp
