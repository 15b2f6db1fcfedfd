// What the 36 one-shot calls share, under either prefix.
#pragma once

#include <cunufft.h>

#include <array>
#include <cstdint>

namespace cunufft {

/// A one-shot call's arguments. What its type and dimension do not use is zero.
template <class Real>
struct OneShot {
  int type;
  int dim;
  int ntransf;
  int64_t point_count;
  std::array<const Real*, 3> points;
  const void* c;
  int iflag;
  Real tol;
  const void* f;
  std::array<int64_t, 3> modes{};
  int64_t frequency_count = 0;
  std::array<const Real*, 3> frequencies{};
};

/// Makes a plan, uses it once and destroys it. Returns the status of the first step that fails.
template <class Plan, class Real, class Opts>
int run_steps(const OneShot<Real>& call, const Opts* opts,
              int makeplan(int, int, const int64_t*, int, int, Real, Plan*, const Opts*),
              int setpts(Plan, int64_t, const Real*, const Real*, const Real*, int64_t, const Real*,
                         const Real*, const Real*),
              int execute(Plan, void*, void*), int destroy(Plan)) {
  Plan plan = nullptr;
  int status =
      makeplan(call.type, call.dim, call.modes.data(), call.iflag, call.ntransf, call.tol, &plan, opts);
  if (status != CUNUFFT_SUCCESS) return status;

  const auto [x, y, z] = call.points;
  const auto [s, t, u] = call.frequencies;
  status = setpts(plan, call.point_count, x, y, z, call.frequency_count, s, t, u);
  // execute writes only the array that the entry point took as writable.
  if (status == CUNUFFT_SUCCESS) status = execute(plan, const_cast<void*>(call.c), const_cast<void*>(call.f));

  const int destroyed = destroy(plan);
  return status != CUNUFFT_SUCCESS ? status : destroyed;
}

}  // namespace cunufft

// The macros below define the C entry points.

// The first `dim` names, each after the text `before`: parameters if that is a type, arguments if empty.
#define CUNUFFT_AXES_1(before, first, second, third) before first
#define CUNUFFT_AXES_2(before, first, second, third) before first, before second
#define CUNUFFT_AXES_3(before, first, second, third) before first, before second, before third

// What follows `tol`, as parameters and as members of OneShot: mode counts, or type 3's frequencies.
#define CUNUFFT_MODES_PARAMETERS(dim, Real) CUNUFFT_AXES_##dim(int64_t, N1, N2, N3)
#define CUNUFFT_MODES_MEMBERS(dim) \
  { CUNUFFT_AXES_##dim(, N1, N2, N3) }
#define CUNUFFT_FREQUENCIES_PARAMETERS(dim, Real) int64_t N, CUNUFFT_AXES_##dim(const Real*, s, t, u)
#define CUNUFFT_FREQUENCIES_MEMBERS(dim) \
  {}, N, { CUNUFFT_AXES_##dim(, s, t, u) }

#define CUNUFFT_ONE_SHOT_PAIR(prefix, Real, Opts, dim, type, C, F, SHAPE)                                  \
  int prefix##dim##d##type##many(int ntransf, int64_t M, CUNUFFT_AXES_##dim(const Real*, x, y, z), C* c,   \
                                 int iflag, Real tol, CUNUFFT_##SHAPE##_PARAMETERS(dim, Real), F* f,       \
                                 const Opts* opts) {                                                       \
    return run_once(CUNUFFT_ONE_SHOT_CALL(Real, dim, type, ntransf, SHAPE), opts);                         \
  }                                                                                                        \
  int prefix##dim##d##type(int64_t M, CUNUFFT_AXES_##dim(const Real*, x, y, z), C* c, int iflag, Real tol, \
                           CUNUFFT_##SHAPE##_PARAMETERS(dim, Real), F* f, const Opts* opts) {              \
    return run_once(CUNUFFT_ONE_SHOT_CALL(Real, dim, type, 1, SHAPE), opts);                               \
  }

#define CUNUFFT_ONE_SHOT_CALL(Real, dim, type, ntransf, SHAPE) \
  (cunufft::OneShot<Real>{type,                                \
                          dim,                                 \
                          ntransf,                             \
                          M,                                   \
                          {CUNUFFT_AXES_##dim(, x, y, z)},     \
                          c,                                   \
                          iflag,                               \
                          tol,                                 \
                          f,                                   \
                          CUNUFFT_##SHAPE##_MEMBERS(dim)})

#define CUNUFFT_ONE_SHOTS_OF_DIM(prefix, Real, Complex, Opts, dim)                 \
  CUNUFFT_ONE_SHOT_PAIR(prefix, Real, Opts, dim, 1, const Complex, Complex, MODES) \
  CUNUFFT_ONE_SHOT_PAIR(prefix, Real, Opts, dim, 2, Complex, const Complex, MODES) \
  CUNUFFT_ONE_SHOT_PAIR(prefix, Real, Opts, dim, 3, const Complex, Complex, FREQUENCIES)

/// Defines one precision's 18 calls over the run_once that takes `Opts`.
#define CUNUFFT_ONE_SHOTS(prefix, Real, Complex, Opts)     \
  CUNUFFT_ONE_SHOTS_OF_DIM(prefix, Real, Complex, Opts, 1) \
  CUNUFFT_ONE_SHOTS_OF_DIM(prefix, Real, Complex, Opts, 2) \
  CUNUFFT_ONE_SHOTS_OF_DIM(prefix, Real, Complex, Opts, 3)
