// How type 3 becomes spreading and an inner type 2. With sources x = C + x' and targets t = D + t',
//
//   t . x = D . x' + t' . x' + t . C.
//
// The first term is a factor for each source and the last a factor for each target. For the middle one,
// x' is spread to coarse cells h apart; their Fourier series at t' h, over the kernel's transform, is the
// sum.
#pragma once

#include "device/complex.hpp"
#include "kernel/kernel.hpp"
#include "points/point_set.hpp"

namespace cunufft {

/// A point x has the factor exp(i slope . (x - origin)), over spectrum((x - centre) scale) along each axis
/// if `deconvolves`. All of it is worked out in double.
struct FactorRule {
  std::array<double, 3> slope = {}, origin = {};
  bool deconvolves = false;
  Folding folding = {};
  KernelSpectrum spectrum = {};
};

/// The Complex<T> factors of the points order[0], order[1], ...; for a null `order`, in the caller's order.
template <class T>
Buffer<std::byte> make_factors(const Executor& executor, const Coordinates& coordinates,
                               const uint32_t* order, const FactorRule& rule);

}  // namespace cunufft
