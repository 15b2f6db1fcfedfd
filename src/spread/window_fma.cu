// RW spreading with plain FMA arithmetic: the portable form.
#include "gridding/fma_lane.cuh"
#include "spread/spread.hpp"
#include "spread/window.cuh"

namespace cunufft {
namespace {

template <class W>
struct FmaSums {
  using T = typename W::Real;
  using V = typename W::Value;
  using Lane = FmaLane<W>;

  V sums[Lane::slots][Lane::rows];

  __device__ void add(const Stage<W>& stage, int first, int end) {
#pragma unroll 2
    for (int point = first + Lane::point(); point < end; point += Lane::points_at_once) {
      const typename Lane::Weights weights(stage.row(point));
      const V along_x = load(reinterpret_cast<const V*>(stage.value(point))) * weights.x;
#pragma unroll
      for (int j = 0; j < Lane::rows; ++j) {
        const V across = along_x * weights.y[j];
#pragma unroll
        for (int slot = 0; slot < Lane::slots; ++slot) sums[slot][j] += across * weights.z[slot];
      }
    }
  }

  __device__ V get(int slot, int j, int) const { return sums[slot][j]; }
  __device__ void clear(int slot, int j, int) { sums[slot][j] = {}; }
};

}  // namespace

void spread_window_fma(const Executor& executor, const GriddingSettings& settings,
                       const GriddingArrays& arrays) {
  spread_window<FmaSums, Arithmetic::fma>(executor, settings, arrays);
}

}  // namespace cunufft
