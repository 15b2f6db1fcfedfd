#include "array/elementwise.hpp"
#include "device/launch.cuh"

namespace cunufft {
namespace {

template <class T>
struct ToComplex {
  CUNUFFT_HOST_DEVICE void operator()(const T* from, Complex<T>* to) const { store(to, {*from, 0}); }
};

template <class T>
struct ToReal {
  CUNUFFT_HOST_DEVICE void operator()(const Complex<T>* from, T* to) const { *to = from->re; }
};

template <class T>
struct Scale {
  T factor;
  CUNUFFT_HOST_DEVICE void operator()(const Complex<T>* from, Complex<T>* to) const {
    store(to, load(from) * factor);
  }
};

template <class From, class To, class Operation>
struct OnElement {
  const From* from;
  To* to;
  Operation operation;
  CUNUFFT_HOST_DEVICE void operator()(int i, int) const { operation(from + i, to + i); }
};

/// for_each counts in ints, so a long array takes several.
template <class From, class To, class Operation>
void map(const Executor& executor, int64_t count, const From* from, To* to, Operation operation) {
  constexpr int64_t chunk = 1 << 30;
  for (int64_t first = 0; first < count; first += chunk) {
    for_each(executor, static_cast<int>(std::min(chunk, count - first)), 1,
             OnElement<From, To, Operation>{from + first, to + first, operation});
  }
}

}  // namespace

void convert_elements(const Executor& executor, const Images& from, const Images& to) {
  with_precision(from.is_double, [&]<class T>(T) {
    if (to.is_complex) {
      map(executor, from.count(), from.as<T>(), to.as<Complex<T>>(), ToComplex<T>{});
    } else {
      map(executor, from.count(), from.as<Complex<T>>(), to.as<T>(), ToReal<T>{});
    }
  });
}

void scale_elements(const Images& images, double scale) {
  with_precision(images.is_double, [&]<class T>(T) {
    Complex<T>* data = images.as<Complex<T>>();
    map(images.executor, images.count(), data, data, Scale<T>{static_cast<T>(scale)});
  });
}

}  // namespace cunufft
