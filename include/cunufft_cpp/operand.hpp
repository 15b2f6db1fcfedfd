// An array argument of any type, and the checks that what it knows of itself allows.
#pragma once

#include <cstddef>
#include <cstdio>
#include <optional>

#include "view.hpp"

namespace cunufft {
inline namespace v1 {
namespace detail {

inline std::string text(const char* words) { return words; }
inline std::string text(int64_t number) { return std::to_string(number); }

inline std::string text(const Shape& shape) {
  return text(shape.x) + " x " + text(shape.y) + " x " + text(shape.z) + " x " + text(shape.batch);
}

inline std::string text(const Place& place) {
  if (place.device == CUNUFFT_DEVICE_HOST) return "the host device";
  char words[64];
  std::snprintf(words, sizeof words, "device %d and stream %p", place.device, place.stream);
  return words;
}

template <class... Parts>
[[noreturn]] void fail(int status, const Parts&... parts) {
  throw Error(status, (detail::text(parts) + ...));
}

/// What a call needs of an array.
struct Layout {
  Shape shape;
  bool is_complex = true;
  bool is_grid = false;  ///< Whether the lengths matter, and not only their product.
};

enum class Access { read, write };

/// Made implicitly from an Array, a View, a container or a pointer whose elements have the precision T.
template <class T>
class Operand {
 public:
  Operand(std::nullptr_t = nullptr) noexcept {}

  template <class Source, class E = Element<Source>,
            std::enable_if_t<std::is_same_v<Precision<E>, T>, int> = 0>
  Operand(Source&& source)
      : data_(const_cast<std::remove_const_t<E>*>(detail::address(source))),
        is_complex_(is_complex<E>),
        is_const_(std::is_const_v<E>) {
    if constexpr (is_container<Source>) size_ = static_cast<int64_t>(std::size(source));
    if constexpr (is_placed<Source>) {
      shape_ = source.shape();
      place_ = source.place();
    }
  }

  std::optional<int64_t> size() const noexcept { return size_; }

  /// The address, for work in `place`. A null pointer is left to the C API.
  void* checked(const char* name, const Layout& layout, const Place& place, Access access) const {
    if (data_ == nullptr && !size_) return nullptr;
    if (is_complex_ != layout.is_complex)
      fail(CUNUFFT_ERR_COMBINATION, name,
           is_complex_ ? " is complex, but should be real" : " is real, but should be complex");
    if (is_const_ && access == Access::write)
      fail(CUNUFFT_ERR_ARGUMENT, name, " is const, but is the output");
    if (size_ && *size_ != layout.shape.size())
      fail(CUNUFFT_ERR_SIZE, name, " holds ", *size_, " values, but should hold ", layout.shape.size());
    if (layout.is_grid && shape_ && *shape_ != layout.shape && *shape_ != Shape{layout.shape.size()})
      fail(CUNUFFT_ERR_SIZE, name, " has the shape ", *shape_, ", but should have ", layout.shape);
    if (place_ && !is_in(place))
      fail(CUNUFFT_ERR_COMBINATION, name, " is on ", *place_, ", but the work is on ", place);
    return data_;
  }

 private:
  bool is_in(const Place& place) const noexcept {
    return place_->device == place.device &&
           (place.device == CUNUFFT_DEVICE_HOST || place_->stream == place.stream);
  }

  void* data_ = nullptr;
  bool is_complex_ = false, is_const_ = false;
  std::optional<int64_t> size_;
  std::optional<Shape> shape_;
  std::optional<Place> place_;
};

}  // namespace detail
}  // namespace v1
}  // namespace cunufft
