// The caller's coordinate arrays.
#pragma once

#include <cstddef>
#include <span>

#include "device/arithmetic.hpp"

namespace cunufft {

struct Coordinates {
  int dim = 0, count = 0;
  bool is_double = false;
  std::array<const void*, 3> axes = {};
  int stride = 1;
  /// If each transform has its own points: where they start, and then the count. It is on the host.
  std::span<const int> starts = {};

  /// How many values the transforms before one have at these points.
  int64_t before(int transform) const {
    return starts.empty() ? int64_t{transform} * count : starts[transform];
  }

  /// At most `most` of the points, from `first` on.
  Coordinates section(int first, int most) const {
    Coordinates own = *this;
    own.count = count - first < most ? count - first : most;
    for (int axis = 0; axis < dim; ++axis)
      own.axes[axis] =
          static_cast<const std::byte*>(axes[axis]) + int64_t{first} * stride * (is_double ? 8 : 4);
    return own;
  }

  template <class T>
  CUNUFFT_HOST_DEVICE T at(int axis, int i) const {
    return static_cast<const T*>(axes[axis])[int64_t{i} * stride];
  }
  CUNUFFT_HOST_DEVICE double operator()(int axis, int i) const {
    return is_double ? at<double>(axis, i) : at<float>(axis, i);
  }
};

}  // namespace cunufft
