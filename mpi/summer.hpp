// Sums an array of any length over the ranks, wherever it lies.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>

#include "group.hpp"

namespace cunufft::mpi {

class Summer {
 public:
  Summer() = default;
  /// For arrays on the device and stream of `options`.
  Summer(const cunufft_opts& options, bool is_double);

  /// Whether this rank could hand device memory to MPI. An MPI that reads it may still fail on memory from a
  /// stream-ordered pool, which has no handle for CUDA's older kind of IPC.
  bool offers_device_buffers(bool is_pooled) const;
  /// All ranks must choose alike, since MPI may pick its algorithm by the kind of memory.
  void use_device_buffers(bool is_used) { uses_device_buffers_ = is_used; }

  /// Collective. Waits for the stream, agrees on the step, and sums `count` reals in place. A failure
  /// after that agreement is held for the next, and the rank still takes part in every chunk.
  void sum(Group& group, Step step, const Terms& terms, void* values, int64_t count);

 private:
  struct FreePinned {
    void operator()(std::byte* memory) const { cudaFreeHost(memory); }
  };

  bool on_host() const { return device_ == CUNUFFT_DEVICE_HOST; }
  bool is_staged() const { return !on_host() && !uses_device_buffers_; }
  void wait() const;
  void add_up(Group& group, std::byte* chunk, int64_t bytes) const;
  void sum_directly(Group& group, std::byte* values, int64_t bytes) const;
  void sum_staged(Group& group, std::byte* values, int64_t bytes) const;

  int device_ = CUNUFFT_DEVICE_HOST;
  cudaStream_t stream_ = nullptr;
  int real_bytes_ = 0;
  bool uses_device_buffers_ = false;
  std::unique_ptr<std::byte, FreePinned> staging_;  ///< Two chunks, from the first staged sum on.
};

}  // namespace cunufft::mpi
