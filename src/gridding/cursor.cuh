// Follows a window as it slides over the grid.
#pragma once

#include "device/memory.cuh"
#include "gridding/window.cuh"

namespace cunufft {

/// Where a window is, and where in the grid this lane's cells are. They are in the slots Lane::slot(s), at
/// Lane::y(j) and Lane::x(i) from the origin, and what the lane holds of each starts with Lane::part().
template <class W, class Lane, class Scalar>
class Cursor {
 public:
  __device__ Cursor(Scalar* scalars, const Extents& grid, uint32_t plane_bytes, int depth)
      : scalars_(opaque(scalars)), grid_(grid), plane_bytes_(plane_bytes), depth_(depth) {}

  __device__ bool has_started() const { return at_.x >= 0; }

  /// How many planes the window gives up, and gains, on its way to an origin.
  __device__ int planes_to(const Origin& to) const {
    const unsigned ahead = at_.same_column(to) ? to.z - at_.z : depth_;
    return static_cast<int>(min(ahead, static_cast<unsigned>(depth_)));
  }

  __device__ void move_to(const Origin& to) {
    if (!at_.same_column(to)) {
      const auto column = [&](int i) {
        const int ahead = W::rotates ? wrap(Lane::x(i) - W::rotation(to.x) + W::x, W::x) : Lane::x(i);
        return wrap(to.x + ahead, grid_[0]) * W::parts + Lane::part();
      };
      const auto row = [&](int j) {
        return W::dim == 3 ? wrap(to.y + Lane::y(j), grid_[1]) * grid_[0] * W::parts : 0;
      };
      const int first_row = from_own_cell ? row(0) : 0, first_column = from_own_cell ? column(0) : 0;
      start_ = opaque(scalars_ + static_cast<uint32_t>(first_row + first_column));
#pragma unroll
      for (int i = 0; i < Lane::columns; ++i) columns_[i] = column(i) - first_column;
#pragma unroll
      for (int j = 0; j < Lane::rows; ++j) rows_[j] = row(j) - first_row;
    }
    at_ = to;
  }

  /// One of the lane's cells in the grid's plane z, which starts `later` scalars on.
  __device__ Scalar* cell(uint32_t z, int j, int i, int64_t later = 0) const {
    Scalar* const start = from_own_cell ? start_ : scalars_;
    Scalar* const plane = (W::dim > 1 ? advanced(start, z, plane_bytes_) : start) + later;
    // With many columns, a row's own pointer saves an addition for each.
    return Lane::columns > 2 && W::dim == 3 ? opaque(plane + rows_[j]) + columns_[i]
                                            : plane + (rows_[j] + columns_[i]);
  }

  /// Calls f(s, z) for this lane's slots that hold one of `count` of the window's planes, from plane `first`
  /// on. That is the grid's plane z.
  template <class F>
  __device__ void for_each_plane(int first, int count, F f) const {
    const auto plane_in = [&](int slot) {
      if constexpr (W::has_plain_slots) return (slot - at_.z) & (W::planes - 1);
      return wrap(slot - at_.slot + depth_, depth_);
    };
    const auto is_wanted = [&](int plane) {
      return static_cast<unsigned>(plane - first) < static_cast<unsigned>(count);
    };
    const auto in_grid = [&](int plane) { return W::dim > 1 ? wrap(at_.z + plane, grid_[W::dim - 1]) : 0; };
    if constexpr (Lane::slot_step == 1 && Lane::slots > 2) {
      // All lanes have the same slots, so each works out one of them.
      const int own = plane_in(Lane::slot(lane_id() % Lane::slots)), z = in_grid(own);
      const unsigned wanted = __ballot_sync(all_lanes, is_wanted(own));
#pragma unroll
      for (int s = 0; s < Lane::slots; ++s) {
        if (wanted >> s & 1) f(s, from_lane(s, z));
      }
    } else {
#pragma unroll
      for (int s = 0; s < Lane::slots; ++s) {
        if (const int plane = plane_in(Lane::slot(s)); is_wanted(plane)) f(s, in_grid(plane));
      }
    }
  }

 private:
  /// A lane with few cells in a plane counts from its first, which saves an addition there. Others from the
  /// grid's.
  static constexpr bool from_own_cell = Lane::rows * Lane::columns <= 4;

  Scalar *scalars_, *start_ = nullptr;
  const Extents& grid_;
  uint32_t plane_bytes_;
  int depth_;
  Origin at_ = {-1, 0, 0, 0};
  int rows_[Lane::rows] = {}, columns_[Lane::columns] = {};
};

}  // namespace cunufft
