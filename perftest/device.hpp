// The GPU or host that the measurements run on, and its memory.
#pragma once

#include <cuda_runtime_api.h>
#include <cunufft.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "case.hpp"

namespace perftest {

void check_cuda(cudaError_t status, const char* action);

/// Uninitialised memory on a device.
using Buffer = std::unique_ptr<void, void (*)(void*)>;

class Device {
 public:
  /// Makes GPU `id` current, or stands for the CPU if `id` is CUNUFFT_DEVICE_HOST.
  explicit Device(int id);

  /// GPU 0 if there is one, else the host.
  static int default_id();

  [[nodiscard]] int id() const { return id_; }
  [[nodiscard]] bool is_host() const { return id_ == CUNUFFT_DEVICE_HOST; }
  [[nodiscard]] const std::string& name() const { return name_; }

  /// Peak rates, from a GPU's attributes; 0 on the host. Tensor cores are not counted.
  [[nodiscard]] double bytes_per_second() const { return bytes_per_second_; }
  [[nodiscard]] double fmas_per_second(Precision precision) const {
    return precision == Precision::f32 ? single_fmas_per_second_ : double_fmas_per_second_;
  }

  [[nodiscard]] Buffer allocate(int64_t bytes) const;
  void fill(void* data, int byte, int64_t bytes) const;
  void download(void* host, const void* data, size_t bytes) const;
  void synchronize() const;
  /// Once pending work is done; 0 on the host.
  [[nodiscard]] int64_t free_bytes() const;

 private:
  int id_;
  std::string name_ = "host (the CPU reference path)";
  double bytes_per_second_ = 0;
  double single_fmas_per_second_ = 0;
  double double_fmas_per_second_ = 0;
};

}  // namespace perftest
