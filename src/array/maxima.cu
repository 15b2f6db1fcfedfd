// A warp finds the peak of one segment of an image. The segments' peaks are a shorter image, which is reduced
// in the same way, so one large image and many small ones both fill the GPU.
#include <limits>
#include <vector>

#include "array/images.hpp"
#include "device/buffer.hpp"
#include "device/launch.cuh"
#include "device/warp.cuh"

namespace cunufft {
namespace {

constexpr int segment_length = 1024;
constexpr int block_threads = 256, block_warps = block_threads / warp_size;

/// The default loses to every element.
template <class T>
struct Peak {
  T value = -std::numeric_limits<T>::infinity();
  int64_t index = std::numeric_limits<int64_t>::max();
};

/// The order is total, so the result does not depend on how the work is divided.
template <class T>
CUNUFFT_HOST_DEVICE Peak<T> higher(Peak<T> a, Peak<T> b) {
  if (a.value > b.value) return a;
  if (b.value > a.value) return b;
  if (std::isnan(a.value) != std::isnan(b.value)) return std::isnan(a.value) ? a : b;
  return a.index < b.index ? a : b;
}

template <class T>
CUNUFFT_HOST_DEVICE Peak<T> peak_at(const T* image, int64_t i) {
  return {image[i], i};
}

template <class T>
CUNUFFT_HOST_DEVICE Peak<T> peak_at(const Complex<T>* image, int64_t i) {
  const Complex<T> z = load(image + i);
  // hypot(infinity, NaN) would be infinite.
  return {std::isnan(z.re) || std::isnan(z.im) ? z.re + z.im : std::hypot(z.re, z.im), i};
}

template <class T>
CUNUFFT_HOST_DEVICE Peak<T> peak_at(const Peak<T>* image, int64_t i) {
  return image[i];
}

/// Writes peaks[image][segment], `count` in all.
template <class T, class Element>
__global__ __launch_bounds__(block_threads) void segment_peaks(const Element* images, int64_t length,
                                                               int64_t count, Peak<T>* peaks) {
  const int64_t warp = int64_t{blockIdx.x} * block_warps + threadIdx.x / warp_size;
  if (warp >= count) return;
  const int64_t segments = ceil_div(length, segment_length), first = warp % segments * segment_length;
  const Element* image = images + warp / segments * length;
  const auto size = static_cast<int>(std::min(length - first, int64_t{segment_length}));

  Peak<T> peak;
#pragma unroll 4
  for (int i = lane_id(); i < size; i += warp_size) peak = higher(peak, peak_at(image, first + i));
  for (int step = warp_size / 2; step > 0; step /= 2) {
    peak = higher(
        peak, {__shfl_xor_sync(all_lanes, peak.value, step), __shfl_xor_sync(all_lanes, peak.index, step)});
  }
  if (lane_id() == 0) peaks[warp] = peak;
}

template <class T, class Element>
void reduce_on_gpu(const Executor& executor, const Element* images, int64_t length,
                   std::vector<Peak<T>>& result) {
  const int64_t segments = ceil_div(length, segment_length), count = segments * std::ssize(result);
  const Buffer<Peak<T>> peaks(executor, count);
  launch(executor, segment_peaks<T, Element>, {dim3(ceil_div(count, block_warps)), block_threads}, images,
         length, count, peaks.data());
  if (segments > 1) return reduce_on_gpu(executor, peaks.data(), segments, result);
  executor.copy(result.data(), peaks.data(), peaks.bytes());
  executor.synchronize();
}

template <class T, class Element>
void reduce_on_host(const Element* images, int64_t length, std::vector<Peak<T>>& result) {
  for (Peak<T>& peak : result) {
    for (int64_t i = 0; i < length; ++i) peak = higher(peak, peak_at(images, i));
    images += length;
  }
}

template <class T, class Element>
void find(const Images& images, cunufft_maximum* maxima) {
  std::vector<Peak<T>> peaks(images.batch);
  if (images.executor.on_host()) {
    reduce_on_host(images.as<Element>(), images.image_count(), peaks);
  } else {
    reduce_on_gpu(images.executor, images.as<Element>(), images.image_count(), peaks);
  }
  const int64_t nx = images.size[0], ny = images.size[1];
  for (const auto [value, i] : peaks) *maxima++ = {value, {i % nx, i / nx % ny, i / nx / ny}};
}

}  // namespace

void find_maxima(const Images& images, cunufft_maximum* maxima) {
  const DeviceScope scope(images.executor.device);
  with_precision(images, [&]<class T>(T) {
    images.is_complex ? find<T, Complex<T>>(images, maxima) : find<T, T>(images, maxima);
  });
}

}  // namespace cunufft
