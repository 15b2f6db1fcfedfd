// A counting sort in two passes, each of which streams the points through memory once. The first deals
// them into buckets, and the second sorts a bucket at a time on the chip. A bucket that overflows a tile is
// cut into pieces that are sorted apart: each is then at least half as dense as uniform points are.
#include <thrust/binary_search.h>

#include <cub/block/block_scan.cuh>

#include "device/dispatch.hpp"
#include "device/launch.cuh"
#include "points/sort.hpp"

namespace cunufft {
namespace {

constexpr int threads = 1024, items = sort_tile / threads;

/// A thread's k-th item of a tile.
__device__ int item(int k) { return k * threads + static_cast<int>(threadIdx.x); }

/// A tile of words in shared memory.
struct Counters {
  using Scan = cub::BlockScan<uint32_t, threads, cub::BLOCK_SCAN_WARP_SCANS>;
  struct alignas(16) Run {
    uint32_t words[items];
  };

  Run runs[threads];
  Scan::TempStorage scan_storage;

  __device__ uint32_t& operator[](uint32_t i) { return reinterpret_cast<uint32_t*>(runs)[i]; }

  __device__ void clear() {
    for (int k = 0; k < items; ++k) (*this)[item(k)] = 0;
  }

  /// Replaces each with the sum of those before it, between two barriers.
  __device__ void scan() {
    __syncthreads();
    Run run = runs[threadIdx.x];
    Scan(scan_storage).ExclusiveSum(run.words, run.words);
    runs[threadIdx.x] = run;
    __syncthreads();
  }
};

/// An item's counter, and its rank among those that share it.
struct Ticket {
  uint32_t counter : 16, rank : 16;
};

/// Between the passes a point is a record of words: its index, its high words and, if any axis is wide, its
/// low words. They travel four at a time, so that most points are scattered in one access.
template <int Dim, bool Wide>
struct Record {
  static constexpr int size = 1 + Dim + (Wide ? Dim : 0), quads = ceil_div(size, 4);
  uint32_t words[4 * quads] = {};

  __device__ PhaseWords phase(int axis) const {
    return {words[1 + axis], Wide ? words[1 + (Wide ? Dim : 0) + axis] : implied_low_word};
  }
  __device__ void set_phase(int axis, PhaseWords phase) {
    words[1 + axis] = phase.high;
    if constexpr (Wide) words[1 + Dim + axis] = phase.low;
  }

  __device__ uint4 quad(int q) const {
    return {words[4 * q], words[4 * q + 1], words[4 * q + 2], words[4 * q + 3]};
  }
  __device__ void set_quad(int q, uint4 quad) {
    words[4 * q] = quad.x, words[4 * q + 1] = quad.y, words[4 * q + 2] = quad.z, words[4 * q + 3] = quad.w;
  }
};

struct Piece {
  int first, count, bucket;  ///< A count of 0 ends the list.
};

/// What the passes share.
struct Deal {
  int points, buckets, max_pieces;
  BinKey key;
  Divisor bins;  ///< In a bucket.
  uint32_t *counts, *cursors;
  Piece* pieces;
  uint4* quads;  ///< By quad of the record, then by point.
};

/// Folds this thread's points of a tile, and finds their buckets. Past the end it repeats the last point.
template <class T, int Dim, bool Wide>
__device__ void read_tile(const SortJob<T>& job, const Deal& deal, int first,
                          Record<Dim, Wide> (&records)[items], uint32_t (&buckets)[items]) {
  for (int k = 0; k < items; ++k) buckets[k] = deal.key.of_group(first + item(k));
#pragma unroll
  for (int axis = 0; axis < Dim; ++axis) {
    T x[items];
    for (int k = 0; k < items; ++k) x[k] = job.coordinates.axes[axis][min(first + item(k), deal.points - 1)];
#pragma unroll
    for (int k = 0; k < items; ++k) {
      records[k].set_phase(axis, job.fold(axis, x[k]));
      buckets[k] += deal.key.along(axis, records[k].phase(axis));
    }
  }
  for (uint32_t& bucket : buckets) bucket = deal.bins.quotient(static_cast<int>(bucket));
}

template <class T, int Dim, bool Wide>
__global__ __launch_bounds__(threads) void count_kernel(const __grid_constant__ SortJob<T> job,
                                                        const __grid_constant__ Deal deal) {
  __shared__ Counters counters;
  counters.clear();
  __syncthreads();
  for (auto first = static_cast<int>(blockIdx.x * sort_tile); first < deal.points;
       first += static_cast<int>(gridDim.x * sort_tile)) {
    Record<Dim, Wide> records[items];
    uint32_t buckets[items];
    read_tile(job, deal, first, records, buckets);
    for (int k = 0; k < items; ++k) {
      if (first + item(k) < deal.points) atomicAdd(&counters[buckets[k]], 1);
    }
  }
  __syncthreads();
  for (int bucket = item(0); bucket < deal.buckets; bucket += threads) {
    if (counters[bucket] > 0) atomicAdd(deal.counts + bucket, counters[bucket]);
  }
}

/// One block finds where each bucket starts, and cuts the buckets into even pieces.
__global__ __launch_bounds__(threads) void cut_kernel(const __grid_constant__ Deal deal) {
  __shared__ Counters starts;
  uint32_t counts[items];
  for (int k = 0; k < items; ++k) {
    starts[item(k)] = counts[k] = item(k) < deal.buckets ? deal.counts[item(k)] : 0;
  }
  starts.scan();
  for (int k = 0; k < items; ++k) {
    if (item(k) < deal.buckets) deal.cursors[item(k)] = starts[item(k)];
    starts[item(k)] = ceil_div<uint32_t>(counts[k], sort_tile);
  }
  starts.scan();
  for (int i = item(0); i < deal.max_pieces; i += threads) {
    const uint32_t* const start =
        thrust::upper_bound(thrust::seq, &starts[0], &starts[deal.buckets] + 1, static_cast<uint32_t>(i)) - 1;
    Piece piece{0, 0, static_cast<int>(start - &starts[0])};
    if (piece.bucket < deal.buckets) {
      const uint32_t count = deal.counts[piece.bucket], size = ceil_div(count, start[1] - start[0]);
      const uint32_t before = (i - start[0]) * size;
      piece.first = static_cast<int>(deal.cursors[piece.bucket] + before);
      piece.count = static_cast<int>(min(size, count - before));
    }
    deal.pieces[i] = piece;
  }
}

/// A block takes a tile of the caller's order, and claims room in each bucket for its points there.
template <class T, int Dim, bool Wide>
__global__ __launch_bounds__(threads) void deal_kernel(const __grid_constant__ SortJob<T> job,
                                                       const __grid_constant__ Deal deal, uint16_t* places) {
  __shared__ Counters counters;
  counters.clear();
  const auto first = static_cast<int>(blockIdx.x * sort_tile), count = deal.points - first;
  Record<Dim, Wide> records[items];
  uint32_t buckets[items];
  read_tile(job, deal, first, records, buckets);
  __syncthreads();

  Ticket tickets[items] = {};
  for (int k = 0; k < items; ++k) {
    if (item(k) < count) tickets[k] = {buckets[k], atomicAdd(&counters[buckets[k]], 1)};
  }
  counters.scan();
  for (Ticket& ticket : tickets) ticket.rank += counters[ticket.counter];

  uint32_t shifts[items] = {};  // From a place in the tile to one among all points.
  for (int k = 0; k < items; ++k) {
    const uint32_t own = item(k) < deal.buckets ? counters[item(k) + 1] - counters[item(k)] : 0;
    if (own > 0) shifts[k] = atomicAdd(deal.cursors + item(k), own);
  }
  __syncthreads();
  for (int k = 0; k < items; ++k) counters[item(k)] = shifts[k] - counters[item(k)];
  __syncthreads();

#pragma unroll
  for (int k = 0; k < items; ++k) {
    if (item(k) >= count) break;
    const uint32_t place = tickets[k].rank, to = counters[tickets[k].counter] + place;
    if (places != nullptr) places[first + item(k)] = place;
    records[k].words[0] = first + (places != nullptr ? place : item(k));
    for (int q = 0; q < Record<Dim, Wide>::quads; ++q)
      (deal.quads + q * deal.points)[to] = records[k].quad(q);
  }
}

/// Where each word of a record ends up: null for the low word of a narrow axis.
using Destinations = std::array<uint32_t*, 7>;

template <int Dim, bool Wide>
__global__ __launch_bounds__(threads) void finish_kernel(const __grid_constant__ Deal deal,
                                                         const __grid_constant__ Destinations to) {
  using Point = Record<Dim, Wide>;
  __shared__ Counters counters;
  Piece next = deal.pieces[blockIdx.x];
  for (auto i = static_cast<int>(blockIdx.x + gridDim.x); next.count > 0; i += static_cast<int>(gridDim.x)) {
    const Piece piece = next;
    next = deal.pieces[min(i, deal.max_pieces - 1)];
    Point records[items];
    const auto read = [&](int q) {
      for (int k = 0; k < items; ++k)
        records[k].set_quad(
            q, __ldcs(deal.quads + q * deal.points + piece.first + min(item(k), piece.count - 1)));
    };
    for (int q = 0; q < Point::quads; ++q) read(q);
    counters.clear();
    __syncthreads();

    Ticket tickets[items] = {};
#pragma unroll
    for (int k = 0; k < items; ++k) {
      uint32_t bin = deal.key.of_group(records[k].words[0]) - piece.bucket * deal.bins.value();
      for (int axis = 0; axis < Dim; ++axis) bin += deal.key.along(axis, records[k].phase(axis));
      if (item(k) < piece.count) tickets[k] = {bin, atomicAdd(&counters[bin], 1)};
    }
    counters.scan();
    uint32_t places[items];
    for (int k = 0; k < items; ++k) places[k] = counters[tickets[k].counter] + tickets[k].rank;

      // The counters now carry one word of each record at a time to its place.
#pragma unroll
    for (int word = 0; word < Point::size; ++word) {
      if (word == 4) read(1);  // Again, for want of registers to have kept it.
      if (to[word] == nullptr) continue;
      __syncthreads();
      for (int k = 0; k < items; ++k) {
        if (item(k) < piece.count) counters[places[k]] = records[k].words[word];
      }
      __syncthreads();
      for (int k = 0; k < items; ++k) {
        if (item(k) < piece.count) to[word][piece.first + item(k)] = counters[item(k)];
      }
    }
  }
}

template <class T, int Dim, bool Wide>
void sort_as(const Executor& executor, const SortJob<T>& job, const Binning& binning, uint16_t* places) {
  const int points = job.coordinates.count, tiles = ceil_div(points, sort_tile);
  const Buckets buckets = binning.buckets(points).value();
  const int max_pieces = buckets.count + tiles + 1, resident = executor.properties().multiprocessors;
  const Buffer<uint32_t> counters(executor, int64_t{2} * buckets.count);
  const Buffer<Piece> pieces(executor, max_pieces);
  const Buffer<uint4> quads(executor, int64_t{points} * Record<Dim, Wide>::quads);
  const Deal deal{.points = points,
                  .buckets = buckets.count,
                  .max_pieces = max_pieces,
                  .key = {binning, Dim, points},
                  .bins = Divisor(buckets.bins),
                  .counts = counters.data(),
                  .cursors = counters.data() + buckets.count,
                  .pieces = pieces.data(),
                  .quads = quads.data()};
  Destinations to = {job.order};
  std::copy_n(job.low.begin(), Dim, std::copy_n(job.high.begin(), Dim, to.begin() + 1));

  executor.zero(deal.counts, buckets.count * sizeof(uint32_t));
  launch(executor, count_kernel<T, Dim, Wide>, {dim3(std::min(tiles, 2 * resident)), threads}, job, deal);
  launch(executor, cut_kernel, {1, threads}, deal);
  launch(executor, deal_kernel<T, Dim, Wide>, {dim3(tiles), threads}, job, deal, places);
  launch(executor, finish_kernel<Dim, Wide>, {dim3(std::min(max_pieces, resident)), threads}, deal, to);
}

}  // namespace

template <class T>
void bucket_sort(const Executor& executor, const SortJob<T>& job, const Binning& binning, uint16_t* places) {
  with_dimension(job.coordinates.dim, [&](auto dim) {
    constexpr int Dim = decltype(dim)::value;
    const bool is_wide = job.low != std::array<uint32_t*, 3>{};
    (is_wide ? sort_as<T, Dim, true> : sort_as<T, Dim, false>)(executor, job, binning, places);
  });
}

template void bucket_sort(const Executor&, const SortJob<float>&, const Binning&, uint16_t*);
template void bucket_sort(const Executor&, const SortJob<double>&, const Binning&, uint16_t*);

}  // namespace cunufft
