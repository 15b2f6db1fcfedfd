#include "inverse/model.hpp"

#include "device/error.hpp"

namespace cunufft {
namespace {

/// The products that the making of a Toeplitz matrix must pay for itself in.
constexpr double expected_products = 20;

template <class V>
Buffer<V> copy_of(const Executor& executor, const V* values, int64_t count) {
  Buffer<V> copy(executor, values != nullptr ? count : 0);
  executor.copy(copy.data(), values, copy.bytes());
  return copy;
}

}  // namespace

template <class T>
void Model<T>::drop_points() {
  plan_.drop_points();
  toeplitz_.reset();
  weights_ = {};
  maps_ = {};
  images_ = {};
  samples_ = {};
}

template <class T>
void Model<T>::set_points(const Coordinates<T>& points, const T* weights, const Complex<T>* maps) try {
  drop_points();
  weights_ = copy_of(executor(), weights, points.count);
  maps_ = copy_of(executor(), maps, int64_t{pixels()} * problem().transforms);
  plan_.set_points(points, {});
  images_ = {executor(), int64_t{pixels()} * plan_.settings().batch};
  samples_ = {executor(), int64_t{points.count} * plan_.settings().batch};
  if (wanted_ != NormalForm::pair) prepare_toeplitz();
} catch (...) {
  drop_points();
  throw;
}

template <class T>
void Model<T>::prepare_toeplitz() {
  const bool is_forced = wanted_ == NormalForm::toeplitz;
  const auto design = Toeplitz<T>::design(problem(), plan_.settings().batch, executor().properties());
  if (!design && is_forced)
    fail(CUNUFFT_ERR_GRID_TOO_LARGE, "normal = CUNUFFT_NORMAL_TOEPLITZ needs a grid of more than 2^30 cells");
  if (!design) return;
  // Making it takes about half a pair on 2^dim times the modes.
  const double pair = plan_.settings().seconds,
               making = pair / problem().transforms * (1 << problem().dim) / 2;
  if (!is_forced && design->seconds + making / expected_products > pair) return;
  try {
    toeplitz_.emplace(plan_.request(), *design, weights_.data());
  } catch (const Error& error) {
    if (is_forced || error.status() != CUNUFFT_ERR_ALLOC) throw;
  }
}

template <class T>
void Model<T>::to_coils(const Complex<T>* image, const Part& part) const {
  Pointwise<T>{executor(), pixels()}.to_coils(maps_of(part), image, images_.data(), part.count);
}

template <class T>
void Model<T>::from_coils(Complex<T>* image, const Part& part) const {
  Pointwise<T>{executor(), pixels()}.from_coils(maps_of(part), images_.data(), image, part.count,
                                                part.first > 0);
}

template <class T>
void Model<T>::weighted_type1(const Complex<T>* samples, Part part) const {
  if (weights_.data() != nullptr) {
    Pointwise<T>{executor(), problem().points}.weigh(weights_.data(), samples, samples_.data(), part.count);
    samples = samples_.data();
  }
  part.is_adjoint = true;
  plan_.execute(const_cast<Complex<T>*>(samples), images_.data(), part);
}

template <class T>
void Model<T>::forward(const Complex<T>* image, Complex<T>* samples) const {
  plan_.for_each_part([&](const Part& part) {
    to_coils(image, part);
    plan_.execute(samples + plan_.request().c_before(part.first), images_.data(), part);
  });
}

template <class T>
void Model<T>::weighted_adjoint(const Complex<T>* samples, Complex<T>* image) const {
  plan_.for_each_part([&](const Part& part) {
    weighted_type1(samples + plan_.request().c_before(part.first), part);
    from_coils(image, part);
  });
}

template <class T>
void Model<T>::normal(const Complex<T>* image, Complex<T>* out) const {
  plan_.for_each_part([&](const Part& part) {
    to_coils(image, part);
    if (toeplitz_) {
      toeplitz_->apply(images_.data(), part.count);
    } else {
      plan_.execute(samples_.data(), images_.data(), part);
      weighted_type1(samples_.data(), part);
    }
    from_coils(out, part);
  });
}

template class Model<float>;
template class Model<double>;

}  // namespace cunufft
