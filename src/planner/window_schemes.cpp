#include "planner/window_schemes.hpp"

#include <algorithm>
#include <cmath>

#include "device/error.hpp"
#include "planner/accuracy.hpp"

namespace cunufft {
namespace {

void add_window(Choices& found, const Inquiry& inquiry, int index, int warps) {
  const auto& [base, task, forced, device] = inquiry;
  const WindowShape& shape = window_shapes[index];
  const Extents extents = shape.extents(warps);
  GriddingSettings settings = base;
  Extents& bin = settings.binning.bin;
  for (int axis = 0; axis < base.dim; ++axis) {
    bin[axis] = extents[axis] - base.kernel.width + 1;
    if (bin[axis] < 1 || extents[axis] > base.cells()[axis]) return;
    if (forced.bin[axis] > 0) bin[axis] = std::min(bin[axis], forced.bin[axis]);
    if (!base.follows) continue;
    // The leader's columns must be the window's. Along them, its bins may be shorter.
    const int led = base.binning.bin[axis];
    if (bin[axis] < led) return;
    bin[axis] = axis < base.dim - 1 ? led : bin[axis] / led * led;
  }
  if (const int excess = bin[0] % shape.x_alignment(); excess != 0) {
    if (base.follows || bin[0] == excess) return;
    bin[0] -= excess;
  }
  if (!base.follows) settings.binning.sorter = Sorter::thrust;
  if (!settings.binning.has_keys()) return;
  settings.window = index;
  settings.warps = warps;
  // Shared memory should not be what limits a multiprocessor to fewer than 16 warps.
  const int room = device.shared_bytes * warps / 16 / (warp_size * shape.staged_bytes(warps));
  settings.staged = warp_size * std::clamp(room, 1, warps);
  // Each strength on its way holds a line of L1, which many small blocks would leave too small. Where the
  // strengths are few, they share those lines.
  if (task.direction == Direction::spread && shape.max_warps == 1 && shape.dim < 3) {
    const bool are_many = task.points > 1 << 21 && shape.transforms == 1;
    if (shape.element.is_double) {
      settings.shared_percent = forced.reproducible ? 90 : are_many && shape.dim == 1 ? 55 : 70;
    } else if (are_many && shape.dim == 2 && !forced.reproducible) {
      settings.shared_percent = 55;
    }
  }
  // Long slices fill and empty the window less often; short ones keep the last wave of blocks short.
  // Below 3D a window is cheap to fill, and with shorter slices the cells in use stay in L2.
  // Fixed point pays more to empty one.
  // A lone warp that interpolates pays still less.
  const bool is_light = task.direction == Direction::interpolate && warps == 1;
  const int longest = max_slice >> ((shape.dim < 3 && !forced.reproducible) + is_light);
  const double balanced =
      1.0 * task.points * ceil_div(task.batch, shape.transforms) * warps / (64 * device.multiprocessors);
  settings.slice =
      std::max(static_cast<int>(std::min<double>(balanced, longest)) / settings.staged, 1) * settings.staged;
  found.push_back(settings);

  // Narrower bins can start every row of the window on a 32-byte sector.
  const int aligned = bin[0] - bin[0] % (32 / base.element.bytes());
  if (!base.follows && !shape.rotates() && aligned != bin[0] && 3 * aligned >= 2 * bin[0] &&
      forced.bin[0] == 0)
    found.emplace_back(settings).binning.bin[0] = aligned;
}

Choices offer_windows(const Inquiry& inquiry, Arithmetic arithmetic) {
  const GriddingSettings& base = inquiry.base;
  const double plane = real_volume(base.cells()) / base.cells()[base.dim - 1];
  if (plane * base.element.bytes() > max_window_plane_bytes || (base.follows && !base.binning.is_sorted()))
    return {};
  Choices found;
  for (int index = 0; index < std::ssize(window_shapes); ++index) {
    const WindowShape& shape = window_shapes[index];
    if (shape.direction != inquiry.task.direction || shape.element != base.element || shape.dim != base.dim ||
        shape.arithmetic != arithmetic) {
      continue;
    }
    if (shape.transforms > 1 && (base.binning.sets > 1 || 2 * inquiry.task.batch <= shape.transforms))
      continue;
    // The fewest warps that hold the kernel, and one more for longer steps.
    const int fewest = shape.dim == 1 ? 1 : ceil_div(base.kernel.width, shape.planes);
    for (int warps = fewest; warps <= std::min(fewest + 1, shape.max_warps); ++warps)
      add_window(found, inquiry, index, warps);
  }
  return found;
}

/// The fraction of a multiprocessor's room for warps that whole blocks can fill.
double filled_fraction(const WindowShape& shape, int warps) {
  constexpr int schedulers = 4, registers_of_a_lane = 512;
  const int held = shape.x * shape.y * shape.planes * shape.element.bytes() / (4 * warp_size);
  const double registers = std::max(held * (shape.direction == Direction::spread ? 1.75 : 2), 128.0);
  const int room = schedulers * std::max(static_cast<int>(registers_of_a_lane / registers), 2);
  return 1.0 * (room - room % warps) / room;
}

}  // namespace

// Where FP64 is slow, its tensor cores are as slow. The multiprocessors with 100 KB of shared memory, of
// GeForce and L40S, take at least as long for a TF32 product and its correction as for the FMAs.
bool has_fast_tensor_cores(const DeviceProperties& device, bool is_double) {
  return has_tensor_windows(device.architecture) &&
         (is_double ? !has_slow_doubles(device) : device.shared_bytes > 100 << 10);
}

Choices offer_fma_windows(const Inquiry& inquiry) { return offer_windows(inquiry, Arithmetic::fma); }

Choices offer_tensor_windows(const Inquiry& inquiry) {
  const bool pays = has_fast_tensor_cores(inquiry.device, inquiry.base.element.is_double);
  return pays && !inquiry.forced.no_tensor_cores ? offer_windows(inquiry, Arithmetic::tensor) : Choices{};
}

Terms count_window(const GriddingSettings& settings, const GriddingTask& task, const DeviceProperties&) {
  const WindowShape& shape = window_shapes[settings.window];
  const Binning& binning = settings.binning;
  const bool spreads = task.direction == Direction::spread;
  const double points = task.points, bins = occupied_bins(settings, points);
  const double runs = bins + (points - bins) / warp_size;

  // Runs are padded to a whole number of steps of the inner loop.
  const int copies = shape.dim == 3 ? 1 : warp_size / shape.x;
  const int step = shape.arithmetic == Arithmetic::fma ? copies * (spreads ? 1 : 4)
                                                       : (spreads && shape.element.is_double ? 4 : 8);
  const double padded = std::max(points + runs * (step - 1) / 2, runs * step);

  const int depth = shape.planes * settings.warps;
  const double slide = binning.bin[settings.dim - 1] * real_volume(binning.counts()) * binning.groups / bins;
  const double planes = bins * std::min<double>(slide, depth) + depth * points / settings.slice;
  const double moved = planes * shape.y * sectors(shape.x, binning.bin[0], shape.element);
  const double stagers = static_cast<double>(settings.staged) / warp_size;
  // A transform's share of its block's work.
  const double share = 1.0 * ceil_div(task.batch, shape.transforms) / task.batch;

  Terms terms = {};
  terms[term::path] = settings.slice * runs / points * (spreads ? std::sqrt(shape.transforms) : 1);
  terms[term::weights] = share * points * (settings.kernel.width + 6) * std::sqrt(settings.warps / stagers);
  terms[term::steps] = share * padded * settings.warps / filled_fraction(shape, settings.warps);
  terms[term::runs] = share * runs * settings.warps;
  terms[term::cells] = planes * shape.x * shape.y;
  terms[term::doubles] = points * shape.dim * settings.kernel.width / 2 * weight_terms / shape.transforms +
                         padded * shape.x * shape.y * depth * parts_of(shape.element);
  terms[term::sectors] = spreads ? std::min(moved, touched_sectors(settings, points)) : moved;
  // Fixed point waits for each plane's additions, and the block's other warps wait with it.
  if (spreads && binning.is_repeatable) {
    for (const int slower : {term::cells, term::sectors}) terms[slower] *= settings.warps;
  }
  return terms;
}

std::string window_name(int index) {
  const WindowShape& shape = window_shapes[index];
  return ' ' + text(shape.x) + 'x' + text(shape.y) + 'x' + text(shape.planes) +
         (shape.element.is_real ? " real" : "") +
         (shape.transforms > 1 ? " by " + text(shape.transforms) : "");
}

}  // namespace cunufft
