// The named sets of cases.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "case.hpp"

namespace perftest {

using Suite = std::vector<Case>;

const std::map<std::string, Suite>& suites_by_name();

/// The case at the same density with 1/512 of the modes and points, and a batch of at most 3.
Case scaled_for_host(Case full);

}  // namespace perftest
