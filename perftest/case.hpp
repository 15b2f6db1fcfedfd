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

/// In the order of the CUNUFFT_KIND_ values.
enum class Kind { complex, real, cosine, sine };

const std::map<std::string, Layout>& layouts_by_name();
const std::map<std::string, Kind>& kinds_by_name();
std::string name(Kind kind);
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
  Kind kind = Kind::complex;
  bool own_points = false;  // each transform has `points` of its own
  int sign = +1;

  [[nodiscard]] int dim() const { return static_cast<int>(modes.size()); }
  [[nodiscard]] int64_t real_bytes() const { return precision == Precision::f32 ? 4 : 8; }
  [[nodiscard]] int64_t mode_count() const;
  /// The length of f for one transform.
  [[nodiscard]] int64_t frequency_count() const;
  /// The length of x, y and z.
  [[nodiscard]] int64_t coordinate_count() const { return own_points ? points * batch : points; }
  /// Reals in each value of c, which are those in a cell of the fine grid too, and in each value of f.
  [[nodiscard]] int c_parts() const { return kind == Kind::complex ? 2 : 1; }
  [[nodiscard]] int f_parts() const { return kind == Kind::complex || kind == Kind::real ? 2 : 1; }
  /// The error that the library promises: tol, or the precision's floor where that is higher.
  [[nodiscard]] double error_bound() const;
  /// As "2d1 f32 320x320 M=3.3e+05 1e-04 radial x32".
  [[nodiscard]] std::string name() const;
};

}  // namespace perftest
