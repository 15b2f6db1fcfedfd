// Spreading: adds each point's strength, times the kernel, to the cells around it. One file a method.
#pragma once

#include "gridding/job.hpp"

namespace cunufft {

template <class T>
void spread_global(const Executor& executor, const GriddingSettings& settings, const SpreadJob<T>& job);

template <class T>
void spread_shared(const Executor& executor, const GriddingSettings& settings, const SpreadJob<T>& job);

template <class T>
void spread_window_fma(const Executor& executor, const GriddingSettings& settings, const SpreadJob<T>& job);

template <class T>
void spread_window_tensor(const Executor& executor, const GriddingSettings& settings,
                          const SpreadJob<T>& job);

}  // namespace cunufft
