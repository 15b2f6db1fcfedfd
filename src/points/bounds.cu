#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>

#include <cub/device/device_reduce.cuh>

#include "device/buffer.hpp"
#include "device/error.hpp"
#include "points/bounds.hpp"

namespace cunufft {
namespace {

struct BoxOfPoint {
  Coordinates coordinates;

  CUNUFFT_HOST_DEVICE Box operator()(int i) const {
    Box box;
    CUNUFFT_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double x = axis < coordinates.dim ? coordinates(axis, i) : 0;
      box[axis] = {x, std::isfinite(x) ? x : std::numeric_limits<double>::infinity()};
    }
    return box;
  }
};

struct Enclose {
  CUNUFFT_HOST_DEVICE Box operator()(Box a, const Box& b) const {
    CUNUFFT_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      a[axis] = {std::min(a[axis].low, b[axis].low), std::max(a[axis].high, b[axis].high)};
    }
    return a;
  }
};

void find_box(const Executor& executor, const Coordinates& coordinates, Box* box) {
  const auto boxes =
      thrust::make_transform_iterator(thrust::counting_iterator<int>(0), BoxOfPoint{coordinates});
  if (executor.on_host()) {
    *box = thrust::reduce(thrust::host, boxes, boxes + coordinates.count, Box{}, Enclose{});
    return;
  }
  size_t bytes = 0;
  const auto reduce = [&](void* scratch) {
    check(cub::DeviceReduce::Reduce(scratch, bytes, boxes, box, coordinates.count, Enclose{}, Box{},
                                    executor.stream),
          "finding the points' range");
  };
  reduce(nullptr);
  reduce(Buffer<std::byte>(executor, static_cast<int64_t>(bytes)).data());
}

}  // namespace

std::array<Box, 2> bounding_boxes(const Executor& executor, const std::array<Coordinates, 2>& sets) {
  const Buffer<Box> found(executor, 2);
  for (int set = 0; set < 2; ++set) find_box(executor, sets[set], found.data() + set);
  std::array<Box, 2> boxes;
  executor.copy(boxes.data(), found.data(), sizeof boxes);
  executor.synchronize();
  return boxes;
}

}  // namespace cunufft
