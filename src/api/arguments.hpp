// Checks of the caller's arguments. Each throws an Error that names the argument and its value.
#pragma once

#include <cunufft.h>

#include <vector>

#include "pipeline/pipelines.hpp"

namespace cunufft {

void check_range(int status, const char* name, int64_t value, int64_t lowest, int64_t highest);
bool checked_flag(const char* name, int value);

cunufft_opts options_or_defaults(const cunufft_opts* given);

/// All of makeplan's checks.
template <class T>
Request<T> checked_request(int type, int dim, const int64_t* modes, int iflag, int ntransf, T tol,
                           const cunufft_opts& options);

/// How the caller's coordinates lie in memory.
struct CoordinateLayout {
  bool is_double;
  int stride;
};

/// Of the points and of the targets.
std::array<CoordinateLayout, 2> checked_layouts(const cunufft_opts& options, bool is_double);

Executor checked_executor(const cunufft_opts& options);

/// Signs are checked before sizes. `targets` counts only in type 3.
void check_counts(const Problem& problem, int64_t points, int64_t targets);

/// Sets `total` to the sum of each transform's count, and returns Coordinates::starts for them.
std::vector<int> checked_starts(const Problem& problem, const char* name, const int64_t* counts,
                                int64_t& total);

/// `names` has a letter for each axis.
Coordinates checked_coordinates(const Executor& executor, int dim, int64_t count,
                                const std::array<const void*, 3>& axes, const char* names,
                                CoordinateLayout layout);

/// That the executor can reach an array of `count` elements, each `element_bytes` long.
void check_array(const Executor& executor, const char* name, const void* array, int64_t count,
                 size_t element_bytes, size_t scalar_bytes);

}  // namespace cunufft
