#include "device/error.hpp"
#include "device/executor.hpp"

namespace cunufft {
namespace {

__global__ void witness() {}

}  // namespace

int loaded_architecture() {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, witness), "loading the library's code for this GPU");
  return attributes.ptxVersion;
}

}  // namespace cunufft
