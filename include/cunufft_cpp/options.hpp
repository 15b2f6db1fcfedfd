// What a plan or a solver is made from.
#pragma once

#include <array>

#include "../cunufft_solver.h"
#include "view.hpp"

namespace cunufft {
inline namespace v1 {

/// Mode counts, x first. Those past the dimension are never read.
using Modes = std::array<int64_t, 3>;

/// The C options, with their defaults.
struct Options : cunufft_opts {
  Options() noexcept { cunufft_default_opts(this); }
  explicit Options(const Place& place) noexcept : Options() {
    gpu_device_id = place.device;
    gpu_stream = place.stream;
  }
};

struct SolveOptions : cunufft_solve_opts {
  SolveOptions() noexcept { cunufft_default_solve_opts(this); }
};

namespace detail {

inline Place place_of(const cunufft_opts& options) noexcept {
  return {options.gpu_device_id, options.gpu_stream};
}

inline Shape shape_of(int dim, const Modes& modes, int batch) noexcept {
  return {modes[0], dim > 1 ? modes[1] : 1, dim > 2 ? modes[2] : 1, batch};
}

}  // namespace detail
}  // namespace v1
}  // namespace cunufft
