// The objects that the C API has handed out, in both precisions, and what it says of a bad handle.
#pragma once

#include <tuple>

#include "api/handle_table.hpp"
#include "device/error.hpp"

namespace cunufft {

/// Entry<T> has the `noun` that messages use, and a `first_handle` far from that of any other kind.
template <template <class> class Entry>
class Handles {
 public:
  /// The tables are never destroyed, so that their objects may outlive main().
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
    return static_cast<Handle>(std::get<Table<T>>(tables_).add(std::move(entry)));
  }

  template <class T>
  Entry<T>& find(const void* handle) {
    if (Entry<T>* const entry = std::get<Table<T>>(tables_).find(handle)) return *entry;
    refuse(handle);
  }

  template <class T>
  std::unique_ptr<Entry<T>> remove(const void* handle) {
    if (auto entry = std::get<Table<T>>(tables_).remove(handle)) return entry;
    refuse(handle);
  }

 private:
  template <class T>
  using Table = HandleTable<Entry<T>>;
  static constexpr const char* noun = Entry<float>::noun;
  static constexpr uintptr_t first = Entry<float>::first_handle;

  [[noreturn]] void refuse(const void* handle) {
    if (handle == nullptr) fail(CUNUFFT_ERR_PLAN, noun, " is null");
    auto& [singles, doubles] = tables_;
    const char* const made_in = singles.find(handle) ? "single" : doubles.find(handle) ? "double" : nullptr;
    if (made_in == nullptr) fail(CUNUFFT_ERR_PLAN, noun, " = ", handle, " was destroyed, or never made");
    fail(CUNUFFT_ERR_PLAN, noun, " = ", handle, " is of the other precision: it was made in ", made_in);
  }

  /// Their handles interleave, so none is in both.
  std::tuple<Table<float>, Table<double>> tables_{first, first + Table<float>::step / 2};
};

}  // namespace cunufft
