// A case's data on a device, and the exact answer at a sample of its outputs.
#pragma once

#include <complex>
#include <vector>

#include "case.hpp"
#include "device.hpp"

namespace perftest {

class Problem {
 public:
  /// Draws the points and normal inputs from fixed seeds, and sums the samples directly in double.
  Problem(const Device& device, const Case& spec);

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] const Case& spec() const { return spec_; }

  /// The transform's arguments. Coordinates that it does not use are null.
  [[nodiscard]] void* points(int axis) const { return axis_of(points_, axis); }
  [[nodiscard]] void* frequencies(int axis) const { return axis_of(frequencies_, axis); }
  [[nodiscard]] void* c() const { return (spec_.type == 2 ? output_ : input_).get(); }
  [[nodiscard]] void* f() const { return (spec_.type == 2 ? input_ : output_).get(); }

  /// Fills the output with NaN, so that a value which is never written shows.
  void poison_output() const;

  /// The relative l2 error over the samples; infinite if any output, sampled or not, is not finite.
  [[nodiscard]] double error() const;

 private:
  static void* axis_of(const std::vector<Buffer>& axes, size_t axis) {
    return axis < axes.size() ? axes[axis].get() : nullptr;
  }
  void draw_data();
  void sum_samples();

  const Device& device_;
  Case spec_;
  int64_t input_count_, output_count_;  // complex values, over the whole batch
  std::vector<Buffer> points_, frequencies_;
  Buffer input_, output_;
  std::vector<std::complex<double>> exact_;
};

}  // namespace perftest
