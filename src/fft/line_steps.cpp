// Which lengths the line FFT has, and how it splits them.
#include <algorithm>
#include <limits>
#include <map>

#include "fft/line_fft.hpp"

namespace cunufft {
namespace {

template <int... Radices>
std::map<int, LineSteps> steps_by_length(std::integer_sequence<int, Radices...>) {
  const auto cost = [](const LineSteps& steps) {
    return std::pair(steps.middle > 1, steps.first - steps.last);
  };
  std::map<int, LineSteps> best;
  for (const int first : {Radices...}) {
    for (const int middle : {1, Radices...}) {
      for (const int last : {Radices...}) {
        if (first < last || (middle > 1 && (middle > first || middle < last))) continue;
        const LineSteps steps{first, middle, last};
        LineSteps& kept = best.try_emplace(steps.length(), steps).first->second;
        kept = std::ranges::min(kept, steps, {}, cost);
      }
    }
  }
  return best;
}

}  // namespace

LineSteps line_steps(int length) {
  static const auto* const all = new auto(steps_by_length(LineRadices{}));
  const auto found = all->lower_bound(length);
  return found == all->end() ? LineSteps{} : found->second;
}

bool has_line_lengths(const Extents& cells, int dim, bool is_double, const DeviceProperties& device) {
  const int cell_bytes = is_double ? 16 : 8;
  for (int axis = 0; axis < dim; ++axis) {
    // Along y and z, a block takes at least the lines that make up a sector.
    const LineSteps steps = line_steps(cells[axis]);
    const int bytes = steps.pitch(4) * (axis == 0 ? cell_bytes : 32);
    if (cells[axis] == 0 || steps.length() != cells[axis] || bytes > device.shared_bytes) return false;
  }
  return !device.is_host() && volume(cells) <= std::numeric_limits<int>::max();
}

}  // namespace cunufft
