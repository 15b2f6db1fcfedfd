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
  using V = typename W::Value;
  using Core = TensorCore<T>;
  using Element = typename Core::Element;

  struct Lane : TensorLane<W> {
    static constexpr int columns = W::x / 4;
    __device__ static int x(int i) { return 4 * i + Lane::t(); }
    __device__ static int part() { return 0; }
  };

  /// Eight lanes each have a term of a point's result. Shuffles are slow, and combine only what has no room.
  static constexpr int room = room_for_partial_sums<W>(), partials = room >= 8 ? 8 : room >= 2 ? 2 : 1;
  static_assert(W::transforms == 1 || (partials == 8 && Lane::rows == 1));

  /// The point in a column of the products. Doubles avoid bank conflicts by swapping some.
  __device__ static int point_in(int column) { return sizeof(T) == 8 ? column ^ column / 4 : column; }

  /// A product's 16 rows are two strips of 8: the real and imaginary parts of one slot, or two real slots.
  static constexpr int products = Lane::slots * W::parts / 2;
  Element cells[products][Lane::rows][Lane::columns][2];

  /// With 64 registers of floats, the compiler schedules better if it knows that it may take 128 in all.
  static constexpr int resident_blocks =
      sizeof(T) == 4 && sizeof(cells) == 256 ? 16 * warp_size / W::max_threads : 0;

  __device__ Element& element(int slot, int j, int i, int part) {
    const int strip = slot * W::parts + part;
    return cells[strip / 2][j][i][strip % 2];
  }

  __device__ void hold(int slot, int j, int i, V value) {
    for (int part = 0; part < W::parts; ++part) Core::hold(element(slot, j, i, part), part_of(value, part));
  }

  __device__ void prepare(int slot, int j, int i) {
    for (int part = 0; part < W::parts; ++part)
      element(slot, j, i, part) = Core::left(Core::held(element(slot, j, i, part)));
  }

  /// The value whose parts are two apart, as a column's are in a product.
  __device__ static V value_in(const T* column) {
    if constexpr (is_complex<V>) {
      return {column[0], column[2]};
    } else {
      return column[0];
    }
  }

  /// Takes the columns in pairs, and then any that is left.
  __device__ static void multiply_add(T (&sums)[4], const Element (&a)[Lane::columns][2],
                                      const Element (&b)[Lane::columns]) {
#pragma unroll
    for (int i = 0; i + 1 < Lane::columns; i += 2)
      Core::multiply_add(sums, {a[i][0], a[i][1], a[i + 1][0], a[i + 1][1]}, {b[i], b[i + 1]});
    if constexpr (constexpr int last = Lane::columns - 1; last % 2 == 0) {
      const Element of_last[] = {b[last]};
      Core::multiply_add(sums, a[last], of_last);
    }
  }

  __device__ void sum(const Stage<W>& stage, int first, int end) const {
    stage.template for_each_group<8>(first, end, [&](auto in_group, auto is_new) {
      const auto row = [&](int column) { return in_group(point_in(column)); };
      Element b[Lane::columns];
      const T* const x_weights = row(Lane::g());
#pragma unroll
      for (int i = 0; i < Lane::columns; ++i) b[i] = Core::right(x_weights[Lane::x(i)]);
      typename Lane::Weights weights[2];
#pragma unroll
      for (int i = 0; i < 2; ++i) weights[i].read(row(2 * Lane::t() + i));

      // Element e of these belongs to column 2 t + e % 2, and is its real part for e < 2.
      constexpr int sums = 2 * W::parts;
      T parts[sums] = {};
#pragma unroll
      for (int j = 0; j < Lane::rows; ++j) {
        T along_z[sums] = {};
#pragma unroll
        for (int product = 0; product < products; ++product) {
          T along_x[4] = {};
          multiply_add(along_x, cells[product][j], b);
#pragma unroll
          for (int e = 0; e < 4; ++e)
            along_z[e % sums] += along_x[e] * weights[e % 2].z[(2 * product + e / 2) / W::parts];
        }
#pragma unroll
        for (int e = 0; e < sums; ++e)
          parts[e] = j == 0 ? along_z[e] * weights[e % 2].y[j] : parts[e] + along_z[e] * weights[e % 2].y[j];
      }
      __syncwarp();
      if constexpr (partials == 8) {
#pragma unroll
        for (int i = 0; i < 2; ++i) {
          const int column = 2 * Lane::t() + i;
          const V partial = value_in(parts + i);
          if (is_new(point_in(column)))
            store(reinterpret_cast<V*>(partial_sums<W>(row(column))) + Lane::g(), partial);
        }
      } else {
        constexpr int lanes = 8 / partials;
        const T partial = reduce_scatter<lanes, 4>(parts);
        const int e = Lane::g() % lanes, column = 2 * Lane::t() + e % 2;
        if (e < sums && is_new(point_in(column)))
          partial_sums<W>(row(column))[Lane::g() / lanes * W::parts + e / 2] = partial;
      }
      __syncwarp();
    });
  }
};

}  // namespace

void interp_window_tensor(const Executor& executor, const GriddingSettings& settings,
                          const GriddingArrays& arrays) {
  interp_window<TensorCells, Arithmetic::tensor>(executor, settings, arrays);
}

}  // namespace cunufft
