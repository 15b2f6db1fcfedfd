// Each of the 72 one-shot calls against direct sums.
#include <cufinufft.h>
#include <cunufft_one_shot.h>

#include <tuple>
#include <utility>

#include "support/fixture.hpp"

namespace cunufft::test {
namespace {

CUNUFFT_SUITE(OneShot, each_device());

/// Converts to whichever pointer a parameter is.
struct Address {
  const void* value;
  template <class T>
  operator T*() const {
    return static_cast<T*>(const_cast<void*>(value));
  }
};

/// Calls `function` with the arguments that the documentation gives its kind.
template <int type, bool many, class Function, size_t... axis>
int call(Function function, const Arrays& arrays, double tol, Address opts,
         std::index_sequence<axis...> /*axes*/) {
  const Case& shape = arrays.shape();
  const auto with = [&](auto... sizes) {
    const auto after = [&](auto... batch) {
      return function(batch..., shape.points, Address{arrays.points()[axis]}..., Address{arrays.c()},
                      shape.iflag, tol, sizes..., Address{arrays.f()}, opts);
    };
    if constexpr (many) {
      return after(shape.ntransf);
    } else {
      return after();
    }
  };
  if constexpr (type == 3) {
    return with(shape.targets, Address{arrays.targets()[axis]}...);
  } else {
    return with(shape.modes[axis]...);
  }
}

struct Entry {
  const char* name;
  int dim, type, ntransf;
  Precision precision;
  int (*call)(const Arrays& arrays, double tol, Address opts);
};

#define ENTRY(name, dim, type, ntransf, precision)                                                      \
  Entry {                                                                                               \
#name, dim, type, ntransf, Precision::precision, [](const Arrays& arrays, double tol, Address opts) { \
      return call<type, ((ntransf) > 1)>(name, arrays, tol, opts, std::make_index_sequence<dim>()); } \
  }
#define OF_KIND(prefix, dim, type)                              \
  ENTRY(prefix##dim##d##type, dim, type, 1, float64),           \
      ENTRY(prefix##dim##d##type##many, dim, type, 3, float64), \
      ENTRY(prefix##f##dim##d##type, dim, type, 1, float32),    \
      ENTRY(prefix##f##dim##d##type##many, dim, type, 3, float32)
#define OF_DIM(prefix, dim) OF_KIND(prefix, dim, 1), OF_KIND(prefix, dim, 2), OF_KIND(prefix, dim, 3)
#define ENTRIES(prefix) \
  std::array<Entry, 36> { OF_DIM(prefix, 1), OF_DIM(prefix, 2), OF_DIM(prefix, 3) }

template <class Options>
void expect_all_accurate(const std::array<Entry, 36>& entries, Options opts, Device device) {
  const std::array<Modes, 3> modes = {{{201}, {18, 13}, {7, 8, 5}}};
  opts.gpu_device_id = device == Device::host ? CUNUFFT_DEVICE_HOST : 0;
  opts.modeord = 1;
  for (const Entry& entry : entries) {
    const Problem problem({.type = entry.type,
                           .modes = modes.at(entry.dim - 1),
                           .precision = entry.precision,
                           .points = 300,
                           .targets = 200,
                           .iflag = entry.dim == 2 ? 1 : -1,
                           .modeord = 1,
                           .ntransf = entry.ntransf});
    const Arrays arrays(device, problem);
    const double tol = problem.shape.single() ? 1e-4 : 1e-9;
    ASSERT_EQ(entry.call(arrays, tol, {&opts}), 0) << entry.name << ": " << cunufft_last_error();
    EXPECT_LE(problem.error(arrays.output()), tol) << entry.name;
  }
}

TEST_P(OneShot, NativeCallsMatchDirectSums) {
  cunufft_opts opts;
  cunufft_default_opts(&opts);
  expect_all_accurate(ENTRIES(cunufft), opts, device());
}

TEST_P(OneShot, CufinufftCallsMatchDirectSums) {
  cufinufft_opts opts;
  cufinufft_default_opts(&opts);
  expect_all_accurate(ENTRIES(cufinufft), opts, device());
}

// The fixture then checks that the plan was freed.
TEST_P(OneShot, ReturnsTheFailureOfAnyStep) {
  const Problem problem({.modes = {16}, .points = 10});
  const Arrays arrays(device(), problem);
  const cunufft_opts opts = to_opts(device(), problem.shape);
  const Address x{arrays.points()[0]};
  EXPECT_TRUE(refused(cunufft1d1(10, x, arrays.c(), 1, 1e-6, 0, arrays.f(), &opts), CUNUFFT_ERR_SIZE));
  EXPECT_TRUE(
      refused(cunufft1d1(-3, x, arrays.c(), 1, 1e-6, 16, arrays.f(), &opts), CUNUFFT_ERR_POINT_COUNT, "-3"));
  EXPECT_TRUE(refused(cunufft1d1(10, x, arrays.c(), 1, 1e-6, 16, nullptr, &opts), CUNUFFT_ERR_ARGUMENT));
}

}  // namespace
}  // namespace cunufft::test
