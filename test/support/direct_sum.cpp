#include "support/direct_sum.hpp"

#include <cmath>
#include <functional>
#include <numbers>

namespace cunufft::test {
namespace {

constexpr long double period = 2 * std::numbers::pi_v<long double>;

Complex unit(long double turns) {
  return std::polar(1.0, static_cast<double>(period * (turns - std::rint(turns))));
}

/// x / 2 pi, less whole turns. The C library's sine and cosine reduce any finite argument exactly.
long double folded_turns(long double x) {
  return (std::abs(x) < period ? x : std::atan2(std::sin(x), std::cos(x))) / period;
}

int sign_of(const Case& shape) { return shape.iflag >= 0 ? 1 : -1; }

int64_t frequency(int64_t index, int64_t modes, int modeord) {
  if (modeord == 0) return index - modes / 2;
  return index <= (modes - 1) / 2 ? index : index - modes;
}

/// Writes one point's factor for each index along an axis.
using AxisFactors = std::function<void(double x, Values& factors)>;

/// Applies the matrix whose entries are products of a factor for each axis: from points to the lattice for
/// type 1, and its transpose for type 2.
Values apply_separable(const Case& shape, const Points& points, const Values& input,
                       const AxisFactors& fill) {
  const auto count = static_cast<int64_t>(points[0].size());
  const int64_t cells = shape.frequencies();
  Values output(shape.ntransf * (shape.type == 1 ? cells : count));
  Values column(cells), factors;
  for (int64_t point = 0; point < count; ++point) {
    column[0] = 1;
    int64_t stride = 1;
    for (int axis = 0; axis < shape.dim(); stride *= shape.modes[axis++]) {
      factors.resize(shape.modes[axis]);
      fill(points[axis][point], factors);
      for (int64_t index = shape.modes[axis] - 1; index >= 0; --index) {
        const Complex factor = factors[index];
        for (int64_t inner = 0; inner < stride; ++inner)
          column[index * stride + inner] = column[inner] * factor;
      }
    }
    for (int64_t transform = 0; transform < shape.ntransf; ++transform) {
      if (shape.type == 1) {
        const Complex strength = input[transform * count + point];
        for (int64_t cell = 0; cell < cells; ++cell)
          output[transform * cells + cell] += strength * column[cell];
      } else {
        Complex sum = 0;
        for (int64_t cell = 0; cell < cells; ++cell) sum += input[transform * cells + cell] * column[cell];
        output[transform * count + point] = sum;
      }
    }
  }
  return output;
}

}  // namespace

Values sum_waves(const Case& shape, const Points& sources, const Values& values, const Points& targets) {
  const size_t source_count = sources[0].size(), target_count = targets[0].size();
  const long double turns_per_radian = sign_of(shape) / period;
  Values sums(shape.ntransf * target_count);
  for (size_t target = 0; target < target_count; ++target) {
    for (size_t source = 0; source < source_count; ++source) {
      long double phase = 0;
      for (size_t axis = 0; axis < sources.size(); ++axis) {
        phase += static_cast<long double>(sources[axis][source]) * targets[axis][target];
      }
      const Complex wave = unit(phase * turns_per_radian);
      for (int transform = 0; transform < shape.ntransf; ++transform) {
        sums[transform * target_count + target] += values[transform * source_count + source] * wave;
      }
    }
  }
  return sums;
}

Values sum_on_lattice(const Case& shape, const Points& points, const Values& input) {
  return apply_separable(shape, points, input, [&](double x, Values& factors) {
    // Each factor is the one before, a step on; a fresh start every few keeps rounding near 1e-15.
    constexpr int64_t run = 16;
    const auto modes = static_cast<int64_t>(factors.size());
    const long double turns = sign_of(shape) * folded_turns(x);
    const Complex step = unit(turns);
    for (int64_t index = 0; index < modes; ++index) {
      const int64_t k = frequency(index, modes, shape.modeord);
      const bool fresh = index % run == 0 || k == -(modes / 2);
      factors[index] = fresh ? unit(turns * k) : factors[index - 1] * step;
    }
  });
}

Points frequencies_at(const Case& shape, const std::vector<int64_t>& indices) {
  Points frequencies(shape.dim());
  for (int64_t index : indices) {
    for (int axis = 0; axis < shape.dim(); index /= shape.modes[axis++]) {
      const int64_t modes = shape.modes[axis];
      frequencies[axis].push_back(static_cast<double>(frequency(index % modes, modes, shape.modeord)));
    }
  }
  return frequencies;
}

Values spread_by_formula(const Case& shape, const Points& points, const Values& input, int width,
                         double beta) {
  return apply_separable(shape, points, input, [&](double x, Values& factors) {
    const auto cells = static_cast<int64_t>(factors.size());
    const auto centre = static_cast<double>(cells * (folded_turns(x) + 0.5L));
    factors.assign(cells, 0);
    const auto first = static_cast<int64_t>(std::ceil(centre - width / 2.0));
    for (int64_t cell = first; cell < first + width; ++cell) {
      const double z = 2 * (static_cast<double>(cell) - centre) / width;
      factors[(cell % cells + cells) % cells] += std::exp(beta * (std::sqrt(1 - z * z) - 1));
    }
  });
}

}  // namespace cunufft::test
