// cunufft::Array and cunufft_array.h, against direct sums and identities.
#include <limits>

#include "cpp/helpers.hpp"

namespace cunufft::test::cpp {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr Place host = {CUNUFFT_DEVICE_HOST};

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

}  // namespace
}  // namespace cunufft::test::cpp
