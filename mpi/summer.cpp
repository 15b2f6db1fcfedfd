#include "summer.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <string_view>

namespace cunufft::mpi {
namespace {

/// Chunks keep MPI's counts within an int, and bound its scratch memory and the staging.
constexpr int64_t host_chunk_bytes = 4 << 20, device_chunk_bytes = 256 << 20;

void check_cuda(cudaError_t result, const char* action) {
  if (result == cudaSuccess) return;
  cudaGetLastError();
  throw failure(result == cudaErrorMemoryAllocation ? CUNUFFT_ERR_ALLOC : CUNUFFT_ERR_CUDA, "%s failed: %s",
                action, cudaGetErrorString(result));
}

/// The query is an extension of Open MPI and MPICH. Open MPI 4 answers it by how it was built, even where
/// its parameter opal_cuda_support has turned the support off.
bool mpi_reads_device_memory() {
  const auto query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support"));
  const auto* is_on = static_cast<const bool*>(dlsym(RTLD_DEFAULT, "opal_cuda_support"));
  return query != nullptr && query() == 1 && (is_on == nullptr || *is_on);
}

class DeviceScope {
 public:
  explicit DeviceScope(int device) : device_(device) {
    check_cuda(cudaGetDevice(&previous_), "finding the current device");
    // Selecting the current device again would replace a context of the caller's own with the primary one.
    if (previous_ != device) check_cuda(cudaSetDevice(device), "selecting the device");
  }
  DeviceScope(const DeviceScope&) = delete;
  ~DeviceScope() {
    if (previous_ != device_) cudaSetDevice(previous_);
  }

 private:
  int device_, previous_ = 0;
};

}  // namespace

Summer::Summer(const cunufft_opts& options, bool is_double)
    : device_(options.gpu_device_id),
      stream_(static_cast<cudaStream_t>(options.gpu_stream)),
      real_bytes_(is_double ? sizeof(double) : sizeof(float)) {}

bool Summer::offers_device_buffers(bool is_pooled) const {
  const char* const setting = std::getenv("CUNUFFT_MPI_DEVICE_BUFFERS");
  const std::string_view forced = setting != nullptr ? setting : "";
  if (!forced.empty() && forced != "0" && forced != "1")
    throw failure(CUNUFFT_ERR_ARGUMENT, "CUNUFFT_MPI_DEVICE_BUFFERS = '%s' must be 0 or 1", setting);
  if (on_host()) return false;
  if (!forced.empty()) return forced == "1";
  return !is_pooled && mpi_reads_device_memory();
}

void Summer::wait() const { check_cuda(cudaStreamSynchronize(stream_), "waiting for the stream"); }

void Summer::add_up(Group& group, std::byte* chunk, int64_t bytes) const {
  group.add_up(chunk, static_cast<int>(bytes / real_bytes_),
               real_bytes_ == sizeof(double) ? MPI_DOUBLE : MPI_FLOAT);
}

void Summer::sum_directly(Group& group, std::byte* values, int64_t bytes) const {
  const int64_t chunk = uses_device_buffers_ ? device_chunk_bytes : host_chunk_bytes;
  for (int64_t at = 0; at < bytes; at += chunk) add_up(group, values + at, std::min(chunk, bytes - at));
}

// While MPI sums a chunk in one half of the staging, the stream sends the chunk before it back from the
// other half, and then fetches the next one into that half.
void Summer::sum_staged(Group& group, std::byte* values, int64_t bytes) const {
  constexpr int64_t chunk = host_chunk_bytes;
  const auto half = [&](int64_t at) { return staging_.get() + at % (2 * chunk); };
  const auto length = [&](int64_t at) { return std::min(chunk, bytes - at); };
  const auto copy = [&](void* to, const void* from, int64_t count) {
    check_cuda(cudaMemcpyAsync(to, from, count, cudaMemcpyDefault, stream_), "a copy for MPI");
  };
  for (int64_t at = -chunk; at < bytes + chunk; at += chunk) {
    const int64_t before = at - chunk, next = at + chunk;
    group.attempt([&] {
      if (before >= 0) copy(values + before, half(before), length(before));
      if (next < bytes) copy(half(next), values + next, length(next));
    });
    if (at >= 0 && at < bytes) add_up(group, half(at), length(at));
    group.attempt([&] { wait(); });
  }
}

void Summer::sum(Group& group, Step step, const Terms& terms, void* values, int64_t count) {
  const bool has_work = group.size() > 1 && count > 0;
  std::optional<DeviceScope> scope;
  group.attempt([&] {
    if (on_host()) return;
    scope.emplace(device_);
    if (has_work && is_staged() && !staging_) {
      void* memory = nullptr;
      check_cuda(cudaMallocHost(&memory, 2 * host_chunk_bytes), "allocating pinned memory");
      staging_.reset(static_cast<std::byte*>(memory));
    }
    wait();
  });
  group.agree(step, terms);
  if (!has_work) return;
  auto* const start = static_cast<std::byte*>(values);
  is_staged() ? sum_staged(group, start, count * real_bytes_)
              : sum_directly(group, start, count * real_bytes_);
}

}  // namespace cunufft::mpi
