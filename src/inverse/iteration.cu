#include <cub/block/block_reduce.cuh>
#include <limits>

#include "device/launch.cuh"
#include "inverse/iteration.hpp"

namespace cunufft {
namespace {

using Sums = std::array<double, 2>;

constexpr int threads = 512, max_blocks = 1024;

struct Plus {
  constexpr Sums operator()(const Sums& a, const Sums& b) const { return {a[0] + b[0], a[1] + b[1]}; }
};

/// Valid in thread 0.
__device__ Sums block_sum(const Sums& own) {
  __shared__ cub::BlockReduce<Sums, threads>::TempStorage storage;
  return cub::BlockReduce<Sums, threads>(storage).Reduce(own, Plus{});
}

template <class Step>
__global__ __launch_bounds__(threads) void step_kernel(const __grid_constant__ Step step, unsigned count,
                                                       Sums* partial) {
  Sums sums = {};
  for (unsigned i = blockIdx.x * threads + threadIdx.x; i < count; i += gridDim.x * threads)
    sums = Plus{}(sums, step(static_cast<int>(i)));
  sums = block_sum(sums);
  if (threadIdx.x == 0) partial[blockIdx.x] = sums;
}

template <class Step>
__global__ __launch_bounds__(threads) void finish_kernel(const __grid_constant__ Step step, unsigned count,
                                                         const Sums* partial) {
  Sums sums = {};
  for (unsigned i = threadIdx.x; i < count; i += threads) sums = Plus{}(sums, partial[i]);
  sums = block_sum(sums);
  if (threadIdx.x == 0) step.finish(sums);
}

/// Re(conj(a) b).
template <class T>
constexpr double dot(Complex<T> a, Complex<T> b) {
  return double{a.re} * b.re + double{a.im} * b.im;
}

// A step updates each pixel and returns its terms of two sums, which finish() turns into scalars.

template <class T>
struct State {
  Complex<T>*x, *r, *p, *q;
  Regularizer<T> regularizer;
  Scalars* scalars;
};

template <class T>
struct Start : State<T> {
  bool has_guess;

  CUNUFFT_HOST_DEVICE Sums operator()(int i) const {
    const Complex<T> b = load(this->r + i);
    const Complex<T> r = has_guess ? b - load(this->q + i) - this->regularizer.at(this->x, i) : b;
    if (!has_guess) store(this->x + i, Complex<T>{});
    store(this->r + i, r);
    store(this->p + i, r);
    return {dot(b, b), dot(r, r)};
  }
  constexpr void finish(const Sums& sums) const { *this->scalars = {sums[0], sums[1]}; }
};

template <class T>
struct Measure : State<T> {
  CUNUFFT_HOST_DEVICE Sums operator()(int i) const {
    const Complex<T> p = load(this->p + i), q = load(this->q + i) + this->regularizer.at(this->p, i);
    store(this->q + i, q);
    return {dot(p, q), dot(p, p)};
  }
  constexpr void finish(const Sums& sums) const {
    Scalars& s = *this->scalars;
    s.curvature = sums[0] / sums[1];
    s.greatest_curvature = std::max(s.greatest_curvature, s.curvature);
    s.is_stuck = !(s.curvature > 8 * std::numeric_limits<T>::epsilon() * s.greatest_curvature);
    s.alpha = s.residual_power / sums[0];
  }
};

template <class T>
struct Advance : State<T> {
  CUNUFFT_HOST_DEVICE Sums operator()(int i) const {
    Complex<T> x = load(this->x + i), r = load(this->r + i);
    if (!this->scalars->is_stuck) {
      const auto alpha = static_cast<T>(this->scalars->alpha);
      store(this->x + i, x = x + load(this->p + i) * alpha);
      store(this->r + i, r = r - load(this->q + i) * alpha);
    }
    return {dot(r, r), dot(x, x)};
  }
  constexpr void finish(const Sums& sums) const {
    this->scalars->beta = sums[0] / this->scalars->residual_power;
    this->scalars->residual_power = sums[0];
    this->scalars->image_power = sums[1];
  }
};

template <class T>
struct Turn : State<T> {
  CUNUFFT_HOST_DEVICE void operator()(int i, int) const {
    store(this->p + i, load(this->r + i) + load(this->p + i) * static_cast<T>(this->scalars->beta));
  }
};

}  // namespace

template <class T>
Iteration<T>::Iteration(const Executor& executor, int pixels, const Regularizer<T>& regularizer,
                        Complex<T>* x)
    : executor_(executor),
      pixels_(pixels),
      regularizer_(regularizer),
      x_(x),
      vectors_(executor, int64_t{3} * pixels),
      partial_sums_(executor, max_blocks),
      scalars_(executor, 1) {}

template <class T>
template <class Step>
void Iteration<T>::run(const Step& step) const {
  if (executor_.on_host()) {
    Sums sums = {};
    for (int i = 0; i < pixels_; ++i) sums = Plus{}(sums, step(i));
    return step.finish(sums);
  }
  const int blocks = std::min(ceil_div(pixels_, threads), max_blocks);
  launch(executor_, step_kernel<Step>, {dim3(blocks), threads}, step, pixels_, partial_sums_.data());
  launch(executor_, finish_kernel<Step>, {1, threads}, step, blocks, partial_sums_.data());
}

template <class T>
void Iteration<T>::start(bool has_guess) const {
  run(Start<T>{{x_, residual(), direction(), product(), regularizer_, scalars_.data()}, has_guess});
}

template <class T>
void Iteration<T>::step() const {
  const State<T> state{x_, residual(), direction(), product(), regularizer_, scalars_.data()};
  run(Measure<T>{state});
  run(Advance<T>{state});
  for_each(executor_, pixels_, 1, Turn<T>{state});
}

template <class T>
Scalars Iteration<T>::read() const {
  Scalars scalars{};
  executor_.copy(&scalars, scalars_.data(), sizeof scalars);
  executor_.synchronize();
  return scalars;
}

template class Iteration<float>;
template class Iteration<double>;

}  // namespace cunufft
