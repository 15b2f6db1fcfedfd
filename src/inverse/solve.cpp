#include "inverse/solve.hpp"

#include <limits>

#include "device/error.hpp"
#include "inverse/iteration.hpp"

namespace cunufft {
namespace {

constexpr int goes_on = -1;

/// For the state after report.iterations steps, whose residual this records.
int outcome_of(const Scalars& scalars, double rounding, const cunufft_solve_opts& options,
               cunufft_solve_report& report) {
  report.residual = std::sqrt(scalars.residual_power / scalars.rhs_power);
  if (scalars.rhs_power == 0) {
    report.residual = 0;
    return CUNUFFT_SOLVE_ZERO_DATA;
  }
  if (!std::isfinite(scalars.rhs_power + scalars.residual_power + scalars.image_power + scalars.curvature))
    return CUNUFFT_SOLVE_NOT_FINITE;
  if (scalars.is_stuck) return CUNUFFT_SOLVE_SINGULAR;
  const bool is_stopped = options.progress != nullptr &&
                          options.progress(options.context, report.iterations, report.residual) != 0;
  if (report.residual <= std::max(options.tolerance, rounding)) return CUNUFFT_SOLVE_CONVERGED;
  if (is_stopped) return CUNUFFT_SOLVE_STOPPED;
  return report.iterations < options.max_iterations ? goes_on : CUNUFFT_SOLVE_LIMIT;
}

void fail_unless_solved(const cunufft_solve_opts& options, const cunufft_solve_report& report) {
  const std::string state =
      "the residual is " + text(report.residual) + " after " + text(report.iterations) + " iterations";
  if (report.outcome == CUNUFFT_SOLVE_NOT_FINITE)
    fail(CUNUFFT_ERR_NOT_FINITE,
         "the points, weights, maps, samples or guess hold a NaN or an infinity, or a sum overflowed");
  if (report.outcome == CUNUFFT_SOLVE_SINGULAR) {
    fail(CUNUFFT_ERR_SINGULAR, "the system is singular or indefinite, and ", state,
         ": lambda = ", options.lambda, " may be too small, the tolerance too fine, or a weight negative");
  }
  if (report.outcome == CUNUFFT_SOLVE_LIMIT && options.tolerance > 0)
    fail(CUNUFFT_ERR_NOT_CONVERGED, state, ", which is max_iterations, but tolerance = ", options.tolerance);
}

}  // namespace

template <class T>
void solve(const Model<T>& model, const Complex<T>* samples, Complex<T>* image,
           const cunufft_solve_opts& options, cunufft_solve_report& report) {
  report.normal = static_cast<int>(model.form());
  const Regularizer<T> regularizer{static_cast<T>(options.lambda),
                                   options.regularizer == CUNUFFT_REGULARIZER_DIFFERENCE,
                                   {model.problem().dim, model.problem().modes}};
  const Iteration<T> iteration(model.executor(), model.pixels(), regularizer, image);
  const auto sum_over_shares = [&](Complex<T>* values) {
    if (options.sum_over_shares == nullptr) return;
    if (const int result = options.sum_over_shares(options.context, values, model.pixels()); result != 0)
      fail(CUNUFFT_ERR_RANK, "sum_over_shares returned ", result);
  };
  const auto multiply = [&](const Complex<T>* vector) {
    model.normal(vector, iteration.product());
    sum_over_shares(iteration.product());
  };

  model.weighted_adjoint(samples, iteration.residual());
  sum_over_shares(iteration.residual());
  if (options.use_guess != 0) multiply(image);
  iteration.start(options.use_guess != 0);

  constexpr double rounding = std::numeric_limits<T>::epsilon();
  int outcome = outcome_of(iteration.read(), rounding, options, report);
  while (outcome == goes_on) {
    multiply(iteration.direction());
    iteration.step();
    const Scalars scalars = iteration.read();
    report.iterations += !scalars.is_stuck;
    outcome = outcome_of(scalars, rounding, options, report);
  }
  if (outcome == CUNUFFT_SOLVE_ZERO_DATA) {
    model.executor().zero(image, model.pixels() * sizeof(Complex<T>));
    model.executor().synchronize();
  }
  report.outcome = outcome;
  fail_unless_solved(options, report);
}

template void solve(const Model<float>&, const Complex<float>*, Complex<float>*, const cunufft_solve_opts&,
                    cunufft_solve_report&);
template void solve(const Model<double>&, const Complex<double>*, Complex<double>*, const cunufft_solve_opts&,
                    cunufft_solve_report&);

}  // namespace cunufft
