#include "planner/transforms.hpp"

#include <algorithm>
#include <cmath>

#include "direct/direct.hpp"

namespace cunufft {
namespace {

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

/// The fraction of an axis's complex cells that modes draw on.
double kept_fraction(const Problem& problem, const Extents& grid, int axis) {
  return axis == 0 && problem.kind != Kind::complex ? 1 : 1.0 * problem.bandwidth()[axis] / grid[axis];
}

/// The bytes of the modes over those of the grid.
double mode_fraction(const Problem& problem, const Extents& grid) {
  return real_volume(problem.bandwidth()) / real_volume(grid) / (problem.kind == Kind::complex ? 1 : 2);
}

bool has_matrix(const Problem& problem, int length, const DeviceProperties& device) {
  return problem.dim == 1 && problem.kind == Kind::complex && problem.modes[0] < length &&
         has_line_matrix(length, problem.is_double, device);
}

Workload line_fft_workload(const Problem& problem, const Extents& grid, int batch, bool as_matrix,
                           const DeviceProperties& device) {
  const Extents lengths = as_matrix ? line_matrix(grid[0]).cells() : grid;
  const int passes = as_matrix ? 2 : problem.dim;
  const double cell_bytes = 2 * problem.element().scalar_bytes(),
               each_cell = cell_bytes / device.bytes_per_second;
  const double each_cycle = cycle(device, problem.is_double);
  Terms terms = {passes * microsecond};
  double cells = real_volume(grid) * batch;
  for (int axis = passes - 1; axis >= 0; --axis) {
    const double kept = cells * kept_fraction(problem, grid, axis), moved = (cells + kept) * each_cell;
    // A long line takes a third step, and a very long one leaves no room for a second block.
    const bool is_long = line_steps(lengths[axis]).middle > 1;
    const bool is_alone = (axis > 0 || as_matrix) && 2 * sector_bytes * lengths[axis] > device.shared_bytes;
    terms[term::path] += lengths[axis] * device.multiprocessors * each_cycle;
    terms[axis == 0 ? term::cells : term::strided_cells] += cells * each_cycle;
    terms[term::long_cells] += is_long * cells * each_cycle;
    terms[term::streams] += moved;
    terms[term::misses] += moved * miss_rate(cells * cell_bytes, device);
    terms[term::extra_passes] += is_alone * moved;
    cells = kept;
  }
  if (problem.kind != Kind::complex) {
    terms[term::launches] += microsecond;
    terms[term::fills] = (cells + real_volume(grid) * batch * mode_fraction(problem, grid)) * each_cell;
  }
  return {simple_variant(as_matrix ? "matrix FFT" : "line FFT", problem.is_double), terms};
}

}  // namespace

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

std::vector<Pruning> prunings(const Problem& problem, const Extents& grid, const DeviceProperties& device) {
  // cuFFT is slow at longer strided transforms, except inside its own multidimensional plans.
  constexpr int longest_slab_axis = 1024;
  std::vector<Pruning> found;
  if (problem.forced.fft != FftEngine::line &&
      std::all_of(grid.begin(), grid.begin() + problem.dim, [](int n) { return fast_fft_length(n) == n; })) {
    found.push_back(Pruning::none);
    if (problem.dim == 3 && grid[2] <= longest_slab_axis) found.push_back(Pruning::slabs);
  }
  if (problem.forced.fft != FftEngine::cufft &&
      has_line_lengths(grid, problem.dim, problem.is_double, device))
    found.push_back(Pruning::lines);
  if (problem.forced.fft != FftEngine::cufft && has_matrix(problem, grid[0], device))
    found.push_back(Pruning::matrix);
  return found;
}

Workload fft_workload(const Problem& problem, const Extents& grid, int batch, Pruning pruning,
                      const DeviceProperties& device) {
  if (uses_line_fft(pruning))
    return line_fft_workload(problem, grid, batch, pruning == Pruning::matrix, device);
  const bool pruned = pruning == Pruning::slabs;
  const int last = problem.dim - 1, cell_bytes = 2 * problem.element().scalar_bytes();
  const double cells = real_volume(grid) * batch, kept = pruned ? kept_fraction(problem, grid, last) : 1;
  const double sweep = cells * cell_bytes / device.bytes_per_second;
  double passes = 0, long_passes = 0, butterflies = 0;
  for (int axis = 0; axis <= last; ++axis) {
    const double fraction = axis == last ? 1 : kept;
    passes += fraction;
    long_passes += fraction * extra_passes(grid[axis], axis, problem.is_double);
    butterflies += fraction * cells * std::log2(grid[axis]);
  }
  const double filled =
      (problem.type == 1 ? 0 : 1) + (problem.type == 1 ? 2 : 1) * mode_fraction(problem, grid);
  Terms terms = {(2 + (pruned ? batch * (1 + 2 * last) : passes + long_passes)) * microsecond};
  terms[term::steps] = butterflies * cycle(device, problem.is_double);
  terms[term::streams] = sweep * passes;
  terms[term::extra_passes] = sweep * long_passes;
  terms[term::fills] = sweep * filled;
  terms[term::misses] = sweep * (passes + long_passes + filled / 2) * miss_rate(cells * cell_bytes, device);
  return {simple_variant(problem.dim == 1 ? "cuFFT 1D" : "cuFFT", problem.is_double), terms};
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
  const double lengths[] = {1.0 * problem.points, patches * warp_size, 1.0 * problem.points * warp_size};
  // A block is long, so a multiprocessor with none to run is a real loss.
  const double blocks = std::ceil(outputs[problem.type - 1]) * problem.transforms;
  const double slots = device.is_host() && problem.type == 2
                           ? outputs[1] * problem.transforms
                           : std::ceil(blocks / device.multiprocessors) * device.multiprocessors;
  // Beside gridding, patches suit a host core far worse than a GPU, which has sines in hardware.
  const double handicap = device.is_host() && problem.type != 3 ? 4 : 1;
  const double each_cycle = handicap * cycle(device, problem.is_double || problem.type == 3);
  constexpr std::string_view names[] = {"direct type 1", "direct type 2", "direct type 3"};
  Terms terms = {microsecond};
  terms[term::steps] = slots * lengths[problem.type - 1] * each_cycle;
  return {simple_variant(names[problem.type - 1], problem.is_double), terms};
}

}  // namespace cunufft
