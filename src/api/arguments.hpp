// Checks of the caller's arguments. Each throws an Error that names the argument and its value.
#pragma once

#include <cunufft.h>

#include "device/executor.hpp"
#include "plan/problem.hpp"

namespace cunufft {

/// All of makeplan's checks that need no device.
Problem checked_problem(int type, int dim, const int64_t* modes, int ntransf, double tol, bool is_double,
                        const cunufft_opts& options);

Executor checked_executor(const cunufft_opts& options);

/// Refuses SM bins that cannot fit in shared memory as the caller gave them.
void check_bins_fit(const Problem& problem, const DeviceProperties& device);

/// Signs are checked before sizes. `targets` counts only in type 3.
void check_counts(const Problem& problem, int64_t points, int64_t targets);

/// That the executor can reach an array of `count` elements, each `element_bytes` long.
void check_array(const Executor& executor, const char* name, const void* array, int64_t count,
                 size_t element_bytes, size_t scalar_bytes);

}  // namespace cunufft
