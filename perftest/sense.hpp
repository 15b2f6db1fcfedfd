// Times a SENSE reconstruction.
#pragma once

#include "compare.hpp"

namespace perftest {

/// Solves with each of our solver's normal operators, and over the peer's tuned plans. `spec` is the model's
/// type 2, in single precision, with a transform for each coil.
Study study_sense(const Device& device, const Case& spec, const Request& request);

}  // namespace perftest
