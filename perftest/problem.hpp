// A case's data on a device, and the exact answer at a sample of its outputs.
#pragma once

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

  /// The arguments, from a transform of the batch on. Coordinates that are not used are null.
  [[nodiscard]] void* points(int axis, int transform = 0) const;
  [[nodiscard]] void* frequencies(int axis) const;
  [[nodiscard]] void* c(int transform = 0) const;
  [[nodiscard]] void* f(int transform = 0) const;

  /// Fills the output with NaN, so that a value which is never written shows.
  void poison_output() const;

  /// The relative l2 error over the samples; infinite if any output, sampled or not, is not finite.
  [[nodiscard]] double error() const;

 private:
  [[nodiscard]] void* after_reals(const Buffer& array, int64_t count) const;
  void draw_data();
  void sum_samples();

  const Device& device_;
  Case spec_;
  int64_t input_count_, output_count_;  // values, over the whole batch
  int input_parts_, output_parts_;      // reals in a value
  std::vector<Buffer> points_, frequencies_;
  Buffer input_, output_;
  std::vector<double2> exact_;
};

}  // namespace perftest
