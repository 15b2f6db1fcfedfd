// Memory on either device, and a problem's arrays in it.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstddef>
#include <memory>

#include "support/problem.hpp"

namespace cunufft::test {

enum class Device { host, gpu };

/// Why the device cannot be used, or "" if it can.
std::string why_missing(Device device);

/// Throws unless a CUDA call of the test's own succeeded.
void require(cudaError_t status);

using Axes = std::array<const void*, 3>;

using Bytes = std::vector<std::byte>;
Bytes pack(const double* reals, size_t count, Precision precision);
Bytes pack(const Values& values, Precision precision);
Values unpack(const Bytes& bytes, Precision precision);

/// Bytes of this value make a NaN in both precisions.
constexpr std::byte poison{0xff};

/// An allocation on a device. Each operation goes through the stream, and waits for it.
class Memory {
 public:
  Memory(Device device, int64_t size, cudaStream_t stream = nullptr);

  std::byte* at(int64_t offset) const { return data_.get() + offset; }
  void fill(int64_t offset, int64_t size, std::byte value);
  void write(int64_t offset, const Bytes& bytes);
  Bytes read(int64_t offset, int64_t size) const;

 private:
  void copy(void* to, const void* from, size_t size) const;

  Device device_;
  cudaStream_t stream_;
  std::shared_ptr<std::byte> data_;
};

/// A problem's arrays on a device. The output is poisoned, each array has a guard of NaN before it, and none
/// is aligned to more than the API asks.
class Arrays {
 public:
  Arrays(Device device, const Problem& problem, cudaStream_t stream = nullptr);

  const Case& shape() const { return shape_; }
  Axes points() const { return axes(0); }
  Axes targets() const { return axes(shape_.dim()); }
  std::byte* c() const { return memory_.at(shape_.type == 2 ? output_offset_ : input_offset_); }
  std::byte* f() const { return memory_.at(shape_.type == 2 ? input_offset_ : output_offset_); }

  /// Puts another problem of the same sizes at the same addresses.
  void refill(const Problem& problem);
  void fill_output(std::byte value) { memory_.fill(output_offset_, output_size_, value); }
  void spoil_coordinates();

  /// Waits for the stream. Throws if an input or a guard has changed.
  Values output() const;

  /// The whole allocation, and what was put in it.
  std::byte* base() const { return memory_.at(0); }
  const Bytes& image() const { return image_; }

 private:
  Bytes lay_out(const Problem& problem);
  Axes axes(int first) const;

  Case shape_;
  std::vector<int64_t> coordinate_offsets_;
  int64_t output_offset_ = 0, output_size_ = 0, input_offset_ = 0;
  Bytes image_;
  Memory memory_;
};

/// A stream that does not synchronise with the default one; null on the host.
class Stream {
 public:
  explicit Stream(Device device);
  operator cudaStream_t() const { return stream_.get(); }

 private:
  std::shared_ptr<CUstream_st> stream_;
};

}  // namespace cunufft::test
