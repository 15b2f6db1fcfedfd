// Any of the library's transforms as a linear map, summed term by term, and its arrays on a device.
#pragma once

#include <functional>

#include "support/driver.hpp"

namespace cunufft::test {

struct OperatorCase {
  Case shape;
  int kind = CUNUFFT_KIND_COMPLEX;
  /// If not empty, each transform has its own points and targets.
  std::vector<int64_t> point_counts = {}, target_counts = {};
  double scale = 0;
  bool interleaved = false;  ///< Whether coordinates are tuples, with one unused real after each.
  int plan_adjoint = 0;
};

std::string describe(const OperatorCase& drawn);
cunufft_opts to_opts(Device device, const OperatorCase& drawn, const Choices& choices = {});

/// Values on a device, as reals or complex numbers of one precision, between guards of NaN.
class Vector {
 public:
  Vector(Device device, Precision precision, bool is_real, const Values& values);

  std::byte* data() const { return memory_.at(guard); }
  void poison_all() { memory_.fill(guard, bytes_, poison); }
  /// Waits for the device. Throws if a guard has changed.
  Values read() const;

 private:
  static constexpr int64_t guard = 16;
  Device device_;
  Precision precision_;
  bool is_real_;
  int64_t bytes_;
  Memory memory_;
};

/// Coordinates on a device.
struct StoredPoints {
  StoredPoints(Device device, Precision precision, const Points& points, bool interleaved);

  Vector reals;
  Axes axes = {};
};

/// The real part of the inner product.
double dot(const Values& a, const Values& b);

/// Random points, a random c and f, and what the map and its adjoint make of those.
class Operator {
 public:
  Operator(Device device, const OperatorCase& drawn);

  /// Sums directly, in the direction from c to f or back.
  Values sum(const Values& input, bool to_f) const;

  int setpts(Plan& plan) const;

  /// execute(c, f, is_adjoint) must leave each direction within `bound` of its sum, and its input alone. The
  /// two must be adjoint to within `rounding`. Returns "" if so.
  std::string fault_in(const std::function<void(void*, void*, bool)>& execute, double bound,
                       double rounding) const;

  /// The same for a new plan of the C API.
  std::string fault_in_plan(double tol, const Choices& choices = {}) const;

  Vector c_vector(const Values& values) const;
  Vector f_vector(const Values& values) const;

  Device device;
  OperatorCase drawn;
  std::vector<int> point_starts, target_starts;  ///< Empty for shared points.
  Points points, targets;
  StoredPoints stored_points, stored_targets;
  Values c, f, exact_f, exact_c;

 private:
  bool is_trigonometric() const { return drawn.kind >= CUNUFFT_KIND_COSINE; }
  std::vector<double> frequencies(int axis) const;
};

}  // namespace cunufft::test
