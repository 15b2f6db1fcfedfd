// Each target sums over the sources, in double whatever the plan's precision. Both sets are packed.
#include "direct/direct.hpp"
#include "direct/sum_terms.cuh"

namespace cunufft {
namespace {

template <class T>
struct SumOverSources {
  Coordinates sources, targets;
  DirectBatch<T> batch;

  CUNUFFT_HOST_DEVICE Complex<T> operator()(int target, int transform, unsigned first) const {
    double frequency[3];
    CUNUFFT_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      frequency[axis] = axis < sources.dim ? batch.sign * targets.at<double>(axis, target) : 0;
    Complex<double> total{};
    for (unsigned i = first; i < static_cast<unsigned>(sources.count); i += term_warps) {
      double angle = 0;
      CUNUFFT_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        if (axis < sources.dim) angle += frequency[axis] * static_cast<const double*>(sources.axes[axis])[i];
      }
      total += load(batch.in + int64_t{transform} * sources.count + i).template as<double>() * cis(angle);
    }
    return total.as<T>() * batch.scale;
  }
};

struct Pack {
  Coordinates from;
  double* to;

  CUNUFFT_HOST_DEVICE void operator()(int i, int axis) const {
    to[int64_t{axis} * from.count + i] = from(axis, i);
  }
};

}  // namespace

Coordinates packed(const Executor& executor, const Coordinates& coordinates, double* to) {
  for_each(executor, coordinates.count, coordinates.dim, Pack{coordinates, to});
  Coordinates copy{coordinates.dim, coordinates.count, true};
  for (int axis = 0; axis < copy.dim; ++axis) copy.axes[axis] = to + int64_t{axis} * copy.count;
  return copy;
}

template <class T>
void direct_type3(const Executor& executor, const Coordinates& sources, const Coordinates& targets,
                  const DirectBatch<T>& batch) {
  sum_terms(executor, SumOverSources<T>{sources, targets, batch}, targets.count, batch.transforms, batch.out);
}

template void direct_type3(const Executor&, const Coordinates&, const Coordinates&,
                           const DirectBatch<float>&);
template void direct_type3(const Executor&, const Coordinates&, const Coordinates&,
                           const DirectBatch<double>&);

}  // namespace cunufft
