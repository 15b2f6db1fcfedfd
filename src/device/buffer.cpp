#include "device/buffer.hpp"

#include <cstdlib>

#include "device/error.hpp"
#include "device/faults.hpp"
#include "device/registry.hpp"

namespace cunufft {
namespace {

// A pool belongs to its device, not to a context, so it outlasts a reset.
using Pools = Registry<int, cudaMemPool_t>;

/// The size down to which the pool shrinks whenever the caller waits for the GPU.
uint64_t pool_limit(const DeviceProperties& device) {
  if (const char* megabytes = std::getenv("CUNUFFT_POOL_MB"))
    return std::strtoull(megabytes, nullptr, 10) << 20;
  return device.memory_bytes / 16;
}

cudaMemPool_t pool_of(const Executor& executor) {
  return Pools::instance().get(executor.device, [&] {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, executor.device};
    uint64_t limit = pool_limit(executor.properties());
    cudaMemPool_t pool = nullptr;
    check(cudaMemPoolCreate(&pool, &properties), "creating a memory pool");
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &limit), "limiting the memory pool");
    return pool;
  });
}

void* try_allocate(const Executor& executor, int64_t bytes) {
  if (faults::strikes(faults::Site::allocation)) return nullptr;
  if (executor.on_host()) return std::malloc(bytes);
  void* memory = nullptr;
  const cudaError_t result = cudaMallocFromPoolAsync(&memory, bytes, pool_of(executor), executor.stream);
  if (result == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  check(result, "allocating memory");
  return memory;
}

}  // namespace

void* allocate(const Executor& executor, int64_t bytes) {
  void* memory = try_allocate(executor, bytes);
  if (memory == nullptr) {
    fail(CUNUFFT_ERR_ALLOC, "out of memory: could not allocate ", bytes, " bytes on ",
         executor.on_host() ? "the host" : "device " + text(executor.device));
  }
  faults::count_bytes(bytes);
  return memory;
}

void deallocate(const Executor& executor, void* memory, int64_t bytes) noexcept {
  faults::count_bytes(-bytes);
  if (executor.on_host()) {
    std::free(memory);
  } else if (cudaFreeAsync(memory, executor.stream) != cudaSuccess) {
    cudaGetLastError();  // The context is gone, as at process exit.
  }
}

std::vector<int> pooled_devices() {
  std::vector<int> devices;
  for (const auto& entry : Pools::instance().snapshot()) devices.push_back(entry.first);
  return devices;
}

void trim_pool(int device) { check(cudaMemPoolTrimTo(pool_of({device}), 0), "trimming the memory pool"); }

}  // namespace cunufft
