// A plan's own copy of its points: folded once, and in bin order if the method wants that.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "device/buffer.hpp"
#include "device/complex.hpp"
#include "points/batch.hpp"
#include "points/bins.hpp"
#include "points/phase.hpp"

namespace cunufft {

/// The caller's coordinate arrays.
template <class T>
struct Coordinates {
  int dim = 0, count = 0;
  std::array<const T*, 3> axes = {};
  int stride = 1;
  /// If each transform has its own points: where they start, and then the count. It is on the host.
  std::span<const int> starts = {};

  /// How many values the transforms before one have at these points.
  int64_t before(int transform) const {
    return starts.empty() ? int64_t{transform} * count : starts[transform];
  }

  CUNUFFT_HOST_DEVICE T at(int axis, int i) const { return axes[axis][int64_t{i} * stride]; }
};

using Folding = std::array<AxisFold, 3>;

/// Stored points, as kernels read them: one array for each 32-bit word.
struct PointsView {
  int count;
  const uint32_t* order;    ///< Where each point's value is; null if that is its own place.
  const uint32_t* high[3];  ///< The high word of each phase.
  const uint32_t* low[3];   ///< The low word; null along an axis with narrow phases.

  CUNUFFT_HOST_DEVICE int index(int i) const {
    return order != nullptr ? static_cast<int>(read(order + i)) : i;
  }

  CUNUFFT_HOST_DEVICE PhaseWords phase(int axis, unsigned i) const {
    return {read(high[axis] + i), low[axis] != nullptr ? read(low[axis] + i) : implied_low_word};
  }

  template <int Dim>
  CUNUFFT_HOST_DEVICE std::array<PhaseWords, Dim> phases(unsigned i) const {
    std::array<PhaseWords, Dim> result;
    CUNUFFT_UNROLL
    for (int axis = 0; axis < Dim; ++axis) result[axis] = phase(axis, i);
    return result;
  }

  /// Brings a point into L2, if there is one.
  template <int Dim>
  CUNUFFT_HOST_DEVICE void prefetch([[maybe_unused]] unsigned i) const {
#ifdef __CUDA_ARCH__
    const auto of = [&](const uint32_t* words) {
      if (words != nullptr) asm volatile("prefetch.global.L2 [%0];" : : "l"(words + i));
    };
    if (i >= static_cast<unsigned>(count)) return;
    of(order);
    for (int axis = 0; axis < Dim; ++axis) {
      of(high[axis]);
      of(low[axis]);
    }
#endif
  }

 private:
  /// Points stream past once, so they should not push the grid and the values out of the cache.
  static CUNUFFT_HOST_DEVICE uint32_t read(const uint32_t* word) {
#ifdef __CUDA_ARCH__
    return __ldcs(word);
#else
    return *word;
#endif
  }
};

/// What the points' values are multiplied by. Only complex values can have factors.
template <class T>
struct Factors {
  const Complex<T>* values = nullptr;
  bool in_callers_order = false;  ///< Rather than in stored order.
  T imaginary_sign = 1;           ///< -1 conjugates them.

  CUNUFFT_HOST_DEVICE Complex<T> operator[](int i) const {
    const Complex<T> factor = load(values + i);
    return {factor.re, factor.im * imaginary_sign};
  }
};

class PointSet {
 public:
  /// Queues the folding, and the sort if there is a binning. It does not wait for the GPU. The coordinates'
  /// `starts` must outlive the set.
  template <class T>
  PointSet(const Executor& executor, const Coordinates<T>& coordinates, const Folding& folding,
           const std::optional<Binning>& binning);

  const PointsView& view() const { return view_; }
  int64_t bytes() const { return words_.bytes() + places_.bytes() + device_starts_.bytes(); }

  /// Of `count` transforms from `first` on.
  Batch batch(int first, int count) const {
    if (starts_.empty()) return {count, view_.count};
    return {count, starts_[first + count] - starts_[first], device_starts_.data() + first};
  }

  /// The index of a transform's first point.
  int first_index(int transform) const { return starts_.empty() ? 0 : starts_[transform]; }

  /// See Binning::tiled.
  bool is_tiled() const { return places_.data() != nullptr; }

  /// Moves tiled values into the caller's order, and multiplies them by their factors, in that order.
  template <class V>
  void untile(const Factors<RealOf<V>>& factors, V* values, int batch) const;

  /// Turns a tiled `order` into the caller's, or back again. Spreading may not move its input, so it needs
  /// this.
  void toggle_tiling() const;

 private:
  const Executor& executor_;
  std::span<const int> starts_;
  Buffer<int> device_starts_;
  Buffer<uint32_t> words_;
  Buffer<uint16_t> places_;
  PointsView view_{};
};

}  // namespace cunufft
