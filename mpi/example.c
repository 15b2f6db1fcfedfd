/* A 1D type 1 transform whose points are dealt out to the ranks, checked at one mode against the sum.
 * Start it with `mpirun -n 3 mpi-example`. A node's ranks take its GPUs in turn, or use the host device. */
#include <complex.h>
#include <cuda_runtime_api.h>
#include <cunufft_mpi.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { POINTS_A_RANK = 5000, MODES = 1000, CHECKED_MODE = 17 };

static void check(int status) {
  if (status == CUNUFFT_SUCCESS) return;
  fprintf(stderr, "cunufft: %s\n", cunufft_mpi_last_error());
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static void check_cuda(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static int choose_device(void) {
  MPI_Comm node;
  int rank_on_node = 0, gpus = 0;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &rank_on_node);
  MPI_Comm_free(&node);
  return cudaGetDeviceCount(&gpus) == cudaSuccess && gpus > 0 ? rank_on_node % gpus : CUNUFFT_DEVICE_HOST;
}

typedef struct {
  double complex c[POINTS_A_RANK], f[MODES];
  double x[POINTS_A_RANK];
} Arrays;

/* The four steps. The arrays are in the memory of the device. */
static void transform(int device, double tol, Arrays* arrays) {
  const int64_t modes[] = {MODES};
  cunufft_opts opts;
  cunufft_default_opts(&opts);
  opts.gpu_device_id = device;

  cunufft_mpi_plan plan = NULL;
  check(cunufft_mpi_makeplan(MPI_COMM_WORLD, /* type */ 1, /* dim */ 1, modes, /* sign */ +1, /* ntransf */ 1,
                             tol, &plan, &opts));
  check(cunufft_mpi_setpts(plan, POINTS_A_RANK, arrays->x, NULL, NULL, 0, NULL, NULL, NULL));
  check(cunufft_mpi_execute(plan, arrays->c, arrays->f)); /* Now every rank has the whole sum. */
  check(cunufft_mpi_destroy(plan));
}

static void transform_on_gpu(int device, double tol, Arrays* arrays) {
  void* copy = NULL;
  check_cuda(cudaSetDevice(device));
  check_cuda(cudaMalloc(&copy, sizeof *arrays));
  check_cuda(cudaMemcpy(copy, arrays, sizeof *arrays, cudaMemcpyHostToDevice));
  transform(device, tol, copy);
  check_cuda(cudaMemcpy(arrays, copy, sizeof *arrays, cudaMemcpyDeviceToHost));
  check_cuda(cudaFree(copy));
}

int main(int argc, char** argv) {
  int rank = 0, ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  /* A noisy wave, which shows as a peak at the checked mode. */
  static Arrays arrays;
  double complex exact = 0;
  srand(rank + 1);
  for (int j = 0; j < POINTS_A_RANK; ++j) {
    arrays.x[j] = 6.28318 * rand() / RAND_MAX;
    arrays.c[j] = cexp(-I * CHECKED_MODE * arrays.x[j]) + 1.0 * rand() / RAND_MAX - 0.5;
    exact += arrays.c[j] * cexp(I * CHECKED_MODE * arrays.x[j]);
  }
  MPI_Allreduce(MPI_IN_PLACE, &exact, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);

  const double tol = 1e-9;
  const int device = choose_device();
  device == CUNUFFT_DEVICE_HOST ? transform(device, tol, &arrays) : transform_on_gpu(device, tol, &arrays);

  const double error = cabs(arrays.f[MODES / 2 + CHECKED_MODE] - exact) / cabs(exact);
  printf("Rank %d of %d, on %s: relative error %.1e, for a tolerance of %.0e.\n", rank, ranks,
         device == CUNUFFT_DEVICE_HOST ? "the host device" : "a GPU", error, tol);
  MPI_Finalize();
  return error <= tol ? EXIT_SUCCESS : EXIT_FAILURE;
}
