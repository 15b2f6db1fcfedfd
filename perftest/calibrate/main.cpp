// Times each step of a transform on random problems, and prints one JSON line for each: the step's
// workload as the cost model counts it, and the time it took. fit.py turns those into calibration.hpp.
#include <CLI/CLI.hpp>
#include <chrono>
#include <iostream>
#include <nlohmann/json.hpp>
#include <random>
#include <set>

#include "arrays.hpp"
#include "device/error.hpp"
#include "plan/cost_model.hpp"
#include "plan/gridder.hpp"
#include "plan/legs.hpp"
#include "plan/plan.hpp"
#include "plan/planner.hpp"

namespace cunufft::calibration_run {
namespace {

using Json = nlohmann::json;

constexpr int max_points = 1 << 24, max_cells = 1 << 26;
constexpr Executor gpu{0};

/// The lesser of two runs after a warm-up; one run if it is long.
template <class Step>
double time(Step step) {
  cudaEvent_t start = nullptr, stop = nullptr;
  check(cudaEventCreate(&start), "timing");
  check(cudaEventCreate(&stop), "timing");
  float least = HUGE_VALF;
  for (int run = 0; run < 3 && (run < 2 || least < 1); ++run) {
    float milliseconds = 0;
    check(cudaEventRecord(start), "timing");
    step();
    check(cudaEventRecord(stop), "timing");
    check(cudaEventSynchronize(stop), "running a step");
    check(cudaEventElapsedTime(&milliseconds, start, stop), "timing");
    least = std::min(least, milliseconds);
  }
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  return 1e-3 * least;
}

/// The rows of a family are alike, so that fit.py can lean on it where a row has few samples.
struct Name {
  std::string family, row = family;
};

Name name_of(const GriddingSettings& settings, const GriddingTask& task) {
  const std::string step = (task.element.is_real ? "real " : "") + text(settings.dim) +
                           (task.direction == Direction::spread ? "D spread " : "D interp ");
  if (settings.method == Method::global_memory) return {step + (settings.sorted ? "GM-sort" : "GM")};
  if (settings.method == Method::shared_memory) return {step + "SM"};
  const WindowShape& shape = window_shapes[settings.window];
  constexpr const char* arithmetics[] = {"FMA ", "tensor ", "coarse "};
  return {step + "RW", step + arithmetics[static_cast<int>(shape.arithmetic)] + text(shape.x) + "x" +
                           text(shape.y) + "x" + text(shape.planes) +
                           (shape.transforms > 1 ? " shared" : "")};
}

template <class T>
class Sampler {
 public:
  static constexpr bool is_double = std::is_same_v<T, double>;

  template <class V>
  void gridding(int dim, Direction direction) {
    const int width = draw(is_double ? 5 : 3, is_double ? 16 : chance(0.2) ? 12 : 8);
    const int cells = chance(0.3) ? draw_scale(1 << 12, 1 << 17) : draw_scale(1 << 18, max_cells);
    const GriddingSettings base{
        .dim = dim,
        .kernel = transform_kernel(width, 1.5, false),
        .grid = cube(dim, cells),
        .wide = {is_double && width > 8, is_double && width > 8, is_double && width > 8}};
    const int room = static_cast<int>(max_cells / volume(base.grid));
    const int batch = chance(0.45) ? draw_scale(1, std::clamp(room, 1, 256)) : 1;
    const int work = chance(0.3) ? draw_scale(1 << 12, 1 << 21) : draw_scale(1 << 21, max_points);
    const int points = std::max(work / batch, 256);
    const GriddingTask task{direction, element_of<V>, points, batch};

    std::vector<GriddingSettings> choices;
    for (const Arithmetic arithmetic : arithmetics(false)) {
      std::ranges::copy(gridding_choices(base, task, arithmetic, {}, device_), std::back_inserter(choices));
    }
    // The planner only weighs SM on a single tile against other methods. Dense bins are near enough to that.
    if (points > volume(base.grid)) {
      std::ranges::copy(
          gridding_choices(base, task, Arithmetic::fma, {.method = Method::shared_memory}, device_),
          std::back_inserter(choices));
    }
    // An adjoint may have to walk the bins of a window.
    if (direction == Direction::interpolate && chance(0.3)) {
      const auto leaders = gridding_choices(base, task.reversed(), Arithmetic::fma,
                                            {.method = Method::register_window}, device_);
      choices.push_back(following_choices(leaders.front(), task, Arithmetic::fma, {}, device_).back());
    }
    const auto expected = [&](const GriddingSettings& choice) {
      return seconds(gridding_workload(choice, task, device_));
    };
    const double least = expected(std::ranges::min(choices, {}, expected));
    bool is_first = true;
    for (const GriddingSettings& choice : choices) {
      // Time goes to the choices that could win, and to those that are quick.
      const bool is_unseen = seen_.insert(gridding_workload(choice, task, device_).variant).second;
      const double merit = std::pow(1.2 * least / expected(choice), 3);
      if (!is_unseen && !chance(choice.window < 0 ? merit + 4e-4 / expected(choice) : 0.5 * merit + 0.03))
        continue;
      time_gridding<V>(choice, task, std::exchange(is_first, false));
    }
  }

  void fft(int dim, bool by_lines) {
    Extents grid = cube(dim, draw_scale(1 << 10, max_cells));
    const int side = draw_scale(dim == 3 ? 48 : 100, dim == 3 ? 380 : dim == 2 ? 5500 : 11000);
    for (int axis = 0; axis < dim && by_lines; ++axis)
      grid[axis] = line_length(draw(side * 3 / 4, side * 5 / 4));
    Problem problem{.type = draw(1, 2),
                    .dim = dim,
                    .is_double = is_double,
                    .kind = by_lines && chance(0.3) ? Kind::real : Kind::complex};
    Extents cells = grid;
    if (problem.kind == Kind::real) cells[0] *= 2;
    const double upsampling = draw(120, 200) / 100.0;
    for (int axis = 0; axis < dim; ++axis) problem.modes[axis] = static_cast<int>(cells[axis] / upsampling);
    const int batch =
        chance(dim == 3 ? 0.3 : 0.6) ? draw_scale(1, std::clamp<int>(max_points / volume(grid), 1, 256)) : 1;
    for (const Pruning pruning : prunings(grid, dim, is_double, device_)) {
      if (by_lines != (pruning == Pruning::lines)) continue;
      const FineGrid<T> fine(gpu, {{dim, problem.modes, false, problem.kind},
                                   cells,
                                   transform_kernel(6, 1.2, false),
                                   batch,
                                   pruning});
      const double taken = time([&] {
        problem.type == 1 ? fine.to_modes(output(0), batch, 1) : fine.from_modes(input(), batch, 1);
      });
      report({by_lines ? "line FFT" : "FFT"}, fft_workload(problem, grid, batch, pruning, device_), taken,
             {{"grid", grid}, {"batch", batch}, {"pruning", pruning}});
    }
  }

  void direct(int dim, int type) {
    Problem problem{
        .type = type, .dim = dim, .is_double = is_double, .tol = 1e-3, .forced = {.method = Method::direct}};
    const int outputs = draw_scale(16, 1 << 14), points = draw_scale(64, 1 << 15);
    if (type != 3) problem.modes = cube(dim, outputs);
    Plan<T> plan({gpu, problem});
    plan.set_points(coordinates(dim, points), coordinates(dim, type == 3 ? outputs : 0));
    const double taken =
        time([&] { type == 2 ? plan.execute(output(0), input()) : plan.execute(input(), output(0)); });
    report({"direct type " + text(type)}, direct_workload(plan.problem(), device_), taken, {});
  }

 private:
  /// All choices compute the same thing, so each is also compared with the first.
  template <class V>
  void time_gridding(const GriddingSettings& choice, const GriddingTask& task, bool is_first) {
    Json details = {{"grid", choice.grid},          {"points", task.points}, {"batch", task.batch},
                    {"width", choice.kernel.width}, {"bin", choice.bin},     {"groups", choice.groups},
                    {"warps", choice.warps},        {"tiled", choice.tiled}};
    std::optional<Gridder<V>> gridder;
    const auto set_points = [&] {
      gridder.emplace(gpu, choice, choice, coordinates(choice.dim, task.points));
    };
    if (chance(0.2)) {
      report({"setpts"}, sort_workload(choice, task, device_), time(set_points), details);
    } else {
      set_points();
    }
    auto* const out = reinterpret_cast<V*>(output(is_first ? 0 : 1));
    const auto* const in = reinterpret_cast<const V*>(input());
    const bool spreads = task.direction == Direction::spread;
    const int64_t outputs = task.batch * (spreads ? volume(choice.grid) : task.points);
    const double taken = time([&] {
      spreads ? gridder->spread(in, out, {0, task.batch}) : gridder->interpolate(in, out, {0, task.batch});
    });
    details["difference"] = distance(reinterpret_cast<T*>(out), &output(0)->re, part_count<V> * outputs);
    report(name_of(choice, task), gridding_workload(choice, task, device_), taken, details);
  }

  static void report(const Name& name, const Workload& workload, double taken, const Json& details) {
    const std::string precision = is_double ? "double " : "float ";
    std::cout << Json{{"name", precision + name.row},
                      {"family", precision + name.family},
                      {"variant", workload.variant},
                      {"latency", workload.latency},
                      {"compute", workload.compute},
                      {"memory", workload.memory},
                      {"serial", workload.serial},
                      {"seconds", taken},
                      {"details", details}}
              << '\n';
  }

  static Extents cube(int dim, int cells) {
    Extents grid = {1, 1, 1};
    std::fill_n(grid.begin(), dim, fast_fft_length(static_cast<int64_t>(0.9 * std::pow(cells, 1.0 / dim))));
    return grid;
  }

  Coordinates<T> coordinates(int dim, int count) const {
    return {dim, count, {axes_[0].data(), axes_[1].data(), axes_[2].data()}};
  }
  Complex<T>* input() const { return reinterpret_cast<Complex<T>*>(input_.data()); }
  Complex<T>* output(int which) const { return outputs_[which].data(); }

  bool chance(double probability) { return std::uniform_real_distribution<>()(engine_) < probability; }
  int draw(int low, int high) { return std::uniform_int_distribution<>(low, high)(engine_); }
  int draw_scale(int low, int high) {
    return static_cast<int>(
        std::exp(std::uniform_real_distribution<>(std::log(low), std::log(high + 0.5))(engine_)) + 1e-6);
  }

  const DeviceProperties& device_ = gpu.properties();
  std::set<int> seen_;
  std::mt19937 engine_{std::random_device()()};
  Buffer<T> axes_[3] = {random_array<T>(gpu, max_points, 1), random_array<T>(gpu, max_points, 2),
                        random_array<T>(gpu, max_points, 3)};
  Buffer<T> input_ = random_array<T>(gpu, 4 * max_cells, 7);
  Buffer<Complex<T>> outputs_[2] = {{gpu, 2 * max_cells}, {gpu, 2 * max_cells}};
};

template <class T>
void sample_round(Sampler<T>& sampler, int round) {
  for (const int dim : {1, 2, 2, 3, 3}) {
    for (const Direction direction : {Direction::spread, Direction::interpolate}) {
      sampler.template gridding<Complex<T>>(dim, direction);
      sampler.template gridding<T>(dim, direction);
    }
    sampler.fft(dim, true);
  }
  for (const int i : {1, 2, 3}) {
    sampler.fft(i, false);
    sampler.direct(1 + round % 3, i);
  }
}

}  // namespace
}  // namespace cunufft::calibration_run

int main(int argc, char** argv) try {
  using namespace cunufft::calibration_run;
  CLI::App app(
      "Measures the planner's cost model on GPU 0, which needs 12 GB free. Give the output to fit.py.");
  int duration = 60;
  app.add_option("--seconds", duration, "How long to sample")->capture_default_str();
  CLI11_PARSE(app, argc, argv);

  cudaDeviceProp device{};
  cunufft::check(cudaGetDeviceProperties(&device, 0), "looking for a GPU");
  std::cout << Json{{"device", device.name}, {"variants", cunufft::variant_count}} << '\n';

  Sampler<float> floats;
  Sampler<double> doubles;
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(duration);
  for (int round = 0; std::chrono::steady_clock::now() < end; ++round) {
    sample_round(floats, round);
    sample_round(doubles, round);
  }
} catch (const std::exception& error) {
  std::cerr << "cunufft-calibrate: " << error.what() << '\n';
  return 1;
}
