// What the tests of cunufft.hpp share: data, copies, direct sums and a check of exceptions.
#pragma once

#include <cmath>
#include <cunufft.hpp>
#include <numbers>

#include "support/fixture.hpp"

// Apart from the other tests, whose helpers have some of these names.
namespace cunufft::test::cpp {

using Reals = std::vector<double>;
inline constexpr double pi = std::numbers::pi;

inline Place here(cudaStream_t stream = nullptr) {
  const bool on_gpu = testing::WithParamInterface<Instance>::GetParam().device == Device::gpu;
  return {on_gpu ? 0 : CUNUFFT_DEVICE_HOST, stream};
}

/// The nearest of some numbers that both precisions hold exactly.
inline double coarse(double x) { return std::round(x * 0x1p20) * 0x1p-20; }

inline Values values(int64_t count) {
  Random random(1);
  Values drawn = draw_values(count, Precision::float64, random);
  for (Complex& z : drawn) z = {coarse(z.real()), coarse(z.imag())};
  return drawn;
}

inline Reals coordinates(int64_t count, uint64_t seed) {
  Random random(seed);
  Reals drawn = draw_uniform(count, -pi, pi, random);
  for (double& x : drawn) x = coarse(x);
  return drawn;
}

inline Values real_parts(Values all) {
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

inline testing::AssertionResult throws(const std::function<void()>& call, int status,
                                       const std::string& cause) {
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
inline Values direct_sum(int64_t rows, const Values& in,
                         const std::function<Complex(int64_t, int64_t)>& term) {
  Values out(rows);
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column = 0; column < std::ssize(in); ++column) out[row] += term(row, column) * in[column];
  }
  return out;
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
inline constexpr v1::Modes modes = {Scene::nx, Scene::ny};

}  // namespace cunufft::test::cpp
