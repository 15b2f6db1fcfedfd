// Moves modes to and from a transformed fine grid, through their multiplier.
#pragma once

#include "fft/multiplier.hpp"

namespace cunufft {

/// `sign` is that of the grid's FFT, and `modes` are of their kind's type.
template <class T>
void grid_to_modes(const Executor& executor, const ModeMap<T>& map, const Complex<T>* grid, void* modes,
                   int batch, int sign);

/// Writes zero where there is no mode, though in rows beyond the modes' reach only if `fills`.
template <class T>
void modes_to_grid(const Executor& executor, const ModeMap<T>& map, const void* modes, Complex<T>* grid,
                   int batch, int sign, bool fills);

}  // namespace cunufft
