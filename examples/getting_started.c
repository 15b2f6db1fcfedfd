/* A 1D type 1 transform, f[k] = sum_j c[j] exp(i k x[j]), checked against that sum.
 * It runs on GPU 0, or on the host device where there is no GPU. */
#include <complex.h>
#include <cuda_runtime_api.h>
#include <cunufft.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { POINTS = 5000, MODES = 1000 };

static void check(int status) {
  if (status == CUNUFFT_SUCCESS) return;
  fprintf(stderr, "cunufft: %s\n", cunufft_last_error());
  exit(EXIT_FAILURE);
}

static void check_cuda(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
  exit(EXIT_FAILURE);
}

/* The four steps. The arrays are in the memory of the device. */
static void transform(int device, double tol, const double* x, double complex* c, double complex* f) {
  const int64_t modes[] = {MODES};
  cunufft_opts opts;
  cunufft_default_opts(&opts);
  opts.gpu_device_id = device;

  cunufft_plan plan = NULL;
  check(
      cunufft_makeplan(/* type */ 1, /* dim */ 1, modes, /* sign */ +1, /* ntransf */ 1, tol, &plan, &opts));
  check(cunufft_setpts(plan, POINTS, x, NULL, NULL, 0, NULL, NULL, NULL));
  check(cunufft_execute(plan, c, f)); /* Repeat this for new strengths at the same points. */
  check(cunufft_destroy(plan));
}

static void* copy_to_gpu(const void* host, size_t bytes) {
  void* copy = NULL;
  check_cuda(cudaMalloc(&copy, bytes));
  check_cuda(cudaMemcpy(copy, host, bytes, cudaMemcpyHostToDevice));
  return copy;
}

static void transform_on_gpu(double tol, const double* x, const double complex* c, double complex* f) {
  void* gpu_x = copy_to_gpu(x, POINTS * sizeof *x);
  void* gpu_c = copy_to_gpu(c, POINTS * sizeof *c);
  void* gpu_f = NULL;
  check_cuda(cudaMalloc(&gpu_f, MODES * sizeof *f));
  transform(0, tol, gpu_x, gpu_c, gpu_f);
  /* execute only queued its work on the default stream; this copy waits for it. */
  check_cuda(cudaMemcpy(f, gpu_f, MODES * sizeof *f, cudaMemcpyDeviceToHost));
  check_cuda(cudaFree(gpu_x));
  check_cuda(cudaFree(gpu_c));
  check_cuda(cudaFree(gpu_f));
}

static double relative_error(const double* x, const double complex* c, const double complex* f) {
  double error = 0, norm = 0;
  for (int index = 0; index < MODES; ++index) {
    const int k = index - MODES / 2; /* f starts at the most negative mode. */
    double complex exact = 0;
    for (int j = 0; j < POINTS; ++j) exact += c[j] * cexp(I * k * x[j]);
    error = hypot(error, cabs(f[index] - exact));
    norm = hypot(norm, cabs(exact));
  }
  return error / norm;
}

static double random_in(double bound) { return bound * (2.0 * rand() / RAND_MAX - 1); }

int main(void) {
  const double tol = 1e-9;
  static double x[POINTS];
  static double complex c[POINTS], f[MODES];
  for (int j = 0; j < POINTS; ++j) {
    x[j] = random_in(3.14159);
    c[j] = random_in(1) + I * random_in(1);
  }

  int gpus = 0;
  if (cudaGetDeviceCount(&gpus) == cudaSuccess && gpus > 0) {
    printf("Running on GPU 0.\n");
    transform_on_gpu(tol, x, c, f);
  } else {
    printf("No GPU was found: running on the host device.\n");
    transform(CUNUFFT_DEVICE_HOST, tol, x, c, f);
  }

  const double error = relative_error(x, c, f);
  printf("%d points to %d modes: relative error %.1e, for a tolerance of %.0e.\n", POINTS, MODES, error, tol);
  return error <= tol ? EXIT_SUCCESS : EXIT_FAILURE;
}
