// Temporary arrays for work that is done again and again.
#pragma once

#include "device/buffer.hpp"

namespace cunufft {

/// Only the first time allocates, as long as the later ones take no more.
class Scratch {
 public:
  explicit Scratch(const Executor& executor) : executor_(executor) {}

  /// Starts the work again, which ends the use of all that was taken.
  void rewind() { taken_ = 0; }

  template <class T>
  T* take(int64_t count) {
    if (taken_ == buffers_.size()) buffers_.emplace_back();
    Buffer<std::byte>& buffer = buffers_[taken_++];
    const int64_t wanted = count * static_cast<int64_t>(sizeof(T));
    if (buffer.bytes() < wanted) buffer = {executor_, wanted};
    return reinterpret_cast<T*>(buffer.data());
  }

  int64_t bytes() const {
    int64_t total = 0;
    for (const Buffer<std::byte>& buffer : buffers_) total += buffer.bytes();
    return total;
  }

 private:
  const Executor& executor_;
  std::vector<Buffer<std::byte>> buffers_;
  size_t taken_ = 0;
};

}  // namespace cunufft
