// RW: the schemes that hold a window of the grid in registers.
#pragma once

#include "planner/schemes.hpp"

namespace cunufft {

bool has_fast_tensor_cores(const DeviceProperties& device, bool is_double);

Choices offer_fma_windows(const Inquiry& inquiry);
Choices offer_tensor_windows(const Inquiry& inquiry);

Terms count_window(const GriddingSettings& settings, const GriddingTask& task,
                   const DeviceProperties& device);

/// What tells a row of window_shapes from the others of its scheme, precision and dimension.
std::string window_name(int index);

}  // namespace cunufft
