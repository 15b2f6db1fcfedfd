#pragma once

#include <array>

namespace cunufft {

/// The order-zero prolate spheroidal wave function on [-1, 1], scaled to 1 at 0.
class Prolate {
 public:
  explicit Prolate(double bandwidth);
  long double operator()(long double x) const;

 private:
  static constexpr int terms = 36;           // Enough for 1e-19 up to a bandwidth of 16 pi.
  std::array<long double, terms> series_{};  // Coefficients of the Legendre polynomials P_0, P_2, ...
};

}  // namespace cunufft
