#include <algorithm>
#include <list>
#include <mutex>

#include "device/error.hpp"
#include "device/faults.hpp"
#include "device/registry.hpp"
#include "fft/fft.hpp"

namespace cunufft {
namespace {

constexpr size_t max_idle_plans = 32;

struct IdlePlans {
  std::mutex mutex;
  std::list<GpuFft::Cached> latest_first;
};

/// The plans of a context that was reset are dead. Its id never comes again, so they are never touched.
IdlePlans& idle_plans(uint64_t context) {
  return *Registry<uint64_t, IdlePlans*>::instance().get(context, [] { return new IdlePlans; });
}

void check(cufftResult result, const char* action) {
  if (result == CUFFT_SUCCESS) return;
  cudaGetLastError();
  fail(result == CUFFT_ALLOC_FAILED ? CUNUFFT_ERR_ALLOC : CUNUFFT_ERR_CUDA, "cuFFT failed with status ",
       static_cast<int>(result), " while ", action);
}

GpuFft::Cached make_plan(const FftLayout& layout) {
  GpuFft::Cached plan{layout};
  check(cufftCreate(&plan.handle), "creating a plan");
  long long size[3] = {};
  std::reverse_copy(layout.size.begin(), layout.size.begin() + layout.rank, size);
  cufftResult result = cufftSetAutoAllocation(plan.handle, 0);
  if (faults::strikes(faults::Site::fft_planning)) result = CUFFT_INTERNAL_ERROR;
  if (result == CUFFT_SUCCESS) {
    long long* embedding = layout.stride == 1 ? nullptr : size;
    result = cufftMakePlanMany64(plan.handle, layout.rank, size, embedding, layout.stride, layout.distance,
                                 embedding, layout.stride, layout.distance,
                                 layout.is_double ? CUFFT_Z2Z : CUFFT_C2C, layout.count, &plan.work_bytes);
  }
  if (result != CUFFT_SUCCESS) cufftDestroy(plan.handle);
  check(result, "planning");
  return plan;
}

}  // namespace

GpuFft::GpuFft(const FftLayout& layout) : context_(context_id()) {
  IdlePlans& idle = idle_plans(context_);
  {
    const std::lock_guard lock(idle.mutex);
    const auto found = std::ranges::find(idle.latest_first, layout, &Cached::layout);
    if (found != idle.latest_first.end()) {
      plan_ = *found;
      idle.latest_first.erase(found);
      return;
    }
  }
  plan_ = make_plan(layout);
}

GpuFft::~GpuFft() {
  try {
    if (context_id() != context_) return;
    IdlePlans& idle = idle_plans(context_);
    const std::lock_guard lock(idle.mutex);
    idle.latest_first.push_front(plan_);
    if (idle.latest_first.size() <= max_idle_plans) return;
    cufftDestroy(idle.latest_first.back().handle);
    idle.latest_first.pop_back();
  } catch (const std::exception&) {
    return;  // CUDA has shut down, and the plan went with it.
  }
}

void GpuFft::operator()(cudaStream_t stream, void* work_area, void* data, int sign) const {
  check(cufftSetStream(plan_.handle, stream), "setting its stream");
  if (plan_.work_bytes > 0) check(cufftSetWorkArea(plan_.handle, work_area), "setting its work area");
  auto* doubles = static_cast<cufftDoubleComplex*>(data);
  auto* floats = static_cast<cufftComplex*>(data);
  check(plan_.layout.is_double ? cufftExecZ2Z(plan_.handle, doubles, doubles, sign)
                               : cufftExecC2C(plan_.handle, floats, floats, sign),
        "transforming");
}

void GpuFft::release_idle() {
  IdlePlans& idle = idle_plans(context_id());
  const std::lock_guard lock(idle.mutex);
  for (const Cached& plan : idle.latest_first) cufftDestroy(plan.handle);
  idle.latest_first.clear();
}

}  // namespace cunufft
