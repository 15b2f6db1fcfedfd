// Times an operator beside the way to do without it.
#pragma once

#include "compare.hpp"

namespace perftest {

/// Holds real data against complex, and own points against a loop over plans. Any other case is computed
/// as an adjoint, and held against a plan of its own.
Study study_operator(const Device& device, const Case& spec, const Request& request);

}  // namespace perftest
