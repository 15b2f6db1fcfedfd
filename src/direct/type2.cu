// Each point sums the modes a patch at a time. The lanes of a warp share the patch, and each mixes one place.
#include "device/dispatch.hpp"
#include "direct/patch.hpp"
#include "direct/sum_terms.cuh"

namespace cunufft {
namespace {

template <class T, int Dim>
struct SumOverModes {
  PointsView points;
  Patches<Dim> patches;
  DirectBatch<T> batch;

  CUNUFFT_HOST_DEVICE Complex<T> operator()(int point, int transform, unsigned first) const {
    const Complex<T>* const modes = batch.in + transform * patches.mode_count();
    const Wave<T, Dim> wave(points.phases<Dim>(point));
#ifdef __CUDA_ARCH__
    __shared__ __align__(16) Complex<T> of_warps[term_warps][patch_size];
    auto& coefficients = of_warps[first];
#else
    Complex<T> coefficients[patch_size];
#endif
    Complex<T> total{};
    for (unsigned i = first; i < static_cast<unsigned>(patches.count()); i += term_warps) {
      const Patch patch = patches[static_cast<int>(i)];
      mix(coefficients, [&](int place) {
        const int64_t offset = patches.offset(patch, place);
        return offset >= 0 ? batch.signed_value(load(modes + offset)) : Complex<T>{};
      });
      Complex<T> sum{};
      CUNUFFT_UNROLL
      for (int row = 0; row < patch_rows; ++row) {
        Complex<T> in_row{};
        CUNUFFT_UNROLL
        for (int k = 0; k < patch_columns; ++k)
          in_row += coefficients[row * patch_columns + k] * wave.columns[k];
        sum += in_row * wave.rows[row];
      }
      total += sum * wave.at_centre(patch);
    }
    return batch.signed_value(total) * batch.scale;
  }

  template <class Mode>
  static CUNUFFT_HOST_DEVICE void mix(Complex<T> (&coefficients)[patch_size], Mode mode) {
#ifdef __CUDA_ARCH__
    const Complex<T> own = mode(lane_id());
    __syncwarp();
    coefficients[lane_id()] = mixed(lane_id(), [&](int place) { return from_lane(place, own); });
    __syncwarp();
#else
    for (int place = 0; place < patch_size; ++place) coefficients[place] = mixed(place, mode);
#endif
  }
};

}  // namespace

template <class T>
void direct_type2(const Executor& executor, const PointsView& points, const Modes& modes,
                  const DirectBatch<T>& batch) {
  with_dimension(modes.dim, [&](auto dim) {
    constexpr int Dim = decltype(dim)::value;
    sum_terms(executor, SumOverModes<T, Dim>{points, Patches<Dim>(modes), batch}, points.count,
              batch.transforms, batch.out);
  });
}

template void direct_type2(const Executor&, const PointsView&, const Modes&, const DirectBatch<float>&);
template void direct_type2(const Executor&, const PointsView&, const Modes&, const DirectBatch<double>&);

}  // namespace cunufft
