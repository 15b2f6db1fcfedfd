#include "device/dispatch.hpp"
#include "device/launch.cuh"
#include "points/point_set.hpp"
#include "points/sort.hpp"

namespace cunufft {
namespace {

/// A point's coordinates side by side, so that fetching them out of order is one access and not Dim.
template <class T, int Dim>
struct alignas(std::min<size_t>(16, std::bit_ceil(Dim * sizeof(T)))) Packed {
  T x[Dim];
};

template <class T, int Dim>
CUNUFFT_HOST_DEVICE Packed<T, Dim> pack(const Coordinates<T>& coordinates, int i) {
  Packed<T, Dim> point;
  CUNUFFT_UNROLL
  for (int axis = 0; axis < Dim; ++axis) point.x[axis] = coordinates.axes[axis][i];
  return point;
}

template <class T, int Dim>
struct MakeKeys {
  Coordinates<T> coordinates;
  Folding folding;
  Extents grid, bin_counts;
  std::array<Divisor, 3> bin;
  Divisor group;

  uint32_t *keys, *indices;
  Packed<T, Dim>* packed;  ///< Null in 1D.

  CUNUFFT_HOST_DEVICE void operator()(int i, int) const {
    const auto point = pack<T, Dim>(coordinates, i);
    uint32_t key = group.quotient(i);
    CUNUFFT_UNROLL
    for (int digit = 0; digit < Dim; ++digit) {
      const int axis = Dim == 3 && digit < 2 ? 1 - digit : digit;
      const int cell = place<T>(split(folding[axis](point.x[axis])), grid[axis]).first;
      key = key * bin_counts[axis] + bin[axis].quotient(cell);
    }
    keys[i] = key;
    indices[i] = i;
    if constexpr (Dim > 1) packed[i] = point;
  }
};

template <class T, int Dim>
struct StorePhases {
  Coordinates<T> coordinates;
  const Packed<T, Dim>* packed;  ///< Null if the caller's arrays serve as well.
  Folding folding;
  const uint32_t* order;
  std::array<uint32_t*, 3> high, low;

  CUNUFFT_HOST_DEVICE void operator()(int i, int) const {
    const int source = order != nullptr ? static_cast<int>(order[i]) : i;
    const auto point = packed != nullptr ? packed[source] : pack<T, Dim>(coordinates, source);
    CUNUFFT_UNROLL
    for (int axis = 0; axis < Dim; ++axis) {
      const PhaseWords phase = split(folding[axis](point.x[axis]));
      high[axis][i] = phase.high;
      if (low[axis] != nullptr) low[axis][i] = phase.low;
    }
  }
};

template <class T, int Dim>
Buffer<uint32_t> bin_order(const Executor& executor, const Coordinates<T>& coordinates,
                           const Folding& folding, const Binning& binning, Packed<T, Dim>* packed) {
  const int count = coordinates.count;
  Buffer<uint32_t> keys(executor, count), indices(executor, count);
  for_each(
      executor, count, 1,
      MakeKeys<T, Dim>{.coordinates = coordinates,
                       .folding = folding,
                       .grid = binning.grid,
                       .bin_counts = binning.counts(),
                       .bin = {Divisor(binning.bin[0]), Divisor(binning.bin[1]), Divisor(binning.bin[2])},
                       .group = Divisor(ceil_div(count, binning.groups)),

                       .keys = keys.data(),
                       .indices = indices.data(),
                       .packed = packed});
  return sort_by_key(executor, std::move(keys), std::move(indices), count, binning.key_bits());
}

}  // namespace

template <class T>
PointSet::PointSet(const Executor& executor, const Coordinates<T>& coordinates, const Folding& folding,
                   const std::optional<Binning>& binning) {
  const int count = coordinates.count;
  if (count == 0) return;
  with_dimension(coordinates.dim, [&](auto dim) {
    constexpr int Dim = decltype(dim)::value;
    const bool sorts = binning && binning->key_bits() > 0;
    const Buffer<Packed<T, Dim>> packed(executor, sorts && Dim > 1 ? count : 0);
    if (sorts) order_ = bin_order(executor, coordinates, folding, *binning, packed.data());

    // Each array of words starts on a cache line.
    const int64_t pitch = round_up<int64_t>(count, warp_size);
    const auto wide_axes =
        std::count_if(folding.begin(), folding.begin() + Dim, [](auto& f) { return f.wide; });
    words_ = Buffer<uint32_t>(executor, pitch * (Dim + wide_axes));
    StorePhases<T, Dim> store{coordinates, packed.data(), folding, order_.data(), {}, {}};
    view_ = {count, order_.data(), {}, {}};
    uint32_t* next = words_.data();
    for (int axis = 0; axis < Dim; ++axis) {
      view_.high[axis] = store.high[axis] = std::exchange(next, next + pitch);
      if (folding[axis].wide) view_.low[axis] = store.low[axis] = std::exchange(next, next + pitch);
    }
    for_each(executor, count, 1, store);
  });
}

template PointSet::PointSet(const Executor&, const Coordinates<float>&, const Folding&,
                            const std::optional<Binning>&);
template PointSet::PointSet(const Executor&, const Coordinates<double>&, const Folding&,
                            const std::optional<Binning>&);

}  // namespace cunufft
