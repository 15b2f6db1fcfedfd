// F^H W F for a type 2 F is a convolution of the modes with t[d] = sum_j w_j exp(-s i d . x_j), which is a
// type 1 of the weights. On a grid that holds every difference d of two modes it is a cyclic one.
#pragma once

#include "pipeline/plan.hpp"
#include "planner/normal.hpp"

namespace cunufft {

template <class T>
class Toeplitz {
 public:
  /// `request` is that of the type 2, with its points still alive. Null weights are 1.
  Toeplitz(const Request<T>& request, const ToeplitzSettings& settings, const T* weights);

  /// In place.
  void apply(Complex<T>* images, int count) const;

 private:
  static Buffer<T> spectrum_of(const Request<T>& request, const Problem& type1, const T* weights);

  const Executor& executor_;
  Buffer<T> spectrum_;  ///< Real, since t is Hermitian.
  ModeStage<T> stage_;
};

}  // namespace cunufft
