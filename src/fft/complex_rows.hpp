// Deconvolution of complex data, a row of the output at a time. See write_rows() for the interface.
#pragma once

#include "fft/multiplier.hpp"

namespace cunufft {

template <class T>
struct ComplexRow {
  const Complex<T>* source;  ///< Null for a row of zeros.
  T factor;

  constexpr bool is_empty() const { return source == nullptr; }
};

template <class T>
struct ModesFromGrid {
  ModeMap<T> map;
  const Complex<T>* grid;

  constexpr Extents output() const { return map.modes.counts; }

  CUNUFFT_HOST_DEVICE ComplexRow<T> row(int y, int z, int64_t transform) const {
    const int ky = map.modes[1].frequency(y), kz = map.modes[2].frequency(z);
    return {grid + map.grid_row(ky, kz, transform), map.row_factor(ky, kz)};
  }

  CUNUFFT_HOST_DEVICE Complex<T> value(const ComplexRow<T>& row, int x) const {
    const int k = map.modes[0].frequency(x);
    return load(row.source + map.cell(0, k)) * (row.factor * map.factors[0][std::abs(k)]);
  }
};

template <class T>
struct GridFromModes {
  ModeMap<T> map;
  const Complex<T>* modes;

  constexpr Extents output() const { return map.grid; }

  CUNUFFT_HOST_DEVICE ComplexRow<T> row(int y, int z, int64_t transform) const {
    const int ky = map.frequency(1, y), kz = map.frequency(2, z);
    if (!map.modes[1].has(ky) || !map.modes[2].has(kz)) return {nullptr, 0};
    const Extents& n = map.modes.counts;
    return {modes + ((transform * n[2] + map.modes[2].index(kz)) * n[1] + map.modes[1].index(ky)) * n[0],
            map.row_factor(ky, kz)};
  }

  CUNUFFT_HOST_DEVICE Complex<T> value(const ComplexRow<T>& row, int x) const {
    const int k = map.frequency(0, x);
    if (row.is_empty() || !map.modes[0].has(k)) return {};
    return load(row.source + map.modes[0].index(k)) * (row.factor * map.factors[0][std::abs(k)]);
  }
};

}  // namespace cunufft
