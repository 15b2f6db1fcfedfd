// The vector work of conjugate gradients on (N + lambda R) x = b. The caller supplies the products with N.
// Scalars stay on the device, and sums are in a fixed order, so that equal inputs take equal steps.
#pragma once

#include "device/buffer.hpp"
#include "inverse/differences.hpp"

namespace cunufft {

struct Scalars {
  double rhs_power, residual_power, image_power;  ///< Squared norms.
  double curvature;  ///< Of the latest direction p: p^H (N + lambda R) p / p^H p.
  double greatest_curvature;
  double alpha, beta;
  bool is_stuck;  ///< Whether that curvature was too small to take a step.
};

template <class T>
struct Regularizer {
  T lambda;
  bool is_difference;
  Differences differences;

  CUNUFFT_HOST_DEVICE Complex<T> at(const Complex<T>* image, int pixel) const {
    return (is_difference ? differences.normal_at(image, pixel) : load(image + pixel)) * lambda;
  }
};

template <class T>
class Iteration {
 public:
  Iteration(const Executor& executor, int pixels, const Regularizer<T>& regularizer, Complex<T>* x);

  Complex<T>* residual() const { return vectors_.data(); }
  Complex<T>* direction() const { return vectors_.data() + pixels_; }
  Complex<T>* product() const { return direction() + pixels_; }

  /// Needs b in residual() and, if there is a guess, N x in product(). Without one it clears x.
  void start(bool has_guess) const;

  /// Needs N direction() in product().
  void step() const;

  /// Waits for the device.
  Scalars read() const;

 private:
  template <class Step>
  void run(const Step& step) const;

  const Executor& executor_;
  int pixels_;
  Regularizer<T> regularizer_;
  Complex<T>* x_;
  Buffer<Complex<T>> vectors_;
  Buffer<std::array<double, 2>> partial_sums_;
  Buffer<Scalars> scalars_;
};

}  // namespace cunufft
