// A set of points, ready to exchange values with a grid.
#pragma once

#include "gridding/job.hpp"

namespace cunufft {

/// The folding of types 1 and 2, or any other, with the word counts that the settings ask for.
Folding with_widths(const GriddingSettings& settings, Folding folding = {});

template <class T>
class Gridder {
 public:
  Gridder(const Executor& executor, const GriddingSettings& settings, const Coordinates<T>& coordinates,
          const Folding& folding = {});

  /// From now on each point's value is multiplied by its factor, given in the order of factor_order().
  void set_factors(Buffer<Complex<T>> factors) { factors_ = std::move(factors); }

  /// Overwrites `batch` grids.
  void spread(const Complex<T>* values, Complex<T>* cells, int batch) const;
  void interpolate(const Complex<T>* cells, Complex<T>* values, int batch) const;

  /// Each factor's point, as an index into the caller's arrays; null for the caller's own order.
  const uint32_t* factor_order() const { return points_.is_tiled() ? nullptr : points_.view().order; }
  int64_t bytes() const { return points_.bytes() + factors_.bytes(); }

 private:
  const Executor& executor_;
  GriddingSettings settings_;
  KernelWeights<T> weights_;
  PointSet points_;
  Buffer<Complex<T>> factors_;
};

}  // namespace cunufft
