#include "inverse/toeplitz.hpp"

#include <limits>

#include "inverse/pointwise.hpp"
#include "plan/cost_model.hpp"
#include "plan/planner.hpp"

namespace cunufft {

template <class T>
auto Toeplitz<T>::design(const Problem& problem, int batch, const DeviceProperties& device)
    -> std::optional<Design> {
  if (real_volume(problem.modes) * (1 << problem.dim) > max_grid_length) return std::nullopt;
  Extents fast = {1, 1, 1}, lined = fast;
  for (int axis = 0; axis < problem.dim; ++axis) {
    fast[axis] = static_cast<int>(fast_fft_length(2 * problem.modes[axis]));
    lined[axis] = line_length(2 * problem.modes[axis]);
  }
  std::optional<Design> best;
  for (const Extents& grid : {fast, lined}) {
    if (volume(grid) == 0 || volume(grid) > std::numeric_limits<int>::max()) continue;
    const double room =
        static_cast<double>(device.memory_bytes) / 16 / (real_volume(grid) * sizeof(Complex<T>));
    const int at_once = static_cast<int>(std::clamp<double>(room, 1, batch));
    for (const Pruning pruning : prunings(grid, problem.dim, problem.is_double, device)) {
      const double seconds = ceil_div(problem.transforms, at_once) *
                             convolution_seconds(problem, grid, at_once, pruning, device);
      if (!best || seconds < best->seconds)
        best = {{{problem.dim, problem.modes}, grid, {}, at_once, pruning}, seconds};
    }
  }
  return best;
}

template <class T>
Buffer<T> Toeplitz<T>::spectrum_of(const Request<T>& request, const Extents& grid, const T* weights) {
  const Executor& executor = request.executor;
  const Buffer<Complex<T>> kernel(executor, volume(grid));
  {
    // An error in t can make the matrix indefinite, and t is made only once, so it gets a finer tolerance.
    const Problem& model = request.problem;
    Plan<T> plan({executor,
                  {.type = 1,
                   .dim = model.dim,
                   .is_double = model.is_double,
                   .tol = model.tol / 10,
                   .modes = grid,
                   .forced = {.no_tensor_cores = model.forced.no_tensor_cores}},
                  -request.sign,
                  true});
    plan.set_points(request.points, {});
    const Buffer<Complex<T>> strengths(executor, request.points.count);
    Pointwise<T>{executor, request.points.count}.weigh(weights, nullptr, strengths.data(), 1);
    plan.execute(strengths.data(), kernel.data());
  }
  const Fft<T> fft(executor, {request.problem.dim, grid, 1, volume(grid), 1, request.problem.is_double});
  fft(kernel.data(), 1, Buffer<std::byte>(executor, fft.work_bytes()).data());
  Buffer<T> spectrum(executor, volume(grid));
  Pointwise<T>{executor, static_cast<int>(volume(grid))}.real_parts(
      kernel.data(), static_cast<T>(request.scale * request.scale / real_volume(grid)), spectrum.data());
  return spectrum;
}

template <class T>
Toeplitz<T>::Toeplitz(const Request<T>& request, const Design& design, const T* weights)
    : executor_(request.executor),
      spectrum_(spectrum_of(request, design.shape.cells, weights)),
      grid_(request.executor, design.shape) {}

template <class T>
void Toeplitz<T>::apply(Complex<T>* images, int count) const {
  const FineGridShape& shape = grid_.shape();
  for (int done = 0; done < count; done += shape.batch, images += shape.batch * volume(shape.modes.counts)) {
    const int batch = std::min(shape.batch, count - done);
    if (shape.pruning == Pruning::lines) {
      grid_.convolve(images, spectrum_.data(), images, batch, 1);
      continue;
    }
    grid_.from_modes(images, batch, 1);
    Pointwise<T>{executor_, static_cast<int>(volume(shape.cells))}.weigh(spectrum_.data(), grid_.cells(),
                                                                         grid_.cells(), batch);
    grid_.to_modes(images, batch, -1);
  }
}

template class Toeplitz<float>;
template class Toeplitz<double>;

}  // namespace cunufft
