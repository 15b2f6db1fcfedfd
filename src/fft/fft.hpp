// A batch of in-place FFTs: cuFFT on a GPU, KissFFT on the host.
#pragma once

#include <cufft.h>

#include <cstdint>
#include <optional>

#include "device/complex.hpp"
#include "device/executor.hpp"

namespace cunufft {

/// `count` transforms over the first `rank` axes of `size`, x first.
struct FftLayout {
  int rank = 1;
  Extents size = {1, 1, 1};
  int64_t stride = 1;    ///< Between a transform's elements.
  int64_t distance = 1;  ///< Between transforms.
  int64_t count = 1;
  bool is_double = false;

  bool operator==(const FftLayout&) const = default;
};

/// A cuFFT plan on loan from the cache, which takes it back on destruction. Planning costs milliseconds,
/// and most clients make a new plan for every call. A plan has one borrower at a time, who brings the
/// work area, so it can go back while its work is still pending.
class GpuFft {
 public:
  explicit GpuFft(const FftLayout& layout);
  ~GpuFft();
  GpuFft(const GpuFft&) = delete;
  GpuFft& operator=(const GpuFft&) = delete;

  int64_t work_bytes() const { return static_cast<int64_t>(plan_.work_bytes); }
  void operator()(cudaStream_t stream, void* work_area, void* data, int sign) const;

  /// Destroys the current context's idle plans.
  static void release_idle();

  struct Cached {
    FftLayout layout;
    cufftHandle handle = 0;
    size_t work_bytes = 0;
  };

 private:
  uint64_t context_;
  Cached plan_;
};

template <class T>
void host_fft(const FftLayout& layout, Complex<T>* data, int sign);

/// Either of those, as the executor needs.
template <class T>
class Fft {
 public:
  Fft(const Executor& executor, const FftLayout& layout) : executor_(executor), layout_(layout) {
    if (!executor.on_host()) gpu_.emplace(layout);
  }

  int64_t work_bytes() const { return gpu_ ? gpu_->work_bytes() : 0; }

  void operator()(Complex<T>* data, int sign, void* work_area) const {
    if (executor_.rehearses) return;  // cuFFT loads its kernels as it plans.
    gpu_ ? (*gpu_)(executor_.stream, work_area, data, sign) : host_fft(layout_, data, sign);
  }

 private:
  const Executor& executor_;
  FftLayout layout_;
  std::optional<GpuFft> gpu_;
};

}  // namespace cunufft
