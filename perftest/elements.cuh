// What one thread does to make a problem's data and check its result. The host runs the same functors.
#pragma once

#include <cmath>
#include <cstdint>

#include "case.hpp"

namespace perftest {

constexpr double pi = 3.141592653589793;

/// SplitMix64's output function: element `index` of an independent sequence for each `seed`.
__host__ __device__ inline uint64_t random_bits(uint64_t seed, uint64_t index) {
  uint64_t bits = ((seed << 48) + index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// In [0, 1).
__host__ __device__ inline double random_uniform(uint64_t seed, int64_t index) {
  return static_cast<double>(random_bits(seed, index) >> 11) * 0x1p-53;
}

/// Box and Muller's transform.
__host__ __device__ inline double random_normal(uint64_t seed, int64_t index) {
  return sqrt(-2 * log(1 - random_uniform(seed, 2 * index))) *
         cos(2 * pi * random_uniform(seed, 2 * index + 1));
}

/// Seeds. Points and frequencies take one for each axis.
enum : uint64_t { point_seed = 0, frequency_seed = 3, input_seed = 6, sample_seed = 7 };

__host__ __device__ inline double fraction(double value) { return value - floor(value); }

/// An array of either precision, read and written as double.
struct Reals {
  void* data;
  Precision precision;

  __host__ __device__ double operator[](int64_t index) const {
    return precision == Precision::f32 ? static_cast<float*>(data)[index] : static_cast<double*>(data)[index];
  }
  __host__ __device__ void store(int64_t index, double value) const {
    if (precision == Precision::f32) {
      static_cast<float*>(data)[index] = static_cast<float>(value);
    } else {
      static_cast<double*>(data)[index] = value;
    }
  }
};

/// An array of real or complex values, read as complex.
struct Values {
  Reals reals;
  int parts;

  __host__ __device__ double2 operator[](int64_t index) const {
    return {reals[parts * index], parts == 2 ? reals[2 * index + 1] : 0};
  }
};

/// One side of a transform: stored coordinates, or the integer modes if there are none.
struct Nodes {
  int dim;
  int64_t count;
  int64_t modes[3];  // 1 along unused axes
  int64_t first_mode[3];
  Reals stored[3];
  int64_t transform_stride;  // 0 if all transforms have the same nodes

  /// Unused axes are 0.
  __host__ __device__ double3 at(int64_t transform, int64_t index) const {
    if (stored[0].data != nullptr) {
      index += transform * transform_stride;
      return {stored[0][index], dim > 1 ? stored[1][index] : 0, dim > 2 ? stored[2][index] : 0};
    }
    const int64_t row = index / modes[0];
    const int64_t x = index % modes[0] + first_mode[0];
    const int64_t y = row % modes[1] + first_mode[1];
    const int64_t z = row / modes[1] + first_mode[2];
    return {static_cast<double>(x), static_cast<double>(y), static_cast<double>(z)};
  }
};

inline Nodes make_modes(const Case& spec) {
  Nodes nodes{spec.dim(), spec.frequency_count(), {1, 1, 1}, {}, {}, 0};
  for (int axis = 0; axis < spec.dim(); ++axis) {
    const int64_t size = spec.modes[axis];
    const bool halved = spec.kind == Kind::real && axis == 0;
    nodes.modes[axis] = halved ? size / 2 + 1 : size;
    nodes.first_mode[axis] = spec.kind == Kind::sine               ? 1
                             : spec.kind == Kind::cosine || halved ? 0
                                                                   : -(size / 2);
  }
  return nodes;
}

struct DrawPoint {
  Nodes points;
  Layout layout;

  __host__ __device__ void operator()(int64_t index) const {
    for (int axis = 0; axis < points.dim; ++axis) points.stored[axis].store(index, coordinate(index, axis));
  }

  __host__ __device__ double coordinate(int64_t index, int axis) const {
    const double uniform = random_uniform(point_seed + axis, index);
    switch (layout) {
      case Layout::clustered:
        return uniform * 8 * pi / static_cast<double>(points.modes[axis]);
      case Layout::radial:
        return on_spoke(index, axis);
      case Layout::gaussian:
        return 0.4 * random_normal(point_seed + axis, index);
      case Layout::sorted:
        return 2 * pi * in_raster_order(index, axis, uniform) - pi;
      default:
        return 2 * pi * uniform - pi;
    }
  }

  /// A spoke has two samples for each mode along x. Spokes advance by the golden ratio in 2D, and in
  /// 3D by the two golden means, in height and in azimuth.
  __host__ __device__ double on_spoke(int64_t index, int axis) const {
    const int64_t readout = 2 * points.modes[0];
    const int64_t spoke = index / readout;
    const double radius = 2 * pi * static_cast<double>(index % readout) / static_cast<double>(readout) - pi;
    const auto step = static_cast<double>(spoke);
    const double height = points.dim == 3 ? fraction(0.4655712319 * step) : 0;
    const double azimuth =
        points.dim == 3 ? 2 * pi * fraction(0.6823278038 * step) : pi * 0.6180339887 * step;
    if (axis == 2) return radius * height;
    return radius * sqrt(1 - height * height) * (axis == 0 ? cos(azimuth) : sin(azimuth));
  }

  /// Points advance along x through one row of the mode grid after another, at a random place across
  /// the row. Returns a fraction of the period.
  __host__ __device__ double in_raster_order(int64_t index, int axis, double uniform) const {
    double progress =
        (static_cast<double>(index) + random_uniform(point_seed, index)) / static_cast<double>(points.count);
    for (int slower = points.dim - 1; slower > axis; --slower) {
      progress = fraction(progress * static_cast<double>(points.modes[slower]));
    }
    const auto rows = static_cast<double>(points.modes[axis]);
    return axis == 0 ? progress : (floor(progress * rows) + uniform) / rows;
  }
};

struct DrawFrequency {
  Nodes frequencies;

  __host__ __device__ void operator()(int64_t index) const {
    for (int axis = 0; axis < frequencies.dim; ++axis) {
      const auto range = static_cast<double>(frequencies.modes[axis]);
      frequencies.stored[axis].store(index, range * (random_uniform(frequency_seed + axis, index) - 0.5));
    }
  }
};

struct DrawInput {
  Reals input;

  __host__ __device__ void operator()(int64_t index) const {
    input.store(index, random_normal(input_seed, index));
  }
};

/// The outputs that are checked, among those of the whole batch: all of them, or a random draw.
struct Samples {
  int64_t count, outputs;

  __host__ __device__ int64_t operator[](int64_t sample) const {
    return count == outputs ? sample : static_cast<int64_t>(random_bits(sample_seed, sample) % outputs);
  }
};

/// A sum of products to twice the precision of double. A phase of N radians would otherwise be off
/// by 1e-16 N, as much as the error to be measured. Needs floating-point contraction to be off.
struct Phase {
  double high = 0, low = 0;

  __host__ __device__ void add_product(double a, double b) {
    const double product = a * b;
    const double sum = high + product;
    const double added = sum - high;
    low += fma(a, b, -product) + (high - (sum - added)) + (product - added);
    high = sum;
  }

  /// exp(i phase).
  __host__ __device__ double2 wave() const {
    double sine = 0, cosine = 0;
    sincos(high, &sine, &cosine);
    return {cosine - low * sine, sine + low * cosine};
  }
};

/// The transform's matrix: what multiplies a source's value on its way to a target.
struct Matrix {
  Kind kind;
  int dim, sign;
  int64_t mirrored_below;  // in a real type 2, the modes with 0 < k_x < this count twice; else 0

  __host__ __device__ double2 operator()(double3 source, double3 target) const {
    if (kind == Kind::cosine || kind == Kind::sine) {
      return {factor(source.x, target.x) * (dim > 1 ? factor(source.y, target.y) : 1) *
                  (dim > 2 ? factor(source.z, target.z) : 1),
              0};
    }
    Phase phase;
    phase.add_product(source.x, target.x);
    phase.add_product(source.y, target.y);
    phase.add_product(source.z, target.z);
    const double2 wave = phase.wave();
    const double weight = source.x > 0 && source.x < static_cast<double>(mirrored_below) ? 2 : 1;
    return {weight * wave.x, weight * sign * wave.y};
  }

  __host__ __device__ double factor(double source, double target) const {
    Phase phase;
    phase.add_product(source, target);
    const double2 wave = phase.wave();
    return kind == Kind::cosine ? wave.x : wave.y;
  }
};

/// Sums matrix(source[j], target) input[j] over one run of sources, for one sample. The sample is the
/// fast index, so that a warp reads one source at a time.
struct SumRun {
  Matrix matrix;
  Nodes sources, targets;
  Values input;
  Samples samples;
  int64_t run_length;
  double2* partial_sums;  // [run][sample]

  __host__ __device__ void operator()(int64_t index) const {
    const int64_t output = samples[index % samples.count];
    const int64_t transform = output / targets.count;
    const double3 target = targets.at(transform, output % targets.count);
    const int64_t begin = index / samples.count * run_length;
    double2 sum{0, 0};
    for (int64_t j = begin; j < begin + run_length && j < sources.count; ++j) {
      const double2 wave = matrix(sources.at(transform, j), target);
      const double2 value = input[transform * sources.count + j];
      sum.x += value.x * wave.x - value.y * wave.y;
      sum.y += value.x * wave.y + value.y * wave.x;
    }
    partial_sums[index] = sum;
  }
};

struct GatherSample {
  Values output;
  Samples samples;
  double2* values;

  __host__ __device__ void operator()(int64_t sample) const { values[sample] = output[samples[sample]]; }
};

/// Spoils `sample` if an output is NaN or infinite. Any of the racing writes will do.
struct SpoilIfNotFinite {
  Reals output;
  double2* sample;

  __host__ __device__ void operator()(int64_t index) const {
    if (!(fabs(output[index]) < HUGE_VAL)) sample->x = HUGE_VAL;
  }
};

}  // namespace perftest
