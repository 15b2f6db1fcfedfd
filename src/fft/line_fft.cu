// With a line of R S cells, w = exp(-2 pi i / (R S)), and a thread for each j < S and then for each k < R,
//
//   Y[k][j] = w^(j k) DFT_R(x[j + S r])[k]        X[k + R q] = DFT_S(Y[k][j])[q].
//
// Y is in shared memory. A thread ends with just the cells that it would start with were R and S swapped, so
// a convolution turns back in registers. The other sign conjugates the input and the output.
#include "device/launch.cuh"
#include "device/warp.cuh"
#include "fft/line_fft.hpp"
#include "fft/small_dft.hpp"

namespace cunufft {
namespace {

constexpr int max_threads = 256;

template <class T>
struct TabulateTwiddles {
  int rows, columns;
  Complex<T>* twiddles;

  CUNUFFT_HOST_DEVICE void operator()(int j, int k) const {
    store(twiddles + k * columns + j, cispi(-2.0 * j * k / (rows * columns)).as<T>());
  }
};

/// An array as a pass sees it: along its axis, and then along the other two.
template <class T>
struct Side {
  Complex<T>* data;
  StoredBand bands[3];
  const T* factors[3];
  int pitches[3];
  int64_t volume = 1;
  T imaginary_sign;

  Side(const BandedArray<T>& array, int axis, int sign) : data(array.data), imaginary_sign(-sign) {
    for (int i = 0; i < 3; ++i) {
      const int place = i == axis ? 0 : i + (i < axis);
      bands[place] = array.bands[i];
      factors[place] = array.factors[i];
      pitches[place] = static_cast<int>(volume);
      volume *= array.bands[i].size;
    }
  }
};

/// One thread's part in one step.
template <class T>
struct Task {
  int lane, frequencies[2], transform;
  Complex<T>* exchange;  ///< Y.

  constexpr int offset(const Side<T>& side) const {
    return side.bands[1].index(frequencies[0]) * side.pitches[1] +
           side.bands[2].index(frequencies[1]) * side.pitches[2];
  }
};

enum Step { first_step, turning_step, last_step };

template <class T>
struct Pass {
  Side<T> from, to;
  const Complex<T>* twiddles;
  const T* spectrum;
  Divisor radices[2];
  Divisor lines_in_block = Divisor(), first_count = Divisor(), transforms = Divisor();
  int lines = 0;
  bool lines_are_adjacent = false;  ///< Rather than a line's cells. Threads are dealt to match.

  constexpr int length() const { return radices[0].value() * radices[1].value(); }

  // These pitches keep shared memory free of bank conflicts, for both ways to deal threads.
  constexpr int row_pitch() const { return radices[1].value() + 1; }
  constexpr int line_pitch() const { return radices[0].value() * row_pitch() + 2; }

  template <Step step>
  __device__ __forceinline__ void run(int block, int thread, Complex<T>* shared) const {
    const int own = step == first_step || (step == last_step && spectrum != nullptr) ? 0 : 1;
    const Divisor lanes = own == 0 ? radices[1] : radices[0];
    const int line = lines_are_adjacent ? lines_in_block.remainder(thread) : lanes.quotient(thread);
    const int lane = lines_are_adjacent ? lines_in_block.quotient(thread) : lanes.remainder(thread);
    const int index = block * lines_in_block.value() + line;
    if (lane >= lanes.value() || line >= lines_in_block.value() || index >= lines) return;

    // Transforms come before the last axis, so that they meet a part of the spectrum while it is in L2.
    const int rest = first_count.quotient(index);
    const Task<T> task{lane,
                       {from.bands[1].frequency(first_count.remainder(index), first_count.value()),
                        from.bands[2].frequency(transforms.quotient(rest), from.bands[2].count())},
                       transforms.remainder(rest),
                       shared + line * line_pitch()};
    run_radix<step>(own == 0 ? radices[0].value() : radices[1].value(), task, LineRadices{});
  }

 private:
  template <Step step, int... N>
  __device__ __forceinline__ void run_radix(int radix, const Task<T>& task,
                                            std::integer_sequence<int, N...>) const {
    if constexpr (step == first_step) {
      ((radix == N && (begin<N>(task), true)) || ...);
    } else if constexpr (step == turning_step) {
      ((radix == N && (turn<N>(task), true)) || ...);
    } else {
      ((radix == N && (end<N>(task), true)) || ...);
    }
  }

  /// Reads or writes those of the cells lane, lane + step, ... that the side has.
  template <bool reads, int N>
  __device__ __forceinline__ void move(const Side<T>& side, const Task<T>& task, int step,
                                       Complex<T> (&v)[N]) const {
    const StoredBand band = side.bands[0];
    Complex<T>* const line = opaque(side.data + task.transform * side.volume + task.offset(side));
    const unsigned stride = step * side.pitches[0], low = (task.lane + band.zero_at) * side.pitches[0],
                   high = (task.lane - length() + band.wrap) * side.pitches[0];
    const int low_end = band.positive - task.lane, high_start = length() - band.negative - task.lane;
    CUNUFFT_UNROLL
    for (int r = 0; r < N; ++r) {
      const bool is_low = r * step < low_end, is_held = is_low || r * step >= high_start;
      Complex<T>* const cell = line + ((is_low ? low : high) + r * stride);
      if constexpr (reads) {
        v[r] = is_held ? load(cell) : Complex<T>{};
      } else if (is_held) {
        store(cell, v[r]);
      }
    }
  }

  template <int N>
  __device__ __forceinline__ void weigh(const Side<T>& side, const Task<T>& task, int step,
                                        Complex<T> (&v)[N]) const {
    CUNUFFT_UNROLL
    for (Complex<T>& z : v) z.im *= side.imaginary_sign;
    if (side.factors[0] == nullptr) return;
    const T of_line =
        side.factors[1][std::abs(task.frequencies[0])] * side.factors[2][std::abs(task.frequencies[1])];
    const int reach = side.bands[0].negative;
    CUNUFFT_UNROLL
    for (int r = 0; r < N; ++r) {
      const int cell = task.lane + r * step, distance = r < N / 2 ? cell : length() - cell;
      v[r] = v[r] * (of_line * side.factors[0][static_cast<unsigned>(distance < reach ? distance : reach)]);
    }
  }

  template <int R>
  __device__ __forceinline__ void begin(const Task<T>& task) const {
    const int step = radices[1].value();
    Complex<T> v[R];
    move<true>(from, task, step, v);
    weigh(from, task, step, v);
    small_dft(v);
    const Complex<T>* const own_twiddles = twiddles + task.lane;
    CUNUFFT_UNROLL
    for (int k = 0; k < R; ++k)
      store(task.exchange + k * row_pitch() + task.lane,
            k == 0 ? v[k] : v[k] * load(own_twiddles + k * step));
  }

  template <int S>
  __device__ __forceinline__ void turn(const Task<T>& task) const {
    Complex<T> v[S];
    Complex<T>* const row = task.exchange + task.lane * row_pitch();
    const T* const weights = spectrum + task.offset(to) + task.lane * to.pitches[0];
    CUNUFFT_UNROLL
    for (int j = 0; j < S; ++j) v[j] = load(row + j);
    small_dft(v);
    CUNUFFT_UNROLL
    for (int q = 0; q < S; ++q) v[q] = conj(v[q]) * weights[q * radices[0].value() * to.pitches[0]];
    small_dft(v);
    CUNUFFT_UNROLL
    for (int j = 0; j < S; ++j) store(row + j, j == 0 ? v[j] : v[j] * load(twiddles + task.lane * S + j));
  }

  template <int N>
  __device__ __forceinline__ void end(const Task<T>& task) const {
    const bool has_turned = spectrum != nullptr;
    Complex<T> v[N];
    const Complex<T>* const own = task.exchange + task.lane * (has_turned ? 1 : row_pitch());
    CUNUFFT_UNROLL
    for (int j = 0; j < N; ++j) v[j] = load(own + j * (has_turned ? row_pitch() : 1));
    small_dft(v);
    const int step = has_turned ? radices[1].value() : radices[0].value();
    weigh(to, task, step, v);
    move<false>(to, task, step, v);
  }
};

template <class T>
__global__ __launch_bounds__(max_threads) void line_fft_kernel(const __grid_constant__ Pass<T> pass) {
  const auto block = static_cast<int>(blockIdx.x), thread = static_cast<int>(threadIdx.x);
  auto* const shared = shared_memory<Complex<T>>();
  pass.template run<first_step>(block, thread, shared);
  __syncthreads();
  if (pass.spectrum != nullptr) {
    pass.template run<turning_step>(block, thread, shared);
    __syncthreads();
  }
  pass.template run<last_step>(block, thread, shared);
}

}  // namespace

template <class T>
LineFft<T>::LineFft(const Executor& executor, int axis, int length)
    : executor_(executor),
      axis_(axis),
      radices_(radices_covering(length, LineRadices{})),
      twiddles_(executor, length) {
  for_each(executor, radices_[1], radices_[0],
           TabulateTwiddles<T>{radices_[0], radices_[1], twiddles_.data()});
}

template <class T>
void LineFft<T>::operator()(const BandedArray<T>& from, const BandedArray<T>& to, int batch, int sign,
                            const T* spectrum) const {
  const Side<T> read(from, axis_, sign), written(to, axis_, spectrum != nullptr ? -sign : sign);
  Pass<T> pass{read, written, twiddles_.data(), spectrum, {Divisor(radices_[0]), Divisor(radices_[1])}};
  pass.first_count = Divisor(read.bands[1].count());
  pass.transforms = Divisor(batch);
  pass.lines = read.bands[1].count() * read.bands[2].count() * batch;
  pass.lines_are_adjacent = axis_ > 0;

  // Adjacent lines make up two sectors, where shared memory allows.
  const int line_bytes = pass.line_pitch() * static_cast<int>(sizeof(Complex<T>));
  int lines = 64 / sizeof(Complex<T>);
  while (lines * line_bytes > executor_.properties().shared_bytes) lines /= 2;
  pass.lines_in_block = Divisor(lines);
  const LaunchShape shape{dim3(ceil_div(pass.lines, lines)), dim3(lines * radices_[1]), lines * line_bytes};
  launch(executor_, line_fft_kernel<T>, shape, pass);
}

template class LineFft<float>;
template class LineFft<double>;

}  // namespace cunufft
