#include "case.hpp"

#include <algorithm>
#include <functional>
#include <numbers>
#include <numeric>

#include "format.hpp"

namespace perftest {

const std::map<std::string, Layout>& layouts_by_name() {
  static const std::map<std::string, Layout> layouts{{"uniform", Layout::uniform},
                                                     {"clustered", Layout::clustered},
                                                     {"radial", Layout::radial},
                                                     {"gaussian", Layout::gaussian},
                                                     {"sorted", Layout::sorted}};
  return layouts;
}

std::string name(Layout layout) {
  const auto& layouts = layouts_by_name();
  return std::find_if(layouts.begin(), layouts.end(),
                      [&](const auto& entry) { return entry.second == layout; })
      ->first;
}

std::string name(Precision precision) { return precision == Precision::f32 ? "f32" : "f64"; }

std::string shape_name(std::span<const int64_t> sizes) {
  std::string text;
  for (const int64_t size : sizes) text.append(text.empty() ? "" : "x").append(std::to_string(size));
  return text;
}

int64_t Case::mode_count() const {
  return std::accumulate(modes.begin(), modes.end(), int64_t{1}, std::multiplies<>());
}

double Case::error_bound() const {
  // For type 3, N is max|x| max|t|, and the floors are four times as high.
  const auto longest_axis = static_cast<double>(*std::max_element(modes.begin(), modes.end()));
  const double n = type == 3 ? std::numbers::pi * longest_axis / 2 : longest_axis;
  const double floor = precision == Precision::f32 ? 3e-6 : 5e-14 + 3e-16 * n;
  return std::max(tol, type == 3 ? 4 * floor : floor);
}

std::string Case::name() const {
  return format("%dd%d %s %s M=%.2g %.0e %s%s", dim(), type, perftest::name(precision).c_str(),
                shape_name(modes).c_str(), static_cast<double>(points), tol, perftest::name(layout).c_str(),
                batch > 1 ? format(" x%d", batch).c_str() : "");
}

}  // namespace perftest
