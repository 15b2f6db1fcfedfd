// cunufft-perftest: see docs/perftest.md.
#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <regex>

#include "arguments.hpp"
#include "methods.hpp"
#include "operators.hpp"
#include "output.hpp"
#include "sense.hpp"
#include "suites.hpp"

namespace perftest {
namespace {

Suite select_cases(const Arguments& arguments, const Device& device) {
  Suite cases = arguments.single ? Suite{*arguments.single} : suites_by_name().at(arguments.suite);
  try {
    const std::regex pattern(arguments.only);
    std::erase_if(cases, [&](const Case& spec) { return !std::regex_search(spec.name(), pattern); });
  } catch (const std::regex_error& error) {
    throw std::runtime_error("--only: '" + arguments.only + "' is not a regular expression: " + error.what());
  }
  if (cases.empty()) throw std::runtime_error("--only: no case's name matches '" + arguments.only + "'");
  if (device.is_host() && !arguments.single) {
    std::fprintf(stderr, "The cases are scaled down for the host device.\n");
    std::transform(cases.begin(), cases.end(), cases.begin(), scaled_for_host);
  }
  return cases;
}

void write_file(const std::string& path, const std::string& text) {
  std::ofstream file(path);
  if (!(file << text << std::flush))
    throw std::runtime_error("cannot write " + path + ": " + std::strerror(errno));
}

/// `measure` makes a Result or a Study of each case.
template <class Outcome>
ExitStatus run_cases(Outcome (*measure)(const Device&, const Case&, const Request&), const Device& device,
                     const Arguments& arguments, const std::string& command) {
  const Suite cases = select_cases(arguments, device);

  const bool as_table = arguments.json_path != "-";
  const bool with_progress = !arguments.single && arguments.suite != "quick";
  const auto start = std::chrono::steady_clock::now();
  ExitStatus status = all_accurate;
  std::vector<Outcome> results;
  if (as_table) print_heading(device, results);
  for (size_t index = 0; index < cases.size(); ++index) {
    const std::string name = cases[index].name();
    if (with_progress) {
      const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
      std::fprintf(stderr, "[%zu/%zu, %.1f s] %s\n", index + 1, cases.size(), elapsed.count(), name.c_str());
    }
    try {
      // Every case starts cold, so that its first calls show what the caches save.
      Library::ours().check(cunufft_release_caches(), "release_caches");
      results.push_back(measure(device, cases[index], arguments.request));
    } catch (const std::runtime_error& error) {
      std::fprintf(stderr, "cunufft-perftest: %s: %s\n", name.c_str(), error.what());
      status = failed;
      continue;
    }
    if (!results.back().accurate()) status = std::max(status, inaccurate);
    if (!as_table) continue;
    print_result(results.back());
    // After every case, so that a run which is cut short keeps what it measured.
    if (!arguments.json_path.empty()) write_file(arguments.json_path, to_json(device, command, results));
  }
  if (as_table) {
    if (results.size() > 1) print_summary(summarise(results));
  } else {
    std::fputs(to_json(device, command, results).c_str(), stdout);
  }
  return status;
}

ExitStatus run(Arguments arguments, const std::string& command) {
  const Device device(arguments.device_id ? *arguments.device_id : Device::default_id());
  if (device.is_host() && !arguments.device_id)
    std::fprintf(stderr, "No GPU was found: using the host device.\n");
  if (!arguments.peer_path.empty()) arguments.request.peer = Library::load_peer(arguments.peer_path, device);
  if (arguments.suite == "methods") return run_cases(study_methods, device, arguments, command);
  if (arguments.suite == "operators") return run_cases(study_operator, device, arguments, command);
  if (arguments.suite == "sense") return run_cases(study_sense, device, arguments, command);
  return run_cases(measure_case, device, arguments, command);
}

}  // namespace
}  // namespace perftest

int main(int argc, char** argv) {
  try {
    std::string command = "cunufft-perftest";
    for (int index = 1; index < argc; ++index) command += std::string(" ") + argv[index];
    return perftest::run(perftest::parse_arguments(argc, argv), command);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "cunufft-perftest: %s\n", error.what());
    return perftest::failed;
  }
}
