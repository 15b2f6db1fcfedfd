#include "plan/pipelines.hpp"

#include <numbers>
#include <utility>

#include "direct/direct.hpp"
#include "plan/gridder.hpp"
#include "plan/type3_factors.hpp"

namespace cunufft {
namespace {

template <class T>
Modes modes_of(const Request<T>& request) {
  return {request.problem.dim, request.problem.modes, request.fft_order};
}

/// A sum with no terms, or no outputs.
template <class T>
class Empty final : public Pipeline<T> {
 public:
  explicit Empty(const Request<T>& request)
      : executor_(request.executor),
        outputs_(request.problem.type == 1 ? volume(request.problem.modes) : request.problem.targets) {}

  void run(const Complex<T>*, Complex<T>* out, int batch) const override {
    executor_.zero(out, outputs_ * batch * sizeof(Complex<T>));
  }
  int64_t bytes() const override { return 0; }

 private:
  const Executor& executor_;
  int64_t outputs_;
};

template <class T>
class DirectSum final : public Pipeline<T> {
 public:
  DirectSum(const Request<T>& request, const Settings& settings)
      : executor_(request.executor),
        sum_(request.problem.type == 1 ? direct_type1<T> : direct_type2<T>),
        modes_(modes_of(request)),
        sign_(request.sign),
        points_(executor_, request.points, with_widths(settings.gridding), std::nullopt) {}

  void run(const Complex<T>* in, Complex<T>* out, int batch) const override {
    sum_(executor_, points_.view(), modes_, {in, out, batch, sign_});
  }
  int64_t bytes() const override { return points_.bytes(); }

 private:
  const Executor& executor_;
  decltype(&direct_type1<T>) sum_;
  Modes modes_;
  int sign_;
  PointSet points_;
};

template <class T>
class DirectType3 final : public Pipeline<T> {
 public:
  explicit DirectType3(const Request<T>& request)
      : executor_(request.executor),
        sign_(request.sign),
        sources_(request.points),
        targets_(request.targets),
        copies_(executor_, sources_.dim * (int64_t{sources_.count} + targets_.count)) {
    T* next = copies_.data();
    for (Coordinates<T>* set : {&sources_, &targets_}) {
      for (int axis = 0; axis < set->dim; ++axis, next += set->count) {
        executor_.copy(next, std::exchange(set->axes[axis], next), set->count * sizeof(T));
      }
    }
  }

  void run(const Complex<T>* in, Complex<T>* out, int batch) const override {
    direct_type3<T>(executor_, sources_, targets_, {in, out, batch, sign_});
  }
  int64_t bytes() const override { return copies_.bytes(); }

 private:
  const Executor& executor_;
  int sign_;
  Coordinates<T> sources_, targets_;
  Buffer<T> copies_;
};

/// The caller's array is the grid, and its first cell is at -pi.
template <class T>
class SpreadOnly final : public Pipeline<T> {
 public:
  SpreadOnly(const Request<T>& request, const Settings& settings)
      : spreads_(request.problem.type == 1),
        gridder_(request.executor, settings.gridding, request.points,
                 {from_minus_pi, from_minus_pi, from_minus_pi}) {}

  void run(const Complex<T>* in, Complex<T>* out, int batch) const override {
    spreads_ ? gridder_.spread(in, out, batch) : gridder_.interpolate(in, out, batch);
  }
  int64_t bytes() const override { return gridder_.bytes(); }

 private:
  static constexpr AxisFold from_minus_pi{.shift = half_turn};
  bool spreads_;
  Gridder<T> gridder_;
};

/// Types 1 and 2.
template <class T>
class Gridded final : public Pipeline<T> {
 public:
  Gridded(const Request<T>& request, const Settings& settings, const FineGrid<T>& fine_grid)
      : spreads_(request.problem.type == 1),
        sign_(request.sign),
        gridder_(request.executor, settings.gridding, request.points),
        fine_grid_(fine_grid) {}

  void run(const Complex<T>* in, Complex<T>* out, int batch) const override {
    if (spreads_) {
      gridder_.spread(in, fine_grid_.cells(), batch);
      fine_grid_.to_modes(out, batch, sign_);
    } else {
      fine_grid_.from_modes(in, batch, sign_);
      gridder_.interpolate(fine_grid_.cells(), out, batch);
    }
  }
  int64_t bytes() const override { return gridder_.bytes(); }

 private:
  bool spreads_;
  int sign_;
  Gridder<T> gridder_;
  const FineGrid<T>& fine_grid_;
};

/// See type3_factors.hpp.
template <class T>
class Type3 final : public Pipeline<T> {
 public:
  Type3(const Request<T>& request, const Settings& settings, const FineGrid<T>& fine_grid)
      : Type3(request, settings, fine_grid, rules_of(request, settings)) {}

  void run(const Complex<T>* in, Complex<T>* out, int batch) const override {
    sources_.spread(in, coarse_.data(), batch);
    fine_grid_.from_modes(coarse_.data(), batch, sign_);
    targets_.interpolate(fine_grid_.cells(), out, batch);
  }
  int64_t bytes() const override { return sources_.bytes() + targets_.bytes() + coarse_.bytes(); }

 private:
  struct Rules {
    FactorRule source, target;
  };

  static Rules rules_of(const Request<T>& request, const Settings& settings) {
    using std::numbers::pi;
    Rules rules{{}, {.deconvolves = true, .spectrum = fit_kernel<T>(settings.gridding.kernel).spectrum}};
    for (int axis = 0; axis < request.problem.dim; ++axis) {
      const Interval &x = request.point_box[axis], &t = request.target_box[axis];
      // Cells further apart than the sources' radius gain nothing, and a radius may be zero.
      const double spacing =
          std::min(pi / settings.upsampling / t.radius(), x.radius() > 1e-290 ? x.radius() : 1);
      rules.source.folding[axis] = {x.centre(), 1.0 / settings.gridding.grid[axis] / spacing, 0};
      rules.source.slope[axis] = request.sign * t.centre();
      rules.source.origin[axis] = x.centre();
      rules.target.folding[axis] = {t.centre(), spacing / (2 * pi), 0};
      rules.target.slope[axis] = request.sign * x.centre();
    }
    return rules;
  }

  Type3(const Request<T>& request, const Settings& settings, const FineGrid<T>& fine_grid, const Rules& rules)
      : sign_(request.sign),
        sources_(request.executor, settings.gridding, request.points, rules.source.folding),
        targets_(request.executor, settings.inner, request.targets, rules.target.folding),
        coarse_(request.executor, volume(settings.gridding.grid) * settings.batch),
        fine_grid_(fine_grid) {
    if (rules.source.slope != std::array<double, 3>{}) {
      sources_.set_factors(
          make_factors(request.executor, request.points, sources_.factor_order(), rules.source));
    }
    targets_.set_factors(
        make_factors(request.executor, request.targets, targets_.factor_order(), rules.target));
  }

  int sign_;
  Gridder<T> sources_, targets_;
  Buffer<Complex<T>> coarse_;
  const FineGrid<T>& fine_grid_;
};

template <class T>
std::unique_ptr<Pipeline<T>> without_fine_grid(const Request<T>& request, const Settings& settings) {
  const Problem& problem = request.problem;
  if (problem.is_empty()) return std::make_unique<Empty<T>>(request);
  if (problem.forced.spread_only) return std::make_unique<SpreadOnly<T>>(request, settings);
  if (problem.type == 3) return std::make_unique<DirectType3<T>>(request);
  return std::make_unique<DirectSum<T>>(request, settings);
}

}  // namespace

template <class T>
std::unique_ptr<Pipeline<T>> make_pipeline(const Request<T>& request, const Settings& settings,
                                           std::optional<FineGrid<T>>& fine_grid) {
  const Problem& problem = request.problem;
  if (settings.gridding.method == Method::direct || problem.forced.spread_only) {
    fine_grid.reset();
    return without_fine_grid(request, settings);
  }
  // Coarse cell 0 is at the sources' centre, so the coarse cells are modes in FFT order.
  const GriddingSettings& fine = problem.type == 3 ? settings.inner : settings.gridding;
  const Modes modes =
      problem.type == 3 ? Modes{problem.dim, settings.gridding.grid, true} : modes_of(request);
  const FineGridShape shape{modes, fine.grid, fine.kernel, settings.batch, settings.pruned};
  if (!fine_grid || fine_grid->shape() != shape) fine_grid.emplace(request.executor, shape);
  if (problem.type == 3) return std::make_unique<Type3<T>>(request, settings, *fine_grid);
  return std::make_unique<Gridded<T>>(request, settings, *fine_grid);
}

template std::unique_ptr<Pipeline<float>> make_pipeline(const Request<float>&, const Settings&,
                                                        std::optional<FineGrid<float>>&);
template std::unique_ptr<Pipeline<double>> make_pipeline(const Request<double>&, const Settings&,
                                                         std::optional<FineGrid<double>>&);

}  // namespace cunufft
