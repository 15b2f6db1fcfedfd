#include "inverse/model.hpp"

#include "device/error.hpp"

namespace cunufft {
namespace {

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
void Model<T>::set_points(const Coordinates& points, const T* weights, const Complex<T>* maps) try {
  drop_points();
  weights_ = copy_of(executor(), weights, points.count);
  maps_ = copy_of(executor(), maps, int64_t{pixels()} * problem().transforms);
  Problem model = problem();
  model.tol = tol_;
  model.points = points.count;
  const auto toeplitz = choose_normal(model, wanted_, executor().properties());
  try {
    prepare(points, toeplitz);
  } catch (const Error& error) {
    if (!toeplitz || wanted_ == NormalForm::toeplitz || error.status() != CUNUFFT_ERR_ALLOC) throw;
    prepare(points, std::nullopt);
  }
  plan_.rehearse([&] {
    Complex<T>* const any = images_.data();
    normal(any, any);
    weighted_adjoint(any, any);
  });
} catch (...) {
  drop_points();
  throw;
}

template <class T>
void Model<T>::prepare(const Coordinates& points, const std::optional<ToeplitzSettings>& toeplitz) {
  images_ = {};
  samples_ = {};
  plan_.set_tol(toeplitz ? toeplitz->tol : tol_);
  plan_.set_points(points, {});
  images_ = {executor(), int64_t{pixels()} * plan_.settings().batch};
  samples_ = {executor(), int64_t{points.count} * plan_.settings().batch};
  if (toeplitz) toeplitz_.emplace(plan_.request(), *toeplitz, weights_.data());
}

template <class T>
void Model<T>::to_coils(const Complex<T>* image, const BatchRange& range) const {
  Pointwise<T>{executor(), pixels()}.to_coils(maps_of(range), image, images_.data(), range.count);
}

template <class T>
void Model<T>::from_coils(Complex<T>* image, const BatchRange& range) const {
  Pointwise<T>{executor(), pixels()}.from_coils(maps_of(range), images_.data(), image, range.count,
                                                range.first > 0);
}

template <class T>
void Model<T>::weighted_type1(const Complex<T>* samples, BatchRange range) const {
  if (weights_.data() != nullptr) {
    Pointwise<T>{executor(), problem().points}.weigh(weights_.data(), samples, samples_.data(), range.count);
    samples = samples_.data();
  }
  range.is_adjoint = true;
  plan_.execute(const_cast<Complex<T>*>(samples), images_.data(), range);
}

template <class T>
void Model<T>::forward(const Complex<T>* image, Complex<T>* samples) const {
  plan_.for_each_batch([&](const BatchRange& range) {
    to_coils(image, range);
    plan_.execute(samples + plan_.request().c_before(range.first), images_.data(), range);
  });
}

template <class T>
void Model<T>::weighted_adjoint(const Complex<T>* samples, Complex<T>* image) const {
  plan_.for_each_batch([&](const BatchRange& range) {
    weighted_type1(samples + plan_.request().c_before(range.first), range);
    from_coils(image, range);
  });
}

template <class T>
void Model<T>::normal(const Complex<T>* image, Complex<T>* out) const {
  plan_.for_each_batch([&](const BatchRange& range) {
    to_coils(image, range);
    if (toeplitz_) {
      toeplitz_->apply(images_.data(), range.count);
    } else {
      plan_.execute(samples_.data(), images_.data(), range);
      weighted_type1(samples_.data(), range);
    }
    from_coils(out, range);
  });
}

template class Model<float>;
template class Model<double>;

}  // namespace cunufft
