// With a line of R S cells, w = exp(-2 pi i / (R S)), and a thread for each j < S and then for each k < R,
//
//   Y[k][j] = w^(j k) DFT_R(x[j + S r])[k]        X[k + R q] = DFT_S(Y[k][j])[q].
//
// Y is in shared memory. A thread ends with just the cells that it would start with were R and S swapped, so
// a convolution turns back in registers. The other sign conjugates the input and the output.
#include <vector>

#include "device/dispatch.hpp"
#include "device/launch.cuh"
#include "fft/line_fft.hpp"
#include "fft/small_dft.hpp"

namespace cunufft {
namespace {

constexpr int max_threads = 256;

template <int... Radices>
struct RadixSwitch {
  template <class F>
  static constexpr void with(int radix, F f) {
    with_constant<Radices...>(radix, f);
  }
};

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

  CUNUFFT_HOST_DEVICE void run(Step step, int block, int thread, Complex<T>* shared) const {
    const int own = step == first_step || (step == last_step && spectrum != nullptr) ? 0 : 1;
    const Divisor& lanes = radices[1 - own];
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
    WithLineRadices<RadixSwitch>::with(radices[own].value(), [&](auto radix) {
      Complex<T> v[decltype(radix)::value];
      step == first_step ? begin(task, v) : step == turning_step ? turn(task, v) : end(task, own == 0, v);
    });
  }

 private:
  /// Calls f(value, frequency) for those of the cells lane, lane + step, ... that the side has.
  template <int N, class F>
  CUNUFFT_HOST_DEVICE void for_each_in_band(const Side<T>& side, int lane, int step, Complex<T> (&v)[N],
                                            F f) const {
    CUNUFFT_UNROLL
    for (int r = 0; r < N; ++r) {
      const int frequency = side.bands[0].frequency(lane + step * r, length());
      if (frequency >= -side.bands[0].negative) f(v[r], frequency);
    }
  }

  template <int N>
  CUNUFFT_HOST_DEVICE void weigh(const Side<T>& side, const Task<T>& task, int step,
                                 Complex<T> (&v)[N]) const {
    CUNUFFT_UNROLL
    for (Complex<T>& z : v) z.im *= side.imaginary_sign;
    if (side.factors[0] == nullptr) return;
    const T of_line =
        side.factors[1][std::abs(task.frequencies[0])] * side.factors[2][std::abs(task.frequencies[1])];
    for_each_in_band(side, task.lane, step, v,
                     [&](Complex<T>& z, int k) { z = z * (of_line * side.factors[0][std::abs(k)]); });
  }

  template <int R>
  CUNUFFT_HOST_DEVICE void begin(const Task<T>& task, Complex<T> (&v)[R]) const {
    const int step = radices[1].value();
    const Complex<T>* const line = from.data + task.transform * from.volume + task.offset(from);
    CUNUFFT_UNROLL
    for (Complex<T>& z : v) z = {};
    for_each_in_band(from, task.lane, step, v, [&](Complex<T>& z, int k) {
      z = load(line + from.bands[0].index(k) * from.pitches[0]);
    });
    weigh(from, task, step, v);
    small_dft(v);
    CUNUFFT_UNROLL
    for (int k = 0; k < R; ++k)
      store(task.exchange + k * row_pitch() + task.lane,
            k == 0 ? v[k] : v[k] * load(twiddles + k * step + task.lane));
  }

  template <int S>
  CUNUFFT_HOST_DEVICE void turn(const Task<T>& task, Complex<T> (&v)[S]) const {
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
  CUNUFFT_HOST_DEVICE void end(const Task<T>& task, bool has_turned, Complex<T> (&v)[N]) const {
    const Complex<T>* const own = task.exchange + task.lane * (has_turned ? 1 : row_pitch());
    CUNUFFT_UNROLL
    for (int j = 0; j < N; ++j) v[j] = load(own + j * (has_turned ? row_pitch() : 1));
    small_dft(v);
    const int step = radices[has_turned ? 1 : 0].value();
    weigh(to, task, step, v);
    Complex<T>* const line = to.data + task.transform * to.volume + task.offset(to);
    for_each_in_band(to, task.lane, step, v,
                     [&](Complex<T>& z, int k) { store(line + to.bands[0].index(k) * to.pitches[0], z); });
  }
};

template <class T>
__global__ __launch_bounds__(max_threads) void line_fft_kernel(const __grid_constant__ Pass<T> pass) {
  const auto run = [&](Step step) {
    pass.run(step, static_cast<int>(blockIdx.x), static_cast<int>(threadIdx.x), shared_memory<Complex<T>>());
  };
  run(first_step);
  __syncthreads();
  if (pass.spectrum != nullptr) {
    run(turning_step);
    __syncthreads();
  }
  run(last_step);
}

template <class T>
void run_on_host(const Pass<T>& pass, const LaunchShape& shape) {
  std::vector<Complex<T>> shared(shape.shared_bytes / sizeof(Complex<T>));
  for (unsigned block = 0; block < shape.blocks.x; ++block) {
    for (const Step step : {first_step, turning_step, last_step}) {
      if (step == turning_step && pass.spectrum == nullptr) continue;
      for (unsigned thread = 0; thread < shape.threads.x; ++thread)
        pass.run(step, block, thread, shared.data());
    }
  }
}

}  // namespace

template <class T>
LineFft<T>::LineFft(const Executor& executor, int axis, int length)
    : executor_(executor),
      axis_(axis),
      radices_(WithLineRadices<LineRadices>::covering(length).value()),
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
  if (const char* knob = getenv(axis_ ? "LY" : "LX")) lines = std::min(atoi(knob), 256 / radices_[1]);
  while (!executor_.on_host() && lines * line_bytes > executor_.properties().shared_bytes) lines /= 2;
  pass.lines_in_block = Divisor(lines);
  const LaunchShape shape{dim3(ceil_div(pass.lines, lines)), dim3(lines * radices_[1]), lines * line_bytes};
  executor_.on_host() ? run_on_host(pass, shape) : launch(executor_, line_fft_kernel<T>, shape, pass);
}

template class LineFft<float>;
template class LineFft<double>;

}  // namespace cunufft
