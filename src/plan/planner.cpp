#include "plan/planner.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <span>
#include <utility>

#include "device/error.hpp"
#include "kernel/error_model.hpp"
#include "plan/accuracy.hpp"
#include "plan/cost_model.hpp"
#include "plan/legs.hpp"

namespace cunufft {
namespace {

/// Steps of 2% from 1.1 to 3.
constexpr auto upsampling_ladder = [] {
  std::array<double, 52> ladder{1.1};
  for (size_t i = 1; i < ladder.size(); ++i) ladder[i] = 1.02 * ladder[i - 1];
  return ladder;
}();
constexpr double coarse_ladder[] = {1.1875, 1.25, 4.0 / 3, 1.5, 1.75, 2};

constexpr int grids_for_a_width = 2;

constexpr int min_grid_length = 16;  // As wide as the widest kernel.
constexpr int max_batch = 1 << 15;   // A launch counts transforms in 16 bits.

/// A direct sum may stand in for a grid that does not fit only if it is about this quick.
constexpr double longest_direct_seconds = 10;

/// What a transform's user needs of it. The inner transform of type 3 has its noise magnified again.
struct Demand {
  double tol;
  double noise_gain = 1;
};

/// The type 2 inside a type 3.
Problem inner_problem(Problem problem, const Extents& coarse_grid) {
  problem.type = 2;
  problem.modes = coarse_grid;
  problem.points = problem.targets;
  return problem;
}

class Planner {
 public:
  Planner(const DeviceProperties& device, double budget, int most_batch = max_batch)
      : device_(device), budget_(budget), most_batch_(most_batch) {}

  std::vector<Settings> all(const Problem& problem) const {
    const Demand demand{std::max(problem.tol, finest_tolerance(problem.is_double))};
    const Constraints& forced = problem.forced;
    const bool is_empty = problem.is_empty();
    std::vector<Settings> found;
    if (forced.method != Method::direct && !is_empty) {
      found = forced.spread_only ? spread_only(problem, demand)
              : problem.type == 3
                  ? type3(problem, demand)
                  : gridded(problem, demand, batch_size(problem, real_volume(problem.bandwidth())));
    }
    // A caller who sets an option of the grid wants a grid. Direct sums are for complex data on shared
    // points.
    const bool is_free = forced.method == Method::automatic && forced.upsampling == 0 && forced.width == 0 &&
                         !forced.spread_only && problem.kind == Kind::complex && problem.sets() == 1;
    if (is_empty || forced.method == Method::direct || is_free) {
      const Settings sum = direct(problem, demand);
      const bool is_usable =
          sum.seconds < longest_direct_seconds && sum.error <= std::max(demand.tol, least_error(found));
      if (!is_free || is_empty || is_usable) found.push_back(sum);
    }
    if (found.empty()) {
      fail(CUNUFFT_ERR_GRID_TOO_LARGE,
           "the fine grid would be past the limits of 2^30 cells an axis, 2^32 an x-y plane, 2^34 in all, "
           "and 2^32 bins",
           problem.type == 3 ? ": the range of the points times that of the targets is too large" : "");
    }
    return found;
  }

  static double least_error(const std::vector<Settings>& found) {
    return found.empty() ? HUGE_VAL : std::ranges::min(found, {}, &Settings::error).error;
  }

  /// The fastest of those that fit the budget, if any do.
  const Settings& fastest(const std::vector<Settings>& found) const {
    return *std::ranges::min_element(
        found, {}, [&](const Settings& s) { return std::pair(s.grid_bytes > budget_, s.seconds); });
  }

  /// Gives a candidate its adjoint, unless that was planned with it. Its legs share what is left of tol.
  Settings completed(const Problem& problem, Settings settings) const {
    if (problem.plans_adjoint || settings.points.forward.method == Method::direct) return settings;
    const double tol = std::max(problem.tol, settings.error);
    const double spare =
        std::sqrt((tol * tol - settings.error * settings.error) / (problem.type == 3 ? 8 : 1));
    LegPlanner(problem, settings.batch, device_).add_adjoint(settings.points, spare);
    if (problem.type == 3) {
      LegPlanner(inner_problem(problem, settings.points.forward.grid), settings.batch, device_)
          .add_adjoint(settings.targets, spare);
    }
    return settings;
  }

 private:
  /// Below the promised floor, accuracy gives way to memory.
  void keep_accurate(std::vector<Settings>& found, const Problem& problem, double tol) const {
    const double least = least_error(found);
    double allowed = least <= tol ? tol : 1.25 * least, least_that_fits = HUGE_VAL;
    for (const Settings& settings : found) {
      if (settings.grid_bytes <= budget_) least_that_fits = std::min(least_that_fits, settings.error);
    }
    if (least_that_fits <= promised_floor(problem.is_double)) allowed = std::max(allowed, least_that_fits);
    std::erase_if(found, [&](const Settings& settings) { return settings.error > allowed; });
  }

  static std::span<const double> upsamplings(const Problem& problem, std::span<const double> ladder) {
    if (problem.forced.upsampling > 0) return {&problem.forced.upsampling, 1};
    // A forced width may be too narrow for tol on any grid, and should not chase it with a huge one.
    return problem.forced.width > 0 ? ladder.first(std::ranges::upper_bound(ladder, 2.0) - ladder.begin())
                                    : ladder;
  }

  /// Enough transforms to fill the GPU, to amortise launches and to share weights, in even batches.
  int batch_size(const Problem& problem, double modes) const {
    if (problem.forced.batch > 0) return std::min({problem.forced.batch, problem.transforms, max_batch});
    const double bytes = modes * problem.element().bytes() * std::pow(1.5, problem.dim);
    const double wanted =
        std::max(4 * static_cast<double>(device_.l2_bytes) / bytes, 1.0 * shared_transforms);
    const int most = static_cast<int>(std::clamp(wanted, 1.0, 1.0 * most_batch_));
    const int step = most < shared_transforms ? 1 : shared_transforms;
    const int batches = ceil_div(problem.transforms, most - most % step);
    return std::min(round_up(ceil_div(problem.transforms, batches), step), problem.transforms);
  }

  /// Adds `settings` once for each way to do its gridding, with that step's time and rounding error.
  void add_griddings(std::vector<Settings>& found, const Problem& problem, Settings settings,
                     Arithmetic arithmetic, const KernelError& kernel, double tol) const {
    settings.points.kernel_error = kernel;
    const LegPlanner legs(problem, settings.batch, device_);
    for (const PricedLeg& priced : legs.choices(settings.points, arithmetic, tol)) {
      Settings& added = found.emplace_back(settings);
      added.points = priced.leg;
      added.seconds += priced.seconds;
      added.error = std::hypot(settings.error, priced.error);
    }
  }

  std::vector<Settings> spread_only(const Problem& problem, const Demand& demand) const {
    if (!is_within_limits(problem.modes)) return {};
    const Constraints& forced = problem.forced;
    Settings settings{.points = {{.dim = problem.dim, .grid = problem.modes}}, .upsampling = 1};
    settings.points.forward.kernel = spread_only_kernel(problem.is_double, problem.tol, forced.width,
                                                        forced.upsampling, forced.by_formula);
    settings.points.forward.wide = wide_axes(problem, problem.modes, demand.tol);
    settings.batch = std::min({problem.transforms, forced.batch > 0 ? forced.batch : max_batch, max_batch});
    std::vector<Settings> found;
    for (const Arithmetic arithmetic : {Arithmetic::fma, Arithmetic::tensor})
      add_griddings(found, problem, settings, arithmetic, {0, 1}, demand.tol);
    keep_accurate(found, problem, demand.tol);
    return found;
  }

  /// For each upsampling, the grid of cuFFT's fast lengths and that of the line FFT's. In ascending order.
  std::vector<Extents> fine_grids(const Problem& problem) const {
    const Extents modes = problem.bandwidth();
    const int halves = problem.kind == Kind::complex ? 1 : 2;
    std::vector<Extents> grids;
    for (const double upsampling : upsamplings(problem, upsampling_ladder)) {
      const auto cells = [&](int axis) { return upsampling * modes[axis] / (axis == 0 ? halves : 1); };
      auto fast = grid_of(problem.dim, cells, fast_fft_length);
      auto lined = grid_of(problem.dim, cells, [](int64_t n) { return line_length(static_cast<int>(n)); });
      if (!fast || !lined || !has_line_lengths(*lined, problem.dim, problem.is_double, device_) ||
          volume(*lined) > 1.5 * volume(*fast))
        lined.reset();
      for (std::optional<Extents>& grid : std::array{fast, lined}) {
        if (!grid || 1.0 * (*grid)[0] * halves > max_grid_length) continue;
        (*grid)[0] *= halves;
        if (is_within_limits(*grid)) grids.push_back(*grid);
      }
    }
    std::ranges::sort(grids, {}, [](const Extents& grid) { return std::pair(volume(grid), grid); });
    grids.erase(std::unique(grids.begin(), grids.end()), grids.end());
    return grids;
  }

  /// Types 1 and 2.
  std::vector<Settings> gridded(const Problem& problem, const Demand& demand, int batch) const {
    std::vector<Settings> found;
    std::map<std::tuple<Arithmetic, int, bool>, int> grids_tried;
    const Extents modes = problem.bandwidth();
    for (const Extents& grid : fine_grids(problem)) {
      Settings settings{
          .points = {{.dim = problem.dim, .grid = grid}}, .upsampling = HUGE_VAL, .batch = batch};
      std::array<Band, 3> bands;
      for (int axis = 0; axis < problem.dim; ++axis) {
        // Real data has half as many independent frequencies.
        const double samples = problem.kind == Kind::complex ? modes[axis] : ceil_div(problem.modes[axis], 2);
        bands[axis] = {1.0 * grid[axis] / modes[axis], samples};
        settings.upsampling = std::min(settings.upsampling, bands[axis].upsampling);
      }
      const Extents cells = complex_cells(grid, problem.kind);
      const auto fft_seconds = [&](Pruning pruning) {
        return seconds(fft_workload(problem, cells, batch, pruning, device_));
      };
      settings.pruning =
          std::ranges::min(prunings(cells, problem.dim, problem.is_double, device_), {}, fft_seconds);
      settings.seconds = (problem.plans_adjoint ? 2 : 1) * fft_seconds(settings.pruning) *
                         ceil_div(problem.transforms, batch);
      settings.grid_bytes = real_volume(grid) * batch * problem.element().bytes();
      settings.points.forward.wide = wide_axes(problem, modes, demand.tol);
      settings.error = phase_error(problem, modes, settings.points.forward.wide);

      KernelChooser kernels(problem, settings.upsampling, bands, demand.noise_gain);
      for (const Arithmetic arithmetic : arithmetics(problem.plans_adjoint)) {
        const auto kernel = kernels.narrowest(demand.tol, arithmetic);
        if (!kernel) continue;
        // Once a kernel is accurate enough, larger grids gain nothing with it but a luckier FFT length.
        int& tried = grids_tried[{arithmetic, kernel->shape.width, settings.pruning == Pruning::lines}];
        tried += kernel->suffices;
        if (tried > grids_for_a_width) continue;
        settings.points.forward.kernel = kernel->shape;
        add_griddings(found, problem, settings, arithmetic, kernel->error, demand.tol);
      }
    }
    keep_accurate(found, problem, demand.tol);
    return found;
  }

  /// Sources are spread to a coarse grid whose cells are pi / (upsampling times the targets' radius)
  /// apart. It needs no FFT, so it can have any size. Spreading and the inner type 2 share the tolerance.
  std::vector<Settings> type3(const Problem& problem, const Demand& demand) const {
    std::vector<Settings> found;
    for (const double upsampling : upsamplings(problem, coarse_ladder)) {
      std::array<Band, 3> bands;
      for (int axis = 0; axis < problem.dim; ++axis) {
        const double samples =
            std::min(2 * problem.span[axis] / std::numbers::pi, std::pow(problem.targets, 1.0 / problem.dim));
        bands[axis] = {upsampling, std::max(samples, 1.0)};
      }
      KernelChooser kernels(problem, upsampling, bands, 1);
      std::vector<Settings> inners;
      int inner_width = 0;  // The spreading kernel that they were planned for.
      for (const Arithmetic arithmetic : {Arithmetic::fma, Arithmetic::tensor}) {
        const auto kernel = kernels.narrowest(demand.tol * std::sqrt(0.5), arithmetic);
        if (!kernel) continue;
        const auto cells = [&](int axis) {
          return 2 * upsampling * problem.span[axis] / std::numbers::pi + kernel->shape.width + 2;
        };
        const auto coarse = grid_of(problem.dim, cells, [](int64_t length) { return round_up(length, 4); });
        if (!coarse) continue;

        const Problem inner = inner_problem(problem, *coarse);
        const int batch = batch_size(problem, real_volume(*coarse));
        // The inner aliases follow the spectrum locally, so deconvolution magnifies them far less than noise.
        const double alias_gain = std::pow(kernel->error.noise_gain, 0.25);
        if (std::exchange(inner_width, kernel->shape.width) != kernel->shape.width) {
          inners = gridded(inner,
                           {demand.tol * std::sqrt(0.5) / alias_gain, kernel->error.noise_gain / alias_gain},
                           batch);
        }
        if (inners.empty()) continue;

        Settings settings = fastest(inners);
        settings.targets = settings.points;
        settings.points.forward = {.dim = problem.dim,
                                   .kernel = kernel->shape,
                                   .grid = *coarse,
                                   .wide = settings.targets.forward.wide};
        settings.upsampling = upsampling;
        settings.error *= alias_gain;
        settings.grid_bytes += real_volume(*coarse) * batch * problem.element().bytes();
        add_griddings(found, problem, settings, arithmetic, kernel->error, demand.tol * std::sqrt(0.5));
      }
    }
    keep_accurate(found, problem, demand.tol);
    return found;
  }

  Settings direct(const Problem& problem, const Demand& demand) const {
    Settings settings{.points = {{.method = Method::direct, .dim = problem.dim}}};
    settings.points.forward.wide = wide_axes(problem, problem.modes, demand.tol);
    settings.batch = std::min(problem.transforms, max_batch);
    settings.error =
        std::hypot(direct_error(problem), phase_error(problem, problem.modes, settings.points.forward.wide));
    settings.seconds = seconds(direct_workload(problem, device_));
    if (problem.plans_adjoint) {
      Problem adjoint = problem;
      problem.type == 3 ? std::swap(adjoint.points, adjoint.targets) : void(adjoint.type = 3 - problem.type);
      settings.seconds += seconds(direct_workload(adjoint, device_));
      settings.error = std::max(settings.error, direct_error(adjoint));
    }
    return settings;
  }

  /// A grid of at least cells(axis) along each axis, unless that is past the limits.
  template <class Cells, class Round>
  static std::optional<Extents> grid_of(int dim, Cells cells, Round round) {
    Extents grid = {1, 1, 1};
    for (int axis = 0; axis < dim; ++axis) {
      const double wanted = std::max<double>(std::ceil(cells(axis)), min_grid_length);
      if (!(wanted <= max_grid_length)) return std::nullopt;
      grid[axis] = static_cast<int>(round(static_cast<int64_t>(wanted)));
    }
    return is_within_limits(grid) ? std::optional(grid) : std::nullopt;
  }

  static bool is_within_limits(const Extents& grid) {
    return real_volume(grid) <= max_grid_cells && 1.0 * grid[0] * grid[1] < max_plane_cells;
  }

  const DeviceProperties& device_;
  double budget_;
  int most_batch_;  ///< Of an automatic batch.
};

}  // namespace

std::vector<Pruning> prunings(const Extents& grid, int dim, bool is_double, const DeviceProperties& device) {
  // cuFFT is slow at longer strided transforms, except inside its own multidimensional plans.
  constexpr int longest_slab_axis = 1024;
  std::vector<Pruning> found;
  if (std::all_of(grid.begin(), grid.begin() + dim, [](int n) { return fast_fft_length(n) == n; })) {
    found.push_back(Pruning::none);
    if (dim == 3 && grid[2] <= longest_slab_axis) found.push_back(Pruning::slabs);
  }
  if (has_line_lengths(grid, dim, is_double, device)) found.push_back(Pruning::lines);
  return found;
}

std::vector<Settings> candidates(const Problem& problem, const DeviceProperties& device) {
  const Planner planner(device, HUGE_VAL);
  std::vector<Settings> found = planner.all(problem);
  for (Settings& settings : found) settings = planner.completed(problem, settings);
  return found;
}

std::optional<Settings> choose(const Problem& problem, const DeviceProperties& device, double budget) {
  for (int most_batch = max_batch;;) {
    const Planner planner(device, budget, most_batch);
    const Settings best = planner.fastest(planner.all(problem));
    // A larger batch is only a little faster, so it may not take much of the memory.
    const bool can_shrink = best.grid_bytes > 0 && best.batch > 1 && problem.forced.batch == 0;
    if (best.grid_bytes <= (can_shrink ? budget / 4 : budget)) return planner.completed(problem, best);
    if (!can_shrink) return std::nullopt;
    most_batch = best.batch / 2;
  }
}

}  // namespace cunufft
