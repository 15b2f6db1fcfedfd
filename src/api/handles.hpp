// The objects that the C API has handed out.
#pragma once

#include <bit>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <variant>

#include "device/error.hpp"

namespace cunufft {

/// A handle is a serial number and not an address, so a stale or foreign one is an error and never a crash.
/// Entry<T> has the `noun` that messages use, and a `first_handle` far from that of any other kind.
template <template <class> class Entry>
class Handles {
 public:
  /// The table is never destroyed, so that its objects may outlive main().
  static Handles& instance() {
    static auto* const handles = new Handles;
    return *handles;
  }

  /// Sets *handle to null, after checking that there is such a place.
  template <class Handle>
  static void clear(Handle* handle) {
    if (handle == nullptr)
      fail(CUNUFFT_ERR_ARGUMENT, noun, " is null, so there is nowhere to put the new ", noun);
    *handle = nullptr;
  }

  template <class Handle, class T>
  Handle add(std::unique_ptr<Entry<T>> entry) {
    const std::lock_guard lock(mutex_);
    latest_ += alignof(std::max_align_t);
    entries_.emplace(latest_, std::move(entry));
    return std::bit_cast<Handle>(latest_);
  }

  template <class T>
  Entry<T>& find(const void* handle) {
    const std::lock_guard lock(mutex_);
    return *slot<T>(handle);
  }

  template <class T>
  std::unique_ptr<Entry<T>> remove(const void* handle) {
    const std::lock_guard lock(mutex_);
    auto entry = std::move(slot<T>(handle));
    entries_.erase(reinterpret_cast<uintptr_t>(handle));
    return entry;
  }

 private:
  static constexpr const char* noun = Entry<float>::noun;

  template <class T>
  std::unique_ptr<Entry<T>>& slot(const void* handle) {
    if (handle == nullptr) fail(CUNUFFT_ERR_PLAN, noun, " is null");
    const auto found = entries_.find(reinterpret_cast<uintptr_t>(handle));
    if (found == entries_.end()) fail(CUNUFFT_ERR_PLAN, noun, " = ", handle, " was destroyed, or never made");
    auto* entry = std::get_if<std::unique_ptr<Entry<T>>>(&found->second);
    if (entry == nullptr) {
      fail(CUNUFFT_ERR_PLAN, noun, " = ", handle, " is of the other precision: it was made in ",
           std::is_same_v<T, float> ? "double" : "single");
    }
    return *entry;
  }

  std::mutex mutex_;
  uintptr_t latest_ = Entry<float>::first_handle;
  std::map<uintptr_t, std::variant<std::unique_ptr<Entry<float>>, std::unique_ptr<Entry<double>>>> entries_;
};

}  // namespace cunufft
