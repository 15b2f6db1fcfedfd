// Which stored points the transforms of a batch have, and how a launch deals them to its blocks.
#pragma once

#include <algorithm>

#include "device/arithmetic.hpp"

namespace cunufft {

/// The last i in [0, count) for which holds(i), given that it holds up to there, and for 0.
template <class Predicate>
constexpr int last_that(int count, Predicate holds) {
  int low = 0;
  while (count - low > 1) {
    const int middle = low + (count - low) / 2;
    (holds(middle) ? low : count) = middle;
  }
  return low;
}

/// Which transform a point belongs to, where each of `sets` has its own. A single set needs no `starts`.
constexpr int set_of(int point, const int* starts, int sets) {
  return last_that(sets, [&](int set) { return starts[set] <= point; });
}

/// The stored points [first, first + count), for one transform.
struct Slice {
  int transform, first, count;
};

struct Batch {
  int transforms;
  int points;  ///< That they share, or that they have in all.
  /// Null if they share their points. Otherwise transform t has those from starts[t] to starts[t + 1].
  const int* starts = nullptr;

  /// A launch has columns() x rows() slices of at most `size` points each.
  constexpr int columns(int size) const {
    return starts == nullptr ? ceil_div(points, size) : points / size + transforms;
  }
  constexpr int rows() const { return starts == nullptr ? transforms : 1; }

  constexpr Slice slice(int column, int row, int size) const {
    return starts == nullptr ? shared_slice(column, row, size) : own_slice(column, size);
  }

  constexpr Slice shared_slice(int column, int row, int size) const {
    return {row, column * size, std::min(size, points - column * size)};
  }

  /// Transforms with their own points all lie in one row, where t begins at column t + (the points before
  /// it) / size. That needs no table for each size, and leaves at most one slice a transform empty.
  constexpr Slice own_slice(int column, int size) const {
    const auto before = [&](int t) { return starts[t] - starts[0]; };
    const int t = last_that(transforms, [&](int i) { return before(i) < int64_t{column - i + 1} * size; });
    const int64_t first = starts[t] + int64_t{column - t - before(t) / size} * size;
    return {t, static_cast<int>(first), static_cast<int>(std::min<int64_t>(starts[t + 1] - first, size))};
  }
};

}  // namespace cunufft
