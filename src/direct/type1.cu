// A block sums one patch of modes over all points.
#include <utility>

#include "device/dispatch.hpp"
#include "device/launch.cuh"
#include "device/warp.cuh"
#include "direct/patch.hpp"

namespace cunufft {
namespace {

static_assert(patch_size == warp_size, "each lane ends up with one place of the patch");

template <class T, int Dim>
struct Type1 {
  struct Sums {
    T re[patch_size] = {}, im[patch_size] = {};
  };

  PointsView points;
  Patches<Dim> patches;
  DirectBatch<T> batch;

  /// Of the points first, first + threads, ...
  CUNUFFT_HOST_DEVICE Sums sum(unsigned first, const Patch& patch, int transform) const {
    const auto count = static_cast<unsigned>(points.count);
    const auto fetch = [&](unsigned i) {
      i = std::min(i, count - 1);
      return std::pair(points.phases<Dim>(i), load(batch.in + int64_t{transform} * count + i));
    };
    Sums sums;
    auto next = fetch(first);
    for (unsigned i = first; i < count; i += type1_threads<T>) {
      const auto [phases, strength] = std::exchange(next, fetch(i + type1_threads<T>));
      const Wave<T, Dim> wave(phases);
      const Complex<T> at_centre = batch.signed_value(strength) * wave.at_centre(patch);
      CUNUFFT_UNROLL
      for (int place = 0; place < patch_size; ++place) {
        const Complex<T> in_row = at_centre * wave.rows[place / patch_columns];
        sums.re[place] += in_row.re * wave.columns[place % patch_columns];
        sums.im[place] += in_row.im * wave.columns[place % patch_columns];
      }
    }
    return sums;
  }

  CUNUFFT_HOST_DEVICE void write(const Patch& patch, int transform, int place, Complex<T> mode) const {
    if (const int64_t offset = patches.offset(patch, place); offset >= 0)
      store(batch.out + transform * patches.mode_count() + offset, batch.signed_value(mode) * batch.scale);
  }
};

template <class T, int Dim>
__global__ __launch_bounds__(type1_threads<T>) void direct_type1_kernel(
    const __grid_constant__ Type1<T, Dim> job) {
  __shared__ Complex<T> warp_sums[type1_threads<T> / warp_size][patch_size];
  const Patch patch = job.patches[static_cast<int>(blockIdx.x)];
  const auto transform = static_cast<int>(blockIdx.y);
  const auto sums = job.sum(threadIdx.x, patch, transform);
  warp_sums[threadIdx.x / warp_size][lane_id()] = {reduce_scatter<warp_size>(sums.re),
                                                   reduce_scatter<warp_size>(sums.im)};
  __syncthreads();
  if (threadIdx.x >= patch_size) return;
  Complex<T> total{};
  for (const auto& of_warp : warp_sums) total += of_warp[threadIdx.x];
  job.write(patch, transform, lane_id(),
            mixed(lane_id(), [&](int place) { return from_lane(place, total); }));
}

template <class T, int Dim>
void run_on_host(const Type1<T, Dim>& job, const Patch& patch, int transform) {
  Complex<double> totals[patch_size] = {};
  for (int first = 0; first < std::min(type1_threads<T>, job.points.count); ++first) {
    const auto sums = job.sum(first, patch, transform);
    for (int place = 0; place < patch_size; ++place) totals[place] += {sums.re[place], sums.im[place]};
  }
  for (int place = 0; place < patch_size; ++place)
    job.write(patch, transform, place, converted<T>(mixed(place, [&](int other) { return totals[other]; })));
}

}  // namespace

template <class T>
void direct_type1(const Executor& executor, const PointsView& points, const Modes& modes,
                  const DirectBatch<T>& batch) {
  with_dimension(modes.dim, [&](auto dim) {
    constexpr int Dim = decltype(dim)::value;
    const Type1<T, Dim> job{points, Patches<Dim>(modes), batch};
    if (!executor.on_host()) {
      return launch(executor, direct_type1_kernel<T, Dim>,
                    {dim3(job.patches.count(), batch.transforms), type1_threads<T>}, job);
    }
    for (int transform = 0; transform < batch.transforms; ++transform) {
      for (int i = 0; i < job.patches.count(); ++i) run_on_host(job, job.patches[i], transform);
    }
  });
}

template void direct_type1(const Executor&, const PointsView&, const Modes&, const DirectBatch<float>&);
template void direct_type1(const Executor&, const PointsView&, const Modes&, const DirectBatch<double>&);

}  // namespace cunufft
