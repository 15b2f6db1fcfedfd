// cunufft for C++17: plans, solvers and arrays that own their resources and throw. It is header-only over the
// C API, whose headers say what each call computes, and it needs no CUDA header.
//
// The names are in cunufft::v1, an inline namespace, so they never link with the library's own.
#pragma once

#include "cunufft_cpp/array.hpp"
#include "cunufft_cpp/operations.hpp"
#include "cunufft_cpp/plan.hpp"
#include "cunufft_cpp/solver.hpp"
