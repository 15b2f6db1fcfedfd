// How a solver applies its normal operator.
#pragma once

#include <cunufft_solver.h>

#include <optional>

#include "planner/settings.hpp"

namespace cunufft {

enum class NormalForm {
  automatic = CUNUFFT_NORMAL_AUTO,
  toeplitz = CUNUFFT_NORMAL_TOEPLITZ,
  pair = CUNUFFT_NORMAL_PAIR,
};

struct ToeplitzSettings {
  /// For the model's own plan. A pair is its right-hand side's operator at any tolerance, but a convolution
  /// is only as near to that as both are to the exact sum, and conjugate gradients magnify the difference.
  double tol;
  Problem kernel;  ///< The type 1 that makes the convolution's kernel. Its modes are the convolution's grid.
  int batch;
  Pruning pruning;
};

/// For a type 2 with a transform for each coil. Nothing stands for the pair.
std::optional<ToeplitzSettings> choose_normal(const Problem& model, NormalForm wanted,
                                              const DeviceProperties& device);

}  // namespace cunufft
