#include "api/boundary.hpp"

#include <cstdio>
#include <new>

namespace cunufft {
namespace {

// A plain array needs no memory when memory has run out, and is still there when exit handlers run.
thread_local char message[512];

int record(int status, const char* cause) {
  std::snprintf(message, sizeof message, "%s", cause);
  return status;
}

}  // namespace

int record_failure() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return record(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    return record(CUNUFFT_ERR_ALLOC, "out of memory on the host");
  } catch (const std::exception& error) {
    return record(CUNUFFT_ERR_INTERNAL, error.what());
  } catch (...) {
    return record(CUNUFFT_ERR_INTERNAL, "an exception of unknown type");
  }
}

const char* last_failure() noexcept { return message; }

}  // namespace cunufft
