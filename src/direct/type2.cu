// Each point sums the modes a segment at a time, by Horner's rule.
#include "direct/segment.hpp"
#include "direct/sum_terms.cuh"

namespace cunufft {
namespace {

template <class T>
struct SumOverModes {
  PointsView points;
  Segments segments;
  DirectBatch<T> batch;

  CUNUFFT_HOST_DEVICE Complex<T> operator()(int point, int transform, unsigned first) const {
    const Wave<T> wave(points, point, segments.dim(), batch.sign);
    Complex<T> total{};
    for (unsigned i = first; i < static_cast<unsigned>(segments.count()); i += term_slices) {
      const Segment segment = segments[static_cast<int>(i)];
      const Complex<T>* const modes = batch.in + transform * segments.mode_count() + segment.offset;
      const Complex<T> sum = segment.length == segment_length ? horner(modes, segment_length, wave.step)
                                                              : horner(modes, segment.length, wave.step);
      total += sum * wave.at(segment.frequency);
    }
    return total * batch.scale;
  }

  static CUNUFFT_HOST_DEVICE Complex<T> horner(const Complex<T>* modes, int length, Complex<T> step) {
    Complex<T> sum{};
    CUNUFFT_UNROLL
    for (int k = segment_length - 1; k >= 0; --k) {
      const Complex<T> mode = k < length ? load(modes + k) : Complex<T>{};
      sum = {mode.re + sum.re * step.re - sum.im * step.im, mode.im + sum.re * step.im + sum.im * step.re};
    }
    return sum;
  }
};

}  // namespace

template <class T>
void direct_type2(const Executor& executor, const PointsView& points, const Modes& modes,
                  const DirectBatch<T>& batch) {
  sum_terms(executor, SumOverModes<T>{points, Segments(modes), batch}, points.count, batch.transforms,
            batch.out);
}

template void direct_type2(const Executor&, const PointsView&, const Modes&, const DirectBatch<float>&);
template void direct_type2(const Executor&, const PointsView&, const Modes&, const DirectBatch<double>&);

}  // namespace cunufft
