#include "device.hpp"

#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include "format.hpp"

namespace perftest {

void check_cuda(cudaError_t status, const char* action) {
  if (status != cudaSuccess) throw std::runtime_error(format("%s: %s", action, cudaGetErrorString(status)));
}

int Device::default_id() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess && count > 0 ? 0 : CUNUFFT_DEVICE_HOST;
}

Device::Device(int id) : id_(id) {
  if (is_host()) return;
  check_cuda(cudaSetDevice(id), format("cannot use GPU %d", id).c_str());
  cudaDeviceProp properties{};
  check_cuda(cudaGetDeviceProperties(&properties, id), "reading the GPU's properties");
  name_ = properties.name;

  const auto attribute = [id](cudaDeviceAttr which) {
    int value = 0;
    check_cuda(cudaDeviceGetAttribute(&value, which, id), "reading the GPU's attributes");
    return static_cast<double>(value);
  };
  // Clocks are in kHz and the bus's width is in bits; memory moves data on both edges of its clock.
  bytes_per_second_ = 2e3 * attribute(cudaDevAttrMemoryClockRate) * properties.memoryBusWidth / 8;
  // No attribute counts a multiprocessor's FP32 lanes: 64 up to sm_80, and 128 since.
  const int lanes = properties.major * 10 + properties.minor <= 80 ? 64 : 128;
  single_fmas_per_second_ = 1e3 * attribute(cudaDevAttrClockRate) * properties.multiProcessorCount * lanes;
  double_fmas_per_second_ = single_fmas_per_second_ / attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio);
}

Buffer Device::allocate(int64_t bytes) const {
  const std::string action = format("allocating %.3g bytes for the data", static_cast<double>(bytes));
  if (is_host()) {
    Buffer buffer(std::malloc(bytes), [](void* data) { std::free(data); });
    if (!buffer) throw std::runtime_error(action + ": out of memory");
    return buffer;
  }
  void* memory = nullptr;
  check_cuda(cudaMalloc(&memory, bytes), action.c_str());
  return {memory, [](void* data) { cudaFree(data); }};
}

void Device::fill(void* data, int byte, int64_t bytes) const {
  if (is_host()) {
    std::memset(data, byte, bytes);
  } else {
    check_cuda(cudaMemset(data, byte, bytes), "filling an array");
  }
}

void Device::download(void* host, const void* data, size_t bytes) const {
  if (is_host()) {
    std::memcpy(host, data, bytes);
  } else {
    check_cuda(cudaMemcpy(host, data, bytes, cudaMemcpyDeviceToHost), "copying from the GPU");
  }
}

void Device::synchronize() const {
  if (!is_host()) check_cuda(cudaDeviceSynchronize(), "waiting for the GPU");
}

int64_t Device::free_bytes() const {
  size_t free = 0;
  size_t total = 0;
  synchronize();
  if (!is_host()) check_cuda(cudaMemGetInfo(&free, &total), "reading the GPU's free memory");
  return static_cast<int64_t>(free);
}

}  // namespace perftest
