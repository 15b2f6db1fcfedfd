// A block works out its points' weights a thread each, and hands them to its window through shared memory.
#pragma once

#include "device/memory.cuh"
#include "gridding/window.cuh"

namespace cunufft {

/// The points whose weights are in shared memory. WindowShape gives the layout of their rows.
template <class W>
class Stage {
  using T = typename W::Real;

 public:
  __device__ explicit Stage(const WindowWalk& walk) : walk_(walk) {
#ifdef __CUDA_ARCH__
    __builtin_assume(threadIdx.x < W::max_threads);
    // The planner never asks for this kernel, and the compiler drops the rest of it.
    if constexpr (W::shape.arithmetic == Arithmetic::tensor && !has_tensor_windows(__CUDA_ARCH__ / 10)) {
      __trap();
      __builtin_unreachable();
    }
#endif
  }

  __device__ int capacity() const { return W::one_warp ? warp_size : walk_.staged; }
  __device__ int depth() const { return W::one_warp ? W::planes : walk_.depth.value(); }
  __device__ bool rounds_sums() const { return walk_.rounds_sums; }
  __device__ bool thread_has_row() const { return W::one_warp || static_cast<int>(threadIdx.x) < capacity(); }

  __device__ T* row(int point) const { return rows_on(origins() + capacity(), point); }
  /// The shared memory that follows the stage.
  __device__ std::byte* end() const { return reinterpret_cast<std::byte*>(row(capacity() + W::spare_rows)); }

  /// Spreading multiplies what they hold by zero.
  __device__ void clear_spare_rows() const {
    if constexpr (W::spare_rows > 0) {
      if (threadIdx.x < W::spare_rows) clear(row(capacity() + static_cast<int>(threadIdx.x)));
    }
  }

  /// One part of a row's value in each transform.
  __device__ T* values(T* row, int part = 0) const {
    return row + part * W::transforms +
           (W::one_warp ? W::z_offset + (W::dim > 1 ? W::planes : 0) : walk_.value_offset);
  }

  /// Fills this thread's row with a point's weights.
  template <class Job>
  __device__ void put(const Job& job, const std::array<PhaseWords, W::dim>& phases) const {
    constexpr int last = W::dim - 1;
    T* const own = row(static_cast<int>(threadIdx.x));
    // A lone zero costs three times as much as one float in a vector of them, so floats clear the whole row
    // and doubles only its gaps.
    constexpr bool clears_row = std::is_same_v<T, float>;
    if constexpr (clears_row) clear(own);

    int corner[W::dim], first[W::dim];
    T z[W::dim];
#pragma unroll
    for (int axis = 0; axis < W::dim; ++axis) {
      const Placement<T> at = job.placement(axis, phases[axis]);
      corner[axis] = walk_.bin[axis].floor(at.first);
      first[axis] = at.first - corner[axis];
      z[axis] = at.z;
    }
    Origin origin = {corner[0], 0, 0, 0};
    first[0] += W::rotation(origin.x);
    if constexpr (W::dim == 3) origin.y = corner[1];
    if constexpr (W::dim > 1) {
      origin.z = corner[last];
      origin.slot = W::one_warp ? static_cast<int>(static_cast<unsigned>(origin.z) % W::planes)
                                : walk_.depth.remainder(origin.z);
      first[last] += origin.slot;
    }
    set_origin(origin);

    const auto weight = [&](int axis, int k) -> T& {
      if (axis == 0) return own[W::rotates ? wrap(first[0] + k, W::x) : first[0] + k];
      if (axis < last) return own[W::y_offset + first[axis] + k];
      return own[W::z_offset + wrap(first[axis] + k, depth())];
    };
    const int width = job.weights.width;
    if constexpr (!clears_row) {
      clear_gap(own, W::x, first[0], width);
      if constexpr (W::dim == 3) clear_gap(own + W::y_offset, W::y, first[1], width);
      if constexpr (W::dim > 1) clear_gap(own + W::z_offset, depth(), first[last], width);
    }
    if (job.weights.by_formula) {
#pragma unroll 1
      for (int k = 0; k < width; ++k) {
#pragma unroll
        for (int axis = 0; axis < W::dim; ++axis) weight(axis, k) = job.weights.formula(k, z[axis]);
      }
      return;
    }
    constexpr int widest = W::x < max_width ? W::x : max_width;
#pragma unroll
    for (int k = 0; 2 * k < widest; ++k) {
      if (2 * k >= width) break;
#pragma unroll
      for (int axis = 0; axis < W::dim; ++axis) {
        T near = 0, far = 0;
        job.weights.mirrored_pieces(k, z[axis], near, far);
        weight(axis, width - 1 - k) = far;
        if (2 * k + 1 < width) weight(axis, k) = near;
      }
    }
  }

  /// In 1D: fills it with the pairs of mirrored weights, and leaves it to unshifted_weight() to find their
  /// columns.
  template <class Job>
  __device__ void put_unshifted(const Job& job, PhaseWords phase) const {
    const Placement<T> at = job.placement(0, phase);
    const int corner = walk_.bin[0].floor(at.first), width = walk_.width;
    set_origin({corner});
    first_columns()[threadIdx.x] = (at.first - corner) * pair_bytes;
    T* const own = row(static_cast<int>(threadIdx.x));
    if (job.weights.by_formula) {
#pragma unroll 1
      for (int k = 0; 2 * k < width; ++k)
        store_vector(own + 2 * k, {job.weights.formula(k, at.z), job.weights.formula(width - 1 - k, at.z)});
    } else {
#pragma unroll
      for (int k = 0; 2 * k < max_width; ++k) {
        if (2 * k >= width) break;
        T pair[2];
        job.weights.mirrored_pieces(k, at.z, pair[0], pair[1]);
        store_vector(own + 2 * k, pair);
      }
    }
    if (width < max_width) own[max_width - 1] = 0;
  }

  __device__ T unshifted_weight(int point, int column) const {
    // In bytes. Beyond the kernel it is negative, and so becomes the last place.
    const int near = column * pair_bytes - first_columns()[point];
    const int place = min(near, walk_.width * pair_bytes - pair_bytes / 2 - near);
    return *reinterpret_cast<const T*>(
        reinterpret_cast<const std::byte*>(row(point)) +
        min(static_cast<unsigned>(place), unsigned{(max_width - 1) * sizeof(T)}));
  }

  /// Calls f(origin, first, end) for each run of the first `count` points that share a window.
  template <class F>
  __device__ void for_each_run(int count, F f) const {
    int base = 0;
    do {
      const int lane = lane_id(), last_lane = min(count - base, warp_size) - 1;
      const Origin own = origin_of(base + lane), next = origin_of(base + lane + 1);
      const bool moves = ((own.x ^ next.x) | (own.y ^ next.y) | (own.z ^ next.z)) != 0;
      unsigned ends = __ballot_sync(all_lanes, (lane == last_lane) | ((lane < last_lane) & moves));
      int first = base;
      do {
        const int end = base + __ffs(static_cast<int>(ends));
        f(origin_of(first), first, end);
        first = end;
        ends &= ends - 1;
      } while (ends != 0);
      base += warp_size;
    } while (!W::one_warp && base < count);
  }

  /// Calls f(row, is_new) for groups of `Size` staged points that cover a run, whose k-th has row(k). A group
  /// may hold points outside the run, or without spare rows some twice: is_new(k) tells.
  template <int Size, class F>
  __device__ void for_each_group(int first, int end, F f) const {
    if constexpr (W::spare_rows >= Size - 1) {
      T* rows = row(first);
      int left = end - first;
#pragma unroll 1
      do {
        f([&](int k) { return rows_on(rows, k); }, [&](int k) { return k < left; });
        rows = rows_on(rows, Size);
      } while ((left -= Size) > 0);
    } else {
#pragma unroll 1
      do {
        const int base = min(first, capacity() - Size);
        f([&](int k) { return row(base + k); },
          [&](int k) {
            return static_cast<unsigned>(base + k - first) < static_cast<unsigned>(end - first);
          });
      } while ((first += Size) < end);
    }
  }

 private:
  __device__ static Origin* origins() { return shared_memory<Origin>(); }

  __device__ T* rows_on(void* from, int rows) const {
    return reinterpret_cast<T*>(static_cast<std::byte*>(from) +
                                rows * (W::one_warp ? W::one_warp_row_bytes : walk_.row_bytes));
  }

  /// Shared memory's bandwidth bounds the small windows, which keep only the words that they need.
  static constexpr int origin_words = W::has_plain_slots && W::dim < 3 ? W::dim : 4;

  static constexpr int pair_bytes = 2 * sizeof(T);
  __device__ static int* first_columns() { return shared_memory<int>() + origin_words * warp_size; }

  __device__ static void set_origin(const Origin& origin) {
    int words[origin_words];
    memcpy(words, &origin, sizeof words);
    store_vector(shared_memory<int>() + threadIdx.x * origin_words, words);
  }

  __device__ static Origin origin_of(int point) {
    int words[origin_words];
    load_vector(shared_memory<int>() + point * origin_words, words);
    Origin origin{};
    memcpy(&origin, words, sizeof words);
    return origin;
  }

  /// Clears all of a periodic line but the `width` cells from `first` on.
  __device__ static void clear_gap(T* line, int cells, int first, int width) {
    const int start = wrap(first, cells);
#pragma unroll 1
    for (int k = width; k < cells; ++k) line[wrap(start + k, cells)] = 0;
  }

  __device__ void clear(float* row) const {
    constexpr int step = 4, fixed = round_up(W::z_offset + (W::dim > 1 ? W::planes : 0), step);
#pragma unroll
    for (int i = 0; i < fixed; i += step) *reinterpret_cast<float4*>(row + i) = {};
#pragma unroll 1
    for (int i = fixed; !W::one_warp && i < walk_.value_offset; i += step)
      *reinterpret_cast<float4*>(row + i) = {};
  }

  const WindowWalk& walk_;
};

}  // namespace cunufft
