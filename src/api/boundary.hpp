// Where exceptions become statuses.
#pragma once

#include "device/error.hpp"

namespace cunufft {

/// For the exception being handled: records its message for this thread, and returns its status.
int record_failure() noexcept;

const char* last_failure() noexcept;

template <class Body>
int guarded(Body&& body) noexcept {
  try {
    body();
    return CUNUFFT_SUCCESS;
  } catch (...) {
    return record_failure();
  }
}

/// Runs body(entry), and keeps its failure in the entry for fail_without_points().
template <class Table, class T, class Body>
int guarded_setpts(const void* handle, Body&& body) noexcept {
  return guarded([&] {
    auto& entry = Table::instance().template find<T>(handle);
    try {
      entry.failure.clear();
      body(entry);
    } catch (...) {
      record_failure();
      entry.failure = last_failure();
      throw;
    }
  });
}

/// Some clients ignore the status of setpts, so the next call repeats its message.
[[noreturn]] inline void fail_without_points(const char* user, const std::string& failure) {
  fail(CUNUFFT_ERR_ARGUMENT, user, " needs points, and setpts ",
       failure.empty() ? "has not been called" : "failed: ", failure);
}

}  // namespace cunufft
