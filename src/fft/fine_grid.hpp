// A batch of fine grids, and the way between them and the modes: an FFT and a deconvolution.
#pragma once

#include <list>
#include <vector>

#include "fft/deconvolution.hpp"
#include "fft/fft.hpp"
#include "fft/line_fft.hpp"

namespace cunufft {

/// How much of the FFT is left out, since most cells hold no mode.
enum class Pruning {
  none,   ///< One cuFFT plan.
  slabs,  ///< cuFFT along the last axis, and along the others in the two slabs that hold modes.
  lines   ///< See LineFft. It needs has_line_lengths().
};

/// A real grid is transformed as a complex one of half its length along x.
constexpr Extents complex_cells(const Extents& cells, Kind kind) {
  return {kind == Kind::complex ? cells[0] : cells[0] / 2, cells[1], cells[2]};
}

struct FineGridShape {
  Modes modes;
  Extents cells = {1, 1, 1};  ///< Real unless the modes' kind is complex.
  KernelShape kernel;
  int batch = 1;
  Pruning pruning = Pruning::none;
  Weighting weighting;

  bool operator==(const FineGridShape&) const = default;
};

template <class T>
class FineGrid {
 public:
  FineGrid(const Executor& executor, const FineGridShape& shape);

  /// Transforms the first `batch` grids, which it spoils, into their modes.
  void to_modes(void* modes, int batch, int sign) const;

  /// Fills the first `batch` grids from their modes.
  void from_modes(const void* modes, int batch, int sign) const;

  /// For complex modes and Pruning::lines: from_modes(), a product with one real value for each cell, and
  /// to_modes() with the other sign. The cells of the product are never stored.
  void convolve(const Complex<T>* in, const T* spectrum, Complex<T>* out, int batch, int sign) const;

  template <class V = Complex<T>>
  V* cells() const {
    return reinterpret_cast<V*>(cells_.data());
  }
  const FineGridShape& shape() const { return shape_; }
  int64_t bytes() const;

 private:
  struct Pass {
    const Fft<T>* fft;
    int64_t offset;
  };

  const Extents& grid() const { return deconvolution_.map().grid; }
  StoredBand band(int axis) const;
  void add_passes(const FftLayout& layout, std::initializer_list<int64_t> offsets);
  void transform(int batch, int sign, bool towards_modes) const;

  /// The data when the first `axes` axes are transformed. With none, complex modes are in their own array.
  BandedArray<T> stage(int axes, const void* modes) const;
  void expand(const void* modes, int axes, int batch, int sign) const;
  void contract(void* modes, int axes, int batch, int sign) const;

  const Executor& executor_;
  FineGridShape shape_;
  Buffer<Complex<T>> cells_;
  Deconvolution<T> deconvolution_;
  std::vector<LineFft<T>> lines_;  ///< For each axis, with Pruning::lines. Otherwise:
  std::list<Fft<T>> ffts_;
  std::vector<Pass> passes_;  ///< In order from the grid to the modes.
  Buffer<std::byte> work_area_;
};

}  // namespace cunufft
