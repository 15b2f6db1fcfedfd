// Conjugate gradients on a model: when to stop, and what to report.
#pragma once

#include "inverse/model.hpp"

namespace cunufft {

/// Keeps the report up to date, and throws for the outcomes that are failures.
template <class T>
void solve(const Model<T>& model, const Complex<T>* samples, Complex<T>* image,
           const cunufft_solve_opts& options, cunufft_solve_report& report);

}  // namespace cunufft
