// The spreading function and its Fourier transform, in the forms that per-point code evaluates.
#pragma once

#include <cmath>
#include <type_traits>

#include "device/arithmetic.hpp"
#include "kernel/shape.hpp"

namespace cunufft {

/// The semicircle kernel at x = distance / radius, in a form that does not cancel. It is rarely used and
/// long, so it stays out of line.
template <class T>
#ifdef __CUDACC__
__host__ __device__
    __noinline__
#endif
        T
        semicircle(T beta, T distance, T radius) {
  const T x = distance / radius, square = x * x;
  return square > 1 ? 0 : std::exp(-beta * square / (1 + std::sqrt(1 - square)));
}

/// A point touches `width` cells along each axis. With z in [-1, 1) its place between two cells, the
/// k-th of them lies k + (1 - width - z) / 2 cells away, and its weight is a polynomial in z: piece k.
template <class T>
struct KernelWeights {
  /// These reach the rounding error of T for every width that can use it.
  static constexpr int terms = std::is_same_v<T, float> ? 8 : 14;

  alignas(16) T pieces[max_width][terms];  ///< By ascending power; zero past the width.
  int width;
  bool by_formula;
  T beta;

  CUNUFFT_HOST_DEVICE T formula(int k, T z) const {
    return semicircle(beta, T(2 * k + 1 - width) - z, T(width));
  }

  CUNUFFT_HOST_DEVICE T piece(int k, T z) const {
    T sum = pieces[k][terms - 1];
    CUNUFFT_UNROLL
    for (int i = terms - 2; i >= 0; --i) sum = sum * z + pieces[k][i];
    return sum;
  }

  CUNUFFT_HOST_DEVICE T operator()(int k, T z) const { return by_formula ? formula(k, z) : piece(k, z); }

  /// Pieces k and width - 1 - k for the price of one: they mirror each other in z.
  CUNUFFT_HOST_DEVICE void mirrored_pieces(int k, T z, T& near, T& far) const {
    const T square = z * z;
    T even = pieces[k][terms - 2], odd = pieces[k][terms - 1];
    CUNUFFT_UNROLL
    for (int i = terms - 4; i >= 0; i -= 2) {
      even = even * square + pieces[k][i];
      odd = odd * square + pieces[k][i + 1];
    }
    near = even + z * odd;
    far = even - z * odd;
  }
};

/// The kernel's Fourier transform at f cycles a cell, |f| <= 1/2: a Chebyshev series in 8 f^2 - 1.
struct KernelSpectrum {
  static constexpr int terms = 28;
  double series[terms];

  CUNUFFT_HOST_DEVICE double operator()(double frequency) const {
    const double x = 8 * frequency * frequency - 1;
    double next = 0, after = 0;
    CUNUFFT_UNROLL
    for (int i = terms - 1; i > 0; --i) {
      const double current = 2 * x * next + (series[i] - after);
      after = next;
      next = current;
    }
    return x * next + (series[0] - after);
  }
};

template <class T>
struct Kernel {
  KernelWeights<T> weights;
  KernelSpectrum spectrum;
};

/// Fits a kernel, or recalls a recent fit.
template <class T>
Kernel<T> fit_kernel(const KernelShape& shape);

}  // namespace cunufft
