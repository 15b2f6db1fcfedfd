// A transform's data and its exact answer. All is kept in double, rounded to the case's precision.
#pragma once

#include <complex>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace cunufft::test {

using Complex = std::complex<double>;
using Values = std::vector<Complex>;              ///< The transform's index is the slowest.
using Points = std::vector<std::vector<double>>;  ///< One array for each axis.
using Modes = std::vector<int64_t>;
using Random = std::mt19937_64;

enum class Precision { float32, float64 };

enum class Layout {
  uniform,
  gaussian,
  ascending,  ///< Uniform, and in order of the first axis.
  clustered,  ///< Within two mode spacings of -pi, on both sides of the period's seam.
  boundary,   ///< On the nodes of likely fine grids, -pi and pi included, and one ulp to each side.
  distant,    ///< Up to a thousand periods from zero.
  one_place,
};

struct Case {
  int type = 1;
  Modes modes = {16, 16};  ///< For type 3, the length of the frequencies' range.
  Precision precision = Precision::float64;
  int64_t points = 1000;
  int64_t targets = 400;  ///< Type 3 only.
  Layout layout = Layout::uniform;
  int iflag = 1;
  int modeord = 0;
  int ntransf = 1;
  uint64_t seed = 1;

  int dim() const { return static_cast<int>(modes.size()); }
  bool single() const { return precision == Precision::float32; }
  int64_t real_bytes() const { return single() ? 4 : 8; }
  /// Values in one transform's f, its input and its output.
  int64_t frequencies() const;
  int64_t inputs() const { return type == 2 ? frequencies() : points; }
  int64_t outputs() const { return type == 2 ? points : frequencies(); }
};

struct Problem {
  /// Draws points and Gaussian values from the case's seed, and solves.
  explicit Problem(const Case& drawn);

  /// Only draws, for tests that compare results with each other.
  static constexpr struct Unsolved {
  } unsolved{};
  Problem(const Case& drawn, Unsolved);

  /// Rounds the data and sums it directly. Call it after changing the data.
  void solve();

  /// Relative l2 error over the sampled outputs of all transforms; infinite if any output is not finite.
  double error(const Values& output) const;

  /// The documented error below which a tolerance need not be met.
  double error_floor() const;

  Case shape;
  Points points, targets;
  Values input;
  std::vector<int64_t> sampled;  ///< Outputs whose exact value is known: all, unless that is slow.
  Values exact;
};

Points draw_points(const Case& shape, Random& random);
Values draw_values(int64_t count, Precision precision, Random& random);
std::vector<double> draw_uniform(int64_t count, double low, double high, Random& random);

/// `wanted` ascending indices below `count`, one from each of as many equal parts; all, if there are fewer.
std::vector<int64_t> draw_indices(int64_t count, int64_t wanted, Random& random);

Points subset(const Points& points, const std::vector<int64_t>& indices);
double norm(const Values& values);
double relative_error(const Values& values, const Values& exact);
double error_floor(const Case& shape, double extent);

std::string describe(const Case& shape);

/// The text that printf would print.
[[gnu::format(printf, 1, 2)]] std::string format(const char* pattern, ...);

}  // namespace cunufft::test
