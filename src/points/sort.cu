#include <thrust/execution_policy.h>
#include <thrust/sort.h>

#include <cub/device/device_radix_sort.cuh>

#include "device/error.hpp"
#include "points/sort.hpp"

namespace cunufft {

Buffer<uint32_t> sort_by_key(const Executor& executor, Buffer<uint32_t> keys, Buffer<uint32_t> values,
                             int count, int bits) {
  if (executor.on_host()) {
    thrust::stable_sort_by_key(thrust::host, keys.data(), keys.data() + count, values.data());
    return values;
  }
  const Buffer<uint32_t> spare_keys(executor, count);
  Buffer<uint32_t> spare_values(executor, count);
  cub::DoubleBuffer<uint32_t> key_pair(keys.data(), spare_keys.data()),
      value_pair(values.data(), spare_values.data());
  size_t bytes = 0;
  const auto sort = [&](void* scratch) {
    check(cub::DeviceRadixSort::SortPairs(scratch, bytes, key_pair, value_pair, count, 0, bits,
                                          executor.stream),
          "sorting the points");
  };
  sort(nullptr);
  sort(Buffer<std::byte>(executor, static_cast<int64_t>(bytes)).data());
  return std::move(value_pair.selector == 0 ? values : spare_values);
}

}  // namespace cunufft
