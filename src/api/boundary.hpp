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

}  // namespace cunufft
