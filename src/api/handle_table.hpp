// Objects that C callers know by handles. libcunufft_mpi uses this too, so it needs nothing else of the core.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

namespace cunufft {

/// A handle is a serial number and not an address, so a stale or foreign one finds null and never crashes.
template <class Object>
class HandleTable {
 public:
  static constexpr uintptr_t step = 16;

  explicit HandleTable(uintptr_t origin) : latest_(origin) {}

  void* add(std::unique_ptr<Object> object) {
    const std::lock_guard lock(mutex_);
    void* const handle = reinterpret_cast<void*>(latest_ += step);
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  Object* find(const void* handle) {
    const std::lock_guard lock(mutex_);
    const auto found = objects_.find(handle);
    return found != objects_.end() ? found->second.get() : nullptr;
  }

  /// The object dies outside the lock, since freeing it may wait for a device.
  std::unique_ptr<Object> remove(const void* handle) {
    const std::lock_guard lock(mutex_);
    const auto node = objects_.extract(handle);
    return node ? std::move(node.mapped()) : nullptr;
  }

 private:
  std::mutex mutex_;
  uintptr_t latest_;
  std::map<const void*, std::unique_ptr<Object>> objects_;
};

}  // namespace cunufft
