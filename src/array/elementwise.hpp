// Passes over each element of arrays that the executor can reach. Its device must be current.
#pragma once

#include "array/images.hpp"

namespace cunufft {

/// From real to complex, or from complex to real.
void convert_elements(const Executor& executor, const Images& from, const Images& to);

/// Of complex images.
void scale_elements(const Images& images, double scale);

}  // namespace cunufft
