// Small arithmetic that host and device code share.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#ifdef __CUDACC__
#define CUNUFFT_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define CUNUFFT_HOST_DEVICE inline
#endif

#ifdef __CUDA_ARCH__
#define CUNUFFT_UNROLL _Pragma("unroll")
#define CUNUFFT_NO_UNROLL _Pragma("unroll 1")
#else
#define CUNUFFT_UNROLL
#define CUNUFFT_NO_UNROLL
#endif

namespace cunufft {

inline constexpr int warp_size = 32;

/// Sizes along x, y and z; 1 along unused axes.
using Extents = std::array<int, 3>;

constexpr int64_t volume(const Extents& n) { return int64_t{n[0]} * n[1] * n[2]; }

/// The same for sizes that have not been checked against overflow.
constexpr double real_volume(const Extents& n) { return 1.0 * n[0] * n[1] * n[2]; }

template <class Integer>
constexpr Integer ceil_div(Integer a, std::type_identity_t<Integer> b) {
  return a / b + (a % b > 0);
}

template <class Integer>
constexpr Integer round_up(Integer a, std::type_identity_t<Integer> b) {
  return ceil_div(a, b) * b;
}

/// i mod n, for 0 <= i < 2 n.
constexpr int wrap(int i, int n) {
  const auto same = static_cast<unsigned>(i), lower = static_cast<unsigned>(i - n);
  return static_cast<int>(lower < same ? lower : same);
}

/// Divides non-negative ints by a fixed number with one multiplication and one shift.
class Divisor {
 public:
  constexpr explicit Divisor(int value = 1)
      : value_(value),
        shift_(31 + static_cast<int>(std::bit_width(static_cast<unsigned>(value - 1)))),
        reciprocal_(static_cast<uint32_t>(ceil_div(uint64_t{1} << shift_, value))) {}

  constexpr int value() const { return value_; }
  constexpr int quotient(int i) const {
    return static_cast<int>(uint64_t{reciprocal_} * static_cast<uint32_t>(i) >> shift_);
  }
  constexpr int floor(int i) const { return quotient(i) * value_; }
  constexpr int remainder(int i) const { return i - floor(i); }

 private:
  int value_, shift_;
  uint32_t reciprocal_;
};

}  // namespace cunufft
