// Common to the applications: their arguments, checks and picture, and copies to and from the device.
#pragma once

#include <cmath>
#include <complex>
#include <cstdio>
#include <cunufft.hpp>
#include <numbers>
#include <string>
#include <vector>

#include "picture.hpp"

namespace example {

using std::numbers::pi;

class Application {
 public:
  /// Reads --device, --size and --output, calls `body`, and returns the exit status.
  static int run(int argc, char** argv, const std::string& name, const std::string& description,
                 void (*body)(Application&));

  bool is_full_size() const { return size_ == "full"; }
  cunufft::Place place() const { return place_; }

  /// Prints the error. If it is above the bound, or is NaN, the program goes on, and fails at its end.
  void check(const char* what, double error, double bound);

  void save(const std::vector<Panel>& panels, int columns) const;

  template <class E>
  cunufft::Array<E> to_device(const std::vector<E>& values, const cunufft::Shape& shape) const {
    cunufft::Array<E> array(shape, place_);
    cunufft::copy(values, array);
    return array;
  }

  template <class E>
  cunufft::Array<E> to_device(const std::vector<E>& values) const {
    return to_device(values, {std::ssize(values)});
  }

 private:
  cunufft::Place place_;
  std::string size_ = "full", output_;
  int missed_bounds_ = 0;
};

template <class E>
std::vector<E> to_host(const cunufft::Array<E>& array) {
  std::vector<E> values(array.size());
  cunufft::copy(array, values);
  return values;
}

/// In the l2 norm.
template <class Found, class Exact>
double relative_error(const std::vector<Found>& found, const std::vector<Exact>& exact) {
  double squared_error = 0, squared_norm = 0;
  for (size_t i = 0; i < exact.size(); ++i) {
    squared_error += std::norm(std::complex<double>(found.at(i)) - std::complex<double>(exact[i]));
    squared_norm += std::norm(std::complex<double>(exact[i]));
  }
  return std::sqrt(squared_error / squared_norm);
}

/// The greater of two errors. Unlike std::max, it keeps a NaN.
inline double worse(double a, double b) { return a > b || std::isnan(a) ? a : b; }

/// The frequency or position that an index stands for in FFT order: 0, 1, ..., -2, -1.
inline int signed_index(int index, int length) { return index < length / 2 ? index : index - length; }

/// A cunufft::Progress that prints every tenth iteration.
bool print_progress(int iteration, double residual);

}  // namespace example
