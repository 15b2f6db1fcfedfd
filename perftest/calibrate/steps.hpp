// The steps that the calibration times, and the file of their recorded timings.
//
// The file is JSON lines. The first describes the GPU. Each other has a step, and the microseconds of some of
// the ways to do it, by their labels. It holds nothing of the cost model, so a changed model can be fitted to
// it.
#pragma once

#include <iosfwd>
#include <map>
#include <string>
#include <vector>

#include "planner/schemes.hpp"
#include "planner/settings.hpp"

namespace cunufft::calibration {

struct Step {
  std::string what;  ///< "gridding", "fft" or "direct".
  int type = 1, dim = 1;
  bool is_double = false, is_real = false;
  int width = 0;
  Extents grid = {1, 1, 1}, modes = {1, 1, 1};
  int points = 0, batch = 1;

  Problem problem() const;
  GriddingTask task() const { return {problem().direction(), points, batch}; }
};

struct Way {
  std::string label;
  Workload workload;
  GriddingSettings gridding = {}, stored = {};  ///< They differ for an adjoint.
  Pruning pruning = Pruning::none;
  bool is_setpts = false;
  /// The planner weighs the ways of one contest against each other: "automatic", "SM" or "" for none.
  std::string contest = "automatic";
};

std::vector<Way> ways_of(const Step& step, const DeviceProperties& device);

struct Record {
  Step step;
  std::map<std::string, double> microseconds;
};

struct Timings {
  std::string gpu;
  DeviceProperties device;
  std::vector<Record> records;
};

void write_timings(const std::string& path, const Timings& timings);
Timings read_timings(const std::string& path);

/// One JSON line for each recorded way: its kernel's name, its terms as the cost model counts them, and its
/// time.
void write_terms(std::ostream& out, const Timings& timings);

}  // namespace cunufft::calibration
