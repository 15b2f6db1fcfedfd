#include "case.hpp"

#include <algorithm>
#include <functional>
#include <numbers>
#include <numeric>

#include "format.hpp"

namespace perftest {
namespace {

template <class Value>
std::string key_of(const std::map<std::string, Value>& names, Value value) {
  return std::find_if(names.begin(), names.end(), [&](const auto& entry) { return entry.second == value; })
      ->first;
}

}  // namespace

const std::map<std::string, Layout>& layouts_by_name() {
  static const std::map<std::string, Layout> layouts{{"uniform", Layout::uniform},
                                                     {"clustered", Layout::clustered},
                                                     {"radial", Layout::radial},
                                                     {"gaussian", Layout::gaussian},
                                                     {"sorted", Layout::sorted}};
  return layouts;
}

const std::map<std::string, Kind>& kinds_by_name() {
  static const std::map<std::string, Kind> kinds{
      {"complex", Kind::complex}, {"real", Kind::real}, {"cosine", Kind::cosine}, {"sine", Kind::sine}};
  return kinds;
}

std::string name(Layout layout) { return key_of(layouts_by_name(), layout); }

std::string name(Kind kind) { return key_of(kinds_by_name(), kind); }

std::string name(Precision precision) { return precision == Precision::f32 ? "f32" : "f64"; }

std::string shape_name(std::span<const int64_t> sizes) {
  std::string text;
  for (const int64_t size : sizes) text.append(text.empty() ? "" : "x").append(std::to_string(size));
  return text;
}

int64_t Case::mode_count() const {
  return std::accumulate(modes.begin(), modes.end(), int64_t{1}, std::multiplies<>());
}

int64_t Case::frequency_count() const {
  if (type == 3) return points;
  return kind == Kind::real ? mode_count() / modes[0] * (modes[0] / 2 + 1) : mode_count();
}

double Case::error_bound() const {
  // For type 3, N is max|x| max|t|, and the floors are four times as high.
  const auto longest_axis = static_cast<double>(*std::max_element(modes.begin(), modes.end()));
  const double n = type == 3 ? std::numbers::pi * longest_axis / 2 : longest_axis;
  const double floor = precision == Precision::f32 ? 3e-6 : 5e-14 + 3e-16 * n;
  return std::max(tol, type == 3 ? 4 * floor : floor);
}

std::string Case::name() const {
  std::string text =
      format("%dd%d %s %s M=%.2g %.0e %s", dim(), type, perftest::name(precision).c_str(),
             shape_name(modes).c_str(), static_cast<double>(points), tol, perftest::name(layout).c_str());
  if (batch > 1) text += format(" x%d", batch);
  if (kind != Kind::complex) text += " " + perftest::name(kind);
  if (own_points) text += " own-points";
  return text;
}

}  // namespace perftest
