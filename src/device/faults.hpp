// Hooks with which tests fail allocations and cuFFT planning on purpose, hide the memory pools, and look for
// leaks. They are not exported from the shared library.
#pragma once

#include <cstdint>

namespace cunufft::faults {

enum class Site { allocation, fft_planning, pool_support };

/// Lets `passes` calls at `site` on this thread succeed, and fails the `failures` that follow.
void arm(Site site, int passes, int failures);

/// Ends this thread's injection, and returns how many calls it failed.
int disarm();

/// Called by the library at each site: whether this call is to fail.
bool strikes(Site site);

/// Bytes in all live buffers, on every device. Pooled memory that no plan holds does not count.
int64_t live_bytes();
/// The most that were live since the last call.
int64_t peak_bytes();
/// Makes an allocation fail if it would take the live bytes past `most`.
void limit_bytes(int64_t most);

/// Called by the library for each buffer.
bool has_room(int64_t more);
void count_bytes(int64_t change);

}  // namespace cunufft::faults
