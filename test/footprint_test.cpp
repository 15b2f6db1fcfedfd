// Points that leave much of their grid untouched, which is then neither cleared nor transformed.
#include "kernel/footprint.hpp"

#include <numbers>
#include <set>

#include "pipeline/gridder.hpp"
#include "pipeline/mode_stage.hpp"
#include "planner/planner.hpp"
#include "support/fixture.hpp"
#include "support/operator.hpp"
#include "support/settings.hpp"

namespace cunufft::test {
namespace {

/// Points on the surface of a ball, squeezed along each axis by its factor.
Points on_a_shell(int dim, int count, double radius, const std::array<double, 3>& factors) {
  Random random(dim);
  Points points(dim);
  for (int i = 0; i < count; ++i) {
    std::vector<double> direction = draw_uniform(dim, -1, 1, random);
    direction.resize(3);
    const double length = std::hypot(direction[0], direction[1], direction[2]);
    for (int axis = 0; axis < dim; ++axis)
      points[axis].push_back(radius * factors.at(axis) * direction[axis] / length);
  }
  return points;
}

TEST(GridFootprint, HoldsEveryCellWithinTheMarginsAndLittleMore) {
  const Extents cells = {120, 96, 140}, margins = {4, 7, 5};
  for (const double radius : {0.0, 0.3, 2.0, std::numbers::pi, 5.0}) {
    const Points points = on_a_shell(3, 400, radius, {1, 1, 0.7});
    Reach reach{};
    std::vector<Extents> firsts(points[0].size());
    for (size_t i = 0; i < firsts.size(); ++i) {
      const auto phase = [&](int axis) { return split(AxisFold{}(points[axis][i])); };
      reach.include<3>([&](int axis) { return phase(axis).high; });
      for (int axis = 0; axis < 3; ++axis)
        firsts[i].at(axis) = place<double>(phase(axis), cells.at(axis)).first;
    }

    const Footprint footprint(&reach, cells, margins);
    const auto holds = [&](const Extents& cell) {
      return footprint.distance(2, cell[2]) <= footprint.half_width(2, {cell[0], cell[1]});
    };
    for (const Extents& first : firsts) {
      for (int corner = 0; corner < 8; ++corner) {
        Extents cell;
        for (int axis = 0; axis < 3; ++axis) {
          const int step = (corner >> axis & 1) != 0 ? margins.at(axis) - 1 : 1 - margins.at(axis);
          cell.at(axis) = (first.at(axis) + step + cells.at(axis)) % cells.at(axis);
        }
        ASSERT_TRUE(holds(cell)) << "radius " << radius;
      }
    }
    // A ball that fits the period leaves its corners out.
    if (radius <= std::numbers::pi) {
      EXPECT_FALSE(holds({50, 40, 45})) << "radius " << radius;
    }
  }
}

class FootprintEveryKernel : public DeviceTest {
 protected:
  template <class T>
  void run_on(const Points& points, Kind kind) {
    const Instance& own = GetParam();
    const Executor executor{0};
    const StoredPoints stored(device(), own.precision, points, false);
    const cunufft::Problem asked = {
        .type = own.type,
        .dim = own.dim,
        .is_double = std::is_same_v<T, double>,
        .tol = 1,
        .transforms = 2,
        .modes = own.dim == 2 ? Extents{81, 60, 1} : Extents{40, 31, 30},
        .points = static_cast<int>(points[0].size()),
        .forced = {.upsampling = 2, .width = 5, .sorter = Sorter::bucket, .fft = FftEngine::line},
        .kind = kind};
    const cunufft::Modes modes{own.dim, asked.modes, false, kind};
    const bool is_real = kind != Kind::complex;
    Random random(1);
    const Values c = draw_values(2 * int64_t{asked.points}, own.precision, random),
                 f = draw_values(2 * volume(modes.stored()), own.precision, random);

    std::set<KernelKey> done;
    for (const Settings& settings : candidates(asked, executor.properties())) {
      if (!done.insert(kernel_of(settings.points.forward)).second) continue;
      const LegNumerics& leg = settings.numerics.points;
      const Gridder gridder(executor, settings.points, {own.dim, asked.points, asked.is_double, stored.axes});
      const ModeStage<T> stage(executor, {modes, leg.grid, leg.kernel, 2, Pruning::lines});
      for (const bool is_adjoint : {false, true}) {
        const BatchRange range{0, 2, is_adjoint};
        const auto result = [&](const Footprint& footprint) {
          const Vector at_points(device(), own.precision, is_real, c),
              at_modes(device(), own.precision, false, f);
          require(cudaMemset(stage.grid.cells(), 0xff, stage.grid.bytes()));  // NaN.
          if ((own.type == 1) == is_adjoint) {
            stage.from_modes(at_modes.data(), 2, 1, footprint);
            gridder.interpolate(stage.grid.cells(), at_points.data(), range);
            return at_points.read();
          }
          gridder.spread(at_points.data(), stage.grid.cells(), range, footprint);
          stage.to_modes(at_modes.data(), 2, 1, footprint);
          return at_modes.read();
        };
        const Footprint footprint = gridder.footprint(complex_cells(leg.grid, kind), range);
        ASSERT_FALSE(footprint.is_whole());
        EXPECT_LT(relative_error(result(footprint), result({})), asked.is_double ? 1e-14 : 1e-6)
            << describe(settings);
      }
    }
    EXPECT_GT(done.size(), 1);
  }
};
INSTANTIATE_TEST_SUITE_P(, FootprintEveryKernel, testing::ValuesIn([] {
                           std::vector<Instance> instances = each_kind({1, 2}, {Device::gpu});
                           std::erase_if(instances, [](const Instance& own) { return own.dim == 1; });
                           return instances;
                         }()),
                         testing::PrintToStringParamName());

TEST_P(FootprintEveryKernel, NeverReadsTheCellsOutsideIt) {
  const auto run = [&](double radius, const std::array<double, 3>& factors, Kind kind) {
    const Points points = on_a_shell(GetParam().dim, 250, radius, factors);
    GetParam().precision == Precision::float32 ? run_on<float>(points, kind) : run_on<double>(points, kind);
  };
  run(1.2, {1, 0.4, 1}, Kind::complex);
  run(std::numbers::pi, {1, 1, 1}, Kind::complex);
  run(0.9, {1, 1, 0.2}, Kind::real);
}

}  // namespace
}  // namespace cunufft::test
