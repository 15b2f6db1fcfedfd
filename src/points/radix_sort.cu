// Sorts the points' indices by bin with CUB, and then fetches the points.
#include <algorithm>
#include <cub/device/device_radix_sort.cuh>

#include "device/dispatch.hpp"
#include "device/launch.cuh"
#include "points/sort.hpp"

namespace cunufft {
namespace {

/// A point's coordinates side by side, so that fetching them out of order is one access and not Dim.
template <class T, int Dim>
struct alignas(std::min<size_t>(16, std::bit_ceil(Dim * sizeof(T)))) Packed {
  T x[Dim];
};

template <class T, int Dim>
struct MakeKeys {
  SortJob<T> job;
  BinKey key;
  int sets;
  uint32_t* keys;
  Packed<T, Dim>* packed;

  CUNUFFT_HOST_DEVICE void operator()(int i, int) const {
    Packed<T, Dim> point;
    CUNUFFT_UNROLL
    for (int axis = 0; axis < Dim; ++axis) point.x[axis] = job.coordinates.at(axis, i);
    uint32_t sum =
        key.of_group(i) + key.of_set(last_that(sets, [&](int set) { return job.starts[set] <= i; }));
    CUNUFFT_UNROLL
    for (int axis = 0; axis < Dim; ++axis) sum += key.along(axis, job.fold(axis, point.x[axis]));
    keys[i] = sum;
    job.order[i] = i;
    packed[i] = point;
  }
};

template <class T, int Dim>
struct FetchPoints {
  SortJob<T> job;
  const uint32_t* order;  ///< May be the job's own.
  const Packed<T, Dim>* packed;

  CUNUFFT_HOST_DEVICE void operator()(int i, int) const {
    const uint32_t index = order[i];
    const Packed<T, Dim> point = packed[index];
    job.order[i] = index;
    CUNUFFT_UNROLL
    for (int axis = 0; axis < Dim; ++axis) job.store(axis, i, job.fold(axis, point.x[axis]));
  }
};

/// The values are 0, 1, 2 and so on. Only they are of use afterwards.
void sort_pairs(const Executor& executor, cub::DoubleBuffer<uint32_t> keys,
                cub::DoubleBuffer<uint32_t>& values, int count, int bits) {
  if (executor.on_host()) {
    return std::stable_sort(values.Current(), values.Current() + count,
                            [key = keys.Current()](uint32_t a, uint32_t b) { return key[a] < key[b]; });
  }
  size_t bytes = 0;
  const auto sort = [&](void* scratch) {
    check(cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, values, count, 0, bits, executor.stream),
          "sorting the points");
  };
  sort(nullptr);
  sort(Buffer<std::byte>(executor, static_cast<int64_t>(bytes)).data());
}

}  // namespace

template <class T>
void radix_sort(const Executor& executor, const SortJob<T>& job, const Binning& binning) {
  with_dimension(job.coordinates.dim, [&](auto dim) {
    constexpr int Dim = decltype(dim)::value;
    const int count = job.coordinates.count;
    const Buffer<Packed<T, Dim>> packed(executor, count);
    const Buffer<uint32_t> keys(executor, count), spare_order(executor, count);
    for_each(executor, count, 1,
             MakeKeys<T, Dim>{job, {binning, Dim, count}, binning.sets, keys.data(), packed.data()});
    cub::DoubleBuffer<uint32_t> order(job.order, spare_order.data());
    // The phases are not yet stored, so their first array is free.
    sort_pairs(executor, {keys.data(), job.high[0]}, order, count, binning.key_bits());
    for_each(executor, count, 1, FetchPoints<T, Dim>{job, order.Current(), packed.data()});
  });
}

template void radix_sort(const Executor&, const SortJob<float>&, const Binning&);
template void radix_sort(const Executor&, const SortJob<double>&, const Binning&);

}  // namespace cunufft
