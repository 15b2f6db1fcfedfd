// Memory on an executor: from a private stream-ordered pool on a GPU that has them, from the heap on the
// host.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "device/executor.hpp"

namespace cunufft {

void* allocate(const Executor& executor, int64_t bytes);
void deallocate(const Executor& executor, void* memory, int64_t bytes) noexcept;

/// The devices on which memory has been allocated.
std::vector<int> used_devices();

/// Returns to the driver what the pool holds and no finished work still needs.
void trim_pool(int device);

/// Frees what was let go during graph captures. The device must be idle.
void free_postponed(int device);

/// No larger allocation can succeed, once the pool is trimmed.
double free_bytes(const Executor& executor);

/// A move-only, uninitialised array. It is allocated and freed in stream order, and waits only on a GPU
/// without pools. Its executor must outlive it, and may move to another stream meanwhile.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(const Executor& executor, int64_t count) {
    const int64_t bytes = count * static_cast<int64_t>(sizeof(T));
    if (bytes > 0) memory_ = {static_cast<T*>(allocate(executor, bytes)), Release{&executor, bytes}};
  }
  Buffer(Executor&&, int64_t) = delete;

  T* data() const { return memory_.get(); }
  int64_t bytes() const { return memory_ ? memory_.get_deleter().bytes : 0; }

 private:
  struct Release {
    const Executor* executor;
    int64_t bytes;
    void operator()(T* memory) const { deallocate(*executor, memory, bytes); }
  };
  std::unique_ptr<T, Release> memory_{nullptr, Release{}};
};

}  // namespace cunufft
