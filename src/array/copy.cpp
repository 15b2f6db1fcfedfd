#include "array/elementwise.hpp"
#include "array/images.hpp"
#include "device/buffer.hpp"
#include "device/error.hpp"

namespace cunufft {
namespace {

bool is_pageable(const void* memory) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, memory), "looking at an array");
  return attributes.type == cudaMemoryTypeUnregistered;
}

/// Makes the later work of `second` wait for what `first`, on the same device, has now.
void order(Executor first, const Executor& second) { first.move_to(second.stream); }

/// A conversion stages the array that is not on the worker's device.
void transfer(const Executor& worker, const Images& from, const Images& to) {
  if (from.is_complex == to.is_complex) return worker.copy(to.data, from.data, to.bytes());
  if (from.executor.device == to.executor.device) return convert_elements(worker, from, to);
  const bool inbound = to.executor.device == worker.device;
  Images staged = inbound ? from : to;
  const Buffer<std::byte> stage(worker, staged.bytes());
  staged.data = stage.data();
  if (inbound) {
    worker.copy(staged.data, from.data, staged.bytes());
    convert_elements(worker, staged, to);
  } else {
    convert_elements(worker, from, staged);
    worker.copy(to.data, staged.data, staged.bytes());
  }
}

}  // namespace

void copy_images(const Images& from, const Images& to) {
  const Executor& worker = (to.executor.on_host() ? from : to).executor;
  const Images& other = to.executor.on_host() ? to : from;
  const DeviceScope scope(worker.device);
  if (other.executor.device == worker.device) {
    order(other.executor, worker);
    transfer(worker, from, to);
    order(worker, other.executor);
  } else if (other.executor.on_host()) {
    transfer(worker, from, to);
    if (is_pageable(other.data)) worker.synchronize();
  } else {
    {
      const DeviceScope other_scope(other.executor.device);
      other.executor.synchronize();
    }
    transfer(worker, from, to);
    worker.synchronize();
  }
}

}  // namespace cunufft
