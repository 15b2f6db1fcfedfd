// A plan's own copy of its points: folded once, and in bin order if the method wants that.
#pragma once

#include <array>
#include <optional>

#include "device/buffer.hpp"
#include "device/complex.hpp"
#include "points/bins.hpp"
#include "points/phase.hpp"

namespace cunufft {

/// The caller's coordinate arrays.
template <class T>
struct Coordinates {
  int dim = 0, count = 0;
  std::array<const T*, 3> axes = {};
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

class PointSet {
 public:
  PointSet() = default;

  /// Queues the folding, and the sort if there is a binning. It does not wait for the GPU.
  template <class T>
  PointSet(const Executor& executor, const Coordinates<T>& coordinates, const Folding& folding,
           const std::optional<Binning>& binning);

  const PointsView& view() const { return view_; }
  int64_t bytes() const { return words_.bytes() + places_.bytes(); }

  /// See Binning::tiled.
  bool is_tiled() const { return places_.data() != nullptr; }

  /// Moves tiled values into the caller's order, and multiplies them by `factors` in that order, if not null.
  template <class T>
  void untile(const Executor& executor, const Complex<T>* factors, Complex<T>* values, int batch) const;

 private:
  Buffer<uint32_t> words_;
  Buffer<uint16_t> places_;
  PointsView view_{};
};

}  // namespace cunufft
