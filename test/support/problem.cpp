#include "support/problem.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <limits>
#include <numbers>
#include <numeric>

#include "support/direct_sum.hpp"

namespace cunufft::test {
namespace {

using std::numbers::pi;

constexpr int64_t sampled_outputs = 512;
/// A term from phase tables costs about a thirtieth of one from a sine and cosine.
constexpr int64_t most_modes_to_sum_in_full = 30 * sampled_outputs;

double rounded(double value, Precision precision) {
  const volatile auto narrow = static_cast<float>(value);  // Or GCC 12 vectorises the round trip away.
  return precision == Precision::float32 ? narrow : value;
}

void round_all(Points& points, Precision precision) {
  for (auto& axis : points) {
    for (double& x : axis) x = rounded(x, precision);
  }
}

void round_all(Values& values, Precision precision) {
  for (Complex& value : values) value = {rounded(value.real(), precision), rounded(value.imag(), precision)};
}

double draw_near_node(int64_t modes, Precision precision, Random& random) {
  const auto cells = static_cast<uint64_t>(modes) + random() % static_cast<uint64_t>(2 * modes + 16);
  const uint64_t node = random() % 8 == 0 ? cells * (random() % 3) / 2 : random() % (cells + 1);
  const double x = pi * (2.0 * static_cast<double>(node) / static_cast<double>(cells) - 1);
  const double toward = x + static_cast<double>(random() % 3) - 1;
  if (precision == Precision::float64) return std::nextafter(x, toward);
  return std::nextafter(static_cast<float>(x), static_cast<float>(toward));
}

std::vector<double> draw_axis(const Case& shape, int axis, Random& random) {
  std::vector<double> coordinates = draw_uniform(shape.points, -pi, pi, random);
  const int64_t modes = shape.modes[axis];
  std::normal_distribution<double> gaussian(0, 0.7);
  for (double& x : coordinates) {
    if (shape.layout == Layout::gaussian) x = gaussian(random);
    if (shape.layout == Layout::clustered) x = 4 * x / static_cast<double>(modes) - pi;
    if (shape.layout == Layout::boundary) x = draw_near_node(modes, shape.precision, random);
    if (shape.layout == Layout::distant) x *= 2000;
    if (shape.layout == Layout::one_place) x = coordinates.front();
  }
  if (shape.layout == Layout::ascending && axis == 0) std::ranges::sort(coordinates);
  return coordinates;
}

double largest_magnitude(const Points& points) {
  double largest = 0;
  for (const auto& axis : points) {
    for (const double x : axis) largest = std::max(largest, std::abs(x));
  }
  return largest;
}

}  // namespace

int64_t Case::frequencies() const {
  return type == 3 ? targets : std::accumulate(modes.begin(), modes.end(), int64_t{1}, std::multiplies{});
}

Problem::Problem(const Case& drawn) : Problem(drawn, unsolved) { solve(); }

Problem::Problem(const Case& drawn, Unsolved) : shape(drawn) {
  Random random(shape.seed);
  points = draw_points(shape, random);
  if (shape.type == 3) {
    for (const int64_t range : shape.modes) {
      const double half = static_cast<double>(range) / 2;
      targets.push_back(draw_uniform(shape.targets, -half, half, random));
    }
  }
  input = draw_values(shape.inputs() * shape.ntransf, shape.precision, random);
}

void Problem::solve() {
  round_all(points, shape.precision);
  round_all(targets, shape.precision);
  round_all(input, shape.precision);
  Random random(shape.seed);
  const bool in_full = shape.type == 1 && shape.frequencies() <= most_modes_to_sum_in_full;
  sampled = draw_indices(shape.outputs(), in_full ? shape.outputs() : sampled_outputs, random);
  if (shape.type == 3) {
    exact = sum_waves(shape, points, input, subset(targets, sampled));
  } else if (shape.type == 2) {
    exact = sum_on_lattice(shape, subset(points, sampled), input);
  } else if (in_full) {
    exact = sum_on_lattice(shape, points, input);
  } else {
    exact = sum_waves(shape, points, input, frequencies_at(shape, sampled));
  }
}

double Problem::error(const Values& output) const {
  if (!std::isfinite(norm(output))) return std::numeric_limits<double>::infinity();
  Values picked;
  for (int transform = 0; transform < shape.ntransf; ++transform) {
    for (const int64_t index : sampled) picked.push_back(output[transform * shape.outputs() + index]);
  }
  return relative_error(picked, exact);
}

double Problem::error_floor() const {
  return test::error_floor(shape, shape.type == 3 ? largest_magnitude(points) * largest_magnitude(targets)
                                                  : static_cast<double>(std::ranges::max(shape.modes)));
}

double error_floor(const Case& shape, double extent) {
  return (shape.single() ? 3e-6 : 5e-14 + 3e-16 * extent) * (shape.type == 3 ? 4 : 1);
}

Points draw_points(const Case& shape, Random& random) {
  Points points(shape.dim());
  for (int axis = 0; axis < shape.dim(); ++axis) points[axis] = draw_axis(shape, axis, random);
  round_all(points, shape.precision);
  return points;
}

Values draw_values(int64_t count, Precision precision, Random& random) {
  std::normal_distribution<double> gaussian;
  Values values(count);
  for (Complex& value : values) value = {gaussian(random), gaussian(random)};
  round_all(values, precision);
  return values;
}

std::vector<double> draw_uniform(int64_t count, double low, double high, Random& random) {
  std::uniform_real_distribution<double> uniform(low, high);
  std::vector<double> values(count);
  for (double& value : values) value = uniform(random);
  return values;
}

std::vector<int64_t> draw_indices(int64_t count, int64_t wanted, Random& random) {
  const int64_t parts = std::min(count, wanted);
  std::vector<int64_t> indices(parts);
  for (int64_t part = 0; part < parts; ++part) {
    indices[part] =
        std::uniform_int_distribution<int64_t>(part * count / parts, (part + 1) * count / parts - 1)(random);
  }
  return indices;
}

Points subset(const Points& points, const std::vector<int64_t>& indices) {
  Points chosen(points.size());
  for (size_t axis = 0; axis < points.size(); ++axis) {
    for (const int64_t index : indices) chosen[axis].push_back(points[axis][index]);
  }
  return chosen;
}

double norm(const Values& values) {
  // Long double has the range for the square of any double.
  long double squares = 0;
  for (const std::complex<long double> value : values) {
    squares += value.real() * value.real() + value.imag() * value.imag();
  }
  return static_cast<double>(std::sqrt(squares));
}

double relative_error(const Values& values, const Values& exact) {
  Values difference(exact.size());
  std::ranges::transform(values, exact, difference.begin(), std::minus{});
  const double distance = norm(difference);
  return distance == 0 ? 0 : distance / norm(exact);
}

std::string describe(const Case& shape) {
  constexpr std::array layouts = {"uniform",  "gaussian", "ascending", "clustered",
                                  "boundary", "distant",  "one-place"};
  std::string text = format("%dd%d %s ", shape.dim(), shape.type, shape.single() ? "f32" : "f64");
  for (int axis = 0; axis < shape.dim(); ++axis) text += format(axis ? "x%ld" : "%ld", shape.modes[axis]);
  text += format(" M=%ld", shape.points);
  if (shape.type == 3) text += format(" N=%ld", shape.targets);
  return text + format(" %s iflag=%d modeord=%d ntransf=%d seed=%lu", layouts[static_cast<int>(shape.layout)],
                       shape.iflag, shape.modeord, shape.ntransf, shape.seed);
}

std::string format(const char* pattern, ...) {
  std::array<char, 1024> text{};
  va_list arguments;
  va_start(arguments, pattern);
  std::vsnprintf(text.data(), text.size(), pattern, arguments);
  va_end(arguments);
  return text.data();
}

}  // namespace cunufft::test
