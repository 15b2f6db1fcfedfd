#pragma once
#include "plan/cost_model.hpp"
namespace cunufft {

inline constexpr auto calibration = [] {
  std::array<Calibration, variant_count> t{};
  for (int p = 0; p < 2; ++p) {
    t[2 * fft_step + p] = {3, {0.02}, {1.2, 1.5, 1, 1}};
    t[2 * sort_step + p] = {4, {}, {2.2, 1.7, 2, 2}};
    t[2 * direct_type1_step + p] = {4, {1.5 + 2 * p, 1000}, {}};
    t[2 * direct_type2_step + p] = {4, {1.5 + 2 * p, 1000}, {}};
    t[2 * direct_type3_step + p] = {4, {1, 1000}, {}};
  }
  for (int i = 0; i < 36; ++i) {
    const bool spread = i / 6 % 2 == 0;
    const int m = i / 12;
    const double d = 1 + i / 3 % 2;
    t[first_stencil_variant + i] = {4,
                                    {0.7, 0.15,
                                     d * (spread   ? (m == 2 ? .6 : 2)
                                          : m == 1 ? .07
                                          : m == 2 ? .2
                                                   : 1),
                                     0.3},
                                    {spread ? 1.4 : .8, spread ? 2. : 5., 2, 1.3}};
  }
  for (size_t i = 0; i < window_shapes.size(); ++i) {
    const auto& s = window_shapes[i];
    const bool spread = s.direction == Direction::spread;
    const double cells = s.x * s.y * s.planes / 512.;
    const double each = s.arithmetic == Arithmetic::fma      ? 1 + cells * (s.is_double ? 22 : 12)
                        : s.is_double                        ? 1 + 10 * cells
                        : s.arithmetic == Arithmetic::tensor ? 1.5 + 3 * cells
                                                             : 1.2 + 1.5 * cells;
    t[first_window_variant + i] = {
        5, {0.12 * s.dim, each, 20, 2}, {spread ? 1.4 : .8, spread ? 2. : 5., 2, 1.3}};
  }
  return t;
}();
}  // namespace cunufft
