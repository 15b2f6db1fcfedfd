#include "fft/fine_grid.hpp"

#include <algorithm>
#include <utility>

namespace cunufft {

template <class T>
FineGrid<T>::FineGrid(const Executor& executor, const FineGridShape& shape)
    : executor_(executor),
      shape_(shape),
      cells_(executor, volume(shape.cells) * shape.batch),
      deconvolution_(executor, shape.modes, shape.cells, fit_kernel<T>(shape.kernel).spectrum) {
  constexpr bool is_double = std::is_same_v<T, double>;
  const int dim = shape.modes.dim, last = dim - 1;
  if (shape.pruned) {
    Extents plane = shape.cells;
    const int length = std::exchange(plane[last], 1), slab = shape.modes[last].positive();
    const int64_t pitch = volume(plane);
    add_passes({1, {length, 1, 1}, pitch, 1, pitch, is_double}, {0});
    add_passes({last, plane, 1, pitch, slab, is_double}, {0, (length - slab) * pitch});
  } else {
    add_passes({dim, shape.cells, 1, volume(shape.cells), shape.batch, is_double}, {0});
  }
  int64_t work_bytes = 0;
  for (const Fft<T>& fft : ffts_) work_bytes = std::max(work_bytes, fft.work_bytes());
  work_area_ = Buffer<std::byte>(executor, work_bytes);
}

template <class T>
void FineGrid<T>::add_passes(const FftLayout& layout, std::initializer_list<int64_t> offsets) {
  const Fft<T>& fft = ffts_.emplace_back(executor_, layout);
  for (const int64_t offset : offsets) passes_.push_back({&fft, offset});
}

// Unpruned, one pass covers the whole batch. In a last, short batch it also transforms what the batch
// before left behind, which is cheaper than planning for both sizes.
template <class T>
void FineGrid<T>::transform(int batch, int sign, bool towards_modes) const {
  for (int grid = 0; grid < (shape_.pruned ? batch : 1); ++grid) {
    for (size_t i = 0; i < passes_.size(); ++i) {
      const Pass& pass = passes_[towards_modes ? i : passes_.size() - 1 - i];
      (*pass.fft)(cells() + grid * volume(shape_.cells) + pass.offset, sign, work_area_.data());
    }
  }
}

template <class T>
void FineGrid<T>::to_modes(Complex<T>* modes, int batch, int sign) const {
  transform(batch, sign, true);
  deconvolution_.grid_to_modes(cells(), modes, batch);
}

template <class T>
void FineGrid<T>::from_modes(const Complex<T>* modes, int batch, int sign) const {
  deconvolution_.modes_to_grid(modes, cells(), batch);
  transform(batch, sign, false);
}

template class FineGrid<float>;
template class FineGrid<double>;

}  // namespace cunufft
