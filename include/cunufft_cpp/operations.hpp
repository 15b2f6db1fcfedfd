// What can be done to an Array or a View. cunufft_array.h has the details.
#pragma once

#include <vector>

#include "operand.hpp"

namespace cunufft {
inline namespace v1 {
namespace detail {

/// One end of a copy. A container or pointer takes the shape of the other.
template <class End, class Other>
cunufft_array describe_end([[maybe_unused]] const char* name, End& end, [[maybe_unused]] const Other& other) {
  if constexpr (is_placed<End>) {
    return detail::describe(end);
  } else {
    using E = Element<End>;
    const Place place = {CUNUFFT_DEVICE_HOST};
    Operand<Precision<E>>(end).checked(name, {other.shape(), is_complex<E>}, place, Access::read);
    return detail::describe(detail::address(end), other.shape(), place);
  }
}

template <class Placed>
void transform(Placed& array, int iflag, double scale) {
  static_assert(is_complex<Element<Placed>>, "an FFT needs a complex array: copy() converts a real one");
  static_assert(!std::is_const_v<Element<Placed>>, "an FFT overwrites its array");
  const cunufft_array described = detail::describe(array);
  check(cunufft_array_fft(&described, iflag, scale));
}

template <class... Sources>
using IfAnyPlaced = std::enable_if_t<(is_placed<Sources> || ...), int>;

}  // namespace detail

/// Copies in stream order, and converts between real and complex, where it keeps the real part. One of the
/// two may be a container or a pointer. With pageable host memory, such as a std::vector's, it waits.
template <class From, class To, detail::IfAnyPlaced<From, To> = 0>
void copy(const From& from, To&& to) {
  using Read = detail::Element<const From>;
  using Written = detail::Element<To>;
  static_assert(std::is_same_v<detail::Precision<Read>, detail::Precision<Written>>, "the precisions differ");
  static_assert(!std::is_const_v<Written>, "`to` is const");
  const cunufft_array source = detail::describe_end("from", from, to),
                      target = detail::describe_end("to", to, from);
  detail::check(cunufft_array_copy(&source, &target));
}

/// Transforms each image in place, with the sign -1 and no normalisation. Frequency 0 comes first.
template <class Placed, detail::IfAnyPlaced<Placed> = 0>
void fft(Placed&& array) {
  detail::transform(array, -1, 1);
}

/// Undoes fft(): the sign is +1, and the result is divided by the size of an image.
template <class Placed, detail::IfAnyPlaced<Placed> = 0>
void inverse_fft(Placed&& array) {
  const int64_t size = array.shape().image_size();
  detail::transform(array, +1, size > 0 ? 1 / static_cast<double>(size) : 1);
}

/// Each image's largest value, or largest modulus, and its first position. NaN beats all. It waits.
template <class Placed, detail::IfAnyPlaced<Placed> = 0>
std::vector<cunufft_maximum> maxima(const Placed& array) {
  const cunufft_array described = detail::describe(array);
  std::vector<cunufft_maximum> found(array.shape().batch > 0 ? static_cast<size_t>(array.shape().batch) : 0);
  detail::check(cunufft_array_maxima(&described, found.data()));
  return found;
}

/// Waits for all the work on the array's stream.
template <class Placed, detail::IfAnyPlaced<Placed> = 0>
void wait(const Placed& array) {
  const cunufft_array described = detail::describe(array);
  detail::check(cunufft_array_wait(&described));
}

}  // namespace v1
}  // namespace cunufft
