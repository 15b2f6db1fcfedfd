/* One call for a whole transform: cunufft[f]{1,2,3}d{1,2,3}[many]. cunufft.h includes this file.
 *
 * The name gives the precision (f for single), the dimension and the type. Each call is makeplan,
 * setpts, execute and destroy in turn, and returns the status of the first that fails. The arguments
 * are those of the four steps; N1, N2, N3 are the mode counts, x first. A `many` call does `ntransf`
 * transforms on the same points, and the others do one.
 *
 * As with execute, the work may still be pending on opts->gpu_stream when the call returns. To use
 * the same points again, keep a plan instead: it sorts them only once.
 */
#ifndef CUNUFFT_ONE_SHOT_H
#define CUNUFFT_ONE_SHOT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct cunufft_opts;

/* Type 1: points to modes. */

int cunufft1d1(int64_t M, const double* x, const void* c, int iflag, double tol, int64_t N1, void* f,
               const struct cunufft_opts* opts);
int cunufftf1d1(int64_t M, const float* x, const void* c, int iflag, float tol, int64_t N1, void* f,
                const struct cunufft_opts* opts);
int cunufft1d1many(int ntransf, int64_t M, const double* x, const void* c, int iflag, double tol, int64_t N1,
                   void* f, const struct cunufft_opts* opts);
int cunufftf1d1many(int ntransf, int64_t M, const float* x, const void* c, int iflag, float tol, int64_t N1,
                    void* f, const struct cunufft_opts* opts);

int cunufft2d1(int64_t M, const double* x, const double* y, const void* c, int iflag, double tol, int64_t N1,
               int64_t N2, void* f, const struct cunufft_opts* opts);
int cunufftf2d1(int64_t M, const float* x, const float* y, const void* c, int iflag, float tol, int64_t N1,
                int64_t N2, void* f, const struct cunufft_opts* opts);
int cunufft2d1many(int ntransf, int64_t M, const double* x, const double* y, const void* c, int iflag,
                   double tol, int64_t N1, int64_t N2, void* f, const struct cunufft_opts* opts);
int cunufftf2d1many(int ntransf, int64_t M, const float* x, const float* y, const void* c, int iflag,
                    float tol, int64_t N1, int64_t N2, void* f, const struct cunufft_opts* opts);

int cunufft3d1(int64_t M, const double* x, const double* y, const double* z, const void* c, int iflag,
               double tol, int64_t N1, int64_t N2, int64_t N3, void* f, const struct cunufft_opts* opts);
int cunufftf3d1(int64_t M, const float* x, const float* y, const float* z, const void* c, int iflag,
                float tol, int64_t N1, int64_t N2, int64_t N3, void* f, const struct cunufft_opts* opts);
int cunufft3d1many(int ntransf, int64_t M, const double* x, const double* y, const double* z, const void* c,
                   int iflag, double tol, int64_t N1, int64_t N2, int64_t N3, void* f,
                   const struct cunufft_opts* opts);
int cunufftf3d1many(int ntransf, int64_t M, const float* x, const float* y, const float* z, const void* c,
                    int iflag, float tol, int64_t N1, int64_t N2, int64_t N3, void* f,
                    const struct cunufft_opts* opts);

/* Type 2: modes to points. */

int cunufft1d2(int64_t M, const double* x, void* c, int iflag, double tol, int64_t N1, const void* f,
               const struct cunufft_opts* opts);
int cunufftf1d2(int64_t M, const float* x, void* c, int iflag, float tol, int64_t N1, const void* f,
                const struct cunufft_opts* opts);
int cunufft1d2many(int ntransf, int64_t M, const double* x, void* c, int iflag, double tol, int64_t N1,
                   const void* f, const struct cunufft_opts* opts);
int cunufftf1d2many(int ntransf, int64_t M, const float* x, void* c, int iflag, float tol, int64_t N1,
                    const void* f, const struct cunufft_opts* opts);

int cunufft2d2(int64_t M, const double* x, const double* y, void* c, int iflag, double tol, int64_t N1,
               int64_t N2, const void* f, const struct cunufft_opts* opts);
int cunufftf2d2(int64_t M, const float* x, const float* y, void* c, int iflag, float tol, int64_t N1,
                int64_t N2, const void* f, const struct cunufft_opts* opts);
int cunufft2d2many(int ntransf, int64_t M, const double* x, const double* y, void* c, int iflag, double tol,
                   int64_t N1, int64_t N2, const void* f, const struct cunufft_opts* opts);
int cunufftf2d2many(int ntransf, int64_t M, const float* x, const float* y, void* c, int iflag, float tol,
                    int64_t N1, int64_t N2, const void* f, const struct cunufft_opts* opts);

int cunufft3d2(int64_t M, const double* x, const double* y, const double* z, void* c, int iflag, double tol,
               int64_t N1, int64_t N2, int64_t N3, const void* f, const struct cunufft_opts* opts);
int cunufftf3d2(int64_t M, const float* x, const float* y, const float* z, void* c, int iflag, float tol,
                int64_t N1, int64_t N2, int64_t N3, const void* f, const struct cunufft_opts* opts);
int cunufft3d2many(int ntransf, int64_t M, const double* x, const double* y, const double* z, void* c,
                   int iflag, double tol, int64_t N1, int64_t N2, int64_t N3, const void* f,
                   const struct cunufft_opts* opts);
int cunufftf3d2many(int ntransf, int64_t M, const float* x, const float* y, const float* z, void* c,
                    int iflag, float tol, int64_t N1, int64_t N2, int64_t N3, const void* f,
                    const struct cunufft_opts* opts);

/* Type 3: points to frequencies. */

int cunufft1d3(int64_t M, const double* x, const void* c, int iflag, double tol, int64_t N, const double* s,
               void* f, const struct cunufft_opts* opts);
int cunufftf1d3(int64_t M, const float* x, const void* c, int iflag, float tol, int64_t N, const float* s,
                void* f, const struct cunufft_opts* opts);
int cunufft1d3many(int ntransf, int64_t M, const double* x, const void* c, int iflag, double tol, int64_t N,
                   const double* s, void* f, const struct cunufft_opts* opts);
int cunufftf1d3many(int ntransf, int64_t M, const float* x, const void* c, int iflag, float tol, int64_t N,
                    const float* s, void* f, const struct cunufft_opts* opts);

int cunufft2d3(int64_t M, const double* x, const double* y, const void* c, int iflag, double tol, int64_t N,
               const double* s, const double* t, void* f, const struct cunufft_opts* opts);
int cunufftf2d3(int64_t M, const float* x, const float* y, const void* c, int iflag, float tol, int64_t N,
                const float* s, const float* t, void* f, const struct cunufft_opts* opts);
int cunufft2d3many(int ntransf, int64_t M, const double* x, const double* y, const void* c, int iflag,
                   double tol, int64_t N, const double* s, const double* t, void* f,
                   const struct cunufft_opts* opts);
int cunufftf2d3many(int ntransf, int64_t M, const float* x, const float* y, const void* c, int iflag,
                    float tol, int64_t N, const float* s, const float* t, void* f,
                    const struct cunufft_opts* opts);

int cunufft3d3(int64_t M, const double* x, const double* y, const double* z, const void* c, int iflag,
               double tol, int64_t N, const double* s, const double* t, const double* u, void* f,
               const struct cunufft_opts* opts);
int cunufftf3d3(int64_t M, const float* x, const float* y, const float* z, const void* c, int iflag,
                float tol, int64_t N, const float* s, const float* t, const float* u, void* f,
                const struct cunufft_opts* opts);
int cunufft3d3many(int ntransf, int64_t M, const double* x, const double* y, const double* z, const void* c,
                   int iflag, double tol, int64_t N, const double* s, const double* t, const double* u,
                   void* f, const struct cunufft_opts* opts);
int cunufftf3d3many(int ntransf, int64_t M, const float* x, const float* y, const float* z, const void* c,
                    int iflag, float tol, int64_t N, const float* s, const float* t, const float* u, void* f,
                    const struct cunufft_opts* opts);

#ifdef __cplusplus
}
#endif

#endif /* CUNUFFT_ONE_SHOT_H */
