// Deconvolution of real data, a row of the output at a time. See write_rows() for the interface.
//
// A real grid g is transformed as the complex grid z[j] = g[2 j] + i g[2 j + 1] of half its length along x,
// which needs no padding and can be pruned. With t = exp(s i 2 pi k_x / cells), g's transform is then
//
//   G[k] = Z[k] (1 - i t) / 2 + conj(Z[-k]) (1 + i t) / 2,
//
// and on the way back a mode H at k gives H (1 + i t) to Z[k]. Taking the real part of a series halves each
// term, and adds the conjugate at -k. A cosine is the real part of exp(s i k x) along x, and the mean of
// exp(+-s i k y) along the other axes; a sine has the factor -+s i with each.
#pragma once

#include "fft/multiplier.hpp"

namespace cunufft {

template <class T>
struct RealMap : ModeMap<T> {
  T sign;

  /// i t.
  CUNUFFT_HOST_DEVICE Complex<T> turn(int kx) const {
    const Complex<T> t = load(this->half_steps + kx);
    return {-sign * t.im, t.re};
  }

  /// The complex cell of the frequency -kx.
  constexpr int mirror(int kx) const { return kx == 0 ? 0 : this->grid[0] - kx; }

  /// G[k], over the kernel's transform along x, from Z's rows at (ky, kz) and (-ky, -kz).
  CUNUFFT_HOST_DEVICE Complex<T> untangle(const Complex<T>* row, const Complex<T>* mirror_row, int kx) const {
    const Complex<T> own = load(row + kx), other = conj(load(mirror_row + mirror(kx)));
    return (own + other - (own - other) * turn(kx)) * (this->factors[0][kx] / 2);
  }

  /// What a product of cosines or sines has of exp(s i k . x), where `negatives` of ky and kz are below zero,
  /// apart from the halves.
  constexpr Complex<T> coefficient(int negatives) const {
    Complex<T> product = {1, 0};
    if (this->modes.kind == Kind::cosine) return product;
    for (int axis = 0; axis < this->modes.dim; ++axis) product = times_i(product) * -sign;
    return negatives == 1 ? product * T{-1} : product;
  }
};

template <class T>
struct HalfSpectrumFromGrid {
  RealMap<T> map;
  const Complex<T>* grid;

  struct Row {
    const Complex<T>*own, *mirror;
    T factor;

    static constexpr bool is_empty() { return false; }
  };

  constexpr Extents output() const { return map.modes.stored(); }

  CUNUFFT_HOST_DEVICE Row row_at(int ky, int kz, int64_t transform) const {
    return {grid + map.grid_row(ky, kz, transform), grid + map.grid_row(-ky, -kz, transform),
            map.row_factor(ky, kz)};
  }
  CUNUFFT_HOST_DEVICE Row row(int y, int z, int64_t transform) const {
    return row_at(map.modes[1].frequency(y), map.modes[2].frequency(z), transform);
  }
  CUNUFFT_HOST_DEVICE Complex<T> value(const Row& row, int kx) const {
    return map.untangle(row.own, row.mirror, kx) * row.factor;
  }
};

template <class T>
struct CoefficientsFromGrid {
  HalfSpectrumFromGrid<T> half;

  struct Row {
    int ky, kz;
    int64_t transform;

    static constexpr bool is_empty() { return false; }
  };

  constexpr Extents output() const { return half.output(); }

  constexpr Row row(int y, int z, int64_t transform) const {
    return {y + half.map.modes.lowest(1), z + half.map.modes.lowest(2), transform};
  }

  /// The mean over the signs of ky and kz.
  CUNUFFT_HOST_DEVICE T value(const Row& row, int x) const {
    const int signs = 1 << (half.map.modes.dim - 1);
    T sum = 0;
    for (int i = 0; i < signs; ++i) {
      const auto at =
          half.row_at(i % 2 == 0 ? row.ky : -row.ky, i / 2 == 0 ? row.kz : -row.kz, row.transform);
      sum += (half.value(at, x + half.map.modes.lowest(0)) * half.map.coefficient(i % 2 + i / 2)).re;
    }
    return sum / signs;
  }
};

/// Mode is Complex<T> for a half spectrum, and T for the coefficients of cosines or sines.
template <class Mode>
struct RealGridFromModes {
  using T = RealOf<Mode>;
  RealMap<T> map;
  const Mode* modes;

  struct Source {
    const Mode* modes;  ///< Null if there are none.
    Complex<T> factor;
  };
  struct Row {
    Source own, mirror;
    bool is_beyond_reach;

    constexpr bool is_empty() const { return is_beyond_reach; }
  };

  constexpr Extents output() const { return map.grid; }

  /// Negative if the axis lacks the frequency.
  CUNUFFT_HOST_DEVICE int index(int axis, int k) const {
    if (is_complex<Mode>) return map.modes[axis].has(k) ? map.modes[axis].index(k) : -1;
    return std::abs(k) <= map.modes.reach(axis) ? std::abs(k) - map.modes.lowest(axis) : -1;
  }

  CUNUFFT_HOST_DEVICE Source source(int ky, int kz, int64_t transform) const {
    const int y = index(1, ky), z = index(2, kz);
    if (y < 0 || z < 0) return {};
    Complex<T> factor = {map.row_factor(ky, kz) / 2, 0};
    if (!is_complex<Mode>)
      factor = map.coefficient((ky < 0) + (kz < 0)) * (factor.re / (1 << ((ky != 0) + (kz != 0))));
    const Extents n = map.modes.stored();
    return {modes + ((transform * n[2] + z) * n[1] + y) * n[0], factor};
  }

  CUNUFFT_HOST_DEVICE Row row(int y, int z, int64_t transform) const {
    const int ky = map.frequency(1, y), kz = map.frequency(2, z);
    return {source(ky, kz, transform), source(-ky, -kz, transform),
            std::abs(ky) > map.modes.reach(1) || std::abs(kz) > map.modes.reach(2)};
  }

  /// H (1 + direction i t) for a mode H.
  CUNUFFT_HOST_DEVICE Complex<T> term(const Source& from, int kx, T direction) const {
    const int x = kx - map.modes.lowest(0);
    if (from.modes == nullptr || x < 0 || kx > map.modes.reach(0)) return {};
    const Complex<T> mode = from.factor * map.factors[0][kx] * load(from.modes + x);
    return mode + mode * map.turn(kx) * direction;
  }

  CUNUFFT_HOST_DEVICE Complex<T> value(const Row& row, int x) const {
    return term(row.own, x, 1) + conj(term(row.mirror, map.mirror(x), -1));
  }
};

}  // namespace cunufft
