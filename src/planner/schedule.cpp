#include "planner/schedule.hpp"

#include <algorithm>
#include <cmath>

#include "fft/fine_grid.hpp"
#include "planner/crowds.hpp"
#include "planner/transforms.hpp"

namespace cunufft {
namespace {

/// Plans are executed anywhere from once to thousands of times for each setpts.
constexpr double setpts_weight = 0.15;

/// How much slower spreading is if all of it goes through the side sums.
constexpr double side_sums_slowdown = 3;

/// How much slower tensor cores spread if they leave their sums to be rounded.
constexpr double rounding_slowdown = 1.07;

/// Additions to one line of the grid take about this long each, and GM makes one for every point of a crowd.
/// The planner cannot see whether points crowd, so it insures against that.
constexpr double crowded_seconds = 7e-9, odds_of_a_crowd = 0.3;

/// A shuffled copy is a dead loss on points that come in order or crowd, and groups cost those nothing.
constexpr double copy_handicap = 1.06;

/// A way to do something, and what is thought of it.
template <class Way>
struct Priced {
  Way way;
  double seconds = 0, error = 0;
  double excess = 0;  ///< Of its errors over their budget.
  bool is_steady = true;
};

/// Keeps the steady ways, if there are any, and of those the ones within budget, or else the most accurate.
template <class Way>
void keep_sound(std::vector<Priced<Way>>& ways) {
  if (ways.empty()) return;
  if (std::ranges::any_of(ways, &Priced<Way>::is_steady))
    std::erase_if(ways, [](auto& way) { return !way.is_steady; });
  const double least = std::ranges::min(ways, {}, &Priced<Way>::excess).excess;
  std::erase_if(ways, [&](auto& way) { return way.excess > (least <= 1 ? 1 : 1.05 * least); });
}

template <class Way>
const Priced<Way>& fastest(const std::vector<Priced<Way>>& ways) {
  return *std::ranges::min_element(ways, {}, &Priced<Way>::seconds);
}

/// Chooses how one set of points meets a grid. One direction leads, and chooses how they are stored. The
/// other follows, with any scheme that can walk them.
class LegPlanner {
 public:
  LegPlanner(const Problem& problem, const LegNumerics& leg, int batch, const Economy& economy,
             const DeviceProperties& device)
      : problem_(problem),
        leg_(leg),
        economy_(economy),
        device_(device),
        task_{problem.direction(), problem.points, batch} {}

  /// They have their adjoints only if the problem plans one.
  std::vector<Priced<Leg>> ways() const {
    std::vector<Priced<Leg>> found;
    add_led_by(task_, found);
    if (problem_.plans_adjoint) add_led_by(task_.reversed(), found);
    keep_sound(found);
    return found;
  }

  Leg with_adjoint(Leg leg) const {
    if (!problem_.plans_adjoint) leg.adjoint = follower(leg.forward, task_.reversed()).way;
    return leg;
  }

 private:
  using Gridding = Priced<GriddingSettings>;

  void add_led_by(const GriddingTask& task, std::vector<Priced<Leg>>& found) const {
    const GriddingSettings base{.element = problem_.element(),
                                .dim = problem_.dim,
                                .kernel = leg_.kernel,
                                .wide = leg_.wide,
                                .binning = {.grid = {leg_.grid},
                                            .bin = leg_.grid,
                                            .sets = problem_.sets(),
                                            .is_repeatable = problem_.forced.reproducible}};
    std::vector<Gridding> leaders;
    for (const GriddingSettings& offer :
         sorted_offers({base, loaded(task), problem_.forced, device_}, economy_)) {
      // In type 3, factors take the room that a copy would need.
      if (problem_.targets == 0 || !copies_values(offer)) add_priced(offer, offer, task, leaders);
    }
    for (const Gridding& leader : leaders) {
      const double sorting = seconds(sort_workload(leader.way, task, device_));
      Priced<Leg> leg{{leader.way, {}},
                      leader.seconds + setpts_weight * sorting,
                      leader.error,
                      leader.excess,
                      leader.is_steady};
      // Even an adjoint that is not planned must be steady, and only unsorted points can prevent that.
      if (problem_.plans_adjoint ||
          (task.direction == Direction::interpolate && !leader.way.binning.is_sorted())) {
        const Gridding other = follower(leader.way, task.reversed());
        leg.is_steady &= other.is_steady;
        if (problem_.plans_adjoint) {
          leg = {{leader.way, other.way},
                 leg.seconds + other.seconds,
                 std::max(leg.error, other.error),
                 std::max(leg.excess, other.excess),
                 leg.is_steady};
        }
      }
      if (task.direction != task_.direction) std::swap(leg.way.forward, leg.way.adjoint);
      found.push_back(leg);
    }
  }

  Gridding follower(const GriddingSettings& leader, const GriddingTask& task) const {
    const GriddingSettings base{.element = leader.element,
                                .dim = leader.dim,
                                .kernel = leader.kernel,
                                .wide = leader.wide,
                                .binning = leader.binning,
                                .follows = true};
    std::vector<Gridding> found;
    for (const GriddingSettings& offer : offers({base, loaded(task), problem_.forced, device_}))
      add_priced(offer, leader, task, found);
    keep_sound(found);
    return fastest(found);
  }

  /// Adds the settings with their side sums, and where even uniform points would use those, also without.
  void add_priced(const GriddingSettings& settings, const GriddingSettings& stored, const GriddingTask& task,
                  std::vector<Gridding>& found) const {
    const GriddingTask largest{task.direction, std::max(task.points, problem_.most_points), task.batch};
    // A caller who names a method gets its chains.
    const bool is_named = problem_.forced.method != Method::automatic;
    const bool risks_crowds = task.direction == Direction::spread && !is_named && !device_.is_host() &&
                              scheme_of(settings).method == Method::global_memory;
    const double time = ceil_div(problem_.transforms, task.batch) *
                        (copies_values(settings) ? copy_handicap : 1) *
                        (1.0 * task.points / loaded(task).points *
                             seconds(gridding_workload(settings, loaded(task), device_)) +
                         (risks_crowds ? odds_of_a_crowd * crowded_seconds * task.points : 0));
    const auto add_one = [&](const GriddingSettings& way, double slowdown) {
      Rounding rounding = rounding_of(way, stored, largest, device_);
      const double error = error_of(leg_.error, rounding).typical;
      if (!counts_chains(leg_.budget)) rounding.chain = std::max(rounding.chain - usual_chain, 0.0);
      // The finest budget stands for any finer one, which asks for the best that there is.
      const bool is_too_rough = !rounding.is_double && rounding.arithmetic == Arithmetic::tensor &&
                                leg_.budget.typical <= finest_tolerance(false);
      found.push_back({way, slowdown * time, error,
                       is_too_rough ? HUGE_VAL : excess(error_of(leg_.error, rounding), leg_.budget),
                       is_named || is_steady(way, stored, largest, leg_, device_)});
    };
    if (task.direction == Direction::interpolate) return add_one(settings, 1);
    const auto add = [&](GriddingSettings way, double slowdown) {
      add_one(way, slowdown);
      way.rounds_sums =
          found.back().excess > 1 && arithmetic_of(way) == Arithmetic::tensor && !way.element.is_double;
      if (way.rounds_sums) add_one(way, slowdown * rounding_slowdown);
    };
    // Teams wait for each of their additions in fixed point.
    if (problem_.forced.reproducible && !device_.is_host())
      return add(in_fixed_point(settings, stored, largest), settings.window >= 0 ? 1 : side_sums_slowdown);
    const GriddingSettings with_sums = guarded(settings, stored, largest, leg_, device_);
    const bool is_dear = with_sums.side_lines > 0 && with_sums.crowd_limit < 4;
    add(with_sums, is_dear ? side_sums_slowdown : 1);
    if (is_dear) add(settings, 1);
  }

  /// What one launch takes of a task.
  GriddingTask loaded(GriddingTask task) const {
    if (economy_.borrowed > 0) task.points = std::min(task.points, economy_.borrowed);
    return task;
  }

  const Problem& problem_;
  const LegNumerics& leg_;
  const Economy& economy_;
  const DeviceProperties& device_;
  GriddingTask task_;
};

/// Enough transforms to fill the GPU, to amortise launches and to share weights, in even batches. A larger
/// batch is only a little faster, so it may not take much of the memory.
int batch_size(const Problem& problem, double bytes, const Economy& economy, const DeviceProperties& device) {
  const int limit = std::min(problem.transforms, economy.most_batch);
  if (problem.forced.batch > 0) return std::min(problem.forced.batch, limit);
  if (bytes == 0) return limit;
  const double wanted = std::max(4 * static_cast<double>(device.l2_bytes) / bytes, 1.0 * shared_transforms);
  const double room = static_cast<double>(device.memory_bytes) / 4 / bytes;
  const int most = static_cast<int>(std::clamp<double>(std::min(wanted, room), 1, economy.most_batch));
  const int step = most < shared_transforms ? 1 : shared_transforms;
  const int batches = ceil_div(problem.transforms, most - most % step);
  return std::min(round_up(ceil_div(problem.transforms, batches), step), limit);
}

/// The transform that has the FFT, and its complex cells.
std::pair<Problem, Extents> fine_part(const Problem& problem, const Numerics& numerics) {
  if (problem.type == 3) return {inner_problem(problem, numerics.points.grid), numerics.targets.grid};
  return {problem, complex_cells(numerics.points.grid, problem.kind)};
}

enum class Wanted { time, fastest, all };

std::vector<Settings> search(const Problem& problem, const Numerics& numerics, const DeviceProperties& device,
                             const Economy& economy, Wanted wanted) {
  Settings settings{.numerics = numerics, .error = numerics.phase_error};
  const double bytes = grid_bytes(problem, numerics);
  settings.batch = batch_size(problem, bytes, economy, device);
  settings.grid_bytes = bytes * settings.batch;

  Problem fine;
  Extents cells;
  std::tie(fine, cells) = fine_part(problem, numerics);
  if (!problem.forced.spread_only) {
    const auto fft_seconds = [&](Pruning pruning) {
      return seconds(fft_workload(fine, cells, settings.batch, pruning, device));
    };
    settings.pruning = std::ranges::min(prunings(fine, cells, device), {}, fft_seconds);
    settings.seconds = (problem.plans_adjoint ? 2 : 1) * ceil_div(problem.transforms, settings.batch) *
                       fft_seconds(settings.pruning);
  }

  const auto add = [&](Settings& to, Leg Settings::*leg, const LegPlanner& planner,
                       const Priced<Leg>& priced) {
    to.*leg = wanted == Wanted::time ? priced.way : planner.with_adjoint(priced.way);
    to.seconds += priced.seconds;
    to.error = std::hypot(to.error, priced.error);
  };
  if (problem.type == 3) {
    const LegPlanner planner(fine, numerics.targets, settings.batch, economy, device);
    const auto ways = planner.ways();
    if (ways.empty()) return {};
    add(settings, &Settings::targets, planner, fastest(ways));
  }
  const LegPlanner planner(problem, numerics.points, settings.batch, economy, device);
  auto ways = planner.ways();
  if (wanted != Wanted::all && !ways.empty()) ways = {fastest(ways)};
  std::vector<Settings> found;
  for (const Priced<Leg>& way : ways) add(found.emplace_back(settings), &Settings::points, planner, way);
  return found;
}

}  // namespace

Problem inner_problem(Problem problem, const Extents& coarse_grid) {
  problem.type = 2;
  problem.modes = coarse_grid;
  problem.points = problem.targets;
  return problem;
}

double grid_bytes(const Problem& problem, const Numerics& numerics) {
  if (problem.forced.spread_only) return 0;
  return (real_volume(numerics.points.grid) + (problem.type == 3 ? real_volume(numerics.targets.grid) : 0)) *
         problem.element().bytes();
}

std::optional<Settings> schedule(const Problem& problem, const Numerics& numerics,
                                 const DeviceProperties& device, const Economy& economy) {
  const std::vector<Settings> found = search(problem, numerics, device, economy, Wanted::fastest);
  return found.empty() ? std::nullopt : std::optional(found.front());
}

double scheduled_seconds(const Problem& problem, const Numerics& numerics, const DeviceProperties& device) {
  const std::vector<Settings> found = search(problem, numerics, device, {}, Wanted::time);
  return found.empty() ? HUGE_VAL : found.front().seconds;
}

std::vector<Settings> schedules(const Problem& problem, const Numerics& numerics,
                                const DeviceProperties& device) {
  return search(problem, numerics, device, {}, Wanted::all);
}

Rivals rivals(const Problem& problem, const Settings& settings, const DeviceProperties& device) {
  const auto of_leg = [&](const Problem& own, const LegNumerics& leg) {
    const Economy none;
    const LegPlanner planner(own, leg, settings.batch, none, device);
    std::vector<Rival> found;
    for (const Priced<Leg>& way : planner.ways())
      found.push_back({planner.with_adjoint(way.way), way.seconds});
    std::ranges::stable_sort(found, {}, &Rival::seconds);
    return found;
  };
  const auto [fine, cells] = fine_part(problem, settings.numerics);
  Rivals found{of_leg(problem, settings.numerics.points)};
  if (problem.type == 3) found.targets = of_leg(fine, settings.numerics.targets);
  if (!problem.forced.spread_only) found.prunings = prunings(fine, cells, device);
  return found;
}

Settings direct_schedule(const Problem& problem, const DeviceProperties& device) {
  Settings settings{.numerics = {.is_exact = true}, .sums_directly = true};
  Numerics& numerics = settings.numerics;
  numerics.points.wide = wide_axes(problem, problem.modes, 0);
  numerics.phase_error = phase_error(problem, problem.modes, numerics.points.wide);
  settings.batch = std::min(problem.transforms, Economy{}.most_batch);
  settings.error = direct_error(problem);
  settings.seconds = seconds(direct_workload(problem, device));
  if (problem.plans_adjoint) {
    Problem adjoint = problem;
    problem.type == 3 ? std::swap(adjoint.points, adjoint.targets) : void(adjoint.type = 3 - problem.type);
    settings.seconds += seconds(direct_workload(adjoint, device));
    settings.error = std::max(settings.error, direct_error(adjoint));
  }
  settings.error = std::hypot(settings.error, numerics.phase_error);
  return settings;
}

}  // namespace cunufft
