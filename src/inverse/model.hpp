// The model A of cunufft_solver.h: coil maps, and then a type 2. Coils are done a batch at a time.
#pragma once

#include <cunufft_solver.h>

#include "inverse/pointwise.hpp"
#include "inverse/toeplitz.hpp"

namespace cunufft {

enum class NormalForm {
  automatic = CUNUFFT_NORMAL_AUTO,
  toeplitz = CUNUFFT_NORMAL_TOEPLITZ,
  pair = CUNUFFT_NORMAL_PAIR,
};

template <class T>
class Model {
 public:
  /// For a type 2 with a transform for each coil.
  Model(const Request<T>& request, NormalForm wanted) : plan_(request), wanted_(wanted) {}

  /// Copies its arguments. Null weights or maps are 1.
  void set_points(const Coordinates<T>& points, const T* weights, const Complex<T>* maps);
  void drop_points();
  bool has_points() const { return plan_.has_points(); }

  void forward(const Complex<T>* image, Complex<T>* samples) const;
  void weighted_adjoint(const Complex<T>* samples, Complex<T>* image) const;
  void normal(const Complex<T>* image, Complex<T>* out) const;

  NormalForm form() const { return toeplitz_ ? NormalForm::toeplitz : NormalForm::pair; }
  const Executor& executor() const { return plan_.executor(); }
  const Problem& problem() const { return plan_.problem(); }
  int pixels() const { return static_cast<int>(volume(problem().modes)); }

 private:
  void prepare_toeplitz();

  // These are on the batch's coil images.
  void to_coils(const Complex<T>* image, const Part& part) const;
  void from_coils(Complex<T>* image, const Part& part) const;
  void weighted_type1(const Complex<T>* samples, Part part) const;

  const Complex<T>* maps_of(const Part& part) const { return maps_.data() + int64_t{part.first} * pixels(); }

  Plan<T> plan_;
  NormalForm wanted_;
  Buffer<T> weights_;
  Buffer<Complex<T>> maps_, images_, samples_;
  std::optional<Toeplitz<T>> toeplitz_;
};

}  // namespace cunufft
