#include "device/launch.cuh"
#include "fft/complex_rows.hpp"
#include "fft/deconvolution.hpp"
#include "fft/real_rows.hpp"

namespace cunufft {
namespace {

template <class T>
struct Tabulate {
  ModeMap<T> map;
  Weighting weighting;
  bool has_kernel;
  KernelSpectrum spectrum;

  CUNUFFT_HOST_DEVICE void operator()(int k, int axis) const {
    if (k > map.modes.reach(axis)) return;
    const bool is_halved = axis == 0 && map.half_steps != nullptr;
    const double cycles = (is_halved ? 0.5 : 1.0) * k / map.grid[axis];
    double factor = has_kernel && axis < map.modes.dim ? 1 / spectrum(cycles) : 1;
    if (axis == 0) {
      const bool has_mirror = weighting.counts_mirrors && k != 0 && 2 * k != map.modes.counts[0];
      factor *= has_mirror ? 2 * weighting.scale : weighting.scale;
    }
    map.factors[axis][k] = static_cast<T>(factor);
    if (is_halved) store(map.half_steps + k, cispi(2 * cycles).as<T>());
  }
};

/// A team of lanes writes `items` values each of one row, so that all their loads are in flight at once.
template <class Source, class V>
struct WriteRows {
  static constexpr int items = 4;
  Source source;
  V* output;
  Divisor lanes, threads_in_row, rows_in_plane;
  int first_row;
  bool fills;

  CUNUFFT_HOST_DEVICE void operator()(int thread, int transform) const {
    const Extents n = source.output();
    const int row_index = first_row + threads_in_row.quotient(thread),
              in_row = threads_in_row.remainder(thread);
    const int first = lanes.floor(in_row) * items + lanes.remainder(in_row);
    const auto row =
        source.row(rows_in_plane.remainder(row_index), rows_in_plane.quotient(row_index), transform);
    if (!fills && row.is_empty()) return;
    V* line = output + (int64_t{transform} * n[2] * n[1] + row_index) * n[0];
    V values[items];
    CUNUFFT_UNROLL
    for (int i = 0; i < items; ++i)
      values[i] = source.value(row, std::min(first + i * lanes.value(), n[0] - 1));
    CUNUFFT_UNROLL
    for (int i = 0; i < items; ++i) {
      if (first + i * lanes.value() < n[0]) store(line + first + i * lanes.value(), values[i]);
    }
  }
};

/// Writes arrays of the sizes source.output(). source.row(y, z, transform) finds what a row draws on, and
/// source.value(row, x) is one of its values.
template <class Source, class V>
void write_rows(const Executor& executor, const Source& source, V* output, int batch, bool fills = true) {
  using Body = WriteRows<Source, V>;
  const Extents n = source.output();
  const int lanes = std::min(16, ceil_div(n[0], Body::items));
  const int threads_in_row = ceil_div(n[0], lanes * Body::items) * lanes;
  const int rows = n[1] * n[2], rows_in_launch = std::numeric_limits<int>::max() / threads_in_row;
  for (int done = 0, count = 0; done < rows; done += count) {
    count = std::min(rows - done, rows_in_launch);
    for_each(executor, count * threads_in_row, batch,
             Body{source, output, Divisor(lanes), Divisor(threads_in_row), Divisor(n[1]), done, fills});
  }
}

}  // namespace

template <class T>
Deconvolution<T>::Deconvolution(const Executor& executor, const Modes& modes, const Extents& grid,
                                const KernelShape& kernel, const Weighting& weighting)
    : executor_(executor) {
  const int x = modes.reach(0) + 1, y = modes.reach(1) + 1, z = modes.reach(2) + 1;
  factors_ = Buffer<T>(executor, int64_t{x} + y + z);
  half_steps_ = Buffer<Complex<T>>(executor, modes.kind == Kind::complex ? 0 : x);
  map_ = {modes, grid, {factors_.data(), factors_.data() + x, factors_.data() + x + y}, half_steps_.data()};
  const bool has_kernel = kernel.width > 0;
  for_each(executor, std::max({x, y, z}), 3,
           Tabulate<T>{map_, weighting, has_kernel,
                       has_kernel ? fit_kernel<T>(kernel).spectrum : KernelSpectrum{}});
}

template <class T>
void Deconvolution<T>::grid_to_modes(const Complex<T>* grid, void* modes, int batch, int sign) const {
  const HalfSpectrumFromGrid<T> half{{map_, static_cast<T>(sign)}, grid};
  if (map_.modes.kind == Kind::complex) {
    write_rows(executor_, ModesFromGrid<T>{map_, grid}, static_cast<Complex<T>*>(modes), batch);
  } else if (map_.modes.kind == Kind::real) {
    write_rows(executor_, half, static_cast<Complex<T>*>(modes), batch);
  } else {
    write_rows(executor_, CoefficientsFromGrid<T>{half}, static_cast<T*>(modes), batch);
  }
}

template <class T>
void Deconvolution<T>::modes_to_grid(const void* modes, Complex<T>* grid, int batch, int sign,
                                     bool fills) const {
  const RealMap<T> real{map_, static_cast<T>(sign)};
  const auto write = [&](const auto& source) { write_rows(executor_, source, grid, batch, fills); };
  if (map_.modes.kind == Kind::complex) {
    write(GridFromModes<T>{map_, static_cast<const Complex<T>*>(modes)});
  } else if (map_.modes.kind == Kind::real) {
    write(RealGridFromModes<Complex<T>>{real, static_cast<const Complex<T>*>(modes)});
  } else {
    write(RealGridFromModes<T>{real, static_cast<const T*>(modes)});
  }
}

template class Deconvolution<float>;
template class Deconvolution<double>;

}  // namespace cunufft
