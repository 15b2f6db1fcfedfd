// A batch of images that owns its memory.
#pragma once

#include <algorithm>
#include <utility>

#include "view.hpp"

namespace cunufft {
inline namespace v1 {

/// E is float, double, or a complex type of either. The memory is uninitialised, and is allocated and freed
/// in the order of the array's stream, which must last as long as it is the array's.
template <class E>
class Array {
 public:
  Array() noexcept = default;
  explicit Array(const Shape& shape, const Place& place = {}) : shape_(shape), place_(place) {
    cunufft_array array = detail::describe(*this);
    detail::check(cunufft_array_allocate(&array));
    data_ = static_cast<E*>(array.data);
  }

  /// `other` is left empty, in the same place.
  Array(Array&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)),
        shape_(std::exchange(other.shape_, {})),
        place_(other.place_) {}

  Array& operator=(Array&& other) noexcept {
    Array taken(std::move(other));
    std::swap(data_, taken.data_);
    std::swap(shape_, taken.shape_);
    std::swap(place_, taken.place_);
    return *this;
  }

  ~Array() {
    cunufft_array array = detail::describe(*this);
    cunufft_array_free(&array);
  }

  E* data() noexcept { return data_; }
  const E* data() const noexcept { return data_; }
  int64_t size() const noexcept { return shape_.size(); }
  Shape shape() const noexcept { return shape_; }
  Place place() const noexcept { return place_; }

  View<E> image(int64_t index) { return View<E>(data_, shape_, place_).image(index); }
  View<const E> image(int64_t index) const { return View<const E>(data_, shape_, place_).image(index); }

  /// Keeps the elements that come first in memory, as many as fit, and so keeps the images if only the batch
  /// changes. A new size moves the memory. After a failure the array is as it was.
  void resize(const Shape& shape) {
    if (has_size_of(shape)) {
      shape_ = shape;
      return;
    }
    Array resized(shape, place_);
    const Shape kept = {std::min(size(), resized.size())};
    const cunufft_array from = detail::describe(data_, kept, place_),
                        to = detail::describe(resized.data_, kept, place_);
    detail::check(cunufft_array_copy(&from, &to));
    *this = std::move(resized);
  }

  /// Goes on in another stream, after the work that is now in this one.
  void set_stream(void* stream) {
    cunufft_array array = detail::describe(*this);
    detail::check(cunufft_array_set_stream(&array, stream));
    place_.stream = stream;
  }

 private:
  /// For a shape that has not been checked, and may overflow.
  bool has_size_of(const Shape& shape) const noexcept {
    double product = 1;
    for (const int64_t length : {shape.x, shape.y, shape.z, shape.batch}) {
      if (length < 1) return false;
      product *= static_cast<double>(length);
    }
    return product == static_cast<double>(size());
  }

  E* data_ = nullptr;
  Shape shape_;
  Place place_;
};

}  // namespace v1
}  // namespace cunufft
