// Seeded choices for property tests.
#pragma once

#include <cmath>

#include "support/problem.hpp"

namespace cunufft::test {

class Dice {
 public:
  explicit Dice(uint64_t seed) : random_(seed) {}

  uint64_t seed() { return random_(); }
  int between(int low, int high) { return std::uniform_int_distribution(low, high)(random_); }
  bool one_in(int times) { return between(1, times) == 1; }
  double log_uniform(double low, double high) {
    return std::exp(std::uniform_real_distribution(std::log(low), std::log(high))(random_));
  }
  template <class Value>
  Value pick(const std::vector<Value>& values) {
    return values[between(0, static_cast<int>(values.size()) - 1)];
  }

 private:
  Random random_;
};

}  // namespace cunufft::test
