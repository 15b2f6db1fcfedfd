#include <cmath>

#include "../elements.cuh"
#include "arrays.hpp"
#include "device/launch.cuh"

namespace cunufft::calibration {
namespace {

template <class T>
struct Draw {
  T* out;
  int seed;

  __device__ void operator()(int i, int) const {
    out[i] = static_cast<T>((2 * perftest::random_uniform(seed, i) - 1) * perftest::pi);
  }
};

/// Adds |a - b|^2 and |b|^2 to `sums`.
template <class T>
__global__ void add_squares(const T* a, const T* b, int64_t count, double2* sums) {
  double2 sum{0, 0};
  for (int64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    const double reference = b[i], difference = a[i] - reference;
    sum.x += difference * difference;
    sum.y += reference * reference;
  }
  atomicAdd(&sums->x, sum.x);
  atomicAdd(&sums->y, sum.y);
}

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
  const Executor gpu{0};
  const Buffer<double2> on_gpu(gpu, 1);
  double2 sums{0, 0};
  check(cudaMemset(on_gpu.data(), 0, sizeof(sums)), "clearing a distance");
  launch(gpu, add_squares<T>, {dim3(256), loop_threads}, a, b, count, on_gpu.data());
  check(cudaMemcpy(&sums, on_gpu.data(), sizeof(sums), cudaMemcpyDeviceToHost), "reading a distance");
  return std::sqrt(sums.x / sums.y);
}

template Buffer<float> random_array(const Executor&, int, int);
template Buffer<double> random_array(const Executor&, int, int);
template double distance(const float*, const float*, int64_t);
template double distance(const double*, const double*, int64_t);

}  // namespace cunufft::calibration
