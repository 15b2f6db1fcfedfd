// A set of points, ready to exchange values with a grid.
#pragma once

#include "gridding/job.hpp"

namespace cunufft {

/// The folding of types 1 and 2, or any other, with the word counts that the settings ask for.
Folding with_widths(const GriddingSettings& settings, Folding folding = {});

/// Some of a plan's transforms, and whether it is their adjoint that is wanted.
struct Part {
  int first, count;
  bool is_adjoint = false;
};

template <class V>
class Gridder {
  using T = RealOf<V>;

 public:
  /// Unless one of the two settings follows the other, they must be the same.
  Gridder(const Executor& executor, const GriddingSettings& forward, const GriddingSettings& adjoint,
          const Coordinates<T>& coordinates, const Folding& folding = {});

  /// From now on each point's value is multiplied by its factor, given in the order of factor_order(), or in
  /// the adjoint by its conjugate.
  void set_factors(Buffer<Complex<T>> factors) { factors_ = std::move(factors); }

  /// The arrays start at the part's first transform. Spreading overwrites the grids.
  void spread(const V* values, V* cells, const Part& part) const;
  void interpolate(const V* cells, V* values, const Part& part) const;

  /// Each factor's point, as an index into the caller's arrays; null for the caller's own order.
  const uint32_t* factor_order() const { return points_.is_tiled() ? nullptr : points_.view().order; }
  int64_t bytes() const { return points_.bytes() + factors_.bytes(); }

 private:
  const GriddingSettings& leader() const { return forward_.follows ? adjoint_ : forward_; }
  const GriddingSettings& settings(const Part& part) const { return part.is_adjoint ? adjoint_ : forward_; }
  Factors<T> factors(const Part& part) const {
    return {factors_.data(), points_.is_tiled(), part.is_adjoint ? T{-1} : T{1}};
  }

  const Executor& executor_;
  GriddingSettings forward_, adjoint_;
  KernelWeights<T> weights_;
  PointSet points_;
  Buffer<Complex<T>> factors_;
};

}  // namespace cunufft
