// The steps of the inverse problem that touch each value once. An image has fewer than 2^31 values.
#pragma once

#include "device/complex.hpp"
#include "device/executor.hpp"

namespace cunufft {

template <class T>
struct Pointwise {
  const Executor& executor;
  int count;  ///< Values in one array. Those of a batch follow each other.

  /// images[coil] = maps[coil] image. A null map is 1.
  void to_coils(const Complex<T>* maps, const Complex<T>* image, Complex<T>* images, int coils) const;

  /// The adjoint of that, which is added to the image if `adds`.
  void from_coils(const Complex<T>* maps, const Complex<T>* images, Complex<T>* image, int coils,
                  bool adds) const;

  /// out[t] = weights in[t], which may be in place. Null weights are 1, and so is a null `in`.
  void weigh(const T* weights, const Complex<T>* in, Complex<T>* out, int batch) const;

  void real_parts(const Complex<T>* in, T factor, T* out) const;

  /// Divides real values, held as complex ones, by others.
  void divide(Complex<T>* values, const Complex<T>* divisors) const;
};

}  // namespace cunufft
