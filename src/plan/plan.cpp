#include "plan/plan.hpp"

#include <limits>
#include <tuple>

#include "device/error.hpp"
#include "device/registry.hpp"
#include "plan/planner.hpp"

namespace cunufft {
namespace {

void release_idle(int device) {
  GpuFft::release_idle();
  trim_pool(device);
}

/// An interval that is nearly centred on zero becomes so exactly, which saves a phase factor.
Interval snapped(Interval interval) {
  if (std::abs(interval.centre()) > 0.01 * interval.radius()) return interval;
  const double radius = std::max(-interval.low, interval.high);
  return {-radius, radius};
}

/// Rounds up to a few bits, so that similar sets of points share a plan, which is then looked up.
double coarsened(double size, int bits) {
  int exponent = 0;
  const double fraction = std::frexp(size, &exponent);
  return std::ldexp(std::ceil(std::ldexp(fraction, bits)), exponent - bits);
}

Problem coarsened(Problem problem) {
  for (int* count : {&problem.points, &problem.targets, &problem.most_points})
    *count = static_cast<int>(std::min<double>(coarsened(*count, 5), std::numeric_limits<int>::max()));
  for (double& span : problem.span) span = coarsened(span, 7);
  return problem;
}

}  // namespace

template <class T>
void Plan<T>::measure_spans() {
  const auto [points, targets] = bounding_boxes<T>(executor(), {request_.points, request_.targets});
  for (int axis = 0; axis < problem().dim; ++axis) {
    for (const auto& [interval, names] : {std::pair(points[axis], "xyz"), std::pair(targets[axis], "stu")}) {
      if (!interval.is_finite())
        fail(CUNUFFT_ERR_ARGUMENT, std::string(1, names[axis]),
             " holds a value that is not finite (NaN or infinite)");
    }
    request_.point_box[axis] = snapped(points[axis]);
    request_.target_box[axis] = snapped(targets[axis]);
    request_.problem.span[axis] = request_.point_box[axis].radius() * request_.target_box[axis].radius();
  }
}

// When memory runs out, the first remedy is to release the caches, and the next are ever smaller grids.
template <class T>
void Plan<T>::set_points(const Coordinates<T>& points, const Coordinates<T>& targets) {
  drop_points();
  request_.problem.most_points = 0;
  const auto adopt = [&](Coordinates<T> given, std::vector<int>& starts, int& mean) {
    starts.assign(given.starts.begin(), given.starts.end());
    given.starts = starts;
    mean = starts.empty() ? given.count : ceil_div(given.count, problem().transforms);
    for (size_t t = 1; t < starts.size(); ++t)
      request_.problem.most_points = std::max(problem().most_points, starts[t] - starts[t - 1]);
    return given;
  };
  request_.points = adopt(points, starts_[0], request_.problem.points);
  request_.targets = adopt(targets, starts_[1], request_.problem.targets);
  if (problem().type == 3 && !problem().is_empty()) measure_spans();

  const DeviceProperties& device = executor().properties();
  auto budget = static_cast<double>(device.memory_bytes);
  const Problem similar = coarsened(problem());
  std::optional<Error> shortage;
  while (const auto settings = remembered(std::tuple(similar, device, budget),
                                          [&] { return choose(similar, device, budget); })) {
    try {
      return use(*settings);
    } catch (const Error& error) {
      fine_grid_.reset();
      if (error.status() != CUNUFFT_ERR_ALLOC) throw;
      if (shortage) budget = 0.75 * settings->grid_bytes - 1;
      shortage = error;
    }
    if (executor().on_host()) continue;
    executor().synchronize();
    release_idle(executor().device);
  }
  if (shortage) throw Error(*shortage);
  fail(CUNUFFT_ERR_ALLOC, "out of memory: no fine grid that meets tol and the options fits in the device's ",
       device.memory_bytes, " bytes");
}

template <class T>
void Plan<T>::use(const Settings& settings) {
  drop_points();
  pipeline_ = make_pipeline(request_, settings, fine_grid_);
  settings_ = settings;
}

template <class T>
void Plan<T>::execute(void* c, void* f, const Part& part) const {
  (problem().type == 2) != part.is_adjoint ? pipeline_->to_c(f, c, part) : pipeline_->to_f(c, f, part);
}

template <class T>
void Plan<T>::execute(void* c, void* f, bool is_adjoint) const {
  for_each_part([&](Part part) {
    part.is_adjoint = is_adjoint;
    execute(static_cast<std::byte*>(c) + request_.c_before(part.first) * request_.c_element_bytes(),
            static_cast<std::byte*>(f) + request_.f_before(part.first) * request_.f_element_bytes(), part);
  });
}

template class Plan<float>;
template class Plan<double>;

void release_caches(int device) {
  check(cudaDeviceSynchronize(), "waiting for the device");
  release_idle(device);
}

}  // namespace cunufft
