#include "device/dispatch.hpp"
#include "device/launch.cuh"
#include "points/point_set.hpp"
#include "points/sort.hpp"
#include "points/tile_block.cuh"

namespace cunufft {
namespace {

template <class T, int Dim>
struct FoldInOrder {
  SortJob<T> job;

  CUNUFFT_HOST_DEVICE void operator()(int i, int) const {
    T x[Dim];
    CUNUFFT_UNROLL
    for (int axis = 0; axis < Dim; ++axis) x[axis] = job.coordinates.at(axis, i);
    CUNUFFT_UNROLL
    for (int axis = 0; axis < Dim; ++axis) job.store(axis, i, job.fold(axis, x[axis]));
  }
};

/// Carries numbers as a kernel's arguments, since a copy from pageable memory may wait for the stream.
struct Deliver {
  std::array<int, 960> numbers;
  int* to;

  CUNUFFT_HOST_DEVICE void operator()(int i, int) const { to[i] = numbers[i]; }
};

Buffer<int> upload(const Executor& executor, std::span<const int> numbers) {
  Buffer<int> uploaded(executor, std::ssize(numbers));
  for (size_t done = 0, count = 0; done < numbers.size(); done += count) {
    Deliver part{{}, uploaded.data() + done};
    count = std::min(part.numbers.size(), numbers.size() - done);
    std::copy_n(&numbers[done], count, part.numbers.begin());
    for_each(executor, static_cast<int>(count), 1, part);
  }
  return uploaded;
}

using tile_block::item, tile_block::threads;

/// Where registers allow, a multiprocessor has two blocks, so that one loads while the other stores.
constexpr int untile_threads = 512;
template <class V>
constexpr int untile_blocks = sizeof(V) > 8 ? 1 : 2;

/// A block holds a whole tile in registers, so it can work in place. It skips values that are in place.
template <class V>
__global__ __launch_bounds__(untile_threads,
                             untile_blocks<V>) void untile_kernel(int count, const uint16_t* places,
                                                                  Factors<RealOf<V>> factors, V* values) {
  constexpr int items = sort_tile / untile_threads;
  const auto item = [](int k) { return k * untile_threads + static_cast<int>(threadIdx.x); };
  const auto first = static_cast<int>(blockIdx.x * sort_tile), last = count - first - 1;
  values += int64_t{count} * blockIdx.y + first;
  int from[items];
  for (int k = 0; k < items; ++k) from[k] = places[first + min(item(k), last)];
  unsigned changes = 0;
  V own[items] = {};
  for (int k = 0; k < items; ++k) {
    if (item(k) > last || (from[k] == item(k) && factors.values == nullptr)) continue;
    changes |= 1U << k;
    own[k] = load(values + from[k]);
  }
  if constexpr (is_complex<V>) {
    if (factors.values != nullptr) {
      for (int k = 0; k < items; ++k) own[k] = own[k] * factors[first + min(item(k), last)];
    }
  }
  __syncthreads();
  for (int k = 0; k < items; ++k) {
    if (changes >> k & 1) store(values + item(k), own[k]);
  }
}

/// Replaces each tile's permutation with its inverse.
__global__ __launch_bounds__(threads) void invert_kernel(int count, uint16_t* places) {
  __shared__ uint16_t inverse[sort_tile];
  const auto first = static_cast<int>(blockIdx.x * sort_tile), end = min(count - first, sort_tile);
  for (int i = item(0); i < end; i += threads) inverse[places[first + i]] = i;
  __syncthreads();
  for (int i = item(0); i < end; i += threads) places[first + i] = inverse[i];
}

struct MoveWithinTiles {
  const uint16_t* places;
  uint32_t* order;

  CUNUFFT_HOST_DEVICE void operator()(int i, int) const {
    order[i] = order[i] / sort_tile * sort_tile + places[order[i]];
  }
};

}  // namespace

template <class T>
PointSet::PointSet(const Executor& executor, const Coordinates<T>& coordinates, const Folding& folding,
                   const std::optional<Binning>& binning)
    : executor_(executor), starts_(coordinates.starts), device_starts_(upload(executor, starts_)) {
  const int count = coordinates.count, dim = coordinates.dim;
  if (count == 0) return;
  const bool sorts = binning && binning->key_bits() > 0;
  const auto wide_axes =
      std::count_if(folding.begin(), folding.begin() + dim, [](auto& f) { return f.wide; });

  // Each array of words starts on a cache line.
  const int64_t pitch = round_up<int64_t>(count, warp_size);
  words_ = Buffer<uint32_t>(executor, pitch * (sorts + dim + wide_axes));
  auto take = [&, next = words_.data()](bool wanted) mutable {
    return wanted ? std::exchange(next, next + pitch) : nullptr;
  };
  SortJob<T> job{coordinates, device_starts_.data(), folding, take(sorts), {}, {}};
  view_ = {count, job.order, {}, {}};
  for (int axis = 0; axis < dim; ++axis) {
    view_.high[axis] = job.high[axis] = take(true);
    view_.low[axis] = job.low[axis] = take(folding[axis].wide);
  }

  if (!sorts) {
    with_dimension(dim,
                   [&](auto d) { for_each(executor, count, 1, FoldInOrder<T, decltype(d)::value>{job}); });
  } else if (const auto buckets = binning->buckets(count); buckets && !executor.on_host()) {
    if (binning->tiled && binning->can_tile(count)) places_ = Buffer<uint16_t>(executor, count);
    bucket_sort(executor, job, *binning, *buckets, places_.data());
  } else {
    radix_sort(executor, job, *binning);
  }
}

template <class V>
void PointSet::untile(const Factors<RealOf<V>>& factors, V* values, int batch) const {
  launch(executor_, untile_kernel<V>, {dim3(ceil_div(view_.count, sort_tile), batch), untile_threads},
         view_.count, places_.data(), factors, values);
}

void PointSet::toggle_tiling() const {
  launch(executor_, invert_kernel, {dim3(ceil_div(view_.count, sort_tile)), threads}, view_.count,
         places_.data());
  for_each(executor_, view_.count, 1, MoveWithinTiles{places_.data(), words_.data()});
}

template PointSet::PointSet(const Executor&, const Coordinates<float>&, const Folding&,
                            const std::optional<Binning>&);
template PointSet::PointSet(const Executor&, const Coordinates<double>&, const Folding&,
                            const std::optional<Binning>&);
template void PointSet::untile(const Factors<float>&, float*, int) const;
template void PointSet::untile(const Factors<float>&, Complex<float>*, int) const;
template void PointSet::untile(const Factors<double>&, double*, int) const;
template void PointSet::untile(const Factors<double>&, Complex<double>*, int) const;

}  // namespace cunufft
