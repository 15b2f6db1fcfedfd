// The model A of cunufft_solver.h: coil maps, and then a type 2. Coils are done a batch at a time.
#pragma once

#include "inverse/pointwise.hpp"
#include "inverse/toeplitz.hpp"

namespace cunufft {

template <class T>
class Model {
 public:
  /// For a type 2 with a transform for each coil.
  Model(const Request<T>& request, NormalForm wanted)
      : plan_(request), tol_(request.problem.tol), wanted_(wanted) {}

  /// Copies its arguments. Null weights or maps are 1.
  void set_points(const Coordinates& points, const T* weights, const Complex<T>* maps);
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
  void prepare(const Coordinates& points, const std::optional<ToeplitzSettings>& toeplitz);

  // These are on the batch's coil images.
  void to_coils(const Complex<T>* image, const BatchRange& range) const;
  void from_coils(Complex<T>* image, const BatchRange& range) const;
  void weighted_type1(const Complex<T>* samples, BatchRange range) const;

  const Complex<T>* maps_of(const BatchRange& range) const {
    return maps_.data() + int64_t{range.first} * pixels();
  }

  Plan<T> plan_;
  double tol_;  ///< As asked. The plan may have a finer one.
  NormalForm wanted_;
  Buffer<T> weights_;
  Buffer<Complex<T>> maps_, images_, samples_;
  std::optional<Toeplitz<T>> toeplitz_;
};

}  // namespace cunufft
