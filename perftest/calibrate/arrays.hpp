// Device arrays for the calibration.
#pragma once

#include "device/buffer.hpp"

namespace cunufft::calibration {

/// Uniform in [-pi, pi), which serves for coordinates and for values.
template <class T>
Buffer<T> random_array(const Executor& executor, int count, int seed);

/// The relative l2 distance of `a` from `b`.
template <class T>
double distance(const T* a, const T* b, int64_t count);

}  // namespace cunufft::calibration
