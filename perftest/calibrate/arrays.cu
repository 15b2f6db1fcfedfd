#include <curand_kernel.h>
#include <thrust/execution_policy.h>
#include <thrust/inner_product.h>

#include <numbers>

#include "arrays.hpp"
#include "device/launch.cuh"

namespace cunufft::calibration_run {
namespace {

template <class T>
struct Draw {
  T* out;
  int seed;

  __device__ void operator()(int i, int) const {
    curandStatePhilox4_32_10_t state;
    curand_init(seed, i, 0, &state);
    out[i] = static_cast<T>((2 * curand_uniform_double(&state) - 1) * std::numbers::pi);
  }
};

struct SquaredDifference {
  CUNUFFT_HOST_DEVICE double operator()(double a, double b) const { return (a - b) * (a - b); }
};

}  // namespace

template <class T>
Buffer<T> random_array(const Executor& executor, int count, int seed) {
  Buffer<T> array(executor, count);
  launch(executor, for_each_kernel<Draw<T>>, {dim3(ceil_div(count, loop_threads)), loop_threads}, count,
         {array.data(), seed});
  return array;
}

template <class T>
double distance(const T* a, const T* b, int64_t count) {
  return std::sqrt(
      thrust::inner_product(thrust::device, a, a + count, b, 0.0, std::plus<>(), SquaredDifference()) /
      thrust::inner_product(thrust::device, b, b + count, b, 0.0));
}

template Buffer<float> random_array(const Executor&, int, int);
template Buffer<double> random_array(const Executor&, int, int);
template double distance(const float*, const float*, int64_t);
template double distance(const double*, const double*, int64_t);

}  // namespace cunufft::calibration_run
