// The order in which points are stored. docs/algorithm.md draws the sort, and defines its words.
#pragma once

#include <cunufft.h>

#include <cmath>

#include "device/arithmetic.hpp"
#include "points/phase.hpp"

namespace cunufft {

inline constexpr int max_key_bits = 32;

/// The points that one block of the bucket sort holds.
inline constexpr int chunk_size = 8192;

enum class Sorter { none = CUNUFFT_SORT_AUTO, thrust = CUNUFFT_SORT_THRUST, bucket = CUNUFFT_SORT_BUCKET };

/// `count` runs of `bins` consecutive bins. Each number is below chunk_size, or for `bins` equal to it.
struct Buckets {
  int count = 0, bins = 0;

  bool operator==(const Buckets&) const = default;
};

/// The points [skip, skip + count) of a bucket, which are stored from `first` on. A count of 0 ends a list.
struct alignas(16) Portion {
  int bucket, skip, count, first;
};

/// The length of a section's list.
constexpr int most_portions(const Buckets& buckets, int points) {
  return buckets.count + ceil_div(points, chunk_size) + 1;
}

/// Points are binned by the first cell that they touch. Bins are ordered along the last axis first,
/// so that a column of them is consecutive, then along x, then (in 3D) along y. The bucket sort leaves a
/// bin's points in several runs where its bucket overflows a chunk.
///
/// Sorting leaves the points' values to be gathered or scattered at random, which is several times
/// slower in memory than in L2. `groups` and `shuffled` are two remedies.
struct Binning {
  GridView grid;
  Extents bin = {1, 1, 1};
  Sorter sorter = Sorter::none;
  Buckets buckets = {};  ///< Of one section, for the bucket sort.

  /// The caller's order is cut into this many equal runs that are sorted apart, so that each run's values
  /// fit in L2. The price is a sweep of the grid for each.
  int groups = 1;

  /// The groups take this many sorts, one after the other, which bounds their size and their scratch.
  int sections = 1;

  /// Results are written to their own chunk of the caller's order, but by bucket within it, so that a cache
  /// line fills all at once. The price is a pass that puts each chunk in order. It needs the bucket sort, and
  /// a section for each group. Spreading that leads reads a copy of its strengths in that order.
  bool shuffled = false;

  /// Whether a chunk that lies in few bins is sorted alone, and not shuffled. Its slices span more bins then,
  /// which interpolation hardly feels, but spreading to the side sums does.
  bool isolates_crowds = false;

  /// Whether a shuffled set also keeps its portions, and where each of a portion's points went. It needs one
  /// section.
  bool keeps_portions = false;

  /// Above 1, this many transforms each have their own points, which are sorted apart. It too needs a section
  /// for each group.
  int sets = 1;

  /// Above 0, no more than this many points are stored at a time. The caller's arrays then serve every
  /// execute.
  int borrowed = 0;

  /// Whether a bin's points must be in the same order on every run.
  bool is_repeatable = false;

  constexpr Extents counts() const {
    const Extents& cells = grid.extents;
    return {ceil_div(cells[0], bin[0]), ceil_div(cells[1], bin[1]), ceil_div(cells[2], bin[2])};
  }
  /// Of one section.
  double keys() const { return real_volume(counts()) * groups / sections * sets; }
  bool has_keys() const { return keys() <= std::ldexp(1.0, max_key_bits); }
  bool is_sorted() const { return sorter != Sorter::none; }

  bool operator==(const Binning&) const = default;
};

/// A bin's place in that order is the sum of a term for the group or set, and one for each axis.
class BinKey {
 public:
  /// For a section of so many points.
  BinKey(const Binning& binning, int dim, int points)
      : grid_(binning.grid),
        bin_{Divisor(binning.bin[0]), Divisor(binning.bin[1]), Divisor(binning.bin[2])},
        group_(ceil_div(points, binning.groups / binning.sections)) {
    constexpr int fastest_first[3][3] = {{0, 1, 2}, {1, 0, 2}, {2, 0, 1}};
    for (const int axis : fastest_first[dim - 1]) {
      strides_[axis] = group_stride_;
      group_stride_ *= binning.counts()[axis];
    }
  }

  constexpr uint32_t of_group(int index) const { return group_.quotient(index) * group_stride_; }
  constexpr uint32_t of_set(int set) const { return set * group_stride_; }

  CUNUFFT_HOST_DEVICE uint32_t along(int axis, PhaseWords phase) const {
    return bin_[axis].quotient(grid_.place<float>(axis, phase).first) * strides_[axis];
  }

 private:
  GridView grid_;
  std::array<Divisor, 3> bin_;
  Divisor group_;
  std::array<uint32_t, 3> strides_ = {};
  uint32_t group_stride_ = 1;
};

}  // namespace cunufft
