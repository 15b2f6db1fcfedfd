// Moves modes to and from a transformed fine grid, dividing by the kernel's Fourier transform.
#pragma once

#include "device/buffer.hpp"
#include "device/complex.hpp"
#include "fft/modes.hpp"
#include "kernel/kernel.hpp"

namespace cunufft {

template <class T>
class Deconvolution {
 public:
  Deconvolution(const Executor& executor, const Modes& modes, const Extents& grid,
                const KernelSpectrum& spectrum);

  void grid_to_modes(const Complex<T>* grid, Complex<T>* modes, int batch) const;

  /// Writes the whole grid: zero where there is no mode.
  void modes_to_grid(const Complex<T>* modes, Complex<T>* grid, int batch) const;

  int64_t bytes() const { return factors_.bytes(); }

  struct Map {
    Modes modes;
    Extents grid;
    std::array<T*, 3> factors;  ///< For each axis, by |frequency|.
  };

 private:
  const Executor& executor_;
  Buffer<T> factors_;
  Map map_;
};

}  // namespace cunufft
