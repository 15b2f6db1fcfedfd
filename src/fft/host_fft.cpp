#include "device/error.hpp"
#include "fft/fft.hpp"

#if CUNUFFT_HAS_HOST_DEVICE
#include <complex>
#include <kissfft.hh>
#include <vector>
#endif

namespace cunufft {

#if CUNUFFT_HAS_HOST_DEVICE

// One line at a time, and in double: KissFFT's single-precision twiddles would be the largest error.
template <class T>
void host_fft(const FftLayout& layout, Complex<T>* data, int sign) {
  int64_t inner = 1;
  for (int axis = 0; axis < layout.rank; inner *= layout.size[axis++]) {
    const int n = layout.size[axis];
    const int64_t lines = volume(layout.size) / n, step = inner * layout.stride;
    const kissfft<double> fft(n, sign > 0);
    std::vector<std::complex<double>> in(n), out(n);
    for (int64_t transform = 0; transform < layout.count; ++transform) {
      for (int64_t l = 0; l < lines; ++l) {
        Complex<T>* line =
            data + transform * layout.distance + (l / inner * inner * n + l % inner) * layout.stride;
        for (int i = 0; i < n; ++i) in[i] = {line[i * step].re, line[i * step].im};
        fft.transform(in.data(), out.data());
        for (int i = 0; i < n; ++i) line[i * step] = Complex<double>{out[i].real(), out[i].imag()}.as<T>();
      }
    }
  }
}

#else

template <class T>
void host_fft(const FftLayout&, Complex<T>*, int) {
  fail(CUNUFFT_ERR_INTERNAL, "this build has no host FFT");
}

#endif

template void host_fft(const FftLayout&, Complex<float>*, int);
template void host_fft(const FftLayout&, Complex<double>*, int);

}  // namespace cunufft
