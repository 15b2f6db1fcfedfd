// The ways to fold the caller's coordinates and store them. None waits for the GPU.
#pragma once

#include "points/point_set.hpp"

namespace cunufft {

/// The caller's points, and the arrays of a PointsView to fill from them.
template <class T>
struct SortJob {
  Coordinates<T> coordinates;
  const int* starts;  ///< Those of the coordinates, on the device.
  Folding folding;
  uint32_t* order;
  std::array<uint32_t*, 3> high, low;

  CUNUFFT_HOST_DEVICE PhaseWords fold(int axis, T x) const { return split(folding[axis](x)); }

  CUNUFFT_HOST_DEVICE void store(int axis, int i, PhaseWords phase) const {
    high[axis][i] = phase.high;
    if (low[axis] != nullptr) low[axis][i] = phase.low;
  }
};

/// Exact, for any size, and on either kind of executor.
template <class T>
void radix_sort(const Executor& executor, const SortJob<T>& job, const Binning& binning);

/// For a GPU, with the binning's buckets(). If the binning is tiled, `places` gets the place of each of the
/// caller's points in its tile.
template <class T>
void bucket_sort(const Executor& executor, SortJob<T> job, Binning binning, const Buckets& buckets,
                 uint16_t* places);

}  // namespace cunufft
