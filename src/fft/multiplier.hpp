// What multiplies the modes on their way to and from a fine grid: one over the kernel's Fourier transform.
#pragma once

#include "device/buffer.hpp"
#include "device/complex.hpp"
#include "fft/modes.hpp"
#include "kernel/kernel.hpp"

namespace cunufft {

/// What multiplies the modes, besides that.
struct Weighting {
  double scale = 1;
  bool counts_mirrors = false;  ///< Whether the half spectrum has the weights w of a real type 2.

  bool operator==(const Weighting&) const = default;
};

template <class T>
struct ModeMap {
  Modes modes;
  Extents grid;               ///< In complex cells, each of which is two cells of a real grid.
  std::array<T*, 3> factors;  ///< For each axis, by |frequency|.
  Complex<T>* half_steps;     ///< For a real grid: exp(i pi k / grid[0]), by frequency along x.

  constexpr int64_t cell(int axis, int frequency) const {
    return frequency < 0 ? frequency + grid[axis] : frequency;
  }

  /// Where the grid's row for two frequencies starts.
  constexpr int64_t grid_row(int ky, int kz, int64_t transform) const {
    return ((transform * grid[2] + cell(2, kz)) * grid[1] + cell(1, ky)) * grid[0];
  }

  /// The frequency that a cell stands for, among those nearest to zero.
  constexpr int frequency(int axis, int cell) const {
    return cell <= grid[axis] / 2 ? cell : cell - grid[axis];
  }

  CUNUFFT_HOST_DEVICE T row_factor(int ky, int kz) const {
    return factors[1][std::abs(ky)] * factors[2][std::abs(kz)];
  }
};

template <class T>
class Multiplier {
 public:
  /// A kernel of no width stands for none. `grid` is as in ModeMap.
  Multiplier(const Executor& executor, const Modes& modes, const Extents& grid, const KernelShape& kernel,
             const Weighting& weighting);

  const ModeMap<T>& map() const { return map_; }
  bool is_one() const { return is_one_; }
  int64_t bytes() const { return factors_.bytes() + half_steps_.bytes(); }

 private:
  bool is_one_;
  Buffer<T> factors_;
  Buffer<Complex<T>> half_steps_;
  ModeMap<T> map_;
};

}  // namespace cunufft
