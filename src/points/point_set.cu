#include "device/dispatch.hpp"
#include "device/launch.cuh"
#include "points/point_set.hpp"
#include "points/sort.hpp"

namespace cunufft {
namespace {

template <class T, int Dim>
struct FoldInOrder {
  SortJob<T> job;

  CUNUFFT_HOST_DEVICE void operator()(int i, int) const {
    T x[Dim];
    CUNUFFT_UNROLL
    for (int axis = 0; axis < Dim; ++axis) x[axis] = job.coordinates.axes[axis][i];
    CUNUFFT_UNROLL
    for (int axis = 0; axis < Dim; ++axis) job.store(axis, i, job.fold(axis, x[axis]));
  }
};

constexpr int untile_threads = 1024;

/// A block holds a whole tile in registers, so it can work in place.
template <class T>
__global__ __launch_bounds__(untile_threads) void untile_kernel(int count, const uint16_t* places,
                                                                const Complex<T>* factors,
                                                                Complex<T>* values) {
  constexpr int items = sort_tile / untile_threads;
  const auto first = static_cast<int>(blockIdx.x * sort_tile);
  const auto index = [&](int k) { return first + k * untile_threads + static_cast<int>(threadIdx.x); };
  values += int64_t{count} * blockIdx.y;
  Complex<T> own[items];
  for (int k = 0; k < items; ++k) own[k] = load(values + first + places[min(index(k), count - 1)]);
  if (factors != nullptr) {
    for (int k = 0; k < items; ++k) own[k] = own[k] * load(factors + min(index(k), count - 1));
  }
  __syncthreads();
  for (int k = 0; k < items; ++k) {
    if (index(k) < count) store(values + index(k), own[k]);
  }
}

}  // namespace

template <class T>
PointSet::PointSet(const Executor& executor, const Coordinates<T>& coordinates, const Folding& folding,
                   const std::optional<Binning>& binning) {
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
  SortJob<T> job{coordinates, folding, take(sorts), {}, {}};
  view_ = {count, job.order, {}, {}};
  for (int axis = 0; axis < dim; ++axis) {
    view_.high[axis] = job.high[axis] = take(true);
    view_.low[axis] = job.low[axis] = take(folding[axis].wide);
  }

  if (!sorts) {
    with_dimension(dim,
                   [&](auto d) { for_each(executor, count, 1, FoldInOrder<T, decltype(d)::value>{job}); });
  } else if (const auto buckets = binning->buckets(count); buckets && !executor.on_host()) {
    if (binning->tiled && buckets->parts == binning->groups) places_ = Buffer<uint16_t>(executor, count);
    bucket_sort(executor, job, *binning, *buckets, places_.data());
  } else {
    radix_sort(executor, job, *binning);
  }
}

template <class T>
void PointSet::untile(const Executor& executor, const Complex<T>* factors, Complex<T>* values,
                      int batch) const {
  launch(executor, untile_kernel<T>, {dim3(ceil_div(view_.count, sort_tile), batch), untile_threads},
         view_.count, places_.data(), factors, values);
}

template PointSet::PointSet(const Executor&, const Coordinates<float>&, const Folding&,
                            const std::optional<Binning>&);
template PointSet::PointSet(const Executor&, const Coordinates<double>&, const Folding&,
                            const std::optional<Binning>&);
template void PointSet::untile(const Executor&, const Complex<float>*, Complex<float>*, int) const;
template void PointSet::untile(const Executor&, const Complex<double>*, Complex<double>*, int) const;

}  // namespace cunufft
