// The description of one transform to measure.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace perftest {

enum class Precision { f32, f64 };

enum class Layout {
  uniform,    // independent and uniform over the period
  clustered,  // all within a box of 4 mode spacings a side
  radial,     // golden-angle spokes through the centre, in the order that MRI acquires them
  gaussian,   // normal, with a standard deviation of 0.4 radians
  sorted,     // uniform, and ordered by cell of the mode grid
};

const std::map<std::string, Layout>& layouts_by_name();
std::string name(Layout layout);
std::string name(Precision precision);

/// Sizes as "128x128x64".
std::string shape_name(std::span<const int64_t> sizes);

/// For type 3, there are as many frequencies as points, uniform over [-modes / 2, modes / 2].
struct Case {
  std::vector<int64_t> modes;
  int64_t points = 0;
  Precision precision = Precision::f32;
  double tol = 0;
  Layout layout = Layout::uniform;
  int batch = 1;
  int type = 1;

  [[nodiscard]] int dim() const { return static_cast<int>(modes.size()); }
  [[nodiscard]] int64_t real_bytes() const { return precision == Precision::f32 ? 4 : 8; }
  [[nodiscard]] int64_t mode_count() const;
  /// The length of f for one transform.
  [[nodiscard]] int64_t frequency_count() const { return type == 3 ? points : mode_count(); }
  /// The error that the library promises: tol, or the precision's floor where that is higher.
  [[nodiscard]] double error_bound() const;
  /// As "2d1 f32 320x320 M=3.3e+05 1e-04 radial x32".
  [[nodiscard]] std::string name() const;
};

}  // namespace perftest
