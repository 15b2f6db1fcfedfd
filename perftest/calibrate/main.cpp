// Times the steps of a transform on seeded random problems, and counts their terms for fit.py.
#include <CLI/CLI.hpp>
#include <chrono>
#include <iostream>
#include <random>

#include "arrays.hpp"
#include "device/error.hpp"
#include "pipeline/plan.hpp"
#include "planner/transforms.hpp"
#include "steps.hpp"

namespace cunufft::calibration {
namespace {

constexpr int max_points = 1 << 24, max_cells = 1 << 26;
constexpr Executor gpu{0};

/// In microseconds, to a tenth: the least of three runs, or of two if they are long.
template <class Work>
double time(Work work) {
  cudaEvent_t start = nullptr, stop = nullptr;
  check(cudaEventCreate(&start), "timing");
  check(cudaEventCreate(&stop), "timing");
  float least = HUGE_VALF;
  for (int run = 0; run < 3 && (run < 2 || least < 0.3); ++run) {
    float milliseconds = 0;
    check(cudaEventRecord(start), "timing");
    work();
    check(cudaEventRecord(stop), "timing");
    check(cudaEventSynchronize(stop), "running a step");
    check(cudaEventElapsedTime(&milliseconds, start, stop), "timing");
    least = std::min(least, milliseconds);
  }
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  return std::round(1e4 * least) / 10;
}

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  bool chance(double probability) { return std::uniform_real_distribution<>()(engine_) < probability; }

  /// A round of steps, of each kind.
  std::vector<Step> steps(bool is_double) {
    std::vector<Step> found;
    for (const int dim : {1, 2, 2, 3, 3}) {
      for (const int type : {1, 2})
        found.push_back(gridding({"gridding", type, dim, is_double, chance(0.25)}));
      found.push_back(fft({"fft", draw(1, 2), dim, is_double}, chance(0.7)));
    }
    // Only these meet the windows of several transforms, and the matrix FFT.
    for (const int type : {1, 2}) found.push_back(fft({"fft", type, 1, is_double}, true));
    found.push_back(coils({"gridding", 1, 2, is_double}));
    if (!is_double) found.insert(found.end(), {coils({"gridding", 1, 3}), coils({"gridding", 2, 2})});
    Step& sum = found.emplace_back(Step{"direct", draw(1, 3), draw(1, 3), is_double});
    sum.modes = cube(sum.type == 3 ? 1 : sum.dim, draw_scale(16, 1 << 14));
    sum.points = draw_scale(64, 1 << 15);
    return found;
  }

 private:
  Step gridding(Step step) {
    step.width = step.is_double ? draw(6, chance(0.5) ? 10 : 16) : draw(3, chance(0.1) ? 12 : 8);
    step.grid = cube(step.dim, chance(0.25) ? draw_scale(1 << 12, 1 << 17) : draw_scale(1 << 18, max_cells));
    const int room = static_cast<int>(max_cells / volume(step.grid));
    step.batch = chance(0.4) ? draw_scale(1, std::clamp(room, 1, 64)) : 1;
    const int work = chance(0.35) ? draw_scale(1 << 12, 1 << 21) : draw_scale(1 << 21, max_points);
    step.points = std::max(work / step.batch, 256);
    return step;
  }

  Step coils(Step step) {
    step.width = step.is_double ? draw(6, 9) : draw(4, 8);
    step.batch = draw(2, step.dim == 3 ? 8 : 40);
    step.grid = cube(step.dim, draw_scale(1 << 15, step.dim == 3 ? max_cells / step.batch : 1 << 20));
    step.points =
        std::min(static_cast<int>(volume(step.grid) * draw_scale(5, 400) / 100), max_points / step.batch);
    return step;
  }

  Step fft(Step step, bool by_lines) {
    const int dim = step.dim, side = draw_scale(dim == 3 ? 48 : 100, dim == 3   ? 380
                                                                     : dim == 2 ? 5500
                                                                                : 11000);
    step.grid = cube(dim, draw_scale(1 << 10, max_cells));
    for (int axis = 0; axis < dim && by_lines; ++axis)
      step.grid[axis] = line_length(draw(side * 3 / 4, side * 5 / 4));
    const bool as_matrix = by_lines && dim == 1 && chance(0.7);
    if (as_matrix) step.grid[0] = line_matrix(draw_scale(1 << 11, 1 << 25)).length();
    step.batch = chance(dim == 3 ? 0.3 : 0.6)
                     ? draw_scale(1, std::clamp<int>(max_points / volume(step.grid), 1, 256))
                     : 1;
    step.is_real = by_lines && !as_matrix && chance(0.3);
    if (step.is_real) step.grid[0] *= 2;
    const double upsampling = draw(120, 220) / 100.0;
    for (int axis = 0; axis < dim; ++axis) step.modes[axis] = static_cast<int>(step.grid[axis] / upsampling);
    return step;
  }

  static Extents cube(int dim, int cells) {
    Extents grid = {1, 1, 1};
    std::fill_n(grid.begin(), dim, fast_fft_length(static_cast<int64_t>(0.9 * std::pow(cells, 1.0 / dim))));
    return grid;
  }

  int draw(int low, int high) { return std::uniform_int_distribution<>(low, high)(engine_); }
  int draw_scale(int low, int high) {
    return static_cast<int>(
        std::exp(std::uniform_real_distribution<>(std::log(low), std::log(high + 0.5))(engine_)) + 1e-6);
  }

  std::mt19937 engine_;
};

template <class T>
class Bench {
 public:
  /// Time goes to the ways that could win, to those that are quick, and to kernels that have had little.
  Record run(const Step& step, Dice& dice) {
    const std::vector<Way> ways = ways_of(step, gpu.properties());
    std::map<std::string, double> least;
    for (const Way& way : ways) {
      double& own = least.try_emplace(way.contest, HUGE_VAL).first->second;
      own = std::min(own, seconds(way.workload));
    }
    // GM seldom wins, but those who name it need the best of its kernels.
    const bool times_unsorted = dice.chance(0.3);
    Record record{step, {}};
    for (const Way& way : ways) {
      const double expected = seconds(way.workload),
                   merit = std::pow(1.35 * least[way.contest] / expected, 4);
      int& count = counts_[way.workload.variant];
      const double odds = way.is_setpts                ? 0.04
                          : way.contest == "automatic" ? merit
                                                       : 0.2 * std::min(merit, 1.0);
      const bool is_due = (count < 16 && expected < 2e-3 * (17 - count)) ||
                          (times_unsorted && !way.gridding.binning.is_sorted() && expected < 6e-3);
      if (!dice.chance(step.what != "gridding" || is_due ? 1 : odds + 1e-5 / expected)) continue;
      ++count;
      record.microseconds[way.label] = step.what == "gridding"
                                           ? gridding(step, way, record.microseconds.empty())
                                       : step.what == "fft" ? fft(step, way)
                                                            : direct(step);
    }
    return record;
  }

 private:
  /// All ways compute the same thing, so each is also compared with the first.
  double gridding(const Step& step, const Way& way, bool is_first) {
    // The gridder wants both directions, and takes the stored order from the one that does not follow.
    const Leg leg{way.gridding, way.stored};
    std::optional<Gridder> gridder;
    const auto set_points = [&] { gridder.emplace(gpu, leg, coordinates(step.dim, step.points)); };
    const double sorting = way.is_setpts ? time(set_points) : (set_points(), 0);
    T* const out = outputs_[is_first ? 0 : 1].data();
    const auto execute = [&] {
      step.type == 1 ? gridder->spread(input_.data(), out, {0, step.batch})
                     : gridder->interpolate(input_.data(), out, {0, step.batch});
    };
    const double taken = way.is_setpts ? (execute(), sorting) : time(execute);
    const int64_t outputs =
        (step.is_real ? 1 : 2) * (step.type == 1 ? volume(step.grid) : step.points) * step.batch;
    if (const double off = is_first ? 0 : distance(out, outputs_[0].data(), outputs);
        !(off < (step.is_double ? 1e-12 : 1e-4)))
      std::cerr << "cunufft-calibrate: " << way.workload.variant->name << ", " << way.label << " is off by "
                << off << '\n';
    return taken;
  }

  double fft(const Step& step, const Way& way) {
    const ModeStage<T> stage(gpu, {{step.dim, step.modes, false, step.problem().kind},
                                   step.grid,
                                   transform_kernel(6, 1.2, false),
                                   step.batch,
                                   way.pruning});
    return time([&] {
      step.type == 1 ? stage.to_modes(outputs_[0].data(), step.batch, 1)
                     : stage.from_modes(input_.data(), step.batch, 1);
    });
  }

  double direct(const Step& step) {
    Problem problem = step.problem();
    problem.forced.method = Method::direct;
    Plan<T> plan({gpu, problem});
    plan.set_points(coordinates(step.dim, step.points), coordinates(step.dim, problem.targets));
    T *const in = input_.data(), *const out = outputs_[0].data();
    return time([&] { step.type == 2 ? plan.execute(out, in) : plan.execute(in, out); });
  }

  Coordinates coordinates(int dim, int count) const {
    return {dim, count, std::is_same_v<T, double>, {axes_[0].data(), axes_[1].data(), axes_[2].data()}};
  }

  std::map<const Variant*, int> counts_;
  Buffer<T> axes_[3] = {random_array<T>(gpu, max_points, 1), random_array<T>(gpu, max_points, 2),
                        random_array<T>(gpu, max_points, 3)};
  Buffer<T> input_ = random_array<T>(gpu, 4 * max_cells, 7);
  Buffer<T> outputs_[2] = {{gpu, int64_t{4} * max_cells}, {gpu, int64_t{4} * max_cells}};
};

Timings time_steps(int duration, unsigned seed) {
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, 0), "looking for a GPU");
  Timings timings{device.name, gpu.properties(), {}};
  Dice problems(seed), ways(seed);
  Bench<float> floats;
  Bench<double> doubles;
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(duration);
  while (std::chrono::steady_clock::now() < end) {
    for (const Step& step : problems.steps(false)) timings.records.push_back(floats.run(step, ways));
    for (const Step& step : problems.steps(true)) timings.records.push_back(doubles.run(step, ways));
  }
  return timings;
}

}  // namespace
}  // namespace cunufft::calibration

int main(int argc, char** argv) try {
  using namespace cunufft::calibration;
  CLI::App app("Times steps on GPU 0, which needs 12 GB free, and prints them with their terms for fit.py.");
  int duration = 120;
  unsigned seed = 1;
  std::string record, replay;
  app.add_option("--seconds", duration, "How long to sample")->capture_default_str();
  app.add_option("--seed", seed, "Of the problems")->capture_default_str();
  app.add_option("--record", record, "Keep the timings in this file");
  app.add_option("--replay", replay, "Take them from this file, and use no GPU")->check(CLI::ExistingFile);
  CLI11_PARSE(app, argc, argv);
  const Timings timings = replay.empty() ? time_steps(duration, seed) : read_timings(replay);
  write_terms(std::cout, timings);
  if (!record.empty()) write_timings(record, timings);
} catch (const std::exception& error) {
  std::cerr << "cunufft-calibrate: " << error.what() << '\n';
  return 1;
}
