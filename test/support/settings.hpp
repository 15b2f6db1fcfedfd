// For tests that run settings of their own choosing, below the C API.
#pragma once

#include <tuple>

#include "planner/settings.hpp"
#include "planner/sorts.hpp"
#include "support/arrays.hpp"

namespace cunufft::test {

inline Coordinates coordinates_of(const Case& shape, int64_t count, const Axes& axes) {
  return {shape.dim(), static_cast<int>(count), !shape.single(), axes};
}

/// The scheme, whether it is sorted, the window, and the size that picks among its kernels.
using KernelKey = std::tuple<int, bool, int, int>;

inline KernelKey kernel_of(const GriddingSettings& settings) {
  const bool by_teams = std::string_view(scheme_of(settings).name).ends_with("teams");
  const int width = settings.kernel.width;
  return {settings.scheme, settings.binning.is_sorted(), settings.window,
          settings.window >= 0 ? settings.warps
          : by_teams           ? team_capacity(width)
                               : width};
}

/// Gives a few points several slices, each of several stages, and side sums with too little room for a wide
/// kernel.
inline void crowd(Leg& leg) {
  for (GriddingSettings* settings : {&leg.forward, &leg.adjoint}) {
    if (settings->window >= 0) settings->slice = 2 * settings->staged;
    if (scheme_of(*settings).direction != Direction::spread ||
        scheme_of(*settings).name == std::string_view("host") || settings->carry_slots > 0)
      continue;
    settings->crowd_limit = 1;
    settings->side_lines = 200;
  }
}

/// Turns on what the planner keeps for large problems.
inline void as_if_large(Leg& leg, int points, const DeviceProperties& device) {
  crowd(leg);
  GriddingSettings& settings = leg.forward;
  std::fill_n(settings.wide.begin(), settings.dim, true);
  if (!settings.binning.is_sorted()) return;
  settings.streams_values = true;
  settings.binning.shuffled = settings.kernel.width % 2 == 1;
  settings.binning.groups = settings.binning.shuffled ? 1 : 2;
  choose_sorter(settings.binning, points, {}, device);
}

inline std::string describe(const Settings& settings) {
  std::string text =
      format(" | sigma=%.2f pruning=%d", settings.numerics.upsampling, static_cast<int>(settings.pruning));
  for (const GriddingSettings& own : {settings.points.forward, settings.points.adjoint}) {
    const Binning& binning = own.binning;
    text += format(
        " | %s window=%d warps=%d w=%d grid=%d sorter=%d bins=%dx%dx%d groups=%d shuffled=%d slice=%d "
        "side=%d",
        scheme_of(own).name, own.window, own.warps, own.kernel.width, own.cells()[0],
        static_cast<int>(binning.sorter), binning.bin[0], binning.bin[1], binning.bin[2], binning.groups,
        binning.shuffled, own.slice, own.side_lines);
  }
  return text;
}

}  // namespace cunufft::test
