// A plan: it asks the planner for settings when points arrive, and runs their pipeline batch by batch.
// Its arguments have been checked, and its device is current.
#pragma once

#include "plan/pipelines.hpp"

namespace cunufft {

template <class T>
class Plan {
 public:
  /// The problem's counts and spans are filled in when points arrive.
  Plan(const Executor& executor, const Problem& problem, int sign, bool fft_order)
      : request_{executor, problem, sign, fft_order} {}

  void set_points(const Coordinates<T>& points, const Coordinates<T>& targets);

  /// Redoes the latest set_points, whose arrays must still be alive, with one of the problem's
  /// candidates() in place of the planner's pick. For tests and calibration.
  void use(const Settings& settings);

  void drop_points() { pipeline_.reset(); }
  bool has_points() const { return pipeline_ != nullptr; }

  void execute(Complex<T>* c, Complex<T>* f) const;

  /// One transform's share of f.
  int64_t f_count() const { return problem().type == 3 ? problem().targets : volume(problem().modes); }

  const Executor& executor() const { return request_.executor; }
  const Problem& problem() const { return request_.problem; }
  const Settings& settings() const { return settings_; }
  int64_t bytes() const {
    return (pipeline_ ? pipeline_->bytes() : 0) + (fine_grid_ ? fine_grid_->bytes() : 0);
  }

 private:
  void measure_spans();

  Request<T> request_;
  Settings settings_;
  std::optional<FineGrid<T>> fine_grid_;  ///< Outlasts a pipeline, for the next set of points.
  std::unique_ptr<Pipeline<T>> pipeline_;
};

/// Waits for the current device, and frees its idle cuFFT plans and pooled memory.
void release_caches(int device);

}  // namespace cunufft
