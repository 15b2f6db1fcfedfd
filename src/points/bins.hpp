// The order in which sorted points are stored.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "device/arithmetic.hpp"
#include "points/phase.hpp"

namespace cunufft {

inline constexpr int max_key_bits = 32;

/// The points that one block of the bucket sort holds.
inline constexpr int sort_tile = 8192;

/// Runs of consecutive bins, each with a little less than a tile of points if those are uniform.
struct Buckets {
  int count, bins;
  /// A set that is too large for one sort has one for each group, each with `count` buckets.
  int parts;
};

/// Points are binned by the first cell that they touch. Bins are ordered along the last axis first,
/// so that a column of them is consecutive, then along x, then (in 3D) along y.
///
/// Sorting leaves the points' values to be gathered or scattered at random, which is several times
/// slower in memory than in L2. `groups` and `tiled` are two remedies.
struct Binning {
  Extents grid = {1, 1, 1};
  Extents bin = {1, 1, 1};

  /// The caller's order is cut into this many equal runs that are sorted apart, so that each run's values
  /// fit in L2. The price is a sweep of the grid for each.
  int groups = 1;

  /// Results are written to their own tile of the caller's order, but by bucket within it, so that a cache
  /// line fills all at once. The price is a pass that puts each tile in order. It needs can_tile().
  bool tiled = false;

  /// Whether all of a bin's points must be consecutive. The faster bucket sort leaves them in several runs
  /// where a bucket overflows its tile.
  bool exact = false;

  /// Above 1, this many transforms each have their own points, which are sorted apart. It excludes groups.
  int sets = 1;

  constexpr Extents counts() const {
    return {ceil_div(grid[0], bin[0]), ceil_div(grid[1], bin[1]), ceil_div(grid[2], bin[2])};
  }
  double keys() const { return real_volume(counts()) * groups * sets; }
  int key_bits() const { return static_cast<int>(std::ceil(std::log2(keys()))); }

  /// Nothing if the bucket sort cannot serve. It has a tile of counters, for buckets and then for bins.
  std::optional<Buckets> buckets(int points) const {
    const double in_bin = real_volume(bin) / real_volume(grid) * points / groups;
    const double bins = std::floor(std::clamp<double>(0.95 * sort_tile / in_bin, 1, sort_tile));
    const int parts = keys() / bins < sort_tile - 1 ? 1 : groups;
    const double count = std::ceil(keys() / parts / bins), tiles = 1.0 * points / parts / sort_tile;
    const bool are_nearly_empty = count > 256 + 8 * tiles;
    if (exact || sets > 1 || are_nearly_empty || std::max(count, tiles) >= sort_tile) return std::nullopt;
    return Buckets{static_cast<int>(count), static_cast<int>(bins), parts};
  }

  /// Whether the sort can leave the points tiled.
  bool can_tile(int points) const {
    const auto cut = buckets(points);
    return cut && cut->parts == groups;
  }

  bool operator==(const Binning&) const = default;
};

/// A bin's place in that order is the sum of a part for the group or set, and one for each axis.
class BinKey {
 public:
  BinKey(const Binning& binning, int dim, int points)
      : grid_(binning.grid),
        bin_{Divisor(binning.bin[0]), Divisor(binning.bin[1]), Divisor(binning.bin[2])},
        group_(ceil_div(points, binning.groups)) {
    constexpr int fastest_first[3][3] = {{0, 1, 2}, {1, 0, 2}, {2, 0, 1}};
    for (const int axis : fastest_first[dim - 1]) {
      strides_[axis] = group_stride_;
      group_stride_ *= binning.counts()[axis];
    }
  }

  constexpr uint32_t of_group(int index) const { return group_.quotient(index) * group_stride_; }
  constexpr uint32_t of_set(int set) const { return set * group_stride_; }

  CUNUFFT_HOST_DEVICE uint32_t along(int axis, PhaseWords phase) const {
    return bin_[axis].quotient(place<float>(phase, grid_[axis]).first) * strides_[axis];
  }

 private:
  Extents grid_;
  std::array<Divisor, 3> bin_;
  Divisor group_;
  std::array<uint32_t, 3> strides_ = {};
  uint32_t group_stride_ = 1;
};

}  // namespace cunufft
