// The command line.
#pragma once

#include <optional>
#include <string>

#include "compare.hpp"

namespace perftest {

enum ExitStatus { all_accurate = 0, inaccurate = 1, failed = 2 };

struct Arguments {
  std::optional<Case> single;  // in place of a suite
  std::string suite = "quick";
  std::string only;
  std::optional<int> device_id;
  std::string peer_path;
  std::string json_path;  // "-" for standard output
  Request request;
};

/// Ends the process after --help or a mistake.
Arguments parse_arguments(int argc, char** argv);

}  // namespace perftest
