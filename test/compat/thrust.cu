// A client that passes Thrust's vectors, pointers and complex numbers to cunufft.hpp.
#include <thrust/complex.h>
#include <thrust/device_vector.h>

#include <cstdio>
#include <cunufft.hpp>

int main() {
  constexpr int skipped = 77;
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) return skipped;

  using Complex = thrust::complex<float>;
  const std::vector<float> points = {0.5F, -2};
  const std::vector<Complex> strengths = {{1, 2}, {-3, 1}};
  const thrust::device_vector<float> x(points);
  const thrust::device_vector<Complex> c(strengths);
  thrust::device_vector<Complex> f(std::vector<Complex>(16));

  cunufft::Plan<float> plan(1, 1, {16}, +1, 1, 1e-5);
  plan.setpts({x});
  plan.execute(c, f.data());

  cunufft::Array<Complex> array(plan.f_shape());
  std::vector<Complex> found(16);
  cunufft::copy(f, array);
  cunufft::copy(array, found);

  int wrong = 0;
  for (int k = -8; k < 8; ++k) {
    const Complex exact =
        strengths[0] * thrust::polar(1.0F, k * points[0]) + strengths[1] * thrust::polar(1.0F, k * points[1]);
    wrong += !(thrust::abs(found[k + 8] - exact) < 1e-3F);
  }
  std::printf("%d of 16 modes are wrong\n", wrong);
  return wrong == 0 ? 0 : 1;
}
