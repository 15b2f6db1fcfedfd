// RW interpolation on tensor cores. They sum along x for 8 points p at a time,
//
//   rows[(re or im, y, z)][p] = sum over x of window[(re or im, y, z)][x] X[p][x],
//
// which needs no product of weights. What is left, the sum of rows times Y[p][y] Z[p][z], is small.
#include "gridding/tensor_core.cuh"
#include "interp/interp.hpp"
#include "interp/window.cuh"

namespace cunufft {
namespace {

template <class W>
struct TensorCells {
  using T = typename W::Real;
  using Lane = TensorLane<W>;
  using Core = TensorCore<T, W::arithmetic>;
  using Element = typename Core::Element;
  static constexpr int depth = Core::depth, steps = W::x / (4 * depth);

  /// A product's 16 rows are the real parts of a tile of 8, then their imaginary parts.
  Element cells[Lane::slots][Lane::rows][steps][2 * depth];

  __device__ static int x(int step, int h) { return 4 * (depth * step + h) + Lane::t(); }

  __device__ void fetch(int slot, int j, const Complex<T>* row, int first_x, int length) {
#pragma unroll
    for (int k = 0; k < steps * depth; ++k) {
      const Complex<T> z = load(row + wrap(first_x + x(k / depth, k % depth), length));
      cells[slot][j][k / depth][2 * (k % depth)] = Core::hold(z.re);
      cells[slot][j][k / depth][2 * (k % depth) + 1] = Core::hold(z.im);
    }
  }

  __device__ void prepare(int slot, int j) {
#pragma unroll
    for (auto& step : cells[slot][j]) {
#pragma unroll
      for (Element& element : step) element = Core::left(Core::held(element));
    }
  }

  __device__ void sum(const Stage<W>& stage, int first, int end) const {
#pragma unroll 1
    for (int base = first; base < end; base += 8) {
      Element b[steps][depth];
      const T* const x_weights = stage.row(min(base + Lane::g(), end - 1));
#pragma unroll
      for (int k = 0; k < steps * depth; ++k)
        b[k / depth][k % depth] = Core::right(x_weights[x(k / depth, k % depth)]);
      typename Lane::Weights weights[2];
#pragma unroll
      for (int i = 0; i < 2; ++i) weights[i].read(stage.row(min(base + 2 * Lane::t() + i, end - 1)));

      // Element e of these belongs to point 2 t + e % 2, and is its real part for e < 2.
      T parts[4] = {};
#pragma unroll
      for (int j = 0; j < Lane::rows; ++j) {
        T along_z[4] = {};
#pragma unroll
        for (int slot = 0; slot < Lane::slots; ++slot) {
          T along_x[4] = {};
#pragma unroll
          for (int step = 0; step < steps; ++step) Core::multiply_add(along_x, cells[slot][j][step], b[step]);
#pragma unroll
          for (int e = 0; e < 4; ++e) along_z[e] += along_x[e] * weights[e % 2].z[slot];
        }
#pragma unroll
        for (int e = 0; e < 4; ++e) parts[e] += along_z[e] * weights[e % 2].y[j];
      }
      const T total = reduce_scatter<8, 4>(parts);
      __syncwarp();
      const int e = Lane::g(), point = base + 2 * Lane::t() + e % 2;
      if (e < 4 && point < end) partial_sum(stage, point)[e / 2] = total;
    }
  }
};

}  // namespace

template <class T>
void interp_window_tensor(const Executor& executor, const GriddingSettings& settings,
                          const InterpJob<T>& job) {
  interp_window<TensorCells, true>(executor, settings, job);
}

template void interp_window_tensor(const Executor&, const GriddingSettings&, const InterpJob<float>&);
template void interp_window_tensor(const Executor&, const GriddingSettings&, const InterpJob<double>&);

}  // namespace cunufft
