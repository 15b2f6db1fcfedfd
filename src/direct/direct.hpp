// The transforms as written, with no grid. A small problem is then one launch, and type 3 needs no
// bound on its range.
#pragma once

#include "device/complex.hpp"
#include "fft/modes.hpp"
#include "points/point_set.hpp"

namespace cunufft {

/// Types 1 and 2 take the modes a patch at a time. In 1D its rows lie end to end.
inline constexpr int patch_columns = 8, patch_rows = 4, patch_size = patch_columns * patch_rows;

/// The chains that a sum is split into. Type 1 has as many as leave each thread the registers for its sums.
template <class T>
inline constexpr int type1_threads = 2048 / sizeof(T);
inline constexpr unsigned term_warps = 32;

constexpr int patch_width(int dim) { return dim == 1 ? patch_size : patch_columns; }

constexpr Extents patch_counts(int dim, const Extents& modes) {
  return {ceil_div(modes[0], patch_width(dim)), ceil_div(modes[1], patch_rows), modes[2]};
}

template <class T>
struct DirectBatch {
  const Complex<T>* in;
  Complex<T>* out;
  int transforms, sign;
  T scale;

  /// A sum with the sign -1 is the conjugate of the sum of the conjugates.
  constexpr Complex<T> signed_value(Complex<T> z) const { return {z.re, z.im * static_cast<T>(sign)}; }
};

template <class T>
void direct_type1(const Executor& executor, const PointsView& points, const Modes& modes,
                  const DirectBatch<T>& batch);

template <class T>
void direct_type2(const Executor& executor, const PointsView& points, const Modes& modes,
                  const DirectBatch<T>& batch);

/// Copies coordinates to `to`, as doubles, axis after axis and with no stride, and returns the copy.
Coordinates packed(const Executor& executor, const Coordinates& coordinates, double* to);

template <class T>
void direct_type3(const Executor& executor, const Coordinates& sources, const Coordinates& targets,
                  const DirectBatch<T>& batch);

}  // namespace cunufft
