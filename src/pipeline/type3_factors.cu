#include "device/launch.cuh"
#include "pipeline/type3_factors.hpp"

namespace cunufft {
namespace {

template <class T>
struct MakeFactor {
  Coordinates coordinates;
  FactorRule rule;
  Complex<T>* factors;

  CUNUFFT_HOST_DEVICE void operator()(int i, int) const {
    double angle = 0, spectrum = 1;
    CUNUFFT_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis >= coordinates.dim) break;
      const double x = coordinates(axis, i);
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
Buffer<std::byte> make_factors(const Executor& executor, const Coordinates& coordinates,
                               const uint32_t* order, const FactorRule& rule) {
  const auto as_factors = [](const Buffer<std::byte>& buffer) {
    return reinterpret_cast<Complex<T>*>(buffer.data());
  };
  Buffer<std::byte> factors(executor, coordinates.count * int64_t{sizeof(Complex<T>)});
  for_each(executor, coordinates.count, 1, MakeFactor<T>{coordinates, rule, as_factors(factors)});
  if (order == nullptr) return factors;
  Buffer<std::byte> ordered(executor, factors.bytes());
  for_each(executor, coordinates.count, 1, Reorder<T>{as_factors(factors), order, as_factors(ordered)});
  return ordered;
}

template Buffer<std::byte> make_factors<float>(const Executor&, const Coordinates&, const uint32_t*,
                                               const FactorRule&);
template Buffer<std::byte> make_factors<double>(const Executor&, const Coordinates&, const uint32_t*,
                                                const FactorRule&);

}  // namespace cunufft
