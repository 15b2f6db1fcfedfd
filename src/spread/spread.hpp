// Spreading: adds each point's strength, times the kernel, to the cells around it. One file a method.
#pragma once

#include "gridding/job.hpp"

namespace cunufft {

template <class V>
void spread_global(const Executor& executor, const GriddingSettings& settings, const SpreadJob<V>& job);

template <class V>
void spread_shared(const Executor& executor, const GriddingSettings& settings, const SpreadJob<V>& job);

template <class V>
void spread_window_fma(const Executor& executor, const GriddingSettings& settings, const SpreadJob<V>& job);

template <class V>
void spread_window_tensor(const Executor& executor, const GriddingSettings& settings,
                          const SpreadJob<V>& job);

}  // namespace cunufft
