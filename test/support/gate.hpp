// A way to tell whether a call waits for a stream.
#pragma once

#include <atomic>
#include <chrono>
#include <future>

#include "support/arrays.hpp"

namespace cunufft::test {

/// Holds back a stream's later work until it is opened, or until patience runs out.
class Gate {
 public:
  Gate(cudaStream_t stream, std::chrono::milliseconds patience) : stream_(stream), patience_(patience) {
    require(cudaLaunchHostFunc(
        stream, [](void* gate) { static_cast<Gate*>(gate)->hold(); }, this));
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() {
    key_.set_value();
    cudaStreamSynchronize(stream_);
  }

  bool holds() const { return !passed_; }

 private:
  void hold() {
    opened_.wait_for(patience_);
    passed_ = true;
  }

  cudaStream_t stream_;
  std::chrono::milliseconds patience_;
  std::promise<void> key_;
  std::future<void> opened_ = key_.get_future();
  std::atomic<bool> passed_ = false;
};

}  // namespace cunufft::test
