#include "support/arrays.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace cunufft::test {
namespace {

template <class Real>
Bytes pack_as(const double* values, size_t count) {
  Bytes bytes(count * sizeof(Real));
  std::transform(values, values + count, reinterpret_cast<Real*>(bytes.data()),
                 [](double value) { return static_cast<Real>(value); });
  return bytes;
}

template <class Real>
Values unpack_as(const Bytes& bytes) {
  const auto* first = reinterpret_cast<const std::complex<Real>*>(bytes.data());
  return {first, reinterpret_cast<const std::complex<Real>*>(bytes.data() + bytes.size())};
}

}  // namespace

std::string why_missing(Device device) {
  if (device == Device::host) return CUNUFFT_HAS_HOST_DEVICE ? "" : "Device missing: built without KissFFT";
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  return status == cudaSuccess ? "" : format("Device missing: no GPU (%s)", cudaGetErrorString(status));
}

void require(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(format("CUDA: %s", cudaGetErrorString(status)));
}

Bytes pack(const double* reals, size_t count, Precision precision) {
  return precision == Precision::float32 ? pack_as<float>(reals, count) : pack_as<double>(reals, count);
}

Bytes pack(const Values& values, Precision precision) {
  return pack(reinterpret_cast<const double*>(values.data()), 2 * values.size(), precision);
}

Values unpack(const Bytes& bytes, Precision precision) {
  return precision == Precision::float32 ? unpack_as<float>(bytes) : unpack_as<double>(bytes);
}

Stream::Stream(Device device) {
  if (device == Device::host) return;
  cudaStream_t stream = nullptr;
  require(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  stream_.reset(stream, cudaStreamDestroy);
}

Memory::Memory(Device device, int64_t size, cudaStream_t stream) : device_(device), stream_(stream) {
  if (device == Device::host) {
    data_.reset(new std::byte[size], std::default_delete<std::byte[]>());
    return;
  }
  void* data = nullptr;
  require(cudaMalloc(&data, size));
  data_.reset(static_cast<std::byte*>(data), cudaFree);
}

void Memory::fill(int64_t offset, int64_t size, std::byte value) {
  if (device_ == Device::host) {
    std::fill_n(at(offset), size, value);
    return;
  }
  require(cudaMemsetAsync(at(offset), static_cast<int>(value), size, stream_));
  require(cudaStreamSynchronize(stream_));
}

void Memory::write(int64_t offset, const Bytes& bytes) { copy(at(offset), bytes.data(), bytes.size()); }

Bytes Memory::read(int64_t offset, int64_t size) const {
  Bytes bytes(size);
  copy(bytes.data(), at(offset), size);
  return bytes;
}

void Memory::copy(void* to, const void* from, size_t size) const {
  if (size == 0) return;
  if (device_ == Device::host) {
    std::memcpy(to, from, size);
    return;
  }
  require(cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, stream_));
  require(cudaStreamSynchronize(stream_));
}

Arrays::Arrays(Device device, const Problem& problem, cudaStream_t stream)
    : shape_(problem.shape), image_(lay_out(problem)), memory_(device, std::ssize(image_), stream) {
  memory_.write(0, image_);
}

// The input comes last, so that a memory checker sees a read past its end.
Bytes Arrays::lay_out(const Problem& problem) {
  Bytes image;
  const auto append = [&](const Bytes& array, int64_t alignment) {
    constexpr int64_t guard = 1024;
    const int64_t offset = (std::ssize(image) / guard + 2) * guard + alignment;
    image.resize(offset, poison);
    image.insert(image.end(), array.begin(), array.end());
    return offset;
  };
  const int64_t real = shape_.real_bytes();
  coordinate_offsets_.clear();
  for (const Points* set : {&problem.points, &problem.targets}) {
    for (const auto& axis : *set) {
      coordinate_offsets_.push_back(append(pack(axis.data(), axis.size(), shape_.precision), real));
    }
  }
  output_size_ = shape_.ntransf * shape_.outputs() * 2 * real;
  output_offset_ = append(Bytes(output_size_, poison), 2 * real);
  input_offset_ = append(pack(problem.input, shape_.precision), 2 * real);
  return image;
}

Axes Arrays::axes(int first) const {
  Axes axes{};
  for (int axis = 0; axis < shape_.dim() && first + axis < std::ssize(coordinate_offsets_); ++axis) {
    axes[axis] = memory_.at(coordinate_offsets_[first + axis]);
  }
  return axes;
}

void Arrays::refill(const Problem& problem) {
  image_ = lay_out(problem);
  memory_.write(0, image_);
}

void Arrays::spoil_coordinates() {
  std::fill_n(image_.begin(), output_offset_, poison);
  memory_.fill(0, output_offset_, poison);
}

Values Arrays::output() const {
  const Bytes now = memory_.read(0, std::ssize(image_));
  const int64_t end = output_offset_ + output_size_;
  if (std::memcmp(now.data(), image_.data(), output_offset_) != 0 ||
      std::memcmp(&now[end], &image_[end], now.size() - end) != 0) {
    throw std::runtime_error("an input or a guard was overwritten");
  }
  return unpack({now.begin() + output_offset_, now.begin() + end}, shape_.precision);
}

}  // namespace cunufft::test
