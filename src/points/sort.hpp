#pragma once

#include "device/buffer.hpp"

namespace cunufft {

/// Returns `values` in the order of the low `bits` bits of their keys. The sort is stable.
Buffer<uint32_t> sort_by_key(const Executor& executor, Buffer<uint32_t> keys, Buffer<uint32_t> values,
                             int count, int bits);

}  // namespace cunufft
