// Density compensation (Pipe and Menon, 1999). With C spreading to a grid, w <- w / (C^H C w) leads to
// weights whose smoothed density is 1 at every point.
#pragma once

#include "pipeline/plan.hpp"

namespace cunufft {

/// The request gives the executor, and the image's dimension and modes.
template <class T>
void density_weights(const Request<T>& image, const Coordinates& points, int iterations, T* weights);

}  // namespace cunufft
