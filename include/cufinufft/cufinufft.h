/* cunufft under cuFINUFFT's names, for programs that were written for it. C99.
 *
 * Each function does what its cunufft twin in cunufft.h or cunufft_one_shot.h does, except that:
 *
 *   - makeplan and the one-shot calls refuse more than 2^31 - 1 modes in all, and a gpu_method outside
 *     0 to 4;
 *   - destroy and the one-shot calls wait for the plan's stream, unless that would break a graph capture;
 *   - if memory is short, setpts of types 1 and 2 may keep the caller's coordinates in place of a copy. Those
 *     must stay as they are until the plan's last execute is done.
 *
 * docs/migration.md lists how the behaviour differs from cuFINUFFT's.
 */
#ifndef CUNUFFT_CUFINUFFT_H
#define CUNUFFT_CUFINUFFT_H

#include <cufft.h> /* The complex types; clients also count on getting the rest of it from here. */
#include <stdint.h>

#include "cufinufft_opts.h"
#include "finufft_errors.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cufinufft_plan_s* cufinufft_plan;
typedef struct cufinufft_fplan_s* cufinufftf_plan;

/* The type of setpts' M. */
#if CUNUFFT_CUFINUFFT_ABI >= 23
typedef int64_t cufinufft_point_count;
#else
typedef int cufinufft_point_count;
#endif

void cufinufft_default_opts(cufinufft_opts* opts);

int cufinufft_makeplan(int type, int dim, const int64_t* modes, int iflag, int ntransf, double tol,
                       cufinufft_plan* plan, const cufinufft_opts* opts);
int cufinufftf_makeplan(int type, int dim, const int64_t* modes, int iflag, int ntransf, float tol,
                        cufinufftf_plan* plan, const cufinufft_opts* opts);

int cufinufft_setpts(cufinufft_plan plan, cufinufft_point_count M, const double* x, const double* y,
                     const double* z, int N, const double* s, const double* t, const double* u);
int cufinufftf_setpts(cufinufftf_plan plan, cufinufft_point_count M, const float* x, const float* y,
                      const float* z, int N, const float* s, const float* t, const float* u);

int cufinufft_execute(cufinufft_plan plan, cuDoubleComplex* c, cuDoubleComplex* f);
int cufinufftf_execute(cufinufftf_plan plan, cuFloatComplex* c, cuFloatComplex* f);

int cufinufft_destroy(cufinufft_plan plan);
int cufinufftf_destroy(cufinufftf_plan plan);

/* One-shot type 1: points to modes. */

int cufinufft1d1(int64_t M, const double* x, const cuDoubleComplex* c, int iflag, double tol, int64_t N1,
                 cuDoubleComplex* f, const cufinufft_opts* opts);
int cufinufftf1d1(int64_t M, const float* x, const cuFloatComplex* c, int iflag, float tol, int64_t N1,
                  cuFloatComplex* f, const cufinufft_opts* opts);
int cufinufft1d1many(int ntransf, int64_t M, const double* x, const cuDoubleComplex* c, int iflag, double tol,
                     int64_t N1, cuDoubleComplex* f, const cufinufft_opts* opts);
int cufinufftf1d1many(int ntransf, int64_t M, const float* x, const cuFloatComplex* c, int iflag, float tol,
                      int64_t N1, cuFloatComplex* f, const cufinufft_opts* opts);

int cufinufft2d1(int64_t M, const double* x, const double* y, const cuDoubleComplex* c, int iflag, double tol,
                 int64_t N1, int64_t N2, cuDoubleComplex* f, const cufinufft_opts* opts);
int cufinufftf2d1(int64_t M, const float* x, const float* y, const cuFloatComplex* c, int iflag, float tol,
                  int64_t N1, int64_t N2, cuFloatComplex* f, const cufinufft_opts* opts);
int cufinufft2d1many(int ntransf, int64_t M, const double* x, const double* y, const cuDoubleComplex* c,
                     int iflag, double tol, int64_t N1, int64_t N2, cuDoubleComplex* f,
                     const cufinufft_opts* opts);
int cufinufftf2d1many(int ntransf, int64_t M, const float* x, const float* y, const cuFloatComplex* c,
                      int iflag, float tol, int64_t N1, int64_t N2, cuFloatComplex* f,
                      const cufinufft_opts* opts);

int cufinufft3d1(int64_t M, const double* x, const double* y, const double* z, const cuDoubleComplex* c,
                 int iflag, double tol, int64_t N1, int64_t N2, int64_t N3, cuDoubleComplex* f,
                 const cufinufft_opts* opts);
int cufinufftf3d1(int64_t M, const float* x, const float* y, const float* z, const cuFloatComplex* c,
                  int iflag, float tol, int64_t N1, int64_t N2, int64_t N3, cuFloatComplex* f,
                  const cufinufft_opts* opts);
int cufinufft3d1many(int ntransf, int64_t M, const double* x, const double* y, const double* z,
                     const cuDoubleComplex* c, int iflag, double tol, int64_t N1, int64_t N2, int64_t N3,
                     cuDoubleComplex* f, const cufinufft_opts* opts);
int cufinufftf3d1many(int ntransf, int64_t M, const float* x, const float* y, const float* z,
                      const cuFloatComplex* c, int iflag, float tol, int64_t N1, int64_t N2, int64_t N3,
                      cuFloatComplex* f, const cufinufft_opts* opts);

/* One-shot type 2: modes to points. */

int cufinufft1d2(int64_t M, const double* x, cuDoubleComplex* c, int iflag, double tol, int64_t N1,
                 const cuDoubleComplex* f, const cufinufft_opts* opts);
int cufinufftf1d2(int64_t M, const float* x, cuFloatComplex* c, int iflag, float tol, int64_t N1,
                  const cuFloatComplex* f, const cufinufft_opts* opts);
int cufinufft1d2many(int ntransf, int64_t M, const double* x, cuDoubleComplex* c, int iflag, double tol,
                     int64_t N1, const cuDoubleComplex* f, const cufinufft_opts* opts);
int cufinufftf1d2many(int ntransf, int64_t M, const float* x, cuFloatComplex* c, int iflag, float tol,
                      int64_t N1, const cuFloatComplex* f, const cufinufft_opts* opts);

int cufinufft2d2(int64_t M, const double* x, const double* y, cuDoubleComplex* c, int iflag, double tol,
                 int64_t N1, int64_t N2, const cuDoubleComplex* f, const cufinufft_opts* opts);
int cufinufftf2d2(int64_t M, const float* x, const float* y, cuFloatComplex* c, int iflag, float tol,
                  int64_t N1, int64_t N2, const cuFloatComplex* f, const cufinufft_opts* opts);
int cufinufft2d2many(int ntransf, int64_t M, const double* x, const double* y, cuDoubleComplex* c, int iflag,
                     double tol, int64_t N1, int64_t N2, const cuDoubleComplex* f,
                     const cufinufft_opts* opts);
int cufinufftf2d2many(int ntransf, int64_t M, const float* x, const float* y, cuFloatComplex* c, int iflag,
                      float tol, int64_t N1, int64_t N2, const cuFloatComplex* f, const cufinufft_opts* opts);

int cufinufft3d2(int64_t M, const double* x, const double* y, const double* z, cuDoubleComplex* c, int iflag,
                 double tol, int64_t N1, int64_t N2, int64_t N3, const cuDoubleComplex* f,
                 const cufinufft_opts* opts);
int cufinufftf3d2(int64_t M, const float* x, const float* y, const float* z, cuFloatComplex* c, int iflag,
                  float tol, int64_t N1, int64_t N2, int64_t N3, const cuFloatComplex* f,
                  const cufinufft_opts* opts);
int cufinufft3d2many(int ntransf, int64_t M, const double* x, const double* y, const double* z,
                     cuDoubleComplex* c, int iflag, double tol, int64_t N1, int64_t N2, int64_t N3,
                     const cuDoubleComplex* f, const cufinufft_opts* opts);
int cufinufftf3d2many(int ntransf, int64_t M, const float* x, const float* y, const float* z,
                      cuFloatComplex* c, int iflag, float tol, int64_t N1, int64_t N2, int64_t N3,
                      const cuFloatComplex* f, const cufinufft_opts* opts);

/* One-shot type 3: points to frequencies. */

int cufinufft1d3(int64_t M, const double* x, const cuDoubleComplex* c, int iflag, double tol, int64_t N,
                 const double* s, cuDoubleComplex* f, const cufinufft_opts* opts);
int cufinufftf1d3(int64_t M, const float* x, const cuFloatComplex* c, int iflag, float tol, int64_t N,
                  const float* s, cuFloatComplex* f, const cufinufft_opts* opts);
int cufinufft1d3many(int ntransf, int64_t M, const double* x, const cuDoubleComplex* c, int iflag, double tol,
                     int64_t N, const double* s, cuDoubleComplex* f, const cufinufft_opts* opts);
int cufinufftf1d3many(int ntransf, int64_t M, const float* x, const cuFloatComplex* c, int iflag, float tol,
                      int64_t N, const float* s, cuFloatComplex* f, const cufinufft_opts* opts);

int cufinufft2d3(int64_t M, const double* x, const double* y, const cuDoubleComplex* c, int iflag, double tol,
                 int64_t N, const double* s, const double* t, cuDoubleComplex* f, const cufinufft_opts* opts);
int cufinufftf2d3(int64_t M, const float* x, const float* y, const cuFloatComplex* c, int iflag, float tol,
                  int64_t N, const float* s, const float* t, cuFloatComplex* f, const cufinufft_opts* opts);
int cufinufft2d3many(int ntransf, int64_t M, const double* x, const double* y, const cuDoubleComplex* c,
                     int iflag, double tol, int64_t N, const double* s, const double* t, cuDoubleComplex* f,
                     const cufinufft_opts* opts);
int cufinufftf2d3many(int ntransf, int64_t M, const float* x, const float* y, const cuFloatComplex* c,
                      int iflag, float tol, int64_t N, const float* s, const float* t, cuFloatComplex* f,
                      const cufinufft_opts* opts);

int cufinufft3d3(int64_t M, const double* x, const double* y, const double* z, const cuDoubleComplex* c,
                 int iflag, double tol, int64_t N, const double* s, const double* t, const double* u,
                 cuDoubleComplex* f, const cufinufft_opts* opts);
int cufinufftf3d3(int64_t M, const float* x, const float* y, const float* z, const cuFloatComplex* c,
                  int iflag, float tol, int64_t N, const float* s, const float* t, const float* u,
                  cuFloatComplex* f, const cufinufft_opts* opts);
int cufinufft3d3many(int ntransf, int64_t M, const double* x, const double* y, const double* z,
                     const cuDoubleComplex* c, int iflag, double tol, int64_t N, const double* s,
                     const double* t, const double* u, cuDoubleComplex* f, const cufinufft_opts* opts);
int cufinufftf3d3many(int ntransf, int64_t M, const float* x, const float* y, const float* z,
                      const cuFloatComplex* c, int iflag, float tol, int64_t N, const float* s,
                      const float* t, const float* u, cuFloatComplex* f, const cufinufft_opts* opts);

#ifdef __cplusplus
}
#endif

#endif /* CUNUFFT_CUFINUFFT_H */
