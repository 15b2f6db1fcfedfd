// Interpolation, the transpose of spreading: sums the cells around each point. One file a method.
#pragma once

#include "gridding/job.hpp"

namespace cunufft {

template <class V>
void interp_global(const Executor& executor, const GriddingSettings& settings, const InterpJob<V>& job);

template <class V>
void interp_shared(const Executor& executor, const GriddingSettings& settings, const InterpJob<V>& job);

template <class V>
void interp_window_fma(const Executor& executor, const GriddingSettings& settings, const InterpJob<V>& job);

template <class V>
void interp_window_tensor(const Executor& executor, const GriddingSettings& settings,
                          const InterpJob<V>& job);

}  // namespace cunufft
