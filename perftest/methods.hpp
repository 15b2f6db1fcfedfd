// GM, GM-sort and SM, each beside the peer's method of the same name.
#pragma once

#include "compare.hpp"
#include "study.hpp"

namespace perftest {

Study study_methods(const Device& device, const Case& spec, const Request& request);

}  // namespace perftest
