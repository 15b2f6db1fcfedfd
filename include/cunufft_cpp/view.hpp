// An array's shape, its place, and a view of one that owns nothing.
#pragma once

#include <cstdint>
#include <string>

#include "error.hpp"
#include "traits.hpp"

namespace cunufft {
inline namespace v1 {

/// `batch` images. x is the fastest axis.
struct Shape {
  int64_t x = 0, y = 1, z = 1, batch = 1;

  constexpr int64_t image_size() const noexcept { return x * y * z; }
  constexpr int64_t size() const noexcept { return image_size() * batch; }

  friend constexpr bool operator==(const Shape& a, const Shape& b) noexcept {
    return a.x == b.x && a.y == b.y && a.z == b.z && a.batch == b.batch;
  }
  friend constexpr bool operator!=(const Shape& a, const Shape& b) noexcept { return !(a == b); }
};

/// Where memory is and its work is ordered: a gpu_device_id and a gpu_stream, as in the options.
struct Place {
  int device = 0;
  void* stream = nullptr;
};

/// Part of an Array, or the caller's own memory. E is const if it is only to be read.
template <class E>
class View {
 public:
  View(E* data, const Shape& shape, const Place& place) noexcept
      : data_(data), shape_(shape), place_(place) {}

  E* data() const noexcept { return data_; }
  int64_t size() const noexcept { return shape_.size(); }
  Shape shape() const noexcept { return shape_; }
  Place place() const noexcept { return place_; }

  View image(int64_t index) const {
    if (index < 0 || index >= shape_.batch) {
      throw Error(CUNUFFT_ERR_ARGUMENT, "index = " + std::to_string(index) + " is outside a batch of " +
                                            std::to_string(shape_.batch));
    }
    return {data_ + index * shape_.image_size(), {shape_.x, shape_.y, shape_.z}, place_};
  }

 private:
  E* data_;
  Shape shape_;
  Place place_;
};

namespace detail {

/// Whether it is an Array or a View, which know their shape and place.
template <class Source, class = void>
inline constexpr bool is_placed = false;
template <class Source>
inline constexpr bool
    is_placed<Source, std::enable_if_t<std::is_same_v<decltype(std::declval<Source&>().place()), Place>>> =
        true;

template <class E>
cunufft_array describe(const E* data, const Shape& shape, const Place& place) noexcept {
  return {const_cast<E*>(data),
          {shape.x, shape.y, shape.z, shape.batch},
          element_code<E>(),
          place.device,
          place.stream};
}

template <class Placed>
cunufft_array describe(const Placed& array) noexcept {
  return detail::describe(array.data(), array.shape(), array.place());
}

}  // namespace detail
}  // namespace v1
}  // namespace cunufft
