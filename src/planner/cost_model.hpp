// How long a step takes. Its workload is counted in named terms that scale with the device's properties, and
// calibration.hpp holds a measured constant for each, by the name of the kernel.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "device/executor.hpp"

namespace cunufft {

/// A step's time is the sum of its waits, plus the 3-norm of the sums of its work and its traffic, which
/// mostly overlap.
namespace term {
enum Term {
  // Waits.
  launches,
  path,    ///< What one block does in a row, however idle the GPU.
  chain,   ///< The same of one warp's inner loop.
  sweeps,  ///< Passes of their own over an array, at the speed of memory.
  // Work of the multiprocessors.
  points,
  weights,
  steps,    ///< Of the inner loop.
  lookups,  ///< Of L1's tags.
  runs,     ///< Of points that share a window, or a tile.
  cells,    ///< Moved between the chip and the grid, or transformed along x.
  strided_cells,
  long_cells,  ///< In lines that take three steps.
  doubles,     ///< FP64 operations, where those are slow. Its constant is always 1.
  // Traffic.
  sectors,   ///< Of the grid, in L2.
  scatters,  ///< Random accesses to the points' values.
  misses,    ///< Bytes that L2 could have held, were it larger.
  streams,   ///< Bytes that pass by once.
  extra_passes,
  fills,  ///< Padding and deconvolution.
  count
};
inline constexpr Term first_work = points, first_traffic = sectors;
inline constexpr std::string_view names[count] = {
    "launches", "path",   "chain",   "sweeps",        "points",     "weights", "steps",
    "lookups",  "runs",   "cells",   "strided_cells", "long_cells", "doubles", "sectors",
    "scatters", "misses", "streams", "extra_passes",  "fills"};
}  // namespace term

using Terms = std::array<double, term::count>;

/// One line of calibration.hpp.
struct CalibratedRow {
  struct Constant {
    term::Term term;
    double value = 0;
  };
  std::string_view name;
  Constant constants[term::count];
};

/// A kernel as the calibration knows it. A term has the constant in the row of its name, or else in that of
/// its family, or else 1.
struct Variant {
  Variant(std::string name, std::string family);

  std::string name, family;
  Terms constants;
  bool is_calibrated = false;
};

struct Workload {
  const Variant* variant;
  Terms terms = {};  ///< In seconds, for constants of 1.
};

double seconds(const Workload& workload);

// What the workloads are counted with.

inline constexpr double microsecond = 1e-6, sector_bytes = 32;

/// "f32" or "f64".
inline std::string precision_name(bool is_double) { return is_double ? "f64" : "f32"; }

/// A variant that differs only by precision. `name` must be a literal.
const Variant* simple_variant(std::string_view name, bool is_double);

/// Seconds for a cycle of work that all multiprocessors share.
double cycle(const DeviceProperties& device, bool is_double = false);

inline bool has_slow_doubles(const DeviceProperties& device) { return device.double_slowdown > 4; }

/// Seconds that one lane's FP64 operation adds to the calibrated work.
double double_operation(const DeviceProperties& device);

/// How often a random access to `bytes` of data misses L2, which it shares with what streams past.
double miss_rate(double bytes, const DeviceProperties& device);

}  // namespace cunufft
