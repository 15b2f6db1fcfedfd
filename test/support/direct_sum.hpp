// The sums as they are defined, with phases in long double. They share no code with the library.
#pragma once

#include "support/problem.hpp"

namespace cunufft::test {

/// out[k] = sum_j values[j] exp(s i sources[j] . targets[k]), for each of the case's transforms.
Values sum_waves(const Case& shape, const Points& sources, const Values& values, const Points& targets);

/// The case's type 1 or type 2 between `points` and all of its modes, from a table of phases for each axis.
Values sum_on_lattice(const Case& shape, const Points& points, const Values& input);

/// The integer frequencies of the modes that are stored at `indices`.
Points frequencies_at(const Case& shape, const std::vector<int64_t>& indices);

/// What spread-only mode computes with the kernel exp(beta (sqrt(1 - (2 d / width)^2) - 1)).
Values spread_by_formula(const Case& shape, const Points& points, const Values& input, int width,
                         double beta);

}  // namespace cunufft::test
