#include "problem.hpp"

#include <algorithm>
#include <limits>

#include "elements.cuh"

namespace perftest {
namespace {

int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }

template <class Functor>
__global__ void for_each_kernel(int64_t count, Functor functor) {
  const int64_t index = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < count) functor(index);
}

template <class Functor>
void for_each(const Device& device, int64_t count, const Functor& functor) {
  if (device.is_host()) {
    for (int64_t index = 0; index < count; ++index) functor(index);
    return;
  }
  constexpr int threads = 256;
  for_each_kernel<<<static_cast<unsigned>(ceil_div(count, threads)), threads>>>(count, functor);
  check_cuda(cudaGetLastError(), "launching a kernel of perftest's own");
}

Nodes make_nodes(const Case& spec, int64_t count, const std::vector<Buffer>& stored) {
  Nodes nodes{spec.dim(), count, {1, 1, 1}, {}};
  std::copy(spec.modes.begin(), spec.modes.end(), nodes.modes);
  for (size_t axis = 0; axis < stored.size(); ++axis)
    nodes.stored[axis] = {stored[axis].get(), spec.precision};
  return nodes;
}

/// Complex doubles that a functor writes on the device, for the host to read.
class Results {
 public:
  Results(const Device& device, int64_t count)
      : device_(device), count_(count), buffer_(device.allocate(count * int64_t{sizeof(double2)})) {}

  [[nodiscard]] double2* data() const { return static_cast<double2*>(buffer_.get()); }

  [[nodiscard]] std::vector<std::complex<double>> download() const {
    std::vector<std::complex<double>> values(count_);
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
      input_(device.allocate(2 * spec.real_bytes() * input_count_)),
      output_(device.allocate(2 * spec.real_bytes() * output_count_)) {
  draw_data();
  sum_samples();
}

void Problem::draw_data() {
  for (int axis = 0; axis < spec_.dim(); ++axis) {
    points_.push_back(device_.allocate(spec_.real_bytes() * spec_.points));
    if (spec_.type == 3) frequencies_.push_back(device_.allocate(spec_.real_bytes() * spec_.points));
  }
  for_each(device_, spec_.points, DrawPoint{make_nodes(spec_, spec_.points, points_), spec_.layout});
  if (spec_.type == 3)
    for_each(device_, spec_.points, DrawFrequency{make_nodes(spec_, spec_.points, frequencies_)});
  for_each(device_, 2 * input_count_, DrawInput{{input_.get(), spec_.precision}});
}

void Problem::sum_samples() {
  Nodes sources = make_nodes(spec_, spec_.points, points_);
  Nodes targets = make_nodes(spec_, spec_.frequency_count(), frequencies_);
  if (spec_.type == 2) std::swap(sources, targets);

  // From 256 to 1024 samples, as the device can afford, and enough runs of sources to fill a GPU.
  const int64_t affordable_terms = device_.is_host() ? 2'000'000 : 5'000'000'000;
  const int64_t wanted = std::clamp<int64_t>(affordable_terms / sources.count, 256, 1024);
  const Samples samples{std::min(wanted, output_count_), output_count_};
  const int64_t run_length = std::max<int64_t>(256, ceil_div(sources.count * samples.count, 1 << 19));
  const int64_t sum_count = ceil_div(sources.count, run_length) * samples.count;

  const Results partial_sums(device_, sum_count);
  for_each(
      device_, sum_count,
      SumRun{sources, targets, {input_.get(), spec_.precision}, samples, run_length, partial_sums.data()});
  exact_.resize(samples.count);
  size_t index = 0;
  for (const std::complex<double>& sum : partial_sums.download()) exact_[index++ % exact_.size()] += sum;
}

void Problem::poison_output() const {
  device_.fill(output_.get(), 0xff, 2 * spec_.real_bytes() * output_count_);
}

double Problem::error() const {
  const Samples samples{static_cast<int64_t>(exact_.size()), output_count_};
  const Reals output{output_.get(), spec_.precision};
  const Results gathered(device_, samples.count);
  for_each(device_, samples.count, GatherSample{output, samples, gathered.data()});
  for_each(device_, 2 * output_count_, SpoilIfNotFinite{output, gathered.data()});

  const std::vector<std::complex<double>> values = gathered.download();
  double squared_error = 0, squared_norm = 0;
  for (size_t sample = 0; sample < values.size(); ++sample) {
    squared_error += std::norm(values[sample] - exact_[sample]);
    squared_norm += std::norm(exact_[sample]);
  }
  return std::isfinite(squared_error) ? std::sqrt(squared_error / squared_norm)
                                      : std::numeric_limits<double>::infinity();
}

}  // namespace perftest
