#include "fft/fine_grid.hpp"

#include <algorithm>
#include <utility>

namespace cunufft {

template <class T>
FineGrid<T>::FineGrid(const Executor& executor, const FineGridShape& shape)
    : executor_(executor),
      shape_(shape),
      cells_(executor, volume(complex_cells(shape.cells, shape.modes.kind)) * shape.batch),
      deconvolution_(executor, shape.modes, complex_cells(shape.cells, shape.modes.kind), shape.kernel,
                     shape.weighting) {
  constexpr bool is_double = std::is_same_v<T, double>;
  const int dim = shape.modes.dim, last = dim - 1;
  if (shape.pruning == Pruning::lines) {
    for (int axis = 0; axis < dim; ++axis) lines_.emplace_back(executor, axis, grid()[axis]);
  } else if (shape.pruning == Pruning::slabs) {
    Extents plane = grid();
    const int length = std::exchange(plane[last], 1), slab = band(last).positive;
    const int64_t pitch = volume(plane);
    add_passes({1, {length, 1, 1}, pitch, 1, pitch, is_double}, {0});
    add_passes({last, plane, 1, pitch, slab, is_double}, {0, (length - slab) * pitch});
  } else {
    add_passes({dim, grid(), 1, volume(grid()), shape.batch, is_double}, {0});
  }
  int64_t work_bytes = 0;
  for (const Fft<T>& fft : ffts_) work_bytes = std::max(work_bytes, fft.work_bytes());
  work_area_ = Buffer<std::byte>(executor, work_bytes);
}

template <class T>
int64_t FineGrid<T>::bytes() const {
  int64_t total = cells_.bytes() + work_area_.bytes() + deconvolution_.bytes();
  for (const LineFft<T>& line : lines_) total += line.bytes();
  return total;
}

// A real grid's modes also draw on their mirror images, which along x fill most of its complex cells.
template <class T>
StoredBand FineGrid<T>::band(int axis) const {
  const Modes& modes = shape_.modes;
  if (modes.kind == Kind::complex)
    return StoredBand::wrapped(modes[axis].negative(), modes[axis].positive(), grid()[axis]);
  if (axis == 0) return StoredBand::whole(grid()[0]);
  return StoredBand::wrapped(modes.reach(axis), modes.reach(axis) + 1, grid()[axis]);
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
  for (int index = 0; index < (shape_.pruning == Pruning::slabs ? batch : 1); ++index) {
    for (size_t i = 0; i < passes_.size(); ++i) {
      const Pass& pass = passes_[towards_modes ? i : passes_.size() - 1 - i];
      (*pass.fft)(cells() + index * volume(grid()) + pass.offset, sign, work_area_.data());
    }
  }
}

template <class T>
BandedArray<T> FineGrid<T>::stage(int axes, const void* modes) const {
  BandedArray<T> array{cells()};
  for (int axis = 0; axis < 3; ++axis)
    array.bands[axis] = axis < axes ? StoredBand::whole(grid()[axis]) : band(axis);
  if (axes > 0 || shape_.modes.kind != Kind::complex) return array;

  for (StoredBand& own : array.bands) {
    own = shape_.modes.fft_order ? StoredBand::wrapped(own.negative, own.positive, own.count())
                                 : StoredBand::ascending(own.negative, own.positive);
  }
  array.data = static_cast<Complex<T>*>(const_cast<void*>(modes));
  if (shape_.kernel.width > 0 || shape_.weighting != Weighting{})
    array.factors = deconvolution_.map().factors;
  return array;
}

template <class T>
void FineGrid<T>::expand(const void* modes, int axes, int batch, int sign) const {
  for (int axis = 0; axis < axes; ++axis)
    lines_[axis](stage(axis, modes), stage(axis + 1, modes), batch, sign);
}

template <class T>
void FineGrid<T>::contract(void* modes, int axes, int batch, int sign) const {
  for (int axis = axes - 1; axis >= 0; --axis)
    lines_[axis](stage(axis + 1, modes), stage(axis, modes), batch, sign);
}

template <class T>
void FineGrid<T>::to_modes(void* modes, int batch, int sign) const {
  lines_.empty() ? transform(batch, sign, true) : contract(modes, shape_.modes.dim, batch, sign);
  if (lines_.empty() || shape_.modes.kind != Kind::complex)
    deconvolution_.grid_to_modes(cells(), modes, batch, sign);
}

template <class T>
void FineGrid<T>::from_modes(const void* modes, int batch, int sign) const {
  if (lines_.empty() || shape_.modes.kind != Kind::complex)
    deconvolution_.modes_to_grid(modes, cells(), batch, sign, lines_.empty());
  lines_.empty() ? transform(batch, sign, false) : expand(modes, shape_.modes.dim, batch, sign);
}

template <class T>
void FineGrid<T>::convolve(const Complex<T>* in, const T* spectrum, Complex<T>* out, int batch,
                           int sign) const {
  const int last = shape_.modes.dim - 1;
  expand(in, last, batch, sign);
  lines_[last](stage(last, in), stage(last, out), batch, sign, spectrum);
  contract(out, last, batch, -sign);
}

template class FineGrid<float>;
template class FineGrid<double>;

}  // namespace cunufft
