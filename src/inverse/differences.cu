#include "device/launch.cuh"
#include "inverse/differences.hpp"

namespace cunufft {
namespace {

template <class T>
struct Forward {
  Differences differences;
  const Complex<T>* image;
  Complex<T>* out;

  CUNUFFT_HOST_DEVICE void operator()(int i, int) const {
    differences.for_each_axis(i, [&](int64_t offset, int step, bool, bool has_after) {
      store(out + offset + i, has_after ? load(image + i + step) - load(image + i) : Complex<T>{});
    });
  }
};

template <class T>
struct Adjoint {
  Differences differences;
  const Complex<T>* in;
  Complex<T>* image;

  CUNUFFT_HOST_DEVICE void operator()(int i, int) const {
    Complex<T> sum{};
    differences.for_each_axis(i, [&](int64_t offset, int step, bool has_before, bool has_after) {
      if (has_before) sum += load(in + offset + i - step);
      if (has_after) sum = sum - load(in + offset + i);
    });
    store(image + i, sum);
  }
};

}  // namespace

template <class T>
void Differences::forward(const Executor& executor, const Complex<T>* image, Complex<T>* out) const {
  for_each(executor, static_cast<int>(pixels_), 1, Forward<T>{*this, image, out});
}

template <class T>
void Differences::adjoint(const Executor& executor, const Complex<T>* in, Complex<T>* image) const {
  for_each(executor, static_cast<int>(pixels_), 1, Adjoint<T>{*this, in, image});
}

template void Differences::forward(const Executor&, const Complex<float>*, Complex<float>*) const;
template void Differences::forward(const Executor&, const Complex<double>*, Complex<double>*) const;
template void Differences::adjoint(const Executor&, const Complex<float>*, Complex<float>*) const;
template void Differences::adjoint(const Executor&, const Complex<double>*, Complex<double>*) const;

}  // namespace cunufft
