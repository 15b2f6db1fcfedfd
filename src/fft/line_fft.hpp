// An FFT along one axis that reads and writes only a band of frequencies, wherever that is stored. cuFFT can
// skip lines only on one axis, and never a part of a line. These passes skip both on every axis, and take the
// padding, the deconvolution and a convolution's product in their stride.
#pragma once

#include <utility>

#include "device/buffer.hpp"
#include "device/complex.hpp"

namespace cunufft {

/// A line is transformed in two steps, each of them one of these lengths.
using LineRadices = std::integer_sequence<int, 8, 12, 16, 20, 24, 32>;

/// Those of the shortest line of at least `length` cells, as even as can be; zeros if it is too long.
template <int... Radices>
constexpr std::array<int, 2> radices_covering(int length, std::integer_sequence<int, Radices...>) {
  std::array<int, 2> best = {};
  for (const int a : {Radices...}) {
    for (const int b : {Radices...}) {
      if (a <= b && a * b >= length && (best[0] == 0 || a * b <= best[0] * best[1])) best = {a, b};
    }
  }
  return best;
}

/// The least length from `length` on that LineFft has, or 0.
constexpr int line_length(int length) {
  const auto radices = radices_covering(length, LineRadices{});
  return radices[0] * radices[1];
}

/// The frequencies from -negative to positive - 1 of one axis, and where they are among its `size` places.
struct StoredBand {
  int negative = 0, positive = 1, size = 1;
  int zero_at = 0, wrap = 0;  ///< What is added to a frequency from 0 on, and below 0.

  static constexpr StoredBand whole(int size) { return {0, size, size}; }
  static constexpr StoredBand wrapped(int negative, int positive, int size) {
    return {negative, positive, size, 0, size};
  }
  static constexpr StoredBand ascending(int negative, int positive) {
    return {negative, positive, negative + positive, negative, negative};
  }

  constexpr int count() const { return negative + positive; }
  constexpr int index(int frequency) const { return frequency + (frequency < 0 ? wrap : zero_at); }

  /// Of the i-th of `length` cells in FFT order. Below -negative, the band lacks it.
  constexpr int frequency(int i, int length) const { return i < positive ? i : i - length; }
};

/// A batch of arrays, of which only the bands are of use.
template <class T>
struct BandedArray {
  Complex<T>* data;
  std::array<StoredBand, 3> bands;
  /// If not null, multiply each value that is read or written. For each axis, by |frequency|.
  std::array<T*, 3> factors = {};
};

/// For a GPU.
template <class T>
class LineFft {
 public:
  LineFft(const Executor& executor, int axis, int length);

  /// `from` and `to` have the same frequencies along the other axes, and are one array or do not overlap.
  /// With a `spectrum`, of one whole grid, the transform is multiplied by it and transformed back.
  void operator()(const BandedArray<T>& from, const BandedArray<T>& to, int batch, int sign,
                  const T* spectrum = nullptr) const;

  int64_t bytes() const { return twiddles_.bytes(); }

 private:
  const Executor& executor_;
  int axis_;
  std::array<int, 2> radices_;
  Buffer<Complex<T>> twiddles_;
};

}  // namespace cunufft
