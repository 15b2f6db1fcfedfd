/* An outside program in C99, written for cunufft or, with DROP_IN, for cuFINUFFT. */
#include <complex.h>
#include <stdint.h>
#include <stdio.h>

#ifdef DROP_IN
#include <cufinufft.h>
#define API(name) cufinufft##name
#else
#include <cunufft.h>
#define API(name) cunufft##name
#endif

enum { point_count = 400, mode_count = 300, host_device = -100 };

int main(void) {
  const double tol = 1e-9;
  double x[point_count];
  double complex c[point_count];
  double complex f[mode_count];
  for (int j = 0; j < point_count; ++j) {
    x[j] = carg(cexp(I * j * j));
    c[j] = cexp(I * j * j * j);
  }

  API(_opts) opts;
  API(_default_opts)(&opts);
  opts.gpu_device_id = host_device;
  opts.gpu_method = 1;
  const int status = API(1d1)(point_count, x, (void*)c, +1, tol, mode_count, (void*)f, &opts);
  if (status != 0) return status;

  double squared_error = 0;
  double squared_norm = 0;
  for (int index = 0; index < mode_count; ++index) {
    const int k = index - mode_count / 2;
    double complex exact = 0;
    for (int j = 0; j < point_count; ++j) exact += c[j] * cexp(I * k * x[j]);
    squared_error += cabs(f[index] - exact) * cabs(f[index] - exact);
    squared_norm += cabs(exact) * cabs(exact);
  }
  printf("squared relative error %.1e\n", squared_error / squared_norm);
  return squared_error <= tol * tol * squared_norm ? 0 : 1;
}
