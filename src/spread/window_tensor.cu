// RW spreading on tensor cores. The kernel is separable, so adding a run of points p is the product
//
//   window[(y, z)][(x, re or im)] += sum over p of (Y[p][y] Z[p][z]) (X[p][x] c[p]).
#include "gridding/tensor_core.cuh"
#include "spread/spread.hpp"
#include "spread/window.cuh"

namespace cunufft {
namespace {

template <class W>
struct TensorSums {
  using T = typename W::Real;
  using Lane = TensorLane<W>;
  using Core = TensorCore<T, W::arithmetic>;
  static constexpr int depth = Core::depth, row_tiles = Lane::slots * Lane::rows, column_tiles = W::x / 4;
  static constexpr bool adds_pairs = std::is_same_v<T, float>;

  /// A product covers two tiles of rows, and the 8 scalars of 4 cells.
  T sums[row_tiles / 2][column_tiles][4];

  /// Which of those scalars a column is. Each atomic instruction should cover adjacent bytes: floats go
  /// as (re, im) pairs, and doubles singly.
  __device__ static int scalar(int column) { return adds_pairs ? column : column / 2 + 4 * (column % 2); }

  __device__ void add(const Stage<W>& stage, int first, int end) {
    const int cell = scalar(Lane::g()) / 2, part = scalar(Lane::g()) % 2;
#pragma unroll 1
    for (int base = first; base < end; base += 4 * depth) {
      typename Core::Element b[column_tiles][depth];
      typename Lane::Weights weights[depth];
#pragma unroll
      for (int h = 0; h < depth; ++h) {
        const int wanted = base + depth * Lane::t() + h, point = min(wanted, end - 1);
        const T strength = wanted < end ? stage.strength(point)[part] : 0;
        weights[h].read(stage.row(point));
#pragma unroll
        for (int i = 0; i < column_tiles; ++i)
          b[i][h] = Core::right(stage.row(point)[4 * i + cell] * strength);
      }
#pragma unroll
      for (int pair = 0; pair < row_tiles / 2; ++pair) {
        typename Core::Element a[2 * depth];
#pragma unroll
        for (int k = 0; k < 2 * depth; ++k) {
          const int tile = 2 * pair + k % 2;
          a[k] = Core::left(weights[k / 2].y[tile % Lane::rows] * weights[k / 2].z[tile / Lane::rows]);
        }
#pragma unroll
        for (int i = 0; i < column_tiles; ++i) Core::multiply_add(sums[pair][i], a, b[i]);
      }
    }
  }

  __device__ void flush(int slot, int j, Complex<T>* row, int x, int length) {
    const int tile = slot * Lane::rows + j;
#pragma unroll
    for (int i = 0; i < column_tiles; ++i) {
      T* const own = sums[tile / 2][i] + 2 * (tile % 2);
      if constexpr (adds_pairs) {
        if (own[0] != 0 || own[1] != 0)
          add_to_global(row + wrap(x + 4 * i + Lane::t(), length), {own[0], own[1]});
      } else {
#pragma unroll
        for (int e = 0; e < 2; ++e) {
          const int s = scalar(2 * Lane::t() + e);
          if (own[e] != 0)
            atomicAdd(reinterpret_cast<T*>(row + wrap(x + 4 * i + s / 2, length)) + s % 2, own[e]);
        }
      }
      own[0] = own[1] = 0;
    }
  }
};

}  // namespace

template <class T>
void spread_window_tensor(const Executor& executor, const GriddingSettings& settings,
                          const SpreadJob<T>& job) {
  spread_window<TensorSums, true>(executor, settings, job);
}

template void spread_window_tensor(const Executor&, const GriddingSettings&, const SpreadJob<float>&);
template void spread_window_tensor(const Executor&, const GriddingSettings&, const SpreadJob<double>&);

}  // namespace cunufft
