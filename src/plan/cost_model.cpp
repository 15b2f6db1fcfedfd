#include "plan/cost_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "direct/direct.hpp"
#include "gridding/stencil.hpp"
#include "plan/calibration.hpp"

namespace cunufft {
namespace {

constexpr double microsecond = 1e-6, sector_bytes = 32;

/// Seconds for a cycle of work that all multiprocessors share. The constants were measured where FP64
/// runs at half rate. A host core does about a hundredth of a multiprocessor's work in a cycle.
double cycle(const DeviceProperties& device, bool is_double = false) {
  const double slowdown = device.is_host() ? 100
                          : is_double      ? std::max(device.double_slowdown / 4.0, 1.0)
                                           : 1;
  return slowdown / (device.multiprocessors * device.clock_hz);
}

/// How often a random access to `bytes` of data misses L2, which it shares with what streams past.
double miss_rate(double bytes, const DeviceProperties& device) {
  const double held = 0.62 * static_cast<double>(device.l2_bytes) / bytes;
  return std::max(0.0, 1 - held * held);
}

/// The sectors that `cells` adjacent cells cover on average, if the first is a multiple of `alignment`.
double sectors(double cells, int alignment, int cell_bytes) {
  const int start_bytes = std::gcd(alignment * cell_bytes, 32);
  return (cells * cell_bytes + sector_bytes - start_bytes) / sector_bytes;
}

/// The bins that hold a point, if points are uniform.
double occupied_bins(const GriddingSettings& settings, double points) {
  const double bins = real_volume(settings.binning().counts()) * settings.groups;
  return -bins * std::expm1(-points / bins);
}

struct Traffic {
  std::array<double, 4> cycles;
  double grid_sectors;
};

/// The part of a multiprocessor's room for warps that whole blocks can fill.
double filled_part(const WindowShape& shape, int warps) {
  constexpr int schedulers = 4, registers_of_a_lane = 512;
  const int held = shape.x * shape.y * shape.planes * shape.element.bytes() / (4 * warp_size);
  const double registers = std::max(held * (shape.direction == Direction::spread ? 1.75 : 2), 128.0);
  const int room = schedulers * std::max(static_cast<int>(registers_of_a_lane / registers), 2);
  return 1.0 * (room - room % warps) / room;
}

Traffic window_traffic(const GriddingSettings& settings, const GriddingTask& task, double stencil_sectors) {
  const WindowShape& shape = window_shapes[settings.window];
  const bool spreads = task.direction == Direction::spread;
  const double points = task.points, bins = occupied_bins(settings, points);
  const double runs = bins + (points - bins) / warp_size;

  // Runs are padded to a whole number of steps of the inner loop.
  const int teams = shape.dim == 3 ? 1 : warp_size / shape.x;
  const int step = shape.arithmetic == Arithmetic::fma ? teams * (spreads ? 1 : 4)
                                                       : (spreads && task.element.is_double ? 4 : 8);
  const double padded = std::max(points + runs * (step - 1) / 2, runs * step);

  const int last = settings.dim - 1, depth = shape.planes * settings.warps;
  const double slide = settings.bin[last] * real_volume(settings.binning().counts()) * settings.groups / bins;
  const double planes = bins * std::min<double>(slide, depth) + depth * points / settings.share;
  const double moved = planes * shape.y * sectors(shape.x, settings.bin[0], task.element.bytes());
  const double stagers = static_cast<double>(settings.staged) / warp_size / shape.transforms;
  const double staging =
      points * (settings.kernel.width + 6) * std::sqrt(settings.warps / stagers) / shape.transforms;
  // A warp whose block has run out of transforms idles, but its place is taken.
  const double places = std::sqrt(1.0 * round_up(task.batch, shape.transforms) / task.batch);
  return {{staging * places * places, padded * settings.warps * places / filled_part(shape, settings.warps),
           runs * settings.warps * places, planes},
          spreads ? std::min(moved, stencil_sectors) : moved};
}

Traffic stencil_traffic(const GriddingSettings& settings, const GriddingTask& task,
                        const DeviceProperties& device, double rows, double stencil_sectors) {
  const double points = task.points;
  const Extents tile = settings.tile();
  const double tile_sectors =
      1.0 * tile[1] * tile[2] * sectors(tile[0], settings.bin[0], task.element.bytes());
  // See with_stencil(): a wide kernel's interpolation reads rows of the greatest width.
  const int width = settings.kernel.width;
  const bool is_padded = task.direction == Direction::interpolate && width > 8 &&
                         !ExactWidths(task.element.is_double, settings.dim).contain(width);
  Traffic traffic = {{points, rows, rows * (is_padded ? (width + max_width) / 2.0 : width), 0},
                     stencil_sectors};
  if (settings.method == Method::shared_memory) {
    const double tiles = occupied_bins(settings, points) + points / settings.share;
    traffic.cycles[3] = tiles * real_volume(tile);
    traffic.grid_sectors = tiles * tile_sectors;
  } else if (settings.sorted) {
    traffic.grid_sectors = std::min(stencil_sectors, occupied_bins(settings, points) * tile_sectors);
    traffic.cycles[3] = traffic.grid_sectors;
    // L1 looks up a tag for each row that a warp's points lie in, and they are in no order within a bin.
    const double in_row = points / settings.groups * settings.bin[0] / real_volume(settings.grid);
    const double spanned = std::max(1.0 * settings.bin[1] * settings.bin[2], warp_size / in_row);
    if (task.direction == Direction::interpolate)
      traffic.cycles[1] = traffic.cycles[2] * -spanned * std::expm1(-warp_size / spanned) / warp_size;
  } else {
    const double in_l1 =
        std::min(1.0, device.shared_bytes / (real_volume(settings.grid) * task.element.bytes()));
    traffic.cycles[3] = stencil_sectors * (1 - in_l1);
  }
  return traffic;
}

/// cuFFT splits a long transform, above all a strided one, in two. Powers of two are split the latest.
double extra_passes(int length, int axis, bool is_double) {
  const bool is_power = std::has_single_bit(static_cast<unsigned>(length));
  if (axis == 0) return length <= 8192 ? 0 : is_power || length < 1 << 17 ? 1 : 2;
  if (length <= 512 || (is_power && length <= 2048)) return 0;
  return is_double || length > 1280 ? 1 : 0.5;
}

/// cuFFT takes a pass for each prime in a long length. The short exceptions were measured with cuFFT 12:
/// they take at least 15% longer a cell than their neighbours.
bool is_slow_length(int64_t length) {
  constexpr int exceptions[] = {300, 350, 400, 420, 448, 450, 490, 500};
  if (length > 512) return length % 4 != 0 || (length % 3 == 0) + (length % 5 == 0) + (length % 7 == 0) > 1;
  return (length % 4 != 0 && length % 10 != 0) || std::ranges::count(exceptions, length) > 0;
}

int variant_of(const GriddingSettings& settings, const GriddingTask& task) {
  if (settings.method == Method::register_window) return first_window_variant + settings.window;
  const int method =
      3 * task.element.is_real + (settings.method == Method::shared_memory ? 2 : settings.sorted);
  return first_stencil_variant +
         ((method * 2 + static_cast<int>(task.direction)) * 2 + task.element.is_double) * 3 + settings.dim -
         1;
}

/// The part of an axis's complex cells that modes draw on.
double kept_part(const Problem& problem, const Extents& grid, int axis) {
  return axis == 0 && problem.kind != Kind::complex ? 1 : 1.0 * problem.bandwidth()[axis] / grid[axis];
}

/// The bytes of the modes over those of the grid.
double mode_part(const Problem& problem, const Extents& grid) {
  return real_volume(problem.bandwidth()) / real_volume(grid) / (problem.kind == Kind::complex ? 1 : 2);
}

Workload line_fft_workload(const Problem& problem, const Extents& grid, int batch,
                           const DeviceProperties& device) {
  const double cell_bytes = 2 * problem.element().scalar_bytes(),
               each_cell = cell_bytes / device.bytes_per_second;
  const double each_cycle = cycle(device, problem.is_double);
  Workload workload{2 * line_fft_step + problem.is_double, problem.dim * microsecond};
  double cells = real_volume(grid) * batch;
  for (int axis = problem.dim - 1; axis >= 0; --axis) {
    const double kept = cells * kept_part(problem, grid, axis);
    // A long line takes a third step, and a very long one leaves no room for a second block.
    const bool is_long = line_steps(grid[axis]).middle > 1;
    const bool is_alone = axis > 0 && 2 * sector_bytes * grid[axis] > device.shared_bytes;
    workload.compute[axis == 0] += cells * each_cycle;
    workload.compute[2] += is_long * cells * each_cycle;
    workload.compute[3] += grid[axis] * device.multiprocessors * each_cycle;  // The last block's line.
    workload.memory[3] += is_alone * (cells + kept) * each_cell;
    workload.memory[0] += (cells + kept) * each_cell;
    workload.memory[1] += (cells + kept) * each_cell * miss_rate(cells * cell_bytes, device);
    cells = kept;
  }
  if (problem.kind != Kind::complex) {
    workload.latency += microsecond;
    workload.memory[2] = (cells + real_volume(grid) * batch * mode_part(problem, grid)) * each_cell;
  }
  return workload;
}

}  // namespace

double seconds(const Workload& workload) {
  const Calibration& constants = calibration[workload.variant];
  const auto dot = [](const auto& a, const auto& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  const double compute = dot(workload.compute, constants.compute),
               memory = dot(workload.memory, constants.memory);
  return workload.latency * constants.latency + workload.serial +
         std::sqrt(compute * compute + memory * memory);
}

Workload gridding_workload(const GriddingSettings& settings, const GriddingTask& task,
                           const DeviceProperties& device) {
  const double points = task.points, width = settings.kernel.width, bytes = task.element.bytes();
  const double rows = points * (settings.dim > 1 ? width : 1) * (settings.dim > 2 ? width : 1);
  const double stencil_sectors = rows * sectors(width, 1, task.element.bytes());
  const Traffic traffic = settings.method == Method::register_window
                              ? window_traffic(settings, task, stencil_sectors)
                              : stencil_traffic(settings, task, device, rows, stencil_sectors);

  const bool spreads = task.direction == Direction::spread;
  const int at_once = settings.window >= 0 ? window_shapes[settings.window].transforms : 1;
  const double grid_bytes = real_volume(settings.grid) * bytes, moved = traffic.grid_sectors * sector_bytes;
  // Sorted points sweep the grid once for each group, and come back to a cell while it is still in L2 unless
  // the points in flight cover too much of the grid.
  const double swept = std::min(moved, grid_bytes * settings.groups);
  const double in_flight =
      device.multiprocessors * (settings.window >= 0 ? 20.0 * settings.share / settings.warps : 1536);
  const double covered =
      settings.sorted ? swept * std::min<double>(in_flight / points, task.batch) : grid_bytes;
  const double from_memory = (spreads ? 2 : 1) * (miss_rate(grid_bytes * task.batch, device) * swept +
                                                  miss_rate(covered, device) * (moved - swept));
  const double streamed = points * (bytes + settings.dim * task.element.scalar_bytes());

  // Groups keep values in L2 between accesses, but a scattered store is slow the first time too.
  const double scattered = settings.sorted ? points : 0, first_time = spreads ? 0 : 0.4;
  const double in_group =
      at_once * (points * bytes / settings.groups + std::min(grid_bytes, points * bytes) / 2);
  const double missed =
      settings.tiled ? 0
                     : std::lerp(miss_rate(in_group, device), miss_rate(points * bytes, device), first_time);

  const double each_cycle = task.batch * cycle(device, task.element.is_double),
               each_access = task.batch * cycle(device);
  const double each_byte = task.batch / device.bytes_per_second;
  Workload workload{variant_of(settings, task),
                    microsecond,
                    traffic.cycles,
                    {traffic.grid_sectors * each_access, scattered * each_access,
                     scattered * missed * sector_bytes * each_byte, (streamed + from_memory) * each_byte}};
  if (spreads) workload.serial = 1.1 * grid_bytes * each_byte;
  if (settings.tiled && !spreads)
    workload.serial = 1.3 * points * (2 * bytes + 2) * each_byte + 3 * microsecond;
  if (settings.tiled && spreads) workload.serial += 2 * points * sector_bytes / device.bytes_per_second;
  for (double& term : workload.compute) term *= each_cycle;
  return workload;
}

Workload sort_workload(const GriddingSettings& settings, const GriddingTask& task,
                       const DeviceProperties& device) {
  const double points = 1.0 * task.points * settings.sets;
  const double coordinate_bytes = points * settings.dim * task.element.scalar_bytes();
  const double record_bytes = 4 * points * settings.point_words();
  const double each_byte = 1 / device.bytes_per_second;
  Workload workload{2 * sort_step + task.element.is_double, microsecond, {}, {coordinate_bytes * each_byte}};
  if (!settings.sorted) return workload;
  if (const auto buckets = settings.binning().buckets(task.points)) {
    workload.latency = 8 * microsecond;
    workload.memory[1] = record_bytes * each_byte;
    workload.compute = {points * cycle(device),
                        1.0 * buckets->count * buckets->parts * sort_tile * cycle(device)};
  } else {
    const int passes = ceil_div(settings.binning().key_bits(), 8);
    workload.latency = (8 + 4 * passes) * microsecond;
    workload.memory[2] = points * passes * cycle(device);
    workload.memory[3] = points * (1 + miss_rate(coordinate_bytes, device)) * sector_bytes * each_byte;
  }
  return workload;
}

Workload fft_workload(const Problem& problem, const Extents& grid, int batch, Pruning pruning,
                      const DeviceProperties& device) {
  if (pruning == Pruning::lines) return line_fft_workload(problem, grid, batch, device);
  const bool pruned = pruning == Pruning::slabs;
  const int last = problem.dim - 1, cell_bytes = 2 * problem.element().scalar_bytes();
  const double cells = real_volume(grid) * batch, kept = pruned ? kept_part(problem, grid, last) : 1;
  const double sweep = cells * cell_bytes / device.bytes_per_second;
  double passes = 0, long_passes = 0, butterflies = 0;
  for (int axis = 0; axis <= last; ++axis) {
    const double part = axis == last ? 1 : kept;
    passes += part;
    long_passes += part * extra_passes(grid[axis], axis, problem.is_double);
    butterflies += part * cells * std::log2(grid[axis]);
  }
  const double launches = pruned ? batch * (1 + 2 * last) : passes + long_passes;
  const double filled = (problem.type == 1 ? 0 : 1) + (problem.type == 1 ? 2 : 1) * mode_part(problem, grid);
  const double missed = miss_rate(cells * cell_bytes, device);
  return {2 * fft_step + problem.is_double,
          (2 + launches) * microsecond,
          {butterflies * cycle(device, problem.is_double), 0, 0, 0},
          {sweep * passes, sweep * long_passes, sweep * filled,
           sweep * (passes + long_passes + filled / 2) * missed}};
}

// The line FFT turns back without storing the product, and cuFFT needs a pass for it.
double convolution_seconds(const Problem& problem, const Extents& grid, int batch, Pruning pruning,
                           const DeviceProperties& device) {
  const double sweep = real_volume(grid) * batch * problem.element().bytes() / device.bytes_per_second;
  return 2 * seconds(fft_workload(problem, grid, batch, pruning, device)) +
         (pruning == Pruning::lines ? -1.5 : 3) * sweep;
}

Workload direct_workload(const Problem& problem, const DeviceProperties& device) {
  const double patches = real_volume(patch_counts(problem.dim, problem.modes));
  const double outputs[] = {patches, 1.0 * problem.points / warp_size, 1.0 * problem.targets / warp_size};
  const double terms[] = {1.0 * problem.points, patches * warp_size, 1.0 * problem.points * warp_size};
  // A block is long, so a multiprocessor with none to run is a real loss.
  const double blocks = std::ceil(outputs[problem.type - 1]) * problem.transforms;
  const double slots = std::ceil(blocks / device.multiprocessors) * device.multiprocessors;
  // Beside gridding, patches suit a host core far worse than a GPU, which has sines in hardware.
  const double handicap = device.is_host() && problem.type != 3 ? 16 : 1;
  const double each_cycle = handicap * cycle(device, problem.is_double || problem.type == 3);
  return {2 * (direct_type1_step + problem.type - 1) + problem.is_double,
          microsecond,
          {slots * terms[problem.type - 1] * each_cycle, slots * each_cycle, 0, 0},
          {}};
}

int64_t fast_fft_length(int64_t cells) {
  static const auto* const lengths = [] {
    auto* smooth = new std::vector<int64_t>{2};
    for (const int prime : {2, 3, 5, 7}) {
      for (size_t i = 0; i < smooth->size(); ++i) {
        if ((*smooth)[i] * prime <= int64_t{1} << 32) smooth->push_back((*smooth)[i] * prime);
      }
    }
    std::erase_if(*smooth, is_slow_length);
    std::ranges::sort(*smooth);
    return smooth;
  }();
  const auto found = std::ranges::lower_bound(*lengths, cells);
  return found == lengths->end() ? cells : *found;
}

}  // namespace cunufft
