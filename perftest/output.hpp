// Results as a table on standard output, and as JSON.
#pragma once

#include <string>
#include <vector>

#include "compare.hpp"

namespace perftest {

/// "GM", "GM-sort", "SM", "RW", "RW-tensor" or "direct".
std::string method_name(const cunufft_plan_info& plan);

/// As "SM w=5 128x128 thrust cufft".
std::string plan_name(const cunufft_plan_info& plan);

/// Points of all the batch's transforms, over the time of execute.
inline double points_per_second(const Case& spec, const Trial& trial) {
  return static_cast<double>(spec.points) * spec.batch / trial.execute;
}

/// The device, and the columns for the results or studies that are to come.
void print_heading(const Device& device, const std::vector<Result>&);
void print_heading(const Device& device, const std::vector<Study>&);
void print_result(const Result& result);
void print_result(const Study& study);
void print_summary(const std::vector<Summary>& summaries);

std::string to_json(const Device& device, const std::string& command, const std::vector<Result>& results);
std::string to_json(const Device& device, const std::string& command, const std::vector<Study>& studies);

}  // namespace perftest
