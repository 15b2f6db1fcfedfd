// What counts as an array, and as a real or complex element, with no header of CUDA's or Thrust's.
#pragma once

#include <iterator>
#include <type_traits>
#include <utility>

#include "../cunufft_array.h"

namespace cunufft {
inline namespace v1 {
namespace detail {

template <class T>
inline constexpr bool is_real = std::is_same_v<T, float> || std::is_same_v<T, double>;

/// The argument for T's precision.
template <class T, class Single, class Double>
constexpr auto pick([[maybe_unused]] Single for_float, [[maybe_unused]] Double for_double) {
  if constexpr (std::is_same_v<T, float>) {
    return for_float;
  } else {
    return for_double;
  }
}

// The type of an element's parts: of a real, of std::complex and thrust::complex, and of float2 and double2.
template <class E>
auto part(const E&) -> std::enable_if_t<is_real<E>, E>;
template <class E>
auto part(const E& z) -> std::enable_if_t<sizeof(E) == 2 * sizeof(z.imag()), decltype(z.real())>;
template <class E>
auto part(const E& z) -> std::enable_if_t<sizeof(E) == 2 * sizeof(z.y), decltype(z.x)>;

template <class E>
using Precision = std::decay_t<decltype(detail::part(std::declval<E>()))>;

template <class E>
inline constexpr bool is_complex = sizeof(E) != sizeof(Precision<E>);

template <class E>
constexpr int element_code() {
  static_assert(is_real<Precision<E>>, "an element is a float, a double, or a complex pair of either");
  return is_complex<E> ? pick<Precision<E>>(CUNUFFT_ELEMENT_COMPLEX_FLOAT, CUNUFFT_ELEMENT_COMPLEX_DOUBLE)
                       : pick<Precision<E>>(CUNUFFT_ELEMENT_FLOAT, CUNUFFT_ELEMENT_DOUBLE);
}

// The address in a raw pointer, in a fancy one, and of a container's first element.
template <class E>
E* raw(E* pointer) {
  return pointer;
}
template <class Pointer>
auto raw(const Pointer& pointer) -> decltype(detail::raw(pointer.get())) {
  return pointer.get();
}

template <class Source, class = void>
inline constexpr bool is_container = false;
template <class Source>
inline constexpr bool is_container<Source, std::void_t<decltype(std::data(std::declval<Source&>())),
                                                       decltype(std::size(std::declval<Source&>()))>> = true;

template <class Source, std::enable_if_t<is_container<Source>, int> = 0>
auto address(Source& container) -> decltype(detail::raw(std::data(container))) {
  return detail::raw(std::data(container));
}
template <class Source, std::enable_if_t<!is_container<Source>, int> = 0>
auto address(Source& pointer) -> decltype(detail::raw(pointer)) {
  return detail::raw(pointer);
}

/// Const if the source can only be read.
template <class Source>
using Element = std::remove_pointer_t<decltype(detail::address(std::declval<Source&>()))>;

}  // namespace detail
}  // namespace v1
}  // namespace cunufft
