#include "inverse/toeplitz.hpp"

#include "inverse/pointwise.hpp"

namespace cunufft {

template <class T>
Buffer<T> Toeplitz<T>::spectrum_of(const Request<T>& request, const Problem& type1, const T* weights) {
  const Extents& grid = type1.modes;
  const Executor& executor = request.executor;
  const Buffer<Complex<T>> kernel(executor, volume(grid));
  {
    Plan<T> plan({executor, type1, -request.sign, true});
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
Toeplitz<T>::Toeplitz(const Request<T>& request, const ToeplitzSettings& settings, const T* weights)
    : executor_(request.executor),
      spectrum_(spectrum_of(request, settings.kernel, weights)),
      stage_(request.executor,
             {request.modes(), settings.kernel.modes, {}, settings.batch, settings.pruning}) {}

template <class T>
void Toeplitz<T>::apply(Complex<T>* images, int count) const {
  const ModeStageShape& shape = stage_.shape;
  for (int done = 0; done < count; done += shape.batch, images += shape.batch * volume(shape.modes.counts)) {
    const int batch = std::min(shape.batch, count - done);
    if (shape.pruning == Pruning::lines) {
      stage_.fft.convolve(images, stage_.multiplier, stage_.grid.cells(), spectrum_.data(), batch);
      continue;
    }
    stage_.from_modes(images, batch, 1);
    Pointwise<T>{executor_, static_cast<int>(volume(shape.cells))}.weigh(
        spectrum_.data(), stage_.grid.cells(), stage_.grid.cells(), batch);
    stage_.to_modes(images, batch, -1);
  }
}

template class Toeplitz<float>;
template class Toeplitz<double>;

}  // namespace cunufft
