// From run-time values to template arguments.
#pragma once

#include <type_traits>
#include <utility>

namespace cunufft {

/// Calls f with the first of the constants that is at least `value`, or else with the last.
template <int First, int... Rest, class F>
void with_constant(int value, F f) {
  if constexpr (sizeof...(Rest) > 0) {
    if (value > First) return with_constant<Rest...>(value, f);
  }
  f(std::integral_constant<int, First>{});
}

template <int Low, int High, class F>
void with_constant_in(int value, F f) {
  [&]<int... I>(std::integer_sequence<int, I...>) { with_constant<Low + I...>(value, f); }
  (std::make_integer_sequence<int, High - Low + 1>{});
}

template <class F>
void with_dimension(int dim, F f) {
  with_constant<1, 2, 3>(dim, f);
}

}  // namespace cunufft
