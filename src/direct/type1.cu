// A block sums one segment of modes over all points.
#include "device/launch.cuh"
#include "device/warp.cuh"
#include "direct/segment.hpp"

namespace cunufft {
namespace {

constexpr int threads = 512, scalars = 2 * segment_length;
static_assert(scalars == warp_size, "each lane ends up with one scalar of the segment");

template <class T>
struct Type1 {
  PointsView points;
  Segments segments;
  DirectBatch<T> batch;

  /// Adds the points first, first + threads, ... to the segment's (re, im) pairs.
  CUNUFFT_HOST_DEVICE void add_points(unsigned first, const Segment& segment, int transform,
                                      T (&sums)[scalars]) const {
    for (unsigned i = first; i < static_cast<unsigned>(points.count); i += threads) {
      const Complex<T> strength = load(batch.in + int64_t{transform} * points.count + i);
      const Wave<T> wave(points, static_cast<int>(i), segments.dim(), batch.sign);
      Complex<T> term = strength * wave.at(segment.frequency);
      CUNUFFT_UNROLL
      for (int k = 0; k < segment_length; ++k) {
        sums[2 * k] += term.re;
        sums[2 * k + 1] += term.im;
        term = term * wave.step;
      }
    }
  }

  CUNUFFT_HOST_DEVICE void write(const Segment& segment, int transform, int scalar, T sum) const {
    Complex<T>* const modes = batch.out + transform * segments.mode_count() + segment.offset;
    if (scalar < 2 * segment.length) reinterpret_cast<T*>(modes)[scalar] = sum * batch.scale;
  }
};

template <class T>
__global__ __launch_bounds__(threads) void direct_type1_kernel(const __grid_constant__ Type1<T> job) {
  __shared__ T warp_sums[threads / warp_size][scalars];
  const Segment segment = job.segments[static_cast<int>(blockIdx.x)];
  const auto transform = static_cast<int>(blockIdx.y);
  T sums[scalars] = {};
  job.add_points(threadIdx.x, segment, transform, sums);
  warp_sums[threadIdx.x / warp_size][lane_id()] = reduce_scatter<warp_size>(sums);
  __syncthreads();
  if (threadIdx.x >= scalars) return;
  T total = 0;
  for (const auto& of_warp : warp_sums) total += of_warp[threadIdx.x];
  job.write(segment, transform, lane_id(), total);
}

template <class T>
void run_on_host(const Type1<T>& job, const Segment& segment, int transform) {
  double totals[scalars] = {};
  for (int first = 0; first < std::min(threads, job.points.count); ++first) {
    T sums[scalars] = {};
    job.add_points(first, segment, transform, sums);
    for (int s = 0; s < scalars; ++s) totals[s] += sums[s];
  }
  for (int s = 0; s < scalars; ++s) job.write(segment, transform, s, static_cast<T>(totals[s]));
}

}  // namespace

template <class T>
void direct_type1(const Executor& executor, const PointsView& points, const Modes& modes,
                  const DirectBatch<T>& batch) {
  const Type1<T> job{points, Segments(modes), batch};
  if (!executor.on_host()) {
    return launch(executor, direct_type1_kernel<T>, {dim3(job.segments.count(), batch.transforms), threads},
                  job);
  }
  for (int transform = 0; transform < batch.transforms; ++transform) {
    for (int i = 0; i < job.segments.count(); ++i) run_on_host(job, job.segments[i], transform);
  }
}

template void direct_type1(const Executor&, const PointsView&, const Modes&, const DirectBatch<float>&);
template void direct_type1(const Executor&, const PointsView&, const Modes&, const DirectBatch<double>&);

}  // namespace cunufft
