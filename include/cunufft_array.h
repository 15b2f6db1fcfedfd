/* Batches of images on a device: their memory, copies, FFTs and maxima. C99.
 *
 * The conventions of cunufft.h hold. Work is queued on an array's stream, and a call does not wait for it
 * unless it says so. On the host device the work is done when the call returns.
 */
#ifndef CUNUFFT_ARRAY_H
#define CUNUFFT_ARRAY_H

#include "cunufft.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Values of `element`. A complex element is an (re, im) pair. */
enum {
  CUNUFFT_ELEMENT_FLOAT = 1,
  CUNUFFT_ELEMENT_DOUBLE = 2,
  CUNUFFT_ELEMENT_COMPLEX_FLOAT = 3,
  CUNUFFT_ELEMENT_COMPLEX_DOUBLE = 4
};

/** Describes memory from cunufft_array_allocate(), a part of that, or the caller's own. The size is fixed. */
typedef struct cunufft_array {
  /** The elements, with no gaps: data[batch][z][y][x] in C order. */
  void* data;
  /** x, y, z and batch: 1 along unused axes, and 0 along any axis of an empty array. */
  int64_t shape[4];
  /** A CUNUFFT_ELEMENT_ value. */
  int element;
  /** As in cunufft_opts. */
  int gpu_device_id;
  void* gpu_stream;
} cunufft_array;

/** The size is fixed. */
typedef struct cunufft_maximum {
  double value;
  int64_t position[3]; /**< x, y and z, each from 0. */
} cunufft_maximum;

/** Sets `data` to uninitialised memory for the array that the other fields describe, or to null if that is
 *  empty or the call fails. The memory comes from the plans' pool. */
int cunufft_array_allocate(cunufft_array* array);

/** Frees what cunufft_array_allocate() gave, in stream order, and sets `data` to null. The array may have
 *  been given another shape of the same size. It does nothing if `data` is null. */
int cunufft_array_free(cunufft_array* array);

/** Copies between arrays of one shape and precision, which are the same array or do not overlap. A real
 *  value gains an imaginary part of 0, and a complex value loses its own.
 *
 *  The copy comes after the work now on both arrays' streams, and before their later work, unless only one of
 *  the two is being captured in a graph. If one array is on a GPU, the other may name the host device for any
 *  memory that has no stream. The call waits if that is pageable memory, or if there are two GPUs. */
int cunufft_array_copy(const cunufft_array* from, const cunufft_array* to);

/** Replaces each image of a complex array with its discrete Fourier transform over x, y and z,
 *
 *    a[k] <- scale sum_n a[n] exp(s 2 pi i sum_d k_d n_d / N_d),
 *
 *  where s = +1 for iflag >= 0 and -1 otherwise. n and k run from 0, which is the order of modeord = 1.
 *  An axis may have up to 2^31 - 1 elements. */
int cunufft_array_fft(const cunufft_array* array, int iflag, double scale);

/** Writes each image's maximum to a host array of shape[3] entries, and waits for them.
 *
 *  It is the largest value of a real image, or the largest modulus of a complex one. Of equal values the
 *  first in memory wins. A NaN, in either part, beats every number. An image must not be empty. */
int cunufft_array_maxima(const cunufft_array* array, cunufft_maximum* maxima);

/** Moves the array to another cudaStream_t of its device, as cunufft_set_stream() does a plan. */
int cunufft_array_set_stream(cunufft_array* array, void* stream);

/** Waits for all the work on the array's stream. */
int cunufft_array_wait(const cunufft_array* array);

#ifdef __cplusplus
}
#endif

#endif /* CUNUFFT_ARRAY_H */
