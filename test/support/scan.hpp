// Data that is not random: a radial scan of a smooth image.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "support/problem.hpp"

namespace cunufft::test {

/// Spokes through the centre, with two samples a mode, evenly spread by irrational steps.
inline Points radial_points(const Modes& modes, int spokes) {
  Points points(modes.size());
  for (int spoke = 0; spoke < spokes; ++spoke) {
    const double height = modes.size() == 3 ? (spoke + 0.5) / spokes : 0,
                 ring = std::sqrt(1 - height * height);
    const double angle = spoke * M_PI * (3 - std::sqrt(5.0));
    const double direction[] = {ring * std::cos(angle), ring * std::sin(angle), height};
    for (int64_t k = -modes[0]; k < modes[0]; ++k) {
      for (size_t axis = 0; axis < modes.size(); ++axis)
        points[axis].push_back(M_PI * static_cast<double>(k) / static_cast<double>(modes[0]) *
                               direction[axis]);
    }
  }
  return points;
}

/// A blob off the centre, on a plateau with a sharp edge.
inline Values smooth_image(const Modes& modes) {
  Values image(std::reduce(modes.begin(), modes.end(), int64_t{1}, std::multiplies{}));
  for (int64_t pixel = 0; pixel < std::ssize(image); ++pixel) {
    double square = 0;
    for (int64_t rest = pixel; const int64_t count : modes) {
      square += std::pow(static_cast<double>(rest % count) / static_cast<double>(count) - 0.47, 2);
      rest /= count;
    }
    image[pixel] = std::exp(-30 * square) + (square < 0.05 ? 0.25 : 0);
  }
  return image;
}

}  // namespace cunufft::test
