#include "device/launch.cuh"
#include "fft/complex_rows.hpp"
#include "fft/mode_rows.hpp"
#include "fft/real_rows.hpp"

namespace cunufft {
namespace {

/// A few lanes write `items` values each of one row, so that all their loads are in flight at once.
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
void grid_to_modes(const Executor& executor, const ModeMap<T>& map, const Complex<T>* grid, void* modes,
                   int batch, int sign) {
  const HalfSpectrumFromGrid<T> half{{map, static_cast<T>(sign)}, grid};
  if (map.modes.kind == Kind::complex) {
    write_rows(executor, ModesFromGrid<T>{map, grid}, static_cast<Complex<T>*>(modes), batch);
  } else if (map.modes.kind == Kind::real) {
    write_rows(executor, half, static_cast<Complex<T>*>(modes), batch);
  } else {
    write_rows(executor, CoefficientsFromGrid<T>{half}, static_cast<T*>(modes), batch);
  }
}

template <class T>
void modes_to_grid(const Executor& executor, const ModeMap<T>& map, const void* modes, Complex<T>* grid,
                   int batch, int sign, bool fills) {
  const RealMap<T> real{map, static_cast<T>(sign)};
  const auto write = [&](const auto& source) { write_rows(executor, source, grid, batch, fills); };
  if (map.modes.kind == Kind::complex) {
    write(GridFromModes<T>{map, static_cast<const Complex<T>*>(modes)});
  } else if (map.modes.kind == Kind::real) {
    write(RealGridFromModes<Complex<T>>{real, static_cast<const Complex<T>*>(modes)});
  } else {
    write(RealGridFromModes<T>{real, static_cast<const T*>(modes)});
  }
}

template void grid_to_modes(const Executor&, const ModeMap<float>&, const Complex<float>*, void*, int, int);
template void modes_to_grid(const Executor&, const ModeMap<float>&, const void*, Complex<float>*, int, int,
                            bool);
template void grid_to_modes(const Executor&, const ModeMap<double>&, const Complex<double>*, void*, int, int);
template void modes_to_grid(const Executor&, const ModeMap<double>&, const void*, Complex<double>*, int, int,
                            bool);

}  // namespace cunufft
