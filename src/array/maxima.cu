// CUB gives each segment one block, so a large image is cut into many segments. Their peaks are a shorter
// image, which is reduced in the same way.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <algorithm>
#include <cub/device/device_segmented_reduce.cuh>
#include <limits>
#include <numeric>
#include <vector>

#include "array/images.hpp"
#include "device/buffer.hpp"
#include "device/error.hpp"

namespace cunufft {
namespace {

constexpr int64_t segment_length = 4096;
/// For one call of CUB, whose counts and offsets are ints in CUDA 12.
constexpr int64_t most_values = 1 << 30;

/// The index runs through the whole batch. The default loses to every element.
struct Peak {
  double value = -std::numeric_limits<double>::infinity();
  int64_t index = std::numeric_limits<int64_t>::max();
};

/// The order is total, so the result does not depend on how the work is divided.
struct Higher {
  CUNUFFT_HOST_DEVICE Peak operator()(Peak a, Peak b) const {
    if (a.value > b.value) return a;
    if (b.value > a.value) return b;
    if (std::isnan(a.value) != std::isnan(b.value)) return std::isnan(a.value) ? a : b;
    return a.index < b.index ? a : b;
  }
};

template <class Element>
struct PeakAt {
  const Element* elements;

  CUNUFFT_HOST_DEVICE Peak operator()(int64_t i) const {
    const Element z = load(elements + i);
    if constexpr (is_complex<Element>) {
      // hypot(infinity, NaN) would be infinite.
      return {std::isnan(z.re) || std::isnan(z.im) ? z.re + z.im : std::hypot(z.re, z.im), i};
    } else {
      return {z, i};
    }
  }
};

/// Where the segments from `first` on start, counted from that one. Each ends where the next starts.
struct SegmentOffset {
  int64_t image_length, per_image, first;

  CUNUFFT_HOST_DEVICE int64_t start(int64_t segment) const {
    return segment / per_image * image_length + segment % per_image * segment_length;
  }
  CUNUFFT_HOST_DEVICE int operator()(int64_t i) const { return start(first + i) - start(first); }
};

template <class Function>
auto tabulated(Function function) {
  return thrust::make_transform_iterator(thrust::counting_iterator<int64_t>(0), function);
}

template <class Iterator>
void reduce_on_gpu(const Executor& executor, Iterator values, int64_t length, std::vector<Peak>& result) {
  const int64_t per_image = ceil_div(length, segment_length), segments = per_image * std::ssize(result);
  const int64_t per_call = most_values / std::min(length, segment_length);
  const Buffer<Peak> peaks(executor, segments);
  for (int64_t first = 0; first < segments; first += per_call) {
    const SegmentOffset offset{length, per_image, first};
    size_t bytes = 0;
    const auto reduce = [&](void* scratch) {
      check(cub::DeviceSegmentedReduce::Reduce(scratch, bytes, values + offset.start(first),
                                               peaks.data() + first, std::min(per_call, segments - first),
                                               tabulated(offset), tabulated(offset) + 1, Higher{}, Peak{},
                                               executor.stream),
            "finding the maxima");
    };
    reduce(nullptr);
    reduce(Buffer<std::byte>(executor, static_cast<int64_t>(bytes)).data());
  }
  if (per_image > 1) return reduce_on_gpu(executor, peaks.data(), per_image, result);
  executor.copy(result.data(), peaks.data(), peaks.bytes());
  executor.synchronize();
}

template <class Element>
void find(const Images& images, cunufft_maximum* maxima) {
  const auto values = tabulated(PeakAt<Element>{images.as<Element>()});
  const int64_t length = images.image_count(), nx = images.size[0], ny = images.size[1];
  std::vector<Peak> peaks(images.batch);
  if (images.executor.on_host()) {
    for (int64_t i = 0; i < images.batch; ++i)
      peaks[i] = std::accumulate(values + i * length, values + (i + 1) * length, Peak{}, Higher{});
  } else {
    reduce_on_gpu(images.executor, values, length, peaks);
  }
  for (const auto [value, i] : peaks) *maxima++ = {value, {i % nx, i / nx % ny, i % length / nx / ny}};
}

}  // namespace

void find_maxima(const Images& images, cunufft_maximum* maxima) {
  const DeviceScope scope(images.executor.device);
  with_precision(images.is_double, [&]<class T>(T) {
    images.is_complex ? find<Complex<T>>(images, maxima) : find<T>(images, maxima);
  });
}

}  // namespace cunufft
