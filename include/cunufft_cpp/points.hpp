// The coordinates that plans and solvers take.
#pragma once

#include <algorithm>
#include <array>

#include "operand.hpp"

namespace cunufft {
inline namespace v1 {
namespace detail {

template <class T>
struct Axes;

}  // namespace detail

/// Written in place as {x, y, z}, or as {count, x, y, z} if all are pointers. It owns nothing, and the axes
/// past a plan's dimension are never read.
template <class T>
class Points {
  using Operand = detail::Operand<T>;

 public:
  Points(const Operand& x = {}, const Operand& y = {}, const Operand& z = {}) : axes_{x, y, z} {}
  Points(int64_t count, const Operand& x, const Operand& y = {}, const Operand& z = {})
      : count_(count), axes_{x, y, z} {}

 private:
  template <class>
  friend struct detail::Axes;
  std::optional<int64_t> count_;
  std::array<Operand, 3> axes_;
};

namespace detail {

/// Throws unless a C function of the precision T, with these options, reads coordinates as X.
template <class T, class X = T>
void check_coordinates(const cunufft_opts& options) {
  if (std::is_same_v<T, float> && std::is_same_v<X, double> != (options.double_coordinates != 0)) {
    fail(CUNUFFT_ERR_COMBINATION, "double_coordinates = ", options.double_coordinates,
         ", but this call takes its coordinates as ", pick<X>("floats", "doubles"));
  }
}

/// Points that have been checked, for a C function of the precision T. It takes doubles as pointers to T too.
template <class T>
struct Axes {
  int64_t count = 0;
  std::array<const T*, 3> data = {};

  Axes() = default;

  /// `letters` names the axes, and `total` is the count that the caller needs, if any.
  template <class X>
  Axes(const Points<X>& points, const char* letters, int dim, int stride, const Place& place,
       std::optional<int64_t> total = {}) {
    if (total && points.count_ && *total != *points.count_)
      fail(CUNUFFT_ERR_SIZE, "count = ", *points.count_, ", but the counts add up to ", *total);
    std::optional<int64_t> known = total ? total : points.count_;
    const int64_t step = std::max(stride, 1);
    for (size_t axis = 0; axis < static_cast<size_t>(std::clamp(dim, 1, 3)); ++axis) {
      const char name[] = {letters[axis], '\0'};
      const Operand<X>& operand = points.axes_[axis];
      const int64_t size = operand.size().value_or(0), held = (size + step - 1) / step;
      if (operand.size() && !known) known = held;
      if (operand.size() && held != *known)
        fail(CUNUFFT_ERR_SIZE, name, " holds ", held, " coordinates, but should hold ", *known);
      data[axis] = static_cast<const T*>(operand.checked(name, {{size}, false}, place, Access::read));
    }
    if (!known) {
      const char name[] = {letters[0], '\0'};
      fail(CUNUFFT_ERR_ARGUMENT, name, " is missing or has no size: pass containers, or {count, ", name,
           ", ...}");
    }
    count = *known;
  }
};

}  // namespace detail
}  // namespace v1
}  // namespace cunufft
