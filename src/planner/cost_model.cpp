#include "planner/cost_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "device/registry.hpp"
#include "planner/calibration.hpp"

namespace cunufft {

Variant::Variant(std::string own_name, std::string own_family)
    : name(std::move(own_name)), family(std::move(own_family)) {
  constants.fill(1);
  for (const std::string& wanted : {family, name}) {
    const auto* const row = std::ranges::find(calibration::rows, wanted, &CalibratedRow::name);
    is_calibrated = row != std::end(calibration::rows);
    if (!is_calibrated) continue;
    for (const auto& [term, value] : row->constants) {
      if (value > 0) constants[term] = value;
    }
  }
}

const Variant* simple_variant(std::string_view name, bool is_double) {
  return &Registry<std::pair<std::string_view, bool>, Variant>::instance().get({name, is_double}, [&] {
    return Variant(std::string(name) + ' ' + precision_name(is_double), std::string(name));
  });
}

double seconds(const Workload& workload) {
  const auto sum = [&](int first, int end) {
    const double* const terms = workload.terms.data();
    return std::inner_product(terms + first, terms + end, workload.variant->constants.begin() + first, 0.0);
  };
  const double work = sum(term::first_work, term::first_traffic),
               traffic = sum(term::first_traffic, term::count);
  return sum(0, term::first_work) + std::cbrt(work * work * work + traffic * traffic * traffic);
}

// The constants were measured where FP64 runs at half rate. A host core does about a hundredth of a
// multiprocessor's work in a cycle.
double cycle(const DeviceProperties& device, bool is_double) {
  const double slowdown = device.is_host() ? 100
                          : is_double      ? std::max(device.double_slowdown / 4.0, 1.0)
                                           : 1;
  return slowdown / (device.multiprocessors * device.clock_hz);
}

double double_operation(const DeviceProperties& device) {
  const double float_lanes = device.architecture < 80 ? 64 : 128;
  return has_slow_doubles(device) ? device.double_slowdown / float_lanes * cycle(device) : 0;
}

double miss_rate(double bytes, const DeviceProperties& device) {
  const double held = 0.62 * static_cast<double>(device.l2_bytes) / bytes;
  return std::max(0.0, 1 - held * held);
}

}  // namespace cunufft
