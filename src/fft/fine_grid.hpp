// A batch of fine grids, and the way between them and the modes: an FFT and a deconvolution.
#pragma once

#include <list>
#include <vector>

#include "fft/deconvolution.hpp"
#include "fft/fft.hpp"

namespace cunufft {

struct FineGridShape {
  Modes modes;
  Extents cells = {1, 1, 1};
  KernelShape kernel;
  int batch = 1;
  /// Whether to transform along the last axis alone, and along the others only in the two slabs that
  /// hold modes. That saves traffic and costs launches.
  bool pruned = false;

  bool operator==(const FineGridShape&) const = default;
};

template <class T>
class FineGrid {
 public:
  FineGrid(const Executor& executor, const FineGridShape& shape);

  /// Transforms the first `batch` grids, which it spoils, into their modes.
  void to_modes(Complex<T>* modes, int batch, int sign) const;

  /// Fills the first `batch` grids from their modes.
  void from_modes(const Complex<T>* modes, int batch, int sign) const;

  Complex<T>* cells() const { return cells_.data(); }
  const FineGridShape& shape() const { return shape_; }
  int64_t bytes() const { return cells_.bytes() + work_area_.bytes() + deconvolution_.bytes(); }

 private:
  struct Pass {
    const Fft<T>* fft;
    int64_t offset;
  };

  void add_passes(const FftLayout& layout, std::initializer_list<int64_t> offsets);
  void transform(int batch, int sign, bool towards_modes) const;

  const Executor& executor_;
  FineGridShape shape_;
  Buffer<Complex<T>> cells_;
  Deconvolution<T> deconvolution_;
  std::list<Fft<T>> ffts_;
  std::vector<Pass> passes_;  ///< In order from the grid to the modes.
  Buffer<std::byte> work_area_;
};

}  // namespace cunufft
