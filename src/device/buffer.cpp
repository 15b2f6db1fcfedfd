#include "device/buffer.hpp"

#include <cmath>
#include <cstdlib>
#include <set>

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

/// Null on a GPU without pools.
cudaMemPool_t pool_of(const Executor& executor) {
  return Pools::instance().get(executor.device, [&]() -> cudaMemPool_t {
    if (!executor.properties().has_pools) return nullptr;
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

void free_on_gpu(const Executor& executor, void* memory) {
  const BesideCapture scope;
  if ((pool_of(executor) != nullptr ? cudaFreeAsync(memory, executor.stream) : cudaFree(memory)) !=
      cudaSuccess)
    cudaGetLastError();  // The context is gone, as at process exit.
}

/// A capture can free only the memory that it allocated. The rest waits for the next use of its stream.
class Captures {
 public:
  static Captures& instance() {
    static auto* const captures = new Captures;
    return *captures;
  }

  void allocated(const Executor& executor, void* memory) {
    if (!executor.meets_capture()) return free_postponed(executor, false);
    const std::lock_guard lock(mutex_);
    captured_.insert(memory);
  }

  bool postpones(const Executor& executor, void* memory) {
    const bool meets_capture = executor.meets_capture();
    const std::lock_guard lock(mutex_);
    if (captured_.erase(memory) > 0 || !meets_capture) return false;
    postponed_.emplace_back(executor, memory);
    return true;
  }

  void free_postponed(const Executor& executor, bool of_any_stream) {
    const std::lock_guard lock(mutex_);
    postponed_.remove_if([&](const auto& entry) {
      const auto& [owner, memory] = entry;
      const bool is_due =
          owner.device == executor.device && (of_any_stream || owner.stream == executor.stream);
      if (is_due) free_on_gpu(executor, memory);
      return is_due;
    });
  }

 private:
  std::mutex mutex_;
  std::set<void*> captured_;
  std::list<std::pair<Executor, void*>> postponed_;
};

void* try_allocate(const Executor& executor, int64_t bytes) {
  if (faults::strikes(faults::Site::allocation) || !faults::has_room(bytes)) return nullptr;
  if (executor.on_host()) return std::malloc(bytes);
  void* memory = nullptr;
  const BesideCapture scope;
  cudaMemPool_t pool = pool_of(executor);
  if (pool == nullptr && executor.meets_capture())
    fail(CUNUFFT_ERR_COMBINATION, "this GPU has no memory pools, so a CUDA graph can capture only execute");
  const cudaError_t result = pool != nullptr ? cudaMallocFromPoolAsync(&memory, bytes, pool, executor.stream)
                                             : cudaMalloc(&memory, bytes);
  if (result == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  check(result, "allocating memory");
  Captures::instance().allocated(executor, memory);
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
  } else if (!Captures::instance().postpones(executor, memory)) {
    free_on_gpu(executor, memory);
  }
}

std::vector<int> used_devices() {
  std::vector<int> devices;
  for (const auto& entry : Pools::instance().snapshot()) devices.push_back(entry.first);
  return devices;
}

void trim_pool(int device) {
  if (cudaMemPool_t pool = pool_of({device})) check(cudaMemPoolTrimTo(pool, 0), "trimming the memory pool");
}

void free_postponed(int device) {
  const Executor executor{device};
  Captures::instance().free_postponed(executor, true);
  executor.synchronize();
}

double free_bytes(const Executor& executor) {
  if (executor.on_host()) return HUGE_VAL;
  size_t free = 0, total = 0;
  check(cudaMemGetInfo(&free, &total), "reading the device's free memory");
  // What is left of the pool's partly used blocks is free as well.
  uint64_t reserved = 0, used = 0;
  if (cudaMemPool_t pool = pool_of(executor)) {
    check(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &reserved), "measuring the pool");
    check(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used), "measuring the pool");
  }
  return static_cast<double>(free + reserved - used);
}

}  // namespace cunufft
