#include "problem.hpp"

#include <algorithm>
#include <limits>

#include "elements.cuh"
#include "loops.cuh"

namespace perftest {
namespace {

double squared_length(double x, double y) { return x * x + y * y; }

Nodes make_nodes(const Case& spec, int64_t count, const std::vector<Buffer>& stored) {
  Nodes nodes{spec.dim(), count, {1, 1, 1}, {}, {}, spec.own_points ? count : 0};
  std::copy(spec.modes.begin(), spec.modes.end(), nodes.modes);
  for (size_t axis = 0; axis < stored.size(); ++axis)
    nodes.stored[axis] = {stored[axis].get(), spec.precision};
  return nodes;
}

Matrix make_matrix(const Case& spec) {
  const bool mirrored = spec.kind == Kind::real && spec.type == 2;
  return {spec.kind, spec.dim(), spec.sign, mirrored ? ceil_div(spec.modes[0], 2) : 0};
}

/// Complex doubles that a functor writes on the device, for the host to read.
class Results {
 public:
  Results(const Device& device, int64_t count)
      : device_(device), count_(count), buffer_(device.allocate(count * int64_t{sizeof(double2)})) {}

  [[nodiscard]] double2* data() const { return static_cast<double2*>(buffer_.get()); }

  [[nodiscard]] std::vector<double2> download() const {
    std::vector<double2> values(count_);
    device_.download(values.data(), data(), values.size() * sizeof(double2));
    return values;
  }

 private:
  const Device& device_;
  int64_t count_;
  Buffer buffer_;
};

}  // namespace

Problem::Problem(const Device& device, const Case& spec)
    : device_(device),
      spec_(spec),
      input_count_(spec.batch * (spec.type == 2 ? spec.frequency_count() : spec.points)),
      output_count_(spec.batch * (spec.type == 2 ? spec.points : spec.frequency_count())),
      input_parts_(spec.type == 2 ? spec.f_parts() : spec.c_parts()),
      output_parts_(spec.type == 2 ? spec.c_parts() : spec.f_parts()),
      input_(device.allocate(input_parts_ * spec.real_bytes() * input_count_)),
      output_(device.allocate(output_parts_ * spec.real_bytes() * output_count_)) {
  draw_data();
  sum_samples();
}

void* Problem::after_reals(const Buffer& array, int64_t count) const {
  return static_cast<char*>(array.get()) + count * spec_.real_bytes();
}

void* Problem::points(int axis, int transform) const {
  return axis < spec_.dim() ? after_reals(points_[axis], spec_.own_points ? transform * spec_.points : 0)
                            : nullptr;
}

void* Problem::frequencies(int axis) const {
  return spec_.type == 3 && axis < spec_.dim() ? frequencies_[axis].get() : nullptr;
}

void* Problem::c(int transform) const {
  return after_reals(spec_.type == 2 ? output_ : input_, transform * spec_.points * spec_.c_parts());
}

void* Problem::f(int transform) const {
  return after_reals(spec_.type == 2 ? input_ : output_,
                     transform * spec_.frequency_count() * spec_.f_parts());
}

void Problem::draw_data() {
  const int64_t coordinates = spec_.coordinate_count();
  for (int axis = 0; axis < spec_.dim(); ++axis) {
    points_.push_back(device_.allocate(spec_.real_bytes() * coordinates));
    if (spec_.type == 3) frequencies_.push_back(device_.allocate(spec_.real_bytes() * spec_.points));
  }
  for_each(device_, coordinates, DrawPoint{make_nodes(spec_, coordinates, points_), spec_.layout});
  if (spec_.type == 3)
    for_each(device_, spec_.points, DrawFrequency{make_nodes(spec_, spec_.points, frequencies_)});
  for_each(device_, input_parts_ * input_count_, DrawInput{{input_.get(), spec_.precision}});
}

void Problem::sum_samples() {
  Nodes sources = make_nodes(spec_, spec_.points, points_);
  Nodes targets = spec_.type == 3 ? make_nodes(spec_, spec_.points, frequencies_) : make_modes(spec_);
  if (spec_.type == 2) std::swap(sources, targets);

  // From 256 to 1024 samples, as the device can afford, and enough runs of sources to fill a GPU.
  const int64_t affordable_terms = device_.is_host() ? 2'000'000 : 5'000'000'000;
  const int64_t wanted = std::clamp<int64_t>(affordable_terms / sources.count, 256, 1024);
  const Samples samples{std::min(wanted, output_count_), output_count_};
  const int64_t run_length = std::max<int64_t>(256, ceil_div(sources.count * samples.count, 1 << 19));
  const int64_t sum_count = ceil_div(sources.count, run_length) * samples.count;

  const Values input{{input_.get(), spec_.precision}, input_parts_};
  const Results partial_sums(device_, sum_count);
  for_each(device_, sum_count,
           SumRun{make_matrix(spec_), sources, targets, input, samples, run_length, partial_sums.data()});
  exact_.resize(samples.count);
  size_t index = 0;
  for (const double2& sum : partial_sums.download()) {
    double2& exact = exact_[index++ % exact_.size()];
    exact.x += sum.x;
    if (output_parts_ == 2) exact.y += sum.y;
  }
}

void Problem::poison_output() const {
  device_.fill(output_.get(), 0xff, output_parts_ * spec_.real_bytes() * output_count_);
}

double Problem::error() const {
  const Samples samples{static_cast<int64_t>(exact_.size()), output_count_};
  const Reals output{output_.get(), spec_.precision};
  const Results gathered(device_, samples.count);
  for_each(device_, samples.count, GatherSample{{output, output_parts_}, samples, gathered.data()});
  for_each(device_, output_parts_ * output_count_, SpoilIfNotFinite{output, gathered.data()});

  const std::vector<double2> values = gathered.download();
  double squared_error = 0, squared_norm = 0;
  for (size_t sample = 0; sample < values.size(); ++sample) {
    const double2 exact = exact_[sample];
    squared_error += squared_length(values[sample].x - exact.x, values[sample].y - exact.y);
    squared_norm += squared_length(exact.x, exact.y);
  }
  return std::isfinite(squared_error) ? std::sqrt(squared_error / squared_norm)
                                      : std::numeric_limits<double>::infinity();
}

}  // namespace perftest
