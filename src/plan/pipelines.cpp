#include "plan/pipelines.hpp"

#include <numbers>
#include <utility>

#include "direct/direct.hpp"

#include "plan/type3_factors.hpp"

namespace cunufft {
namespace {

/// A sum with no terms, or no outputs.
template <class T>
class Empty final : public Pipeline {
 public:
  explicit Empty(const Request<T>& request) : request_(request) {}

  void to_f(const void*, void* f, const Part& part) const override {
    const int64_t count = request_.f_before(part.first + part.count) - request_.f_before(part.first);
    request_.executor.zero(f, count * request_.f_element_bytes());
  }
  void to_c(const void*, void* c, const Part& part) const override {
    const int64_t count = request_.c_before(part.first + part.count) - request_.c_before(part.first);
    request_.executor.zero(c, count * request_.c_element_bytes());
  }
  int64_t bytes() const override { return 0; }

 private:
  const Request<T>& request_;
};

template <class T>
DirectBatch<T> direct_batch(const Request<T>& request, const void* in, void* out, const Part& part) {
  return {static_cast<const Complex<T>*>(in), static_cast<Complex<T>*>(out), part.count,
          request.sign_of(part), static_cast<T>(request.scale)};
}

template <class T>
class DirectSum final : public Pipeline {
 public:
  DirectSum(const Request<T>& request, const Settings& settings)
      : request_(request),
        points_(request.executor, request.points, with_widths(settings.points.forward), std::nullopt) {}

  void to_f(const void* c, void* f, const Part& part) const override {
    direct_type1(request_.executor, points_.view(), request_.modes(), direct_batch(request_, c, f, part));
  }
  void to_c(const void* f, void* c, const Part& part) const override {
    direct_type2(request_.executor, points_.view(), request_.modes(), direct_batch(request_, f, c, part));
  }
  int64_t bytes() const override { return points_.bytes(); }

 private:
  const Request<T>& request_;
  PointSet points_;
};

template <class T>
class DirectType3 final : public Pipeline {
 public:
  explicit DirectType3(const Request<T>& request)
      : request_(request),
        copies_(request.executor,
                request.points.dim * (int64_t{request.points.count} + request.targets.count)),
        sources_(packed(request.executor, request.points, copies_.data())),
        targets_(packed(request.executor, request.targets,
                        copies_.data() + int64_t{sources_.dim} * sources_.count)) {}

  void to_f(const void* c, void* f, const Part& part) const override {
    direct_type3(request_.executor, sources_, targets_, direct_batch(request_, c, f, part));
  }
  void to_c(const void* f, void* c, const Part& part) const override {
    direct_type3(request_.executor, targets_, sources_, direct_batch(request_, f, c, part));
  }
  int64_t bytes() const override { return copies_.bytes(); }

 private:
  const Request<T>& request_;
  Buffer<T> copies_;
  Coordinates<T> sources_, targets_;
};

/// The caller's array is the grid, and its first cell is at -pi.
template <class T>
class SpreadOnly final : public Pipeline {
  using V = Complex<T>;

 public:
  SpreadOnly(const Request<T>& request, const Leg& leg)
      : gridder_(request.executor, leg.forward, leg.adjoint, request.points,
                 {from_minus_pi, from_minus_pi, from_minus_pi}) {}

  void to_f(const void* c, void* f, const Part& part) const override {
    gridder_.spread(static_cast<const V*>(c), static_cast<V*>(f), part);
  }
  void to_c(const void* f, void* c, const Part& part) const override {
    gridder_.interpolate(static_cast<const V*>(f), static_cast<V*>(c), part);
  }
  int64_t bytes() const override { return gridder_.bytes(); }

 private:
  static constexpr AxisFold from_minus_pi{.shift = half_turn};
  Gridder<V> gridder_;
};

/// Types 1 and 2, with values of the type V.
template <class V>
class Gridded final : public Pipeline {
  using T = RealOf<V>;

 public:
  Gridded(const Request<T>& request, const Leg& leg, const FineGrid<T>& fine_grid)
      : request_(request),
        gridder_(request.executor, leg.forward, leg.adjoint, request.points),
        fine_grid_(fine_grid) {}

  void to_f(const void* c, void* f, const Part& part) const override {
    gridder_.spread(static_cast<const V*>(c), fine_grid_.template cells<V>(), part);
    fine_grid_.to_modes(f, part.count, request_.sign_of(part));
  }
  void to_c(const void* f, void* c, const Part& part) const override {
    fine_grid_.from_modes(f, part.count, request_.sign_of(part));
    gridder_.interpolate(fine_grid_.template cells<V>(), static_cast<V*>(c), part);
  }
  int64_t bytes() const override { return gridder_.bytes(); }

 private:
  const Request<T>& request_;
  Gridder<V> gridder_;
  const FineGrid<T>& fine_grid_;
};

/// See type3_factors.hpp.
template <class T>
class Type3 final : public Pipeline {
 public:
  Type3(const Request<T>& request, const Settings& settings, const FineGrid<T>& fine_grid)
      : Type3(request, settings, fine_grid, rules_of(request, settings)) {}

  void to_f(const void* c, void* f, const Part& part) const override {
    sources_.spread(static_cast<const Complex<T>*>(c), coarse_.data(), part);
    fine_grid_.from_modes(coarse_.data(), part.count, request_.sign_of(part));
    targets_.interpolate(fine_grid_.cells(), static_cast<Complex<T>*>(f), part);
  }
  void to_c(const void* f, void* c, const Part& part) const override {
    targets_.spread(static_cast<const Complex<T>*>(f), fine_grid_.cells(), part);
    fine_grid_.to_modes(coarse_.data(), part.count, request_.sign_of(part));
    sources_.interpolate(coarse_.data(), static_cast<Complex<T>*>(c), part);
  }
  int64_t bytes() const override { return sources_.bytes() + targets_.bytes() + coarse_.bytes(); }

 private:
  struct Rules {
    FactorRule source, target;
  };

  static Rules rules_of(const Request<T>& request, const Settings& settings) {
    using std::numbers::pi;
    Rules rules{{},
                {.deconvolves = true, .spectrum = fit_kernel<T>(settings.points.forward.kernel).spectrum}};
    for (int axis = 0; axis < request.problem.dim; ++axis) {
      const Interval &x = request.point_box[axis], &t = request.target_box[axis];
      // Cells further apart than the sources' radius gain nothing, and a radius may be zero.
      const double spacing =
          std::min(pi / settings.upsampling / t.radius(), x.radius() > 1e-290 ? x.radius() : 1);
      rules.source.folding[axis] = {x.centre(), 1.0 / settings.points.forward.grid[axis] / spacing, 0};
      rules.source.slope[axis] = request.sign * t.centre();
      rules.source.origin[axis] = x.centre();
      rules.target.folding[axis] = {t.centre(), spacing / (2 * pi), 0};
      rules.target.slope[axis] = request.sign * x.centre();
    }
    return rules;
  }

  Type3(const Request<T>& request, const Settings& settings, const FineGrid<T>& fine_grid, const Rules& rules)
      : request_(request),
        sources_(request.executor, settings.points.forward, settings.points.adjoint, request.points,
                 rules.source.folding),
        targets_(request.executor, settings.targets.forward, settings.targets.adjoint, request.targets,
                 rules.target.folding),
        coarse_(request.executor, volume(settings.points.forward.grid) * settings.batch),
        fine_grid_(fine_grid) {
    if (rules.source.slope != std::array<double, 3>{}) {
      sources_.set_factors(
          make_factors(request.executor, request.points, sources_.factor_order(), rules.source));
    }
    targets_.set_factors(
        make_factors(request.executor, request.targets, targets_.factor_order(), rules.target));
  }

  const Request<T>& request_;
  Gridder<Complex<T>> sources_, targets_;
  Buffer<Complex<T>> coarse_;
  const FineGrid<T>& fine_grid_;
};

template <class T>
std::unique_ptr<Pipeline> without_fine_grid(const Request<T>& request, const Settings& settings) {
  const Problem& problem = request.problem;
  if (problem.is_empty()) return std::make_unique<Empty<T>>(request);
  if (problem.forced.spread_only) return std::make_unique<SpreadOnly<T>>(request, settings.points);
  if (problem.type == 3) return std::make_unique<DirectType3<T>>(request);
  return std::make_unique<DirectSum<T>>(request, settings);
}

}  // namespace

template <class T>
std::unique_ptr<Pipeline> make_pipeline(const Request<T>& request, const Settings& settings,
                                        std::optional<FineGrid<T>>& fine_grid) {
  const Problem& problem = request.problem;
  if (settings.points.forward.method == Method::direct || problem.forced.spread_only) {
    fine_grid.reset();
    return without_fine_grid(request, settings);
  }
  // Coarse cell 0 is at the sources' centre, so the coarse cells are modes in FFT order.
  const GriddingSettings& fine = (problem.type == 3 ? settings.targets : settings.points).forward;
  const Modes modes =
      problem.type == 3 ? Modes{problem.dim, settings.points.forward.grid, true} : request.modes();
  const FineGridShape shape{
      modes,          fine.grid,        fine.kernel,
      settings.batch, settings.pruning, {request.scale, problem.kind == Kind::real && problem.type == 2}};
  if (!fine_grid || fine_grid->shape() != shape) fine_grid.emplace(request.executor, shape);
  if (problem.type == 3) return std::make_unique<Type3<T>>(request, settings, *fine_grid);
  if (problem.kind != Kind::complex)
    return std::make_unique<Gridded<T>>(request, settings.points, *fine_grid);
  return std::make_unique<Gridded<Complex<T>>>(request, settings.points, *fine_grid);
}

template std::unique_ptr<Pipeline> make_pipeline(const Request<float>&, const Settings&,
                                                 std::optional<FineGrid<float>>&);
template std::unique_ptr<Pipeline> make_pipeline(const Request<double>&, const Settings&,
                                                 std::optional<FineGrid<double>>&);

}  // namespace cunufft
