// The transforms as written, with no grid. A small problem is then one launch, and type 3 needs no
// bound on its range.
#pragma once

#include "device/complex.hpp"
#include "fft/modes.hpp"
#include "points/point_set.hpp"

namespace cunufft {

/// Types 1 and 2 take one sine and cosine for this many modes along x, and a recurrence for the rest.
inline constexpr int segment_length = 16;

/// A segment's frequencies all have one sign, so that its modes are adjacent in either order.
constexpr int segments_in_row(const ModeAxis& x) {
  return ceil_div(x.negative(), segment_length) + ceil_div(x.positive(), segment_length);
}

template <class T>
struct DirectBatch {
  const Complex<T>* in;
  Complex<T>* out;
  int transforms, sign;
  T scale;
};

template <class T>
void direct_type1(const Executor& executor, const PointsView& points, const Modes& modes,
                  const DirectBatch<T>& batch);

template <class T>
void direct_type2(const Executor& executor, const PointsView& points, const Modes& modes,
                  const DirectBatch<T>& batch);

/// Copies coordinates to `to`, axis after axis and with no stride, and returns the copy.
template <class T>
Coordinates<T> packed(const Executor& executor, const Coordinates<T>& coordinates, T* to);

template <class T>
void direct_type3(const Executor& executor, const Coordinates<T>& sources, const Coordinates<T>& targets,
                  const DirectBatch<T>& batch);

}  // namespace cunufft
