// The one exception type of the library. The C boundary turns it into a status and a message.
#pragma once

#include <cuda_runtime_api.h>
#include <cunufft.h>

#include <stdexcept>
#include <string>
#include <type_traits>

namespace cunufft {

class Error : public std::runtime_error {
 public:
  Error(int status, const std::string& message) : std::runtime_error(message), status_(status) {}
  int status() const { return status_; }

 private:
  int status_;
};

std::string text(double number);
std::string text(const void* address);
inline std::string text(const char* words) { return words; }
inline std::string text(const std::string& words) { return words; }
template <class Integer>
requires std::is_integral_v<Integer> std::string text(Integer number) { return std::to_string(number); }

/// Throws an Error whose message is the parts in a row.
template <class... Parts>
[[noreturn]] void fail(int status, const Parts&... parts) {
  throw Error(status, (text(parts) + ...));
}

/// Throws if a CUDA call failed, after clearing the runtime's record of the failure.
void check(cudaError_t result, const char* action);

}  // namespace cunufft
