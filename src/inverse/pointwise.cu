#include "device/launch.cuh"
#include "inverse/pointwise.hpp"

namespace cunufft {
namespace {

template <class T>
struct ToCoils {
  const Complex<T>*maps, *image;
  Complex<T>* images;
  int64_t count;
  int coils;

  CUNUFFT_HOST_DEVICE void operator()(int i, int) const {
    const Complex<T> value = load(image + i);
    for (int64_t at = i; at < coils * count; at += count)
      store(images + at, maps != nullptr ? value * load(maps + at) : value);
  }
};

template <class T>
struct FromCoils {
  const Complex<T>*maps, *images;
  Complex<T>* image;
  int64_t count;
  int coils;
  bool adds;

  CUNUFFT_HOST_DEVICE void operator()(int i, int) const {
    Complex<T> sum = adds ? load(image + i) : Complex<T>{};
    for (int coil = 0; coil < coils; ++coil) {
      const Complex<T> value = load(images + coil * count + i);
      sum += maps != nullptr ? value * conj(load(maps + coil * count + i)) : value;
    }
    store(image + i, sum);
  }
};

template <class T>
struct Weigh {
  const T* weights;
  const Complex<T>* in;
  Complex<T>* out;
  int64_t count;

  CUNUFFT_HOST_DEVICE void operator()(int i, int transform) const {
    const Complex<T> value = in != nullptr ? load(in + transform * count + i) : Complex<T>{1, 0};
    store(out + transform * count + i, weights != nullptr ? value * weights[i] : value);
  }
};

template <class T>
struct RealParts {
  const Complex<T>* in;
  T factor;
  T* out;

  CUNUFFT_HOST_DEVICE void operator()(int i, int) const { out[i] = in[i].re * factor; }
};

template <class T>
struct Divide {
  Complex<T>* values;
  const Complex<T>* divisors;

  CUNUFFT_HOST_DEVICE void operator()(int i, int) const { values[i].re /= divisors[i].re; }
};

}  // namespace

template <class T>
void Pointwise<T>::to_coils(const Complex<T>* maps, const Complex<T>* image, Complex<T>* images,
                            int coils) const {
  for_each(executor, count, 1, ToCoils<T>{maps, image, images, count, coils});
}

template <class T>
void Pointwise<T>::from_coils(const Complex<T>* maps, const Complex<T>* images, Complex<T>* image, int coils,
                              bool adds) const {
  for_each(executor, count, 1, FromCoils<T>{maps, images, image, count, coils, adds});
}

template <class T>
void Pointwise<T>::weigh(const T* weights, const Complex<T>* in, Complex<T>* out, int batch) const {
  for_each(executor, count, batch, Weigh<T>{weights, in, out, count});
}

template <class T>
void Pointwise<T>::real_parts(const Complex<T>* in, T factor, T* out) const {
  for_each(executor, count, 1, RealParts<T>{in, factor, out});
}

template <class T>
void Pointwise<T>::divide(Complex<T>* values, const Complex<T>* divisors) const {
  for_each(executor, count, 1, Divide<T>{values, divisors});
}

template struct Pointwise<float>;
template struct Pointwise<double>;

}  // namespace cunufft
