// The host device's walk over the points and their cells.
#pragma once

#include "gridding/job.hpp"

namespace cunufft {

/// The cells that a point touches along one axis, as offsets in the grid, and their weights.
template <class T>
struct HostAxis {
  int count = 1;
  int64_t offsets[max_width] = {0};
  T weights[max_width] = {1};
};

/// Calls f(stored point, transform, x, y, z) for each of the job's points, with a HostAxis for each axis.
template <class Job, class F>
void for_each_point_on_host(const Job& job, int dim, F f) {
  HostAxis<typename Job::T> axes[3];
  for (int row = 0; row < job.batch.rows(); ++row) {
    for (int column = 0; column < job.batch.columns(1); ++column) {
      const auto [transform, point, count] = job.batch.slice(column, row, 1);
      if (count <= 0) continue;
      int64_t pitch = 1;
      for (int axis = 0; axis < dim; pitch *= job.grid.extents[axis++]) {
        auto [cell, z] = job.placement(axis, job.points.phase(axis, point));
        axes[axis].count = job.weights.width;
        for (int k = 0; k < job.weights.width; ++k, cell = wrap(cell + 1, job.grid.extents[axis])) {
          axes[axis].offsets[k] = cell * pitch;
          axes[axis].weights[k] = job.weights(k, z);
        }
      }
      f(point, transform, axes[0], axes[1], axes[2]);
    }
  }
}

}  // namespace cunufft
