// D += A B on tensor cores, for A of 16 x 4 inner and B of 4 inner x 8. Inner is 2, or for doubles also 1.
// With g = lane / 4, t = lane % 4 and h < inner, a lane holds:
//
//   a[2 h + e] = A[g + 8 e][t + 4 h]      b[h] = B[t + 4 h][g]      d[2 e + i] = D[g + 8 e][2 t + i]
//
// left() and right() prepare elements of A and B, and hold() keeps a value in an element's registers until
// held() takes it out again. Before sm_80 there is nothing here, and the planner
// never asks for it.
#pragma once

#include <numeric>

#include "device/memory.cuh"
#include "gridding/window.cuh"

namespace cunufft {

namespace ptx {

__device__ inline void mma_tf32(float (&d)[4], const uint32_t (&a)[4], const uint32_t (&b)[2]) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#endif
}

/// Each register holds two elements that are neighbours along the inner dimension.
__device__ inline void mma_bf16(float (&d)[4], const uint32_t (&a)[4], const uint32_t (&b)[2]) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#endif
}

__device__ inline void mma_f64(double (&d)[4], const double (&a)[2], double b) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
      : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3])
      : "d"(a[0]), "d"(a[1]), "d"(b));
#elif __CUDA_ARCH__ >= 800
#pragma unroll
  for (int e = 0; e < 2; ++e) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
        : "+d"(d[2 * e]), "+d"(d[2 * e + 1])
        : "d"(a[e]), "d"(b));
  }
#endif
}

/// For twice the inner dimension.
__device__ inline void mma_f64(double (&d)[4], const double (&a)[4], const double (&b)[2]) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3])
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#else
  mma_f64(d, {a[0], a[1]}, b[0]);
  mma_f64(d, {a[2], a[3]}, b[1]);
#endif
}

__device__ inline uint32_t round_to_bf16_pair(float first, float second) {
  uint32_t pair = 0;
#if __CUDA_ARCH__ >= 800
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
#endif
  return pair;
}

/// It leaves the low 13 bits zero.
__device__ inline float round_to_tf32(float v) {
#if __CUDA_ARCH__ >= 900
  uint32_t bits = 0;
  asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(bits) : "f"(v));
  return __uint_as_float(bits);
#else
  return __uint_as_float((__float_as_uint(v) + 0x1000) & 0xffffe000);
#endif
}

}  // namespace ptx

template <class T>
struct TensorCore;

template <>
struct TensorCore<double> {
  using Element = double;

  __device__ static void hold(Element& e, double v) { e = v; }
  __device__ static double held(Element e) { return e; }
  __device__ static Element left(double v) { return v; }
  __device__ static Element right(double v) { return v; }
  __device__ static void multiply_add(double (&d)[4], const Element (&a)[2], const Element (&b)[1]) {
    ptx::mma_f64(d, a, b[0]);
  }
  __device__ static void multiply_add(double (&d)[4], const Element (&a)[4], const Element (&b)[2]) {
    ptx::mma_f64(d, a, b);
  }
};

/// With v = head + tail and head in TF32, a b = a.head b.head + (a b.tail + a.tail b.head). The bracket is
/// 2^-11 of the whole, so BF16 serves for it, and both of its terms fit in one product of twice the inner.
/// BF16 has the range of float, so nothing needs scaling.
template <>
struct TensorCore<float> {
  struct Element {
    uint32_t head, pair;
  };

  __device__ static void hold(Element& e, float v) { e.pair = __float_as_uint(v); }
  __device__ static float held(Element e) { return __uint_as_float(e.pair); }
  __device__ static Element left(float v) {
    const float head = ptx::round_to_tf32(v);
    return {__float_as_uint(head), ptx::round_to_bf16_pair(v, v - head)};
  }
  __device__ static Element right(float v) {
    const float head = ptx::round_to_tf32(v);
    return {__float_as_uint(head), ptx::round_to_bf16_pair(v - head, head)};
  }
  __device__ static void multiply_add(float (&d)[4], const Element (&a)[4], const Element (&b)[2]) {
    ptx::mma_bf16(d, {a[0].pair, a[1].pair, a[2].pair, a[3].pair}, {b[0].pair, b[1].pair});
    ptx::mma_tf32(d, {a[0].head, a[1].head, a[2].head, a[3].head}, {b[0].head, b[1].head});
  }
};

/// How a window's rows are dealt to the lanes of a warp for tensor cores: in strips of 8, of which a lane
/// has row g. A strip is 8 values of y in one plane, 4 in each of two, or in 2D 8 planes.
template <class W>
struct TensorLane {
  using T = typename W::Real;
  static constexpr int y_step = std::gcd(W::shape.rows(), 8), slot_step = 8 / y_step;
  static constexpr int slots = W::planes / slot_step, rows = W::shape.rows() / y_step, points_at_once = 1;

  __device__ static int g() { return static_cast<int>(threadIdx.x % warp_size / 4); }
  __device__ static int t() { return lane_id() % 4; }
  __device__ static int y(int j) { return y_step * j + g() % y_step; }
  __device__ static int slot(int s) {
    return W::first_slot() + slot_step * s + (slot_step > 1 ? g() / y_step : 0);
  }

  /// A staged point's weights at this lane's rows.
  struct Weights {
    T y[rows], z[slots];

    __device__ void read(const T* row) {
#pragma unroll
      for (int j = 0; j < rows; ++j) y[j] = W::dim == 3 ? row[W::y_offset + TensorLane::y(j)] : 1;
      if constexpr (slot_step == 1) {
        load_vector(row + W::z_offset + slot(0), z);
      } else {
#pragma unroll
        for (int s = 0; s < slots; ++s) z[s] = row[W::z_offset + slot(s)];
      }
    }
  };
};

}  // namespace cunufft
