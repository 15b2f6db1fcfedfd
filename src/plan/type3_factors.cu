#include "device/launch.cuh"
#include "plan/type3_factors.hpp"

namespace cunufft {
namespace {

template <class T>
struct MakeFactor {
  Coordinates<T> coordinates;
  FactorRule rule;
  Complex<T>* factors;

  CUNUFFT_HOST_DEVICE void operator()(int i, int) const {
    double angle = 0, spectrum = 1;
    CUNUFFT_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis >= coordinates.dim) break;
      const double x = coordinates.at(axis, i);
      angle += rule.slope[axis] * (x - rule.origin[axis]);
      if (rule.deconvolves)
        spectrum *= rule.spectrum((x - rule.folding[axis].centre) * rule.folding[axis].scale);
    }
    store(factors + i, (cis(angle) * (1 / spectrum)).template as<T>());
  }
};

/// One random access a point, where making factors in this order would take one for each axis.
template <class T>
struct Reorder {
  const Complex<T>* from;
  const uint32_t* order;
  Complex<T>* to;

  CUNUFFT_HOST_DEVICE void operator()(int i, int) const { store(to + i, load(from + order[i])); }
};

}  // namespace

template <class T>
Buffer<Complex<T>> make_factors(const Executor& executor, const Coordinates<T>& coordinates,
                                const uint32_t* order, const FactorRule& rule) {
  Buffer<Complex<T>> factors(executor, coordinates.count);
  for_each(executor, coordinates.count, 1, MakeFactor<T>{coordinates, rule, factors.data()});
  if (order == nullptr) return factors;
  Buffer<Complex<T>> ordered(executor, coordinates.count);
  for_each(executor, coordinates.count, 1, Reorder<T>{factors.data(), order, ordered.data()});
  return ordered;
}

template Buffer<Complex<float>> make_factors(const Executor&, const Coordinates<float>&, const uint32_t*,
                                             const FactorRule&);
template Buffer<Complex<double>> make_factors(const Executor&, const Coordinates<double>&, const uint32_t*,
                                              const FactorRule&);

}  // namespace cunufft
