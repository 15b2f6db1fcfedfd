// A plan: it asks the planner for settings when points arrive, and runs their pipeline batch by batch.
// Its arguments have been checked, and its device is current.
#pragma once

#include "plan/pipelines.hpp"

namespace cunufft {

template <class T>
class Plan {
 public:
  /// The request's points, and the problem's counts and spans, are filled in when points arrive.
  explicit Plan(const Request<T>& request) : request_(request) {}
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  void set_points(const Coordinates<T>& points, const Coordinates<T>& targets);

  /// Redoes the latest set_points, whose arrays must still be alive, with one of the problem's
  /// candidates() in place of the planner's pick. For tests and calibration.
  void use(const Settings& settings);

  void drop_points() { pipeline_.reset(); }
  bool has_points() const { return pipeline_ != nullptr; }

  void execute(void* c, void* f, bool is_adjoint = false) const;

  /// Does one batch at most, on arrays that start at the part's first transform.
  void execute(void* c, void* f, const Part& part) const;

  /// Calls f(part) for each batch.
  template <class F>
  void for_each_part(F f) const {
    for (Part part{0, 0}; part.first < problem().transforms; part.first += part.count) {
      part.count = std::min(settings_.batch, problem().transforms - part.first);
      f(part);
    }
  }

  void set_stream(cudaStream_t stream) { request_.executor.move_to(stream); }

  const Request<T>& request() const { return request_; }

  const Executor& executor() const { return request_.executor; }
  const Problem& problem() const { return request_.problem; }
  const Settings& settings() const { return settings_; }
  int64_t bytes() const {
    return (pipeline_ ? pipeline_->bytes() : 0) + (fine_grid_ ? fine_grid_->bytes() : 0);
  }

 private:
  void measure_spans();

  Request<T> request_;
  std::array<std::vector<int>, 2> starts_;  ///< Of its points and its targets.
  Settings settings_;
  std::optional<FineGrid<T>> fine_grid_;  ///< Outlasts a pipeline, for the next set of points.
  std::unique_ptr<Pipeline> pipeline_;
};

/// Waits for the current device, and frees its idle cuFFT plans and pooled memory.
void release_caches(int device);

}  // namespace cunufft
