// Reads the CSV files of the Event Horizon Telescope's data releases.
#pragma once

#include <complex>
#include <string>
#include <vector>

namespace eht {

/// One sample of the sky's Fourier transform.
struct Visibility {
  double u, v;                 // the baseline, east and north, in wavelengths
  std::complex<double> value;  // in janskys
};

/// Reads the columns that the header line names time(UTC), U(lambda), V(lambda), Iamp(Jy) and Iphase(d).
/// Throws a std::runtime_error that starts with "path:line: " at the first line that is wrong.
std::vector<Visibility> read_visibilities(const std::string& path);

}  // namespace eht
