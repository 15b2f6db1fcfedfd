#include "device/launch.cuh"
#include "fft/deconvolution.hpp"

namespace cunufft {
namespace {

template <class T>
using Map = typename Deconvolution<T>::Map;

template <class T>
struct TabulateFactors {
  Map<T> map;
  KernelSpectrum spectrum;

  CUNUFFT_HOST_DEVICE void operator()(int frequency, int axis) const {
    if (frequency > map.modes[axis].negative()) return;
    const double cycles = static_cast<double>(frequency) / map.grid[axis];
    map.factors[axis][frequency] = axis < map.modes.dim ? static_cast<T>(1 / spectrum(cycles)) : 1;
  }
};

/// A row of the output, with the row of the input that it draws on: null for a row of zeros.
template <class T>
struct Row {
  const Complex<T>* source;
  T factor;
};

/// Output rows are rows of modes.
template <class T>
struct FromGrid {
  Map<T> map;
  const Complex<T>* grid;

  constexpr const Extents& output() const { return map.modes.counts; }
  constexpr int64_t cell(int axis, int frequency) const {
    return frequency < 0 ? frequency + map.grid[axis] : frequency;
  }

  CUNUFFT_HOST_DEVICE Row<T> row(int y, int z, int64_t transform) const {
    const int ky = map.modes[1].frequency(y), kz = map.modes[2].frequency(z);
    return {grid + ((transform * map.grid[2] + cell(2, kz)) * map.grid[1] + cell(1, ky)) * map.grid[0],
            map.factors[1][std::abs(ky)] * map.factors[2][std::abs(kz)]};
  }

  CUNUFFT_HOST_DEVICE Complex<T> value(const Row<T>& row, int x) const {
    const int k = map.modes[0].frequency(x);
    return load(row.source + cell(0, k)) * (row.factor * map.factors[0][std::abs(k)]);
  }
};

/// Output rows are rows of the grid.
template <class T>
struct FromModes {
  Map<T> map;
  const Complex<T>* modes;

  constexpr const Extents& output() const { return map.grid; }
  constexpr int frequency(int axis, int cell) const {
    return cell < map.modes[axis].positive() ? cell : cell - map.grid[axis];
  }
  constexpr bool is_mode(int axis, int frequency) const { return frequency >= -map.modes[axis].negative(); }

  CUNUFFT_HOST_DEVICE Row<T> row(int y, int z, int64_t transform) const {
    const int ky = frequency(1, y), kz = frequency(2, z);
    if (!is_mode(1, ky) || !is_mode(2, kz)) return {nullptr, 0};
    const Extents& n = map.modes.counts;
    return {modes + ((transform * n[2] + map.modes[2].index(kz)) * n[1] + map.modes[1].index(ky)) * n[0],
            map.factors[1][std::abs(ky)] * map.factors[2][std::abs(kz)]};
  }

  CUNUFFT_HOST_DEVICE Complex<T> value(const Row<T>& row, int x) const {
    const int k = frequency(0, x);
    if (row.source == nullptr || !is_mode(0, k)) return {};
    return load(row.source + map.modes[0].index(k)) * (row.factor * map.factors[0][std::abs(k)]);
  }
};

/// A team of lanes writes `items` values each of one row, so that all their loads are in flight at once.
template <class Source, class T>
struct WriteRows {
  static constexpr int items = 4;
  Source source;
  Complex<T>* output;
  Divisor lanes, threads_in_row, rows_in_plane;
  int first_row;

  CUNUFFT_HOST_DEVICE void operator()(int thread, int transform) const {
    const Extents& n = source.output();
    const int row_index = first_row + threads_in_row.quotient(thread),
              in_row = threads_in_row.remainder(thread);
    const int first = lanes.floor(in_row) * items + lanes.remainder(in_row);
    const Row<T> row =
        source.row(rows_in_plane.remainder(row_index), rows_in_plane.quotient(row_index), transform);
    Complex<T>* line = output + (int64_t{transform} * n[2] * n[1] + row_index) * n[0];
    Complex<T> values[items];
    CUNUFFT_UNROLL
    for (int i = 0; i < items; ++i)
      values[i] = source.value(row, std::min(first + i * lanes.value(), n[0] - 1));
    CUNUFFT_UNROLL
    for (int i = 0; i < items; ++i) {
      if (first + i * lanes.value() < n[0]) store(line + first + i * lanes.value(), values[i]);
    }
  }
};

template <class Source, class T>
void write_rows(const Executor& executor, const Source& source, Complex<T>* output, int batch) {
  using Body = WriteRows<Source, T>;
  const Extents& n = source.output();
  const int lanes = std::min(16, ceil_div(n[0], Body::items));
  const int threads_in_row = ceil_div(n[0], lanes * Body::items) * lanes;
  const int rows = n[1] * n[2], rows_in_launch = std::numeric_limits<int>::max() / threads_in_row;
  for (int done = 0, count = 0; done < rows; done += count) {
    count = std::min(rows - done, rows_in_launch);
    for_each(executor, count * threads_in_row, batch,
             Body{source, output, Divisor(lanes), Divisor(threads_in_row), Divisor(n[1]), done});
  }
}

}  // namespace

template <class T>
Deconvolution<T>::Deconvolution(const Executor& executor, const Modes& modes, const Extents& grid,
                                const KernelSpectrum& spectrum)
    : executor_(executor), map_{modes, grid, {}} {
  const int x = modes[0].negative() + 1, y = modes[1].negative() + 1, z = modes[2].negative() + 1;
  factors_ = Buffer<T>(executor, int64_t{x} + y + z);
  map_.factors = {factors_.data(), factors_.data() + x, factors_.data() + x + y};
  for_each(executor, std::max({x, y, z}), 3, TabulateFactors<T>{map_, spectrum});
}

template <class T>
void Deconvolution<T>::grid_to_modes(const Complex<T>* grid, Complex<T>* modes, int batch) const {
  write_rows(executor_, FromGrid<T>{map_, grid}, modes, batch);
}

template <class T>
void Deconvolution<T>::modes_to_grid(const Complex<T>* modes, Complex<T>* grid, int batch) const {
  write_rows(executor_, FromModes<T>{map_, modes}, grid, batch);
}

template class Deconvolution<float>;
template class Deconvolution<double>;

}  // namespace cunufft
