#include "support/operator.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace cunufft::test {
namespace {

std::vector<int> starts_of(const std::vector<int64_t>& counts) {
  std::vector<int> starts(counts.empty() ? 0 : counts.size() + 1);
  if (!counts.empty()) std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
  return starts;
}

/// Type 3's points and targets are off centre, so that both have phase factors.
Points draw(Case shape, int64_t count, const std::vector<int>& starts, bool are_targets) {
  shape.points = shape.type != 3 && are_targets ? 0 : starts.empty() ? count : starts.back();
  Random random(shape.seed + are_targets);
  Points points = draw_points(shape, random);
  for (int axis = 0; axis < shape.dim() && shape.type == 3; ++axis) {
    for (double& x : points[axis])
      x = static_cast<float>((x + 1) * (are_targets ? shape.modes[axis] / 6.0 : 1));
  }
  return points;
}

Values flattened(const Points& points, bool interleaved) {
  const size_t dim = points.size(), count = points[0].size();
  Values reals((dim + 1) * count, NAN);
  for (size_t axis = 0; axis < dim; ++axis) {
    for (size_t j = 0; j < count; ++j)
      reals[interleaved ? j * (dim + 1) + axis : axis * count + j] = points[axis][j];
  }
  return reals;
}

Values real_parts(Values values) {
  for (Complex& z : values) z = z.real();
  return values;
}

}  // namespace

std::string describe(const OperatorCase& drawn) {
  return format("%s kind=%d each=%d scale=%g interleaved=%d plan_adjoint=%d", describe(drawn.shape).c_str(),
                drawn.kind, !drawn.point_counts.empty(), drawn.scale, drawn.interleaved, drawn.plan_adjoint);
}

cunufft_opts to_opts(Device device, const OperatorCase& drawn, const Choices& choices) {
  cunufft_opts opts = to_opts(device, drawn.shape, choices);
  opts.kind = drawn.kind;
  opts.scale = drawn.scale;
  opts.point_stride = opts.target_stride = drawn.interleaved ? drawn.shape.dim() + 1 : 0;
  opts.plan_adjoint = drawn.plan_adjoint;
  return opts;
}

Vector::Vector(Device device, Precision precision, bool is_real, const Values& values)
    : device_(device),
      precision_(precision),
      is_real_(is_real),
      bytes_(std::ssize(values) * (is_real ? 4 : 8) * (precision == Precision::float32 ? 1 : 2)),
      memory_(device, bytes_ + 2 * guard) {
  std::vector<double> reals;
  for (const Complex z : values) {
    reals.push_back(z.real());
    if (!is_real) reals.push_back(z.imag());
  }
  memory_.fill(0, bytes_ + 2 * guard, poison);
  memory_.write(guard, pack(reals.data(), reals.size(), precision));
}

Values Vector::read() const {
  if (device_ == Device::gpu) require(cudaDeviceSynchronize());
  for (const int64_t offset : {int64_t{0}, guard + bytes_}) {
    if (memory_.read(offset, guard) != Bytes(guard, poison))
      throw std::runtime_error("a guard was overwritten");
  }
  const Bytes bytes = memory_.read(guard, bytes_);
  if (!is_real_) return unpack(bytes, precision_);
  const auto reals = [&]<class T>(const T* first) {
    const size_t count = bytes.size() / sizeof(T);
    return Values(first, first + count);
  };
  return precision_ == Precision::float32 ? reals(reinterpret_cast<const float*>(bytes.data()))
                                          : reals(reinterpret_cast<const double*>(bytes.data()));
}

StoredPoints::StoredPoints(Device device, Precision precision, const Points& points, bool interleaved)
    : reals(device, precision, true, flattened(points, interleaved)) {
  for (size_t axis = 0; axis < points.size(); ++axis)
    axes[axis] = reals.data() +
                 axis * (interleaved ? 1 : points[0].size()) * (precision == Precision::float32 ? 4 : 8);
}

double dot(const Values& a, const Values& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0L, std::plus(),
                            [](Complex x, Complex y) { return (std::conj(x) * y).real(); });
}

Operator::Operator(Device device, const OperatorCase& drawn)
    : device(device),
      drawn(drawn),
      point_starts(starts_of(drawn.point_counts)),
      target_starts(starts_of(drawn.target_counts)),
      points(draw(drawn.shape, drawn.shape.points, point_starts, false)),
      targets(draw(drawn.shape, drawn.shape.targets, target_starts, true)),
      stored_points(device, drawn.shape.precision, points, drawn.interleaved),
      stored_targets(device, drawn.shape.precision, targets, drawn.interleaved) {
  const Case& shape = drawn.shape;
  int64_t f_count = shape.ntransf;
  for (int axis = 0; axis < shape.dim(); ++axis) f_count *= std::ssize(frequencies(axis));
  if (shape.type == 3) f_count = target_starts.empty() ? shape.ntransf * shape.targets : target_starts.back();
  Random random(shape.seed + 2);
  c = draw_values(point_starts.empty() ? shape.ntransf * shape.points : point_starts.back(), shape.precision,
                  random);
  f = draw_values(f_count, shape.precision, random);
  if (drawn.kind != CUNUFFT_KIND_COMPLEX) c = real_parts(c);
  if (is_trigonometric()) f = real_parts(f);
  exact_f = sum(c, true);
  exact_c = sum(f, false);
}

std::vector<double> Operator::frequencies(int axis) const {
  const int64_t count = drawn.shape.modes[axis];
  const bool is_half = drawn.kind == CUNUFFT_KIND_REAL && axis == 0;
  std::vector<double> all(is_half ? count / 2 + 1 : count);
  std::iota(all.begin(), all.end(),
            is_half || is_trigonometric() ? drawn.kind == CUNUFFT_KIND_SINE : -(count / 2));
  if (drawn.shape.modeord == 1 && all[0] < 0) std::ranges::rotate(all, all.begin() + count / 2);
  return all;
}

Values Operator::sum(const Values& input, bool to_f) const {
  const Case& shape = drawn.shape;
  const double sign = (shape.iflag >= 0) == (to_f != (shape.type == 2)) ? 1 : -1;
  const auto wave = [&](long double angle) -> Complex {
    const double cosine = std::cos(angle), sine = std::sin(angle);
    return drawn.kind == CUNUFFT_KIND_COSINE ? cosine
           : drawn.kind == CUNUFFT_KIND_SINE ? sine
                                             : Complex(cosine, sign * sine);
  };
  // One point's terms with all of a transform's modes or targets.
  const auto terms = [&](int64_t j, int64_t first_target, int64_t end_target) {
    Values row(shape.type == 3 ? end_target - first_target : 1, drawn.scale == 0 ? 1 : drawn.scale);
    for (int axis = 0; axis < shape.dim(); ++axis) {
      const long double x = points[axis][j];
      if (shape.type == 3) {
        for (size_t k = 0; k < row.size(); ++k) row[k] *= wave(x * targets[axis][first_target + k]);
        continue;
      }
      Values longer;
      for (const double k : frequencies(axis)) {
        const bool is_doubled = drawn.kind == CUNUFFT_KIND_REAL && shape.type == 2 && axis == 0 && k != 0 &&
                                2 * k != shape.modes[0];
        const Complex factor = wave(k * x) * (is_doubled ? 2.0 : 1.0);
        for (const Complex z : row) longer.push_back(z * factor);
      }
      row = longer;
    }
    return row;
  };

  Values output(to_f ? f.size() : c.size());
  const bool shares = point_starts.empty();
  for (int64_t t = 0, at_c = 0; t < shape.ntransf; ++t) {
    const int64_t at_f = target_starts.empty() ? t * std::ssize(f) / shape.ntransf : target_starts[t];
    for (int64_t j = shares ? 0 : at_c; j < (shares ? shape.points : point_starts[t + 1]); ++j, ++at_c) {
      const Values row =
          target_starts.empty() ? terms(j, 0, shape.targets) : terms(j, at_f, target_starts[t + 1]);
      for (size_t k = 0; k < row.size(); ++k)
        output[to_f ? at_f + k : at_c] += row[k] * input[to_f ? at_c : at_f + k];
    }
  }
  return drawn.kind != CUNUFFT_KIND_COMPLEX && !to_f ? real_parts(output) : output;
}

Vector Operator::c_vector(const Values& values) const {
  return {device, drawn.shape.precision, drawn.kind != CUNUFFT_KIND_COMPLEX, values};
}

Vector Operator::f_vector(const Values& values) const {
  return {device, drawn.shape.precision, is_trigonometric(), values};
}

int Operator::setpts(Plan& plan) const {
  if (point_starts.empty())
    return plan.setpts(drawn.shape.points, stored_points.axes, drawn.shape.targets, stored_targets.axes);
  return plan.setpts_each(drawn.point_counts.data(), stored_points.axes, drawn.target_counts.data(),
                          stored_targets.axes);
}

std::string Operator::fault_in(const std::function<void(void*, void*, bool)>& execute, double bound,
                               double rounding) const {
  Vector c_in = c_vector(c), f_in = f_vector(f), c_out = c_vector(c), f_out = f_vector(f);
  c_out.poison_all();
  f_out.poison_all();
  // Each direction must leave the plan fit for the other.
  for (int round = 0; round < 2; ++round) {
    execute(c_in.data(), f_out.data(), drawn.shape.type == 2);
    execute(c_out.data(), f_in.data(), drawn.shape.type != 2);
  }
  const Values new_c = c_out.read(), new_f = f_out.read();
  const auto is_near = [&](const Values& got, const Values& exact) {
    return got == exact || relative_error(got, exact) <= bound;
  };
  const double gap = std::abs(dot(new_f, f) - dot(c, new_c));
  // Rounding errors are random, so their part in the inner product is that of one typical term.
  const double typical = norm(new_f) * norm(f) / std::sqrt(std::max<size_t>(f.size(), 1));
  if (c_in.read() != c || f_in.read() != f) return "an input has changed | " + describe(drawn);
  if (is_near(new_f, exact_f) && is_near(new_c, exact_c) && gap <= rounding * typical) return "";
  return format("errors of f %.2e and c %.2e, bound %.2e; adjoint to %.2e, bound %.2e | %s",
                relative_error(new_f, exact_f), relative_error(new_c, exact_c), bound, gap / typical,
                rounding, describe(drawn).c_str());
}

std::string Operator::fault_in_plan(double tol, const Choices& choices) const {
  Plan plan(drawn.shape, tol, to_opts(device, drawn, choices));
  int status = plan.status() != CUNUFFT_SUCCESS ? plan.status() : setpts(plan);
  // A small upsampling magnifies rounding, up to a good part of tol. Without plan_adjoint, so may the
  // products.
  const bool is_fine = drawn.plan_adjoint != 0 || plan.info().tensor_cores == 0 || !drawn.shape.single();
  const double rounding = choices.upsampfac == 2 && is_fine ? (drawn.shape.single() ? 2e-5 : 2e-14) : 4 * tol;
  const std::string fault = fault_in(
      [&](void* c, void* f, bool is_adjoint) {
        if (status == CUNUFFT_SUCCESS) status = is_adjoint ? plan.execute_adjoint(c, f) : plan.execute(c, f);
      },
      tol, rounding);
  if (status != CUNUFFT_SUCCESS)
    return format("status %d: %s | %s", status, cunufft_last_error(), describe(drawn).c_str());
  return fault.empty() ? "" : fault + " | " + describe(tol, choices) + " | " + describe(plan.info());
}

}  // namespace cunufft::test
