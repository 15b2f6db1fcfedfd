#include "device/faults.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

namespace cunufft::faults {
namespace {

struct Injection {
  Site site = Site::allocation;
  int passes = 0, failures = 0, struck = 0;
};
thread_local Injection injection;
std::atomic<int64_t> bytes = 0, peak = 0, limit = INT64_MAX;

}  // namespace

void arm(Site site, int passes, int failures) { injection = {site, passes, failures}; }

int disarm() { return std::exchange(injection, {}).struck; }

bool strikes(Site site) {
  if (site != injection.site || injection.struck == injection.failures) return false;
  if (injection.passes > 0) {
    --injection.passes;
    return false;
  }
  ++injection.struck;
  return true;
}

int64_t live_bytes() { return bytes; }
int64_t peak_bytes() { return peak.exchange(bytes); }
void limit_bytes(int64_t most) { limit = most; }

bool has_room(int64_t more) { return more <= limit - bytes; }
void count_bytes(int64_t change) { peak = std::max(peak.load(), bytes += change); }

}  // namespace cunufft::faults
