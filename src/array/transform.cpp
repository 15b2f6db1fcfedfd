#include "array/elementwise.hpp"
#include "array/images.hpp"
#include "device/buffer.hpp"
#include "fft/fft.hpp"

namespace cunufft {
namespace {

/// Axes of one element are left out.
FftLayout layout_of(const Images& images) {
  FftLayout layout{
      .rank = 0, .distance = images.image_count(), .count = images.batch, .is_double = images.is_double};
  for (const int64_t length : images.size) {
    if (length > 1) layout.size[layout.rank++] = static_cast<int>(length);
  }
  return layout;
}

}  // namespace

void transform_images(const Images& images, int sign, double scale) {
  const DeviceScope scope(images.executor.device);
  if (images.image_count() > 1) {
    with_precision(images.is_double, [&]<class T>(T) {
      const Fft<T> fft(images.executor, layout_of(images));
      const Buffer<std::byte> work_area(images.executor, fft.work_bytes());
      fft(images.as<Complex<T>>(), sign, work_area.data());
    });
  }
  if (scale != 1) scale_elements(images, scale);
}

}  // namespace cunufft
