// A pipeline is a transform with its points and its settings fixed: all that execute needs.
#pragma once

#include <memory>
#include <optional>

#include "fft/fine_grid.hpp"
#include "plan/problem.hpp"
#include "points/bounds.hpp"

namespace cunufft {

/// A transform in full.
template <class T>
struct Request {
  Executor executor;
  Problem problem;
  int sign = 1;
  bool fft_order = false;
  Coordinates<T> points = {}, targets = {};
  Box point_box = {}, target_box = {};  ///< Type 3.
};

template <class T>
class Pipeline {
 public:
  Pipeline() = default;
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  virtual ~Pipeline() = default;

  /// Queues `batch` transforms, no more than the settings' batch size.
  virtual void run(const Complex<T>* in, Complex<T>* out, int batch) const = 0;

  /// What it holds, apart from the fine grid.
  virtual int64_t bytes() const = 0;
};

/// The pipeline uses `fine_grid`, which is kept if it has the right shape, and else replaced or dropped.
template <class T>
std::unique_ptr<Pipeline<T>> make_pipeline(const Request<T>& request, const Settings& settings,
                                           std::optional<FineGrid<T>>& fine_grid);

}  // namespace cunufft
