// The numerics: which operator a problem gets.
//
// They never depend on whether it is of type 1 or 2, on its sign or on its batch, so that two plans are
// adjoint and a batch equals its members. Of the points they know only one of three classes, so that a plan
// that is given many counts meets three grids at most.
#pragma once

#include <optional>

#include "planner/grids.hpp"

namespace cunufft {

Outline outline_of(const Problem& problem);

/// Whether the caller's options leave room for the sum as written: one who sets an option of the grid wants a
/// grid.
bool may_be_exact(const Problem& problem);

/// Whether the problem's numerics are that sum, because for one transform it is faster than a grid.
bool is_exact(const Problem& problem, const DeviceProperties& device);

/// Nothing if every grid is past the limits. Exact numerics get a grid that is accurate to rounding.
std::optional<Numerics> choose_numerics(const Problem& problem, const DeviceProperties& device);

}  // namespace cunufft
