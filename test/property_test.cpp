// Seeded random shapes, options, point layouts and call sequences, against direct sums.
//
// CUNUFFT_TEST_CASES sets the number of cases, and CUNUFFT_TEST_SEED the first one's seed. To repeat a case,
// give its seed and a count of 1.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "support/dice.hpp"
#include "support/fixture.hpp"

namespace cunufft::test {
namespace {

int parts_on(Device device) { return device == Device::host ? 2 : 24; }

std::vector<Instance> each_part() {
  std::vector<Instance> instances;
  for (const Device device : both_devices) {
    for (int part = 0; part < parts_on(device); ++part) instances.push_back({.device = device, .part = part});
  }
  return instances;
}

uint64_t from_environment(const char* name, uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::stoull(text);
}

// Sizes come from short lists, since cuFFT takes milliseconds to plan a new one.
Case draw_shape(Dice& dice) {
  const std::array<std::vector<Modes>, 3> sizes = {
      {{{1}, {2}, {13}, {64}, {255}, {1009}, {3000}},
       {{1, 1}, {3, 2}, {16, 16}, {1, 150}, {97, 3}, {31, 48}, {50, 37}},
       {{2, 1, 3}, {8, 8, 8}, {5, 19, 7}, {40, 2, 6}, {3, 4, 33}, {15, 12, 13}}}};
  return {.type = dice.between(1, 3),
          .modes = dice.pick(sizes.at(dice.between(0, 2))),
          .precision = dice.pick<Precision>(both_precisions),
          .iflag = dice.between(-2, 1),
          .modeord = dice.between(0, 1),
          .ntransf = dice.pick<int>({1, 1, 1, 1, 2, 3, 5})};
}

Choices draw_choices(Dice& dice) {
  Choices choices = {.method = dice.pick<int>({0, 0, 1, 1, 2, 2, 3, 3, 3, 3, 4, CUNUFFT_METHOD_DIRECT}),
                     .sort = dice.between(0, 1),
                     .no_tensor_cores = dice.one_in(3) ? 1 : 0,
                     .subproblem = dice.pick<int>({1024, 1024, 0, 3, 100}),
                     .kerevalmeth = dice.one_in(5) ? 0 : 1,
                     .max_batch = dice.pick<int>({0, 0, 1, 2})};
  if (dice.one_in(3)) choices.upsampfac = dice.pick<double>({1.25, 1.5, 2});
  if (dice.one_in(8)) choices.width = dice.between(2, 16);
  if (dice.one_in(4)) choices.bins = {dice.between(-1, 9), dice.between(-1, 4), dice.between(-1, 2)};
  // The engines that can serve any problem.
  const bool has_grid = choices.method != CUNUFFT_METHOD_DIRECT;
  if (has_grid && (choices.method != 1 || choices.sort == 1) && dice.one_in(6))
    choices.sort_engine = CUNUFFT_SORT_THRUST;
  if (has_grid && dice.one_in(6)) choices.fft_engine = CUNUFFT_FFT_CUFFT;
  return choices;
}

Problem draw_problem(Case shape, Dice& dice) {
  shape.points = dice.one_in(6) ? dice.between(0, 40) : std::lround(dice.log_uniform(100, 1500));
  shape.targets = dice.one_in(6) ? dice.between(0, 40) : dice.between(100, 200);
  shape.layout = dice.one_in(2) ? Layout::uniform : static_cast<Layout>(dice.between(1, 6));
  if (shape.type == 3 && shape.layout == Layout::distant) shape.layout = Layout::uniform;
  shape.seed = dice.seed();
  return Problem(shape);
}

/// The promised error is a mean over many independent values. With only a few, as with a lone point or mode,
/// the worst case applies instead, and to the size that the outputs have on average: their sum may cancel by
/// chance.
double allowed_error(const Problem& problem, double promised) {
  const Case& shape = problem.shape;
  const bool spread_out = shape.layout != Layout::clustered && shape.layout != Layout::one_place &&
                          shape.layout != Layout::boundary;
  const int64_t modes = std::reduce(shape.modes.begin(), shape.modes.end(), int64_t{1}, std::multiplies{});
  const bool wide = std::min(modes, shape.frequencies()) >= 100;
  if (spread_out && wide && shape.points >= 100) return promised;
  const double typical = norm(problem.input) * std::sqrt(problem.sampled.size());
  return worst_case_factor * promised * std::max(1.0, typical / norm(problem.exact));
}

/// Takes one plan through a random sequence of calls.
std::string fault_in_case(Device device, cudaStream_t stream, uint64_t seed) {
  Dice dice(seed);
  const Case shape = draw_shape(dice);
  Choices choices = draw_choices(dice);
  if (dice.one_in(2)) choices.stream = stream;
  const double tol = dice.log_uniform(shape.single() ? 3e-7 : 3e-15, 1e-1);
  Plan plan(device, shape, tol, choices);
  do {
    const Problem problem = draw_problem(shape, dice);
    Arrays arrays(device, problem, choices.stream);
    if (dice.one_in(8) && (plan.setpts(-1, arrays.points()) == 0 || plan.execute(arrays) == 0)) {
      return "a negative count was accepted, or execute after it";
    }
    if (dice.one_in(8)) plan.setpts(arrays);  // Points that are never used.
    Outcome outcome = run(plan, arrays);
    if (outcome.failure.empty() && dice.one_in(4)) {
      if (plan.execute(arrays) != 0) return cunufft_last_error();
      outcome.output = arrays.output();
    }
    const double bound = allowed_error(problem, promised_error(problem, tol, choices, outcome.info));
    const std::string fault = fault_in(outcome, problem, bound);
    if (!fault.empty()) return fault + " | " + describe(tol, choices);
  } while (dice.one_in(4));
  return "";
}

CUNUFFT_SUITE(Property, each_part());

TEST_P(Property, RandomCasesMatchDirectSums) {
  const uint64_t count = from_environment("CUNUFFT_TEST_CASES", on_gpu() ? 5000 : 600);
  const uint64_t first_seed = from_environment("CUNUFFT_TEST_SEED", 1);
  const Stream stream(device());
  int done = 0;
  for (uint64_t index = GetParam().part; index < count; index += parts_on(device()), ++done) {
    const std::string fault = fault_in_case(device(), stream, first_seed + index);
    if (!fault.empty()) expect_none(format("CUNUFFT_TEST_SEED=%lu: ", first_seed + index) + fault);
  }
  if (done == 0) GTEST_SKIP() << "No case falls to this part";
  report(format("%d of %lu random cases", done, count));
}

}  // namespace
}  // namespace cunufft::test
