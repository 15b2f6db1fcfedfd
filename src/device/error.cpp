#include "device/error.hpp"

#include <sstream>

namespace cunufft {
namespace {

template <class Value>
std::string streamed(Value value) {
  std::ostringstream out;
  out << value;
  return out.str();
}

}  // namespace

std::string text(double number) { return streamed(number); }
std::string text(const void* address) { return streamed(address); }

void check(cudaError_t result, const char* action) {
  if (result == cudaSuccess) return;
  cudaGetLastError();
  fail(result == cudaErrorMemoryAllocation ? CUNUFFT_ERR_ALLOC : CUNUFFT_ERR_CUDA, "CUDA failed while ",
       action, ": ", cudaGetErrorString(result));
}

}  // namespace cunufft
