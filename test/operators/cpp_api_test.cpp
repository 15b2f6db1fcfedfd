// cunufft.hpp and cunufft_array.h, against direct sums and identities.
#include <vector_types.h>

#include <cmath>
#include <cunufft.hpp>
#include <limits>
#include <numbers>

#include "support/fixture.hpp"

namespace cunufft::test {
namespace {

using Reals = std::vector<double>;
constexpr double pi = std::numbers::pi, infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr Place host = {CUNUFFT_DEVICE_HOST};

Place here(cudaStream_t stream = nullptr) {
  const bool on_gpu = testing::WithParamInterface<Instance>::GetParam().device == Device::gpu;
  return {on_gpu ? 0 : CUNUFFT_DEVICE_HOST, stream};
}

/// The nearest of some numbers that both precisions hold exactly.
double coarse(double x) { return std::round(x * 0x1p20) * 0x1p-20; }

Values values(int64_t count) {
  Random random(1);
  Values drawn = draw_values(count, Precision::float64, random);
  for (Complex& z : drawn) z = {coarse(z.real()), coarse(z.imag())};
  return drawn;
}

Reals coordinates(int64_t count, uint64_t seed) {
  Random random(seed);
  Reals drawn = draw_uniform(count, -pi, pi, random);
  for (double& x : drawn) x = coarse(x);
  return drawn;
}

Values real_parts(Values all) {
  for (Complex& z : all) z = z.real();
  return all;
}

template <class E, class Source>
Array<E> upload(const Source& source, const Shape& shape, const Place& place = here()) {
  Array<E> array(shape, place);
  copy(std::vector<E>(source.begin(), source.end()), array);
  return array;
}

template <class E, class Source>
Array<E> upload(const Source& source) {
  return upload<E>(source, {std::ssize(source)});
}

template <class Placed>
Values download(const Placed& array) {
  std::vector<std::decay_t<decltype(*array.data())>> found(array.size());
  copy(array, found);
  return {found.begin(), found.end()};
}

testing::AssertionResult throws(const std::function<void()>& call, int status, const std::string& cause) {
  try {
    call();
  } catch (const Error& error) {
    const std::string message = error.what();
    if (error.status() == status && message.find(cause) != std::string::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "threw " << error.status() << " (" << message << ")";
  }
  return testing::AssertionFailure() << "did not throw";
}

#define EXPECT_REFUSED(call, status, cause) EXPECT_TRUE(throws([&] { call; }, CUNUFFT_ERR_##status, cause))

template <class F>
void in_both_precisions(F f) {
  f(0.0F, 1e-4);
  f(0.0, 1e-10);
}

/// out[row] = sum of term(row, column) in[column].
Values direct_sum(int64_t rows, const Values& in, const std::function<Complex(int64_t, int64_t)>& term) {
  Values out(rows);
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column = 0; column < std::ssize(in); ++column) out[row] += term(row, column) * in[column];
  }
  return out;
}

CUNUFFT_SUITE(OperatorsArray, each_device());

TEST_P(OperatorsArray, Moves) {
  const Values data = values(24);
  Array<Complex> first = upload<Complex>(data, {4, 3, 1, 2});
  const Complex* address = first.data();
  Array<Complex> second({5}, here());
  second = Array<Complex>(std::move(first));
  EXPECT_EQ(second.data(), address);
  EXPECT_EQ(second.shape(), (Shape{4, 3, 1, 2}));
  EXPECT_EQ(download(second), data);
  EXPECT_EQ(first.size(), 0);  // NOLINT(bugprone-use-after-move)
}

TEST_P(OperatorsArray, ResizingKeepsWhatComesFirst) {
  const Values data = values(24);
  Array<Complex> array = upload<Complex>(data, {4, 3, 1, 2});
  const Complex* address = array.data();
  array.resize({2, 6, 2});
  EXPECT_EQ(array.data(), address);
  array.resize({2, 6, 2, 3});
  EXPECT_EQ(download(array.image(0)), data);
  array.resize({5});
  EXPECT_REFUSED(array.resize({-1, -5}), SIZE, "-1 x -5 x 1 x 1");
  faults::arm(faults::Site::allocation, 0, 1);
  EXPECT_REFUSED(array.resize({6}), ALLOC, "96 bytes");
  faults::disarm();
  EXPECT_EQ(download(array), Values(data.begin(), data.begin() + 5));
  array.resize({});
  EXPECT_EQ(array.data(), nullptr);
}

TEST_P(OperatorsArray, CopiesOneImage) {
  Values data = values(21);
  const Array<Complex> from = upload<Complex>(data, {7, 1, 1, 3});
  Array<Complex> to = upload<Complex>(data, from.shape());
  copy(from.image(2), to.image(0));
  copy(data.data(), to.image(1));
  copy(to, to);
  std::rotate(data.begin(), data.begin() + 14, data.end());
  std::copy_n(data.begin(), 7, data.begin() + 14);
  EXPECT_EQ(download(to), data);
}

TEST_P(OperatorsArray, ConvertsWithinAndAcrossDevices) {
  in_both_precisions([]<class T>(T, double) {
    const Shape shape = {37, 5, 1, 3};
    const Values data = values(shape.size());
    for (const auto& [first, second] : {std::pair{here(), here()}, {here(), host}, {host, here()}}) {
      Array<std::complex<T>> complex = upload<std::complex<T>>(data, shape, first);
      Array<T> real(shape, second);
      copy(complex, real);
      EXPECT_EQ(download(real), real_parts(data));
      copy(real, complex);
      EXPECT_EQ(download(complex), real_parts(data));
    }
  });
}

TEST_P(OperatorsArray, FftIsTheDirectSumAndInverts) {
  in_both_precisions([]<class T>(T, double tol) {
    for (const Shape& n : {Shape{17}, {6, 5, 1, 3}, {4, 3, 5, 2}, {1, 7, 2, 2}, {3, 1, 4}, {1, 1, 1, 4}}) {
      const Values data = values(n.size());
      const Values exact = direct_sum(n.size(), data, [&](int64_t k, int64_t j) {
        double turns = 0;
        for (const int64_t length : {n.x, n.y, n.z}) {
          turns += 1.0 * (k % length) * (j % length) / length;
          k /= length, j /= length;
        }
        return k == j ? std::polar(1.0, -2 * pi * turns) : 0;
      });
      auto array = upload<std::complex<T>>(data, n);
      fft(array);
      EXPECT_LT(relative_error(download(array), exact), tol / 100);
      inverse_fft(array);
      EXPECT_LT(relative_error(download(array), data), tol / 100);
    }
  });
}

void expect_maxima(const std::vector<cunufft_maximum>& found, const Reals& heights, const Shape& n) {
  ASSERT_EQ(std::ssize(found), n.batch);
  auto image = heights.begin();
  for (const auto& [value, at] : found) {
    const auto highest = std::max_element(image, image + n.image_size());
    ASSERT_EQ(at[0] + n.x * (at[1] + n.y * at[2]), highest - image);
    ASSERT_TRUE(at[0] < n.x && at[1] < n.y);
    ASSERT_NEAR(value, *highest, 1e-6 * std::abs(*highest));
    image += n.image_size();
  }
}

TEST_P(OperatorsArray, MaximaOfLargeAndOfManyImages) {
  for (const Shape& n :
       {Shape{1, 1, 1, 3}, {5, 3, 2, 3001}, {1024, 1, 1, 2}, {41, 25, 1, 9}, {103, 101, 102}}) {
    const Values data = values(n.size());
    Reals negatives, moduli;
    for (const Complex z : data) negatives.push_back(-std::abs(z.real())), moduli.push_back(std::abs(z));
    in_both_precisions([&]<class T>(T, double) {
      expect_maxima(maxima(upload<T>(negatives, n)), negatives, n);
      expect_maxima(maxima(upload<std::complex<T>>(data, n)), moduli, n);
    });
  }
}

TEST_P(OperatorsArray, MaximaOfTiesAndOfWhatIsNotFinite) {
  constexpr int64_t n = 3000;
  Values data(3 * n, 1);
  data[1061] = data[1090] = data[2049] = {3, -4};
  data[n + 5] = infinity, data[n + 1500] = {infinity, not_a_number}, data[n + 2500] = not_a_number;
  data[2 * n + 7] = 1e200, data[2 * n + 2999] = {1e200, 1e200};
  const auto found = maxima(upload<Complex>(data, {n, 1, 1, 3}));
  EXPECT_EQ(found[0].position[0], 1061);
  EXPECT_EQ(found[1].position[0], 1500);
  EXPECT_TRUE(std::isnan(found[1].value));
  EXPECT_EQ(found[2].position[0], 2999);

  const cunufft_maximum lowest = maxima(upload<double>(Reals(n, -infinity)))[0];
  EXPECT_EQ(lowest.value, -infinity);
  EXPECT_EQ(lowest.position[0], 0);
}

TEST_P(OperatorsArray, EmptyArraysNeedNoWork) {
  Array<Complex> array({4, 4, 1, 0}, here());
  inverse_fft(array);
  EXPECT_TRUE(download(array).empty());
  EXPECT_TRUE(maxima(array).empty());
  array.resize({0, 4});
  EXPECT_REFUSED(maxima(array), SIZE, "0 x 4 x 1 x 1 has empty images");
}

TEST_P(OperatorsArray, NamesWhatItRefuses) {
  Array<double> array({4, 3}, here()), turned({3, 4}, here());
  EXPECT_REFUSED(copy(array, turned), COMBINATION, "from.shape = 4 x 3 x 1 x 1, but to.shape = 3 x 4");
  EXPECT_REFUSED(copy(Reals(11), array), SIZE, "from holds 11 values, but should hold 12");
  EXPECT_REFUSED(copy(array, static_cast<double*>(nullptr)), ARGUMENT, "to.data is null");
  EXPECT_REFUSED(copy(View(array.data(), {6}, here()), View(array.data() + 5, {6}, here())), COMBINATION,
                 "overlap");
  EXPECT_REFUSED(array.image(1), ARGUMENT, "index = 1");
  EXPECT_REFUSED(array.resize({int64_t{1} << 40, int64_t{1} << 40}), SIZE, "larger than any memory");
  EXPECT_REFUSED((Array<float>({1}, {9999})), CUDA, "gpu_device_id = 9999");

  const cunufft_array real = {array.data(), {2, 1, 1, 1}, CUNUFFT_ELEMENT_DOUBLE, here().device, nullptr};
  cunufft_array other = real;
  EXPECT_TRUE(refused(cunufft_array_wait(nullptr), CUNUFFT_ERR_ARGUMENT, "array is null"));
  EXPECT_TRUE(refused(cunufft_array_fft(&real, 1, 1), CUNUFFT_ERR_ARGUMENT, "array.element = 2"));
  EXPECT_TRUE(refused(cunufft_array_maxima(&real, nullptr), CUNUFFT_ERR_ARGUMENT, "maxima is null"));
  other.element = CUNUFFT_ELEMENT_COMPLEX_FLOAT;
  EXPECT_TRUE(refused(cunufft_array_copy(&real, &other), CUNUFFT_ERR_COMBINATION, "precision"));
  EXPECT_TRUE(refused(cunufft_array_fft(&other, 1, infinity), CUNUFFT_ERR_ARGUMENT, "scale = inf"));
  other.shape[1] = int64_t{1} << 31;
  EXPECT_TRUE(refused(cunufft_array_fft(&other, 1, 1), CUNUFFT_ERR_SIZE, "2147483648"));
  other.element = 0;
  EXPECT_TRUE(refused(cunufft_array_allocate(&other), CUNUFFT_ERR_ARGUMENT, "array.element = 0"));
  EXPECT_EQ(other.data, nullptr);
}

CUNUFFT_SUITE(OperatorsArrayStreams, gpu_only());

/// Queues some milliseconds of work that leaves the array as it was, to rounding.
void keep_busy(Array<Complex>& array) {
  for (int i = 0; i < 50; ++i) fft(array), inverse_fft(array);
}

TEST_P(OperatorsArrayStreams, CopiesAreOrderedBothWays) {
  const Stream first(device()), second(device());
  const Shape shape = {1024, 1024};
  const Values data = values(shape.size());
  Array<Complex> from = upload<Complex>(data, shape, here(first)), to(shape, here(second));
  keep_busy(from);
  fft(from);
  copy(from, to);
  inverse_fft(to);
  EXPECT_LT(relative_error(download(to), data), 1e-12) << "the copy ran before its source was written";
  keep_busy(to);
  copy(from, to);
  fft(from);
  inverse_fft(to);
  to.set_stream(first);
  EXPECT_LT(relative_error(download(to), data), 1e-12) << "the source was overwritten before the copy";
}

TEST_P(OperatorsArrayStreams, CopiesPinnedAndForeignDeviceMemory) {
  const Stream stream(device());
  const Values data = values(100);
  const Array<Complex> array = upload<Complex>(data, {100}, here(stream));
  const Memory foreign(device(), 100 * sizeof(double));
  copy(array, reinterpret_cast<double*>(foreign.at(0)));
  void* memory = nullptr;
  require(cudaMallocHost(&memory, 100 * sizeof(Complex)));
  auto* pinned = static_cast<Complex*>(memory);
  copy(View(reinterpret_cast<double*>(foreign.at(0)), {100}, here(stream)), pinned);
  wait(array);
  EXPECT_EQ(Values(pinned, pinned + 100), real_parts(data));
  require(cudaFreeHost(memory));
}

TEST_P(OperatorsArrayStreams, APlanRefusesAnArrayInAnotherPlace) {
  const Stream stream(device());
  v1::Plan<double> plan(1, 1, {8}, +1, 1, 1e-6);
  Array<double> x = upload<double>(coordinates(5, 1), {5}, here(stream));
  EXPECT_REFUSED(plan.setpts({x}), COMBINATION, "x is on device 0 and stream 0x");
  EXPECT_REFUSED(plan.setpts({Array<double>({5}, host)}), COMBINATION, "x is on the host device");
  plan.set_stream(stream);
  plan.setpts({x});
}

/// Points in 2D, and an image that has an even and an odd axis.
struct Scene {
  static constexpr int64_t nx = 8, ny = 5, count = 300;
  Reals x = coordinates(count, 1), y = coordinates(count, 2);

  Complex wave(int64_t kx, int64_t ky, int64_t j) const { return std::polar(1.0, kx * x[j] + ky * y[j]); }
  Complex wave(int64_t k, int64_t j) const { return wave(k % nx - nx / 2, k / nx - ny / 2, j); }
  Values type1(const Values& c) const {
    return direct_sum(nx * ny, c, [&](int64_t k, int64_t j) { return wave(k, j); });
  }
  Values type2(const Values& f) const {
    return direct_sum(count, f, [&](int64_t j, int64_t k) { return wave(k, j); });
  }
};
constexpr v1::Modes modes = {Scene::nx, Scene::ny};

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

CUNUFFT_SUITE(OperatorsCppSolver, each_device());

template <class T>
Solver<T> solver_of(const Scene& scene, double tol) {
  Solver<T> solver(2, modes, +1, 1, tol, CUNUFFT_NORMAL_AUTO, Options(here()));
  const Array<T> x = upload<T>(scene.x), y = upload<T>(scene.y);
  Array<T> weights(x.shape(), here());
  density_weights<T>(2, modes, {x, y}, 10, weights, Options(here()));
  solver.setpts({x, y}, weights);
  return solver;
}

TEST_P(OperatorsCppSolver, RecoversAnImage) {
  in_both_precisions([]<class T>(T, double tol) {
    using Z = std::complex<T>;
    const Scene scene;
    Solver<T> solver = solver_of<T>(scene, tol / 10);
    const Values truth = values(Scene::nx * Scene::ny);
    Array<Z> samples(solver.samples_shape(), here()), image(solver.image_shape(), here());
    solver.apply(CUNUFFT_APPLY_FORWARD, upload<Z>(truth), samples);
    EXPECT_LT(relative_error(download(samples), scene.type2(truth)), tol);
    SolveOptions options;
    options.tolerance = tol;
    EXPECT_EQ(solver.solve(samples, image, options).outcome, CUNUFFT_SOLVE_CONVERGED);
    EXPECT_LT(relative_error(download(image), truth), 30 * tol);
  });
}

TEST_P(OperatorsCppSolver, ReportsHowASolveEnded) {
  Solver<double> solver = solver_of<double>({}, 1e-8);
  const Array<Complex> samples = upload<Complex>(values(Scene::count));
  Array<Complex> image(solver.image_shape(), here());
  SolveOptions options;
  int sums = 0;
  options.context = &sums;
  options.sum_over_shares = [](void* context, void*, int64_t) { return ++*static_cast<int*>(context), 0; };
  const auto stopped =
      solver.solve(samples, image, options, [](int iteration, double) { return iteration == 2; });
  EXPECT_EQ(stopped.outcome, CUNUFFT_SOLVE_STOPPED);
  EXPECT_EQ(stopped.iterations, 2);
  EXPECT_GE(sums, 3);
  EXPECT_THROW(solver.solve(samples, image, options, [](int, double) -> bool { throw std::range_error(""); }),
               std::range_error);
  options.max_iterations = 1;
  try {
    solver.solve(samples, image, options);
    ADD_FAILURE() << "one iteration converged";
  } catch (const SolveError& error) {
    EXPECT_EQ(error.status(), CUNUFFT_ERR_NOT_CONVERGED);
    EXPECT_EQ(error.report().outcome, CUNUFFT_SOLVE_LIMIT);
  }
}

TEST_P(OperatorsCppSolver, NamesWhatItRefuses) {
  Solver<double> solver(2, modes, +1, 3, 1e-6, CUNUFFT_NORMAL_AUTO, Options(here()));
  const Array<double> x = upload<double>(coordinates(6, 1));
  Array<Complex> image(solver.image_shape(), here());
  EXPECT_REFUSED(solver.setpts({x, x}, Reals(5)), SIZE, "weights holds 5 values, but should hold 6");
  EXPECT_REFUSED(solver.setpts({x, x}, nullptr, image), SIZE, "maps holds 40 values, but should hold 120");
  EXPECT_REFUSED(solver.solve(image, image), ARGUMENT, "no points");
  EXPECT_REFUSED(solver.apply(CUNUFFT_APPLY_DIFFERENCE, image, image), SIZE, "out holds 40 values");
  EXPECT_REFUSED(solver.apply(9, image, image), ARGUMENT, "operation = 9");
}

}  // namespace
}  // namespace cunufft::test
