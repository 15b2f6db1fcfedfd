// A batch of images, and what can be done to one. Each function makes the device that it needs current.
#pragma once

#include <cunufft_array.h>

#include <array>
#include <cstdint>

#include "device/complex.hpp"
#include "device/dispatch.hpp"
#include "device/executor.hpp"

namespace cunufft {

/// A cunufft_array whose fields have been checked.
struct Images {
  Executor executor;
  void* data;
  std::array<int64_t, 3> size;
  int64_t batch;
  bool is_double, is_complex;

  int64_t image_count() const { return size[0] * size[1] * size[2]; }
  int64_t count() const { return image_count() * batch; }
  int scalar_bytes() const { return is_double ? sizeof(double) : sizeof(float); }
  int element_bytes() const { return is_complex ? 2 * scalar_bytes() : scalar_bytes(); }
  int64_t bytes() const { return count() * element_bytes(); }

  template <class Element>
  Element* as() const {
    return static_cast<Element*>(data);
  }
};

// As in cunufft_array.h, for arrays that are not empty.
void copy_images(const Images& from, const Images& to);
void transform_images(const Images& images, int sign, double scale);
void find_maxima(const Images& images, cunufft_maximum* maxima);

}  // namespace cunufft
