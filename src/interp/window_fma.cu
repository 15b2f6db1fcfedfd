// RW interpolation with plain FMA arithmetic: the portable form.
#include "gridding/fma_lane.cuh"
#include "interp/interp.hpp"
#include "interp/window.cuh"

namespace cunufft {
namespace {

template <class W>
struct FmaCells {
  using T = typename W::Real;
  using Lane = FmaLane<W>;

  Complex<T> cells[Lane::slots][Lane::rows];

  __device__ void hold(int slot, int j, int, Complex<T> value) { cells[slot][j] = value; }
  __device__ void prepare(int, int, int) {}

  /// Takes several points at a time, because summing over lanes then costs little more than for one.
  __device__ void sum(const Stage<W>& stage, int first, int end) const {
    constexpr int points = 4, lanes = warp_size / Lane::points_at_once;
    stage.template for_each_group<points * Lane::points_at_once>(first, end, [&](int base, auto is_new) {
      const int own_first = base + points * Lane::point();
      T parts[2 * points];
#pragma unroll
      for (int h = 0; h < points; ++h) {
        const Complex<T> part = own_part(stage.row(own_first + h));
        parts[2 * h] = part.re;
        parts[2 * h + 1] = part.im;
      }
      const T total = reduce_scatter<lanes>(parts);
      __syncwarp();
      const int which = lane_id() % lanes, point = own_first + which / 2;
      if (which < 2 * points && is_new(point)) partial_sum(stage, point)[which % 2] = total;
      __syncwarp();
    });
  }

  __device__ Complex<T> own_part(const T* row) const {
    const typename Lane::Weights weights(row);
    Complex<T> total{};
#pragma unroll
    for (int j = 0; j < Lane::rows; ++j) {
      Complex<T> along_z{};
#pragma unroll
      for (int slot = 0; slot < Lane::slots; ++slot) along_z += cells[slot][j] * weights.z[slot];
      total += along_z * weights.y[j];
    }
    return total * weights.x;
  }
};

}  // namespace

template <class T>
void interp_window_fma(const Executor& executor, const GriddingSettings& settings, const InterpJob<T>& job) {
  interp_window<FmaCells, false>(executor, settings, job);
}

template void interp_window_fma(const Executor&, const GriddingSettings&, const InterpJob<float>&);
template void interp_window_fma(const Executor&, const GriddingSettings&, const InterpJob<double>&);

}  // namespace cunufft
