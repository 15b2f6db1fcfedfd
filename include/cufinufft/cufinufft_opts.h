/* cuFINUFFT's option struct. Each field means what it does in cunufft_opts (cunufft.h).
 *
 * The guard is cuFINUFFT's own, so that the struct is defined once if both headers are reached. */
#ifndef __CUFINUFFT_OPTS_H__
#define __CUFINUFFT_OPTS_H__

/* The release whose struct this is: 22 to 25, for 2.2 to 2.5 and later. The installed header has the
 * value that libcufinufft.so was built with. */
#ifndef CUNUFFT_CUFINUFFT_ABI
#define CUNUFFT_CUFINUFFT_ABI 25
#endif

typedef struct cufinufft_opts {
  double upsampfac;
  int gpu_method;
  int gpu_sort;
  int gpu_binsizex, gpu_binsizey, gpu_binsizez;
  int gpu_obinsizex, gpu_obinsizey, gpu_obinsizez;
  int gpu_maxsubprobsize;
  int gpu_kerevalmeth;
  int gpu_spreadinterponly;
  int gpu_maxbatchsize;
  int gpu_device_id;
  void* gpu_stream;
#if CUNUFFT_CUFINUFFT_ABI >= 23
  int modeord;
#endif
#if CUNUFFT_CUFINUFFT_ABI >= 25
  int gpu_np;
#endif
#if CUNUFFT_CUFINUFFT_ABI >= 24
  int debug;
#endif
} cufinufft_opts;

#endif /* __CUFINUFFT_OPTS_H__ */
