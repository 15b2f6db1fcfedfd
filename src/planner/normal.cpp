#include "planner/normal.hpp"

#include <algorithm>
#include <limits>

#include "device/error.hpp"
#include "planner/accuracy.hpp"
#include "planner/planner.hpp"
#include "planner/transforms.hpp"

namespace cunufft {
namespace {

/// The products that the making of a Toeplitz matrix must pay for itself in.
constexpr double expected_products = 20;

/// An error of e in the matrix makes it indefinite by about e of its norm, which conjugate gradients find in
/// some 1 / sqrt(e) steps.
constexpr double toeplitz_tolerance(bool is_double) { return is_double ? 1e-9 : 1e-6; }

}  // namespace

std::optional<ToeplitzSettings> choose_normal(const Problem& model, NormalForm wanted,
                                              const DeviceProperties& device) {
  if (wanted == NormalForm::pair) return std::nullopt;
  const bool is_forced = wanted == NormalForm::toeplitz;
  Problem fine = model;
  fine.tol = std::min(model.tol, toeplitz_tolerance(model.is_double));

  // The grid holds every difference of two modes.
  std::vector<Extents> grids;
  if (real_volume(model.modes) * (1 << model.dim) <= max_grid_length) grids.assign(2, {1, 1, 1});
  for (int axis = 0; axis < model.dim && !grids.empty(); ++axis) {
    grids[0][axis] = static_cast<int>(fast_fft_length(2 * int64_t{model.modes[axis]}));
    grids[1][axis] = line_length(2 * model.modes[axis]);
  }
  std::erase_if(grids, [](const Extents& grid) {
    return volume(grid) == 0 || volume(grid) > std::numeric_limits<int>::max();
  });
  if (grids.empty() && !is_forced) return std::nullopt;
  if (grids.empty())
    fail(CUNUFFT_ERR_GRID_TOO_LARGE, "normal = CUNUFFT_NORMAL_TOEPLITZ needs a grid of more than 2^30 cells");

  const Settings own = choose(fine, device);
  std::optional<ToeplitzSettings> best;
  double product = HUGE_VAL;
  for (const Extents& grid : grids) {
    const double room =
        static_cast<double>(device.memory_bytes) / 16 / (real_volume(grid) * model.element().bytes());
    const int batch = static_cast<int>(std::clamp<double>(room, 1, own.batch));
    for (const Pruning pruning : prunings(model, grid, device)) {
      const double seconds =
          ceil_div(model.transforms, batch) * convolution_seconds(model, grid, batch, pruning, device);
      if (seconds >= product) continue;
      product = seconds;
      const Problem kernel{.dim = model.dim,
                           .is_double = model.is_double,
                           .tol = fine.tol,
                           .modes = grid,
                           .points = model.points,
                           .forced = {.no_tensor_cores = model.forced.no_tensor_cores}};
      best = {fine.tol, kernel, batch, pruning};
    }
  }
  if (is_forced && !best)
    fail(CUNUFFT_ERR_COMBINATION,
         "fft_engine = CUNUFFT_FFT_LINE cannot take the grid of normal = CUNUFFT_NORMAL_TOEPLITZ");
  // A forced kernel or upsampling may keep the plan from the finer tolerance.
  if (is_forced || !best || own.error > std::max(fine.tol, promised_floor(model.is_double)))
    return is_forced ? best : std::nullopt;

  // Making it takes about half a pair on 2^dim times the modes, and the right-hand side half of the finer
  // pair.
  const double pair = choose(model, device).seconds;
  const double making = own.seconds / model.transforms * (1 << model.dim) / 2 + (own.seconds - pair) / 2;
  return product + making / expected_products < pair ? best : std::nullopt;
}

}  // namespace cunufft
