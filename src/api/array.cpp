// The C API of arrays.
#include <cunufft_array.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "api/arguments.hpp"
#include "api/boundary.hpp"
#include "array/images.hpp"
#include "device/buffer.hpp"

namespace cunufft {
namespace {

constexpr double max_elements = 0x1p56;

std::string shape_of(const cunufft_array& array) {
  const auto [x, y, z, batch] = array.shape;
  return text(x) + " x " + text(y) + " x " + text(z) + " x " + text(batch);
}

/// Checks every field but `data`.
Images checked_fields(const char* name, const cunufft_array* array) {
  if (array == nullptr) fail(CUNUFFT_ERR_ARGUMENT, name, " is null");
  const int element = array->element;
  if (element < CUNUFFT_ELEMENT_FLOAT || element > CUNUFFT_ELEMENT_COMPLEX_DOUBLE)
    fail(CUNUFFT_ERR_ARGUMENT, name, ".element = ", element, " names no element type");
  double bound = 1;  // On the product of any of the lengths.
  for (const int64_t length : array->shape) {
    if (length < 0) fail(CUNUFFT_ERR_SIZE, name, ".shape = ", shape_of(*array), " has a negative length");
    bound *= std::max<int64_t>(length, 1);
  }
  if (bound > max_elements)
    fail(CUNUFFT_ERR_SIZE, name, ".shape = ", shape_of(*array), " is larger than any memory");
  return {
      .executor = checked_executor({.gpu_device_id = array->gpu_device_id, .gpu_stream = array->gpu_stream}),
      .data = array->data,
      .size = {array->shape[0], array->shape[1], array->shape[2]},
      .batch = array->shape[3],
      .is_double = element == CUNUFFT_ELEMENT_DOUBLE || element == CUNUFFT_ELEMENT_COMPLEX_DOUBLE,
      .is_complex = element >= CUNUFFT_ELEMENT_COMPLEX_FLOAT,
  };
}

void check_data(const char* name, const Images& images) {
  const DeviceScope scope(images.executor.device);
  check_array(images.executor, name, images.data, images.count(), images.element_bytes(),
              images.scalar_bytes());
}

/// Between a GPU and the host device, only CUDA touches the latter's memory, which may thus be anywhere.
void check_data_to_copy(const char* name, const Images& images, const Images& other) {
  const bool anywhere = images.executor.on_host() && !other.executor.on_host();
  if (!anywhere || images.data == nullptr) check_data(name, images);
}

bool overlap(const Images& a, const Images& b) {
  const auto first_a = reinterpret_cast<uintptr_t>(a.data), first_b = reinterpret_cast<uintptr_t>(b.data);
  return first_a < first_b + b.bytes() && first_b < first_a + a.bytes();
}

}  // namespace
}  // namespace cunufft

using namespace cunufft;

int cunufft_array_allocate(cunufft_array* array) {
  return guarded([&] {
    if (array != nullptr) array->data = nullptr;
    const Images images = checked_fields("array", array);
    const DeviceScope scope(images.executor.device);
    if (images.count() > 0) array->data = allocate(images.executor, images.bytes());
  });
}

int cunufft_array_free(cunufft_array* array) {
  return guarded([&] {
    if (array != nullptr && array->data == nullptr) return;
    const Images images = checked_fields("array", array);
    const DeviceScope scope(images.executor.device);
    deallocate(images.executor, std::exchange(array->data, nullptr), images.bytes());
  });
}

int cunufft_array_copy(const cunufft_array* from, const cunufft_array* to) {
  return guarded([&] {
    const Images source = checked_fields("from", from), target = checked_fields("to", to);
    if (!std::ranges::equal(from->shape, to->shape))
      fail(CUNUFFT_ERR_COMBINATION, "from.shape = ", shape_of(*from), ", but to.shape = ", shape_of(*to));
    if (source.is_double != target.is_double) {
      fail(CUNUFFT_ERR_COMBINATION, "from.element = ", from->element, " and to.element = ", to->element,
           " differ in precision");
    }
    check_data_to_copy("from.data", source, target);
    check_data_to_copy("to.data", target, source);
    if (source.count() == 0 || (from->data == to->data && from->element == to->element)) return;
    if (overlap(source, target))
      fail(CUNUFFT_ERR_COMBINATION, "from.data = ", from->data, " and to.data = ", to->data, " overlap");
    copy_images(source, target);
  });
}

int cunufft_array_fft(const cunufft_array* array, int iflag, double scale) {
  return guarded([&] {
    const Images images = checked_fields("array", array);
    if (!images.is_complex)
      fail(CUNUFFT_ERR_ARGUMENT, "array.element = ", array->element, " is real, and an FFT needs complex");
    if (std::ranges::max(images.size) > std::numeric_limits<int>::max())
      fail(CUNUFFT_ERR_SIZE, "array.shape = ", shape_of(*array),
           " is past an FFT's limit of 2^31 - 1 an axis");
    if (!std::isfinite(scale)) fail(CUNUFFT_ERR_ARGUMENT, "scale = ", scale, " must be finite");
    check_data("array.data", images);
    if (images.count() > 0) transform_images(images, iflag >= 0 ? 1 : -1, scale);
  });
}

int cunufft_array_maxima(const cunufft_array* array, cunufft_maximum* maxima) {
  return guarded([&] {
    const Images images = checked_fields("array", array);
    if (images.batch == 0) return;
    if (images.count() == 0)
      fail(CUNUFFT_ERR_SIZE, "array.shape = ", shape_of(*array), " has empty images, which have no maximum");
    check_data("array.data", images);
    check_array(Executor{}, "maxima", maxima, images.batch, sizeof *maxima, alignof(cunufft_maximum));
    find_maxima(images, maxima);
  });
}

int cunufft_array_set_stream(cunufft_array* array, void* stream) {
  return guarded([&] {
    Executor executor = checked_fields("array", array).executor;
    const DeviceScope scope(executor.device);
    executor.move_to(static_cast<cudaStream_t>(stream));
    array->gpu_stream = stream;
  });
}

int cunufft_array_wait(const cunufft_array* array) {
  return guarded([&] {
    const Executor executor = checked_fields("array", array).executor;
    const DeviceScope scope(executor.device);
    executor.synchronize();
  });
}
