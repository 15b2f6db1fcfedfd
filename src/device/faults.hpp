// Hooks with which tests fail allocations and cuFFT planning on purpose, and look for leaks. They are
// not exported from the shared library.
#pragma once

#include <cstdint>

namespace cunufft::faults {

enum class Site { allocation, fft_planning };

/// Lets `passes` calls at `site` on this thread succeed, and fails the `failures` that follow.
void arm(Site site, int passes, int failures);

/// Ends this thread's injection, and returns how many calls it failed.
int disarm();

/// Called by the library at each site: whether this call is to fail.
bool strikes(Site site);

/// Bytes in all live buffers, on every device. Pooled memory that no plan holds does not count.
int64_t live_bytes();
void count_bytes(int64_t change);

}  // namespace cunufft::faults
