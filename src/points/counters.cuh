// A word for each point of a chunk in shared memory, and the block-wide steps of a counting sort on it.
#pragma once

#include <thrust/functional.h>

#include <cub/warp/warp_scan.cuh>

#include "device/warp.cuh"
#include "points/chunk_block.cuh"

namespace cunufft::chunk_block {

/// All of a block's threads call these together. Each step but clear() starts with a barrier.
struct Counters {
  using WarpScan = cub::WarpScan<uint32_t>;
  struct alignas(16) Run {
    uint32_t words[items];
  };

  Run runs[threads];
  uint32_t warp_totals[warp_size];
  WarpScan::TempStorage scan_storage[warp_size];

  __device__ uint32_t& operator[](uint32_t i) { return reinterpret_cast<uint32_t*>(runs)[i]; }

  __device__ void clear() {
    for (int k = 0; k < items; ++k) (*this)[item(k)] = 0;
  }

  /// Replaces each with the sum of those before it.
  __device__ void sum_before() { scan<false>(thrust::plus<uint32_t>()); }

  /// Replaces each with the largest so far.
  __device__ void running_maximum() { scan<true>(thrust::maximum<uint32_t>()); }

  /// Moves each of the first `count` items to its place. word(k) is this thread's k-th, before and after.
  template <class Word>
  __device__ void exchange(int count, const uint32_t (&places)[items], Word word) {
    __syncthreads();
    for (int k = 0; k < items; ++k) {
      if (item(k) < count) (*this)[places[k]] = word(k);
    }
    __syncthreads();
    for (int k = 0; k < items; ++k) word(k) = (*this)[item(k)];
  }

  /// With 32 warps, one warp scan combines their totals, in far fewer registers than BlockScan takes.
  template <bool inclusive, class Op>
  __device__ void scan(Op op) {
    const unsigned warp = threadIdx.x / warp_size;
    __syncthreads();
    Run run = runs[threadIdx.x];
    uint32_t total = 0, in_warp = 0, of_warps = 0;
    for (const uint32_t word : run.words) total = op(total, word);
    WarpScan(scan_storage[warp]).ExclusiveScan(total, in_warp, 0U, op);
    if (lane_id() == warp_size - 1) warp_totals[warp] = op(in_warp, total);
    __syncthreads();
    WarpScan(scan_storage[warp]).ExclusiveScan(warp_totals[lane_id()], of_warps, 0U, op);
    uint32_t before = op(__shfl_sync(all_lanes, of_warps, static_cast<int>(warp)), in_warp);
    for (uint32_t& word : run.words) {
      const uint32_t through = op(before, word);
      word = inclusive ? through : before;
      before = through;
    }
    runs[threadIdx.x] = run;
    __syncthreads();
  }
};

}  // namespace cunufft::chunk_block
