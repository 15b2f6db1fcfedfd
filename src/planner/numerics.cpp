#include "planner/numerics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "device/registry.hpp"
#include "planner/accuracy.hpp"
#include "planner/schedule.hpp"

namespace cunufft {
namespace {

/// In points a mode. Each class starts at its `least`.
struct Density {
  double least, typical;
};
constexpr Density densities[] = {{0, 0.1}, {0.3, 1}, {3, 10}}, type3_densities[] = {{0, 0.2}, {2, 10}};

/// With fewer sources or targets, a type 3 is a class of its own, since its errors are not averaged.
constexpr int few_for_type3 = 4096;

/// Small transforms mostly come in batches, so a typical problem has about so many modes in all.
constexpr double typical_modes = 1 << 20, largest_typical_batch = 8;

constexpr double filling_points = 1 << 22;

int as_count(double count) {
  return static_cast<int>(std::clamp<double>(count, 1, std::numeric_limits<int>::max()));
}

/// For type 3, the cells that its ranges need at the least.
double mode_count(const Problem& problem) {
  if (problem.type != 3) return real_volume(problem.modes);
  double count = 1;
  for (int axis = 0; axis < problem.dim; ++axis) count *= 2 * problem.span[axis] / std::numbers::pi + 8;
  return count;
}

std::optional<Numerics> numerics_of(const Outline& outline, const DeviceProperties& device) {
  return remembered(std::pair(outline, device), [&]() -> std::optional<Numerics> {
    const Problem& problem = outline.typical;
    // The caller's own arrays need room too.
    const double bytes = static_cast<double>(device.memory_bytes) / 4;
    // A forced grid or kernel gives the best that it can, and so does the largest grid within the limits.
    const bool is_free = problem.forced.upsampling == 0 && problem.forced.width == 0;
    auto choices = grid_choices(outline, {is_free, bytes}, device);
    const double bound = std::max(problem.tol, 4 * promised_floor(problem.is_double));
    if (is_free && (choices.empty() || choices.front().error > bound)) {
      // Where a named FFT is all that keeps the grid too small, it cannot serve.
      if (problem.forced.fft == FftEngine::line) return std::nullopt;
      choices = grid_choices(outline, {false, bytes}, device);
    }
    return choices.empty() ? std::nullopt : std::optional(choices.front().numerics);
  });
}

/// For one transform each way.
bool sum_beats_grid(const Problem& problem, const DeviceProperties& device) {
  const Outline outline = outline_of(problem);
  const auto numerics = numerics_of(outline, device);
  if (!numerics) return false;
  Problem one = outline.typical;
  one.transforms = 1;
  one.points = problem.points;
  one.targets = problem.targets;
  double ratio = 1;
  for (const int type : problem.type == 3 ? std::vector{3} : std::vector{1, 2}) {
    one.type = type;
    const Settings sum = direct_schedule(one, device);
    if (sum.error >
        std::max(2 * finest_tolerance(one.is_double), std::min(one.tol, promised_floor(one.is_double))))
      return false;
    ratio *= sum.seconds / scheduled_seconds(one, *numerics, device);
  }
  return ratio < 1;
}

}  // namespace

Outline outline_of(const Problem& problem) {
  const Constraints& forced = problem.forced;
  // GM-sort and SM share their numerics.
  const bool by_points = forced.method == Method::global_memory || forced.method == Method::shared_memory;
  const double modes = mode_count(problem);
  Problem typical{.type = problem.type == 3 ? 3 : 1,
                  .dim = problem.dim,
                  .is_double = problem.is_double,
                  .tol = problem.tol,
                  .transforms = as_count(std::min(typical_modes / modes, largest_typical_batch)),
                  .modes = problem.modes,
                  .span = problem.span,
                  .forced = {.method = by_points ? Method::global_memory : Method::automatic,
                             .sort = forced.sort || !by_points,
                             .upsampling = forced.upsampling,
                             .width = forced.width,
                             .by_formula = forced.by_formula,
                             .spread_only = forced.spread_only,
                             .no_tensor_cores = forced.no_tensor_cores,
                             .fft = forced.fft},
                  .kind = problem.kind};
  const auto class_of = [&](std::span<const Density> classes, double count) {
    return *std::find_if(classes.rbegin(), classes.rend(),
                         [&](Density own) { return own.least * modes <= count; });
  };
  if (problem.type != 3) {
    const Density density = class_of(densities, problem.points);
    // The densest class has no end, so on a small grid it stands for enough points to fill the GPU.
    const bool is_densest = density.least == std::rbegin(densities)->least;
    // Those methods lose far more by a wide kernel on many points than by a large grid on few.
    const double points = density.typical * modes * (by_points ? 4 : 1);
    typical.points = as_count(std::max(points, is_densest ? filling_points / typical.transforms : 0));
    return {typical, as_count(density.least * modes)};
  }
  const int fewer = std::min(problem.points, problem.targets);
  const bool has_few = fewer < few_for_type3;
  const Density density =
      class_of(type3_densities, has_few ? 0 : (1.0 * problem.points + problem.targets) / 2);
  typical.points = typical.targets = as_count(density.typical * modes);
  // Where the caller forces all, the count can only sharpen the estimate of the error.
  const bool is_forced = forced.width > 0 && forced.upsampling > 0;
  return {typical, !has_few ? few_for_type3 : is_forced ? as_count(fewer) : 1};
}

bool may_be_exact(const Problem& problem) {
  const Constraints& forced = problem.forced;
  return forced.method == Method::automatic && forced.upsampling == 0 && forced.width == 0 &&
         !forced.spread_only && forced.fft == FftEngine::automatic && problem.kind == Kind::complex;
}

// The exact class takes the place of the sparsest, so it must reach to that one's end.
bool is_exact(const Problem& problem, const DeviceProperties& device) {
  if (!may_be_exact(problem)) return false;
  if (problem.type == 3) return sum_beats_grid(problem, device);
  Problem sparse = problem, own = problem;
  sparse.points = as_count(std::ceil(densities[1].least * mode_count(problem)) - 1);
  own.points = std::max(problem.points, sparse.points);
  return sum_beats_grid(own, device) && sum_beats_grid(sparse, device);
}

std::optional<Numerics> choose_numerics(const Problem& problem, const DeviceProperties& device) {
  if (!is_exact(problem, device)) return numerics_of(outline_of(problem), device);
  // One grid serves the whole class. Its aliases are lost in rounding, and the schedule may round as usual.
  Problem fine = problem;
  fine.tol = std::min(problem.tol, problem.is_double ? 1e-13 : 1e-6);
  if (problem.type != 3) fine.points = as_count(mode_count(problem));
  auto numerics = numerics_of({outline_of(fine).typical}, device);
  if (!numerics) return std::nullopt;
  numerics->is_exact = true;
  if (!problem.is_double && problem.type != 3)
    numerics->points.budget = budget_of(false, std::min(problem.tol, 5e-6));
  return numerics;
}

}  // namespace cunufft
