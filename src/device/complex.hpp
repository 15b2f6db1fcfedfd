// Complex numbers, and how they move through memory.
#pragma once

#include <vector_types.h>

#include <cmath>
#include <concepts>
#include <numbers>
#include <type_traits>

#include "device/arithmetic.hpp"

namespace cunufft {

/// Aligned like T, as callers' host arrays are. On a GPU, load() and store() move both parts at once.
template <class T>
struct Complex {
  T re, im;

  constexpr Complex& operator+=(Complex z) { return *this = {re + z.re, im + z.im}; }
  friend constexpr Complex operator+(Complex a, Complex b) { return a += b; }
  friend constexpr Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  friend constexpr Complex conj(Complex z) { return {z.re, -z.im}; }
  friend constexpr Complex times_i(Complex z) { return {-z.im, z.re}; }
  friend constexpr Complex operator*(Complex z, T s) { return {z.re * s, z.im * s}; }
  friend constexpr Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  template <class U>
  constexpr Complex<U> as() const {
    return {static_cast<U>(re), static_cast<U>(im)};
  }
};

// Code that serves real and complex data alike calls its type V: either T or Complex<T>.

template <class V>
inline constexpr bool is_complex = !std::floating_point<V>;

template <class V>
inline constexpr int part_count = is_complex<V> ? 2 : 1;

template <class V>
using RealOf = std::conditional_t<sizeof(V) == part_count<V> * sizeof(float), float, double>;

/// The same value in the precision U.
template <class U, class V>
constexpr auto converted(V value) {
  if constexpr (is_complex<V>) {
    return value.template as<U>();
  } else {
    return static_cast<U>(value);
  }
}

/// Part 0 is the real one.
template <class V>
constexpr RealOf<V> part_of(V value, int part) {
  if constexpr (is_complex<V>) {
    return part == 0 ? value.re : value.im;
  } else {
    return value;
  }
}

template <std::floating_point T>
constexpr T load(const T* from) {
  return *from;
}

template <std::floating_point T>
constexpr void store(T* to, T value) {
  *to = value;
}

template <class T>
using Pair = std::conditional_t<std::is_same_v<T, float>, float2, double2>;

template <class T>
CUNUFFT_HOST_DEVICE Complex<T> load(const Complex<T>* from) {
#ifdef __CUDA_ARCH__
  const Pair<T> pair = *reinterpret_cast<const Pair<T>*>(from);
  return {pair.x, pair.y};
#else
  return *from;
#endif
}

template <class T>
CUNUFFT_HOST_DEVICE void store(Complex<T>* to, Complex<T> z) {
#ifdef __CUDA_ARCH__
  *reinterpret_cast<Pair<T>*>(to) = {z.re, z.im};
#else
  *to = z;
#endif
}

/// exp(i pi x).
template <class T>
CUNUFFT_HOST_DEVICE Complex<T> cispi(T x) {
#ifdef __CUDA_ARCH__
  Complex<T> z;
  if constexpr (std::is_same_v<T, float>) {
    sincospif(x, &z.im, &z.re);
  } else {
    sincospi(x, &z.im, &z.re);
  }
  return z;
#else
  return Complex<double>{std::cos(std::numbers::pi * x), std::sin(std::numbers::pi * x)}.as<T>();
#endif
}

/// exp(i x).
CUNUFFT_HOST_DEVICE Complex<double> cis(double x) {
  Complex<double> z;
  sincos(x, &z.im, &z.re);
  return z;
}

}  // namespace cunufft
