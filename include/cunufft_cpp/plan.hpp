// Non-uniform FFTs. cunufft.h has the details.
#pragma once

#include <limits>
#include <memory>
#include <vector>

#include "options.hpp"
#include "points.hpp"

namespace cunufft {
inline namespace v1 {

/// An array argument is an Array, a View, a container with data() and size(), or a pointer, of the precision
/// T. An Array or a View must be in the plan's place.
template <class T>
class Plan {
  static_assert(detail::is_real<T>, "a plan's precision is float or double");
  using Operand = detail::Operand<T>;
  using Access = detail::Access;

 public:
  Plan(int type, int dim, const Modes& modes, int iflag, int ntransf, double tol,
       const cunufft_opts& options = Options())
      : type_(type), dim_(dim), ntransf_(ntransf), options_(options) {
    Handle* handle = nullptr;
    detail::check(detail::pick<T>(cunufftf_makeplan, cunufft_makeplan)(
        type, dim, modes.data(), iflag, ntransf, static_cast<T>(tol), &handle, &options));
    handle_.reset(handle);
    if (type == 3) return;
    c_.is_complex = options.kind == CUNUFFT_KIND_COMPLEX;
    f_ = {detail::shape_of(dim, modes, ntransf), c_.is_complex || options.kind == CUNUFFT_KIND_REAL, true};
    if (options.kind == CUNUFFT_KIND_REAL) f_.shape.x = modes[0] / 2 + 1;
  }

  /// Only type 3 reads `targets`. After a failure the plan has no points.
  void setpts(const Points<T>& points, const Points<T>& targets = {}) { set_points(points, targets); }

  /// For transforms that each have their own points. M, and N in type 3, hold ntransf counts.
  void setpts_each(const std::vector<int64_t>& M, const Points<T>& points, const std::vector<int64_t>& N = {},
                   const Points<T>& targets = {}) {
    set_points_each(M, points, N, targets);
  }

  /// The same two for a plan with double_coordinates.
  void setpts_double(const Points<double>& points, const Points<double>& targets = {}) {
    set_points(points, targets);
  }
  void setpts_each_double(const std::vector<int64_t>& M, const Points<double>& points,
                          const std::vector<int64_t>& N = {}, const Points<double>& targets = {}) {
    set_points_each(M, points, N, targets);
  }

  /// Types 1 and 3 read c and write f, and type 2 reads f and writes c.
  void execute(const Operand& c, const Operand& f) {
    run(detail::pick<T>(cunufftf_execute, cunufft_execute), c, f, type_ == 2);
  }

  /// The other way round.
  void execute_adjoint(const Operand& c, const Operand& f) {
    run(detail::pick<T>(cunufftf_execute_adjoint, cunufft_execute_adjoint), c, f, type_ != 2);
  }

  void set_stream(void* stream) {
    detail::check(detail::pick<T>(cunufftf_set_stream, cunufft_set_stream)(handle_.get(), stream));
    options_.gpu_stream = stream;
  }

  cunufft_plan_info info() const {
    cunufft_plan_info result;
    detail::check(detail::pick<T>(cunufftf_get_info, cunufft_get_info)(handle_.get(), &result));
    return result;
  }

  Place place() const noexcept { return detail::place_of(options_); }

  /// The shapes for execute. Those that depend on the points are empty while there are none.
  Shape c_shape() const noexcept { return c_.shape; }
  Shape f_shape() const noexcept { return f_.shape; }

 private:
  using Handle = std::conditional_t<std::is_same_v<T, float>, cunufftf_plan_s, cunufft_plan_s>;
  struct Destroy {
    void operator()(Handle* handle) const noexcept {
      detail::pick<T>(cunufftf_destroy, cunufft_destroy)(handle);
    }
  };

  template <class X>
  void set_points(const Points<X>& points, const Points<X>& targets) {
    drop_points();
    const detail::Axes<T> x = checked_points(points, {}), s = checked_targets(targets, {});
    detail::check(detail::pick<T>(cunufftf_setpts, cunufft_setpts)(
        handle_.get(), x.count, x.data[0], x.data[1], x.data[2], s.count, s.data[0], s.data[1], s.data[2]));
    keep_points({x.count, 1, 1, ntransf_}, {s.count, 1, 1, ntransf_});
  }

  template <class X>
  void set_points_each(const std::vector<int64_t>& M, const Points<X>& points, const std::vector<int64_t>& N,
                       const Points<X>& targets) {
    drop_points();
    const detail::Axes<T> x = checked_points(points, checked_total("M", M));
    const detail::Axes<T> s = checked_targets(targets, type_ == 3 ? checked_total("N", N) : 0);
    detail::check(detail::pick<T>(cunufftf_setpts_each, cunufft_setpts_each)(
        handle_.get(), M.data(), x.data[0], x.data[1], x.data[2], N.data(), s.data[0], s.data[1], s.data[2]));
    keep_points({x.count}, {s.count});
  }

  template <class X>
  detail::Axes<T> checked_points(const Points<X>& points, std::optional<int64_t> total) const {
    detail::check_coordinates<T, X>(options_);
    return {points, "xyz", dim_, options_.point_stride, place(), total};
  }

  template <class X>
  detail::Axes<T> checked_targets(const Points<X>& targets, std::optional<int64_t> total) const {
    if (type_ != 3) return {};
    return {targets, "stu", dim_, options_.target_stride, place(), total};
  }

  int64_t checked_total(const char* name, const std::vector<int64_t>& counts) const {
    const auto size = static_cast<int64_t>(counts.size());
    if (size != ntransf_)
      detail::fail(CUNUFFT_ERR_SIZE, name, " holds ", size, " counts, but ntransf = ", ntransf_);
    int64_t total = 0, index = 0;
    for (const int64_t count : counts) {
      if (count < 0) detail::fail(CUNUFFT_ERR_POINT_COUNT, name, "[", index, "] = ", count, " is negative");
      if (count > std::numeric_limits<int>::max())
        detail::fail(CUNUFFT_ERR_SIZE, name, "[", index, "] = ", count, " is past the limit of 2^31 - 1");
      total += count;
      ++index;
    }
    return total;
  }

  void keep_points(const Shape& points, const Shape& targets) noexcept {
    c_.shape = points;
    if (type_ == 3) f_.shape = targets;
    has_points_ = true;
  }

  void drop_points() noexcept {
    keep_points({}, {});
    has_points_ = false;
  }

  void run(int (*function)(Handle*, void*, void*), const Operand& c, const Operand& f, bool writes_c) {
    if (!has_points_)
      detail::fail(CUNUFFT_ERR_ARGUMENT, "the plan has no points: setpts has not been called or has failed");
    void* const c_data = c.checked("c", c_, place(), writes_c ? Access::write : Access::read);
    void* const f_data = f.checked("f", f_, place(), writes_c ? Access::read : Access::write);
    detail::check(function(handle_.get(), c_data, f_data));
  }

  std::unique_ptr<Handle, Destroy> handle_;
  int type_, dim_, ntransf_;
  cunufft_opts options_;
  detail::Layout c_, f_;
  bool has_points_ = false;
};

}  // namespace v1
}  // namespace cunufft
