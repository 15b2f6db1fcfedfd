// The C API of cunufft_solver.h.
#include <cunufft_solver.h>

#include <limits>

#include "api/arguments.hpp"
#include "api/boundary.hpp"
#include "api/handles.hpp"
#include "inverse/density.hpp"
#include "inverse/differences.hpp"
#include "inverse/solve.hpp"

static_assert(sizeof(cunufft_solve_opts) == 128 && sizeof(cunufft_solve_report) == 64, "the ABI only grows");

namespace cunufft {
namespace {

constexpr int max_int = std::numeric_limits<int>::max();

template <class T>
struct SolverEntry {
  static constexpr const char* noun = "solver";
  static constexpr uintptr_t first_handle = uintptr_t{0x501e7} << 28;

  Model<T> model;
  CoordinateLayout layout;
  std::string failure = {};  ///< Of the latest setpts.
};

using Solvers = Handles<SolverEntry>;

template <class T>
Request<T> checked_image(int dim, const int64_t* modes, int iflag, int coils, T tol,
                         const cunufft_opts& options) {
  check_range(CUNUFFT_ERR_NTRANSF, "coils", coils, 1, max_int);
  const Request<T> request = checked_request(2, dim, modes, iflag, coils, tol, options);
  const Extents& size = request.problem.modes;
  if (volume(size) > max_int || std::ranges::max(size) > max_grid_length / 2) {
    fail(CUNUFFT_ERR_SIZE, "modes = ", size[0], " x ", size[1], " x ", size[2],
         " is past an image's limits of 2^31 - 1 pixels and 2^29 an axis");
  }
  return request;
}

cunufft_solve_opts checked_solve_options(const cunufft_solve_opts* given) {
  cunufft_solve_opts options;
  given != nullptr ? void(options = *given) : cunufft_default_solve_opts(&options);
  for (const auto& [name, value] : {std::pair("lambda", options.lambda), {"tolerance", options.tolerance}}) {
    if (!std::isfinite(value) || value < 0)
      fail(CUNUFFT_ERR_ARGUMENT, name, " = ", value, " must be finite and not negative");
  }
  check_range(CUNUFFT_ERR_ARGUMENT, "max_iterations", options.max_iterations, 0, max_int);
  checked_flag("regularizer", options.regularizer);
  checked_flag("use_guess", options.use_guess);
  if (options.unused != 0 || std::ranges::any_of(options.reserved, [](int64_t word) { return word != 0; }))
    fail(CUNUFFT_ERR_ARGUMENT,
         "reserved is not zero: fill the options with cunufft_default_solve_opts, or use a newer library");
  return options;
}

template <class T>
const Model<T>& model_of(const void* handle, bool needs_points) {
  const SolverEntry<T>& entry = Solvers::instance().find<T>(handle);
  if (needs_points && !entry.model.has_points()) fail_without_points("the solver", entry.failure);
  return entry.model;
}

template <class T>
int64_t sample_count(const Model<T>& model) {
  return int64_t{model.problem().points} * model.problem().transforms;
}

/// Checks two complex arrays, and that they are apart.
template <class T>
void check_in_and_out(const Model<T>& model, const char* in_name, const void* in, int64_t in_count,
                      const char* out_name, const void* out, int64_t out_count) {
  constexpr size_t bytes = sizeof(Complex<T>);
  check_array(model.executor(), in_name, in, in_count, bytes, sizeof(T));
  check_array(model.executor(), out_name, out, out_count, bytes, sizeof(T));
  const auto from = reinterpret_cast<uintptr_t>(in), to = reinterpret_cast<uintptr_t>(out);
  if (std::max(from, to) < std::min(from + in_count * bytes, to + out_count * bytes))
    fail(CUNUFFT_ERR_COMBINATION, in_name, " = ", in, " and ", out_name, " = ", out, " overlap");
}

template <class T, class Handle>
int make(int dim, const int64_t* modes, int iflag, int coils, T tol, int normal, Handle* handle,
         const cunufft_opts* given) {
  return guarded([&] {
    Solvers::clear(handle);
    cunufft_opts options = options_or_defaults(given);
    for (const auto& [name, value] : {std::pair("modeord", options.modeord),
                                      {"kind", options.kind},
                                      {"gpu_spreadinterponly", options.gpu_spreadinterponly}}) {
      if (value != 0) fail(CUNUFFT_ERR_COMBINATION, name, " = ", value, ", but a solver needs 0");
    }
    check_range(CUNUFFT_ERR_ARGUMENT, "normal", normal, CUNUFFT_NORMAL_AUTO, CUNUFFT_NORMAL_PAIR);
    options.plan_adjoint = 1;
    std::unique_ptr<SolverEntry<T>> entry(new SolverEntry<T>{
        {checked_image(dim, modes, iflag, coils, tol, options), static_cast<NormalForm>(normal)},
        checked_layouts(options, std::is_same_v<T, double>)[0]});
    *handle = Solvers::instance().add<Handle>(std::move(entry));
  });
}

template <class T>
int setpts(const void* handle, int64_t count, const std::array<const void*, 3>& xyz, const T* weights,
           const void* maps) {
  return guarded_setpts<Solvers, T>(handle, [&](SolverEntry<T>& entry) {
    auto& [model, layout, failure] = entry;
    const DeviceScope scope(model.executor().device);
    const Problem& problem = model.problem();
    model.drop_points();
    check_counts(problem, count, 0);
    const Coordinates points = checked_coordinates(model.executor(), problem.dim, count, xyz, "xyz", layout);
    if (weights != nullptr) check_array(model.executor(), "weights", weights, count, sizeof(T), sizeof(T));
    if (maps != nullptr || problem.transforms > 1)
      check_array(model.executor(), "maps", maps, int64_t{model.pixels()} * problem.transforms,
                  sizeof(Complex<T>), sizeof(T));
    model.set_points(points, weights, static_cast<const Complex<T>*>(maps));
  });
}

template <class T>
int apply(const void* handle, int operation, const void* given_in, void* given_out) {
  return guarded([&] {
    const Model<T>& model = model_of<T>(handle, operation >= 0 && operation <= CUNUFFT_APPLY_NORMAL);
    check_range(CUNUFFT_ERR_ARGUMENT, "operation", operation, CUNUFFT_APPLY_FORWARD,
                CUNUFFT_APPLY_DIFFERENCE_ADJOINT);
    const DeviceScope scope(model.executor().device);
    const int64_t image = model.pixels(), samples = sample_count(model), images = image * model.problem().dim;
    const int64_t in_counts[] = {image, samples, image, image, images},
                  out_counts[] = {samples, image, image, images, image};
    check_in_and_out(model, "in", given_in, in_counts[operation], "out", given_out, out_counts[operation]);

    const auto* in = static_cast<const Complex<T>*>(given_in);
    auto* out = static_cast<Complex<T>*>(given_out);
    const Differences differences(model.problem().dim, model.problem().modes);
    switch (operation) {
      case CUNUFFT_APPLY_FORWARD:
        return model.forward(in, out);
      case CUNUFFT_APPLY_ADJOINT:
        return model.weighted_adjoint(in, out);
      case CUNUFFT_APPLY_NORMAL:
        return model.normal(in, out);
      case CUNUFFT_APPLY_DIFFERENCE:
        return differences.forward(model.executor(), in, out);
      default:
        return differences.adjoint(model.executor(), in, out);
    }
  });
}

template <class T>
int run_solve(const void* handle, const void* samples, void* image, const cunufft_solve_opts* given,
              cunufft_solve_report* wanted) {
  cunufft_solve_report report{};
  const int status = guarded([&] {
    model_of<T>(handle, false);
    const cunufft_solve_opts options = checked_solve_options(given);
    const Model<T>& model = model_of<T>(handle, true);
    const DeviceScope scope(model.executor().device);
    check_in_and_out(model, "samples", samples, sample_count(model), "image", image, model.pixels());
    solve(model, static_cast<const Complex<T>*>(samples), static_cast<Complex<T>*>(image), options, report);
  });
  if (wanted != nullptr) *wanted = report;
  return status;
}

template <class T>
int destroy(const void* handle) {
  return guarded([&] {
    auto entry = Solvers::instance().remove<T>(handle);
    const DeviceScope scope(entry->model.executor().device);
    entry.reset();
  });
}

template <class T>
int find_weights(int dim, const int64_t* modes, int64_t count, const std::array<const void*, 3>& xyz,
                 int iterations, T* weights, const cunufft_opts* given) {
  return guarded([&] {
    const cunufft_opts options = options_or_defaults(given);
    cunufft_opts place = options_or_defaults(nullptr);
    place.gpu_device_id = options.gpu_device_id;
    place.gpu_stream = options.gpu_stream;
    const Request<T> image = checked_image(dim, modes, 1, 1, T{0}, place);
    check_counts(image.problem, count, 0);
    check_range(CUNUFFT_ERR_ARGUMENT, "iterations", iterations, 1, max_int);
    const DeviceScope scope(image.executor.device);
    const auto points = checked_coordinates(image.executor, dim, count, xyz, "xyz",
                                            checked_layouts(options, std::is_same_v<T, double>)[0]);
    check_array(image.executor, "weights", weights, count, sizeof(T), sizeof(T));
    density_weights(image, points, iterations, weights);
  });
}

}  // namespace
}  // namespace cunufft

void cunufft_default_solve_opts(cunufft_solve_opts* opts) {
  if (opts != nullptr) *opts = {.tolerance = 1e-4, .max_iterations = 100};
}

#define CUNUFFT_DEFINE_SOLVER(prefix, T)                                                                     \
  int prefix##_solver_make(int dim, const int64_t* modes, int iflag, int coils, T tol, int normal,           \
                           prefix##_solver* solver, const cunufft_opts* opts) {                              \
    return cunufft::make(dim, modes, iflag, coils, tol, normal, solver, opts);                               \
  }                                                                                                          \
  int prefix##_solver_setpts(prefix##_solver solver, int64_t M, const T* x, const T* y, const T* z,          \
                             const T* weights, const void* maps) {                                           \
    return cunufft::setpts<T>(solver, M, {x, y, z}, weights, maps);                                          \
  }                                                                                                          \
  int prefix##_solver_apply(prefix##_solver solver, int operation, const void* in, void* out) {              \
    return cunufft::apply<T>(solver, operation, in, out);                                                    \
  }                                                                                                          \
  int prefix##_solver_solve(prefix##_solver solver, const void* samples, void* image,                        \
                            const cunufft_solve_opts* opts, cunufft_solve_report* report) {                  \
    return cunufft::run_solve<T>(solver, samples, image, opts, report);                                      \
  }                                                                                                          \
  int prefix##_solver_destroy(prefix##_solver solver) { return cunufft::destroy<T>(solver); }                \
  int prefix##_density_weights(int dim, const int64_t* modes, int64_t M, const T* x, const T* y, const T* z, \
                               int iterations, T* weights, const cunufft_opts* opts) {                       \
    return cunufft::find_weights<T>(dim, modes, M, {x, y, z}, iterations, weights, opts);                    \
  }

CUNUFFT_DEFINE_SOLVER(cunufft, double)
CUNUFFT_DEFINE_SOLVER(cunufftf, float)
