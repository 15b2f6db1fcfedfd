// The storage of a batch of fine grids.
#pragma once

#include "device/buffer.hpp"
#include "device/complex.hpp"
#include "fft/modes.hpp"

namespace cunufft {

/// A real grid is stored, and transformed, as a complex one of half its length along x.
constexpr Extents complex_cells(const Extents& cells, Kind kind) {
  return {kind == Kind::complex ? cells[0] : cells[0] / 2, cells[1], cells[2]};
}

template <class T>
class FineGrid {
 public:
  FineGrid(const Executor& executor, const Extents& cells, Kind kind, int batch)
      : cells_(executor, volume(complex_cells(cells, kind)) * batch) {}

  Complex<T>* cells() const { return cells_.data(); }
  int64_t bytes() const { return cells_.bytes(); }

 private:
  Buffer<Complex<T>> cells_;
};

}  // namespace cunufft
