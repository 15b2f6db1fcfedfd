// From run-time values to template arguments.
#pragma once

#include <type_traits>
#include <utility>

#include "device/arithmetic.hpp"

namespace cunufft {

/// Calls f with the one of the constants that equals `value`, in host or device code.
#ifdef __CUDACC__
#pragma nv_exec_check_disable
#endif
template <int... N, class F>
CUNUFFT_HOST_DEVICE void with_constant(int value, std::integer_sequence<int, N...>, F f) {
  static_cast<void>(((value == N && (f(std::integral_constant<int, N>{}), true)) || ...));
}

template <int Low, int High, class F>
void with_constant_in(int value, F f) {
  [&]<int... I>(std::integer_sequence<int, I...>) {
    with_constant(value, std::integer_sequence<int, Low + I...>{}, f);
  }
  (std::make_integer_sequence<int, High - Low + 1>{});
}

/// Calls f with a zero of that precision.
template <class F>
void with_precision(bool is_double, F f) {
  is_double ? f(0.0) : f(0.0F);
}

template <class F>
void with_dimension(int dim, F f) {
  with_constant_in<1, 3>(dim, f);
}

}  // namespace cunufft
