// GPUs to plan for without having them.
#pragma once

#include "device/executor.hpp"

namespace cunufft {

inline constexpr DeviceProperties h100 = {
    90, 132, 1.98e9, 3.35e12, 2, 227 << 10, 50 << 20, int64_t{80} << 30, false};
inline constexpr DeviceProperties rtx3090 = {
    80, 82, 1.7e9, 9.4e11, 64, 99 << 10, 6 << 20, int64_t{24} << 30, false};
inline constexpr DeviceProperties t4 = {75,   40, 1.59e9, 3.2e11, 32, 64 << 10, 4 << 20, int64_t{16} << 30,
                                        false};

}  // namespace cunufft
