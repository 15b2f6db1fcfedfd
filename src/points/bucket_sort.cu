// A counting sort in two passes, each of which streams the points through memory once. The first sorts each
// chunk of the caller's order by bucket. The second collects a bucket's run from every chunk, and sorts it by
// bin on the chip. A bucket that overflows a chunk is cut into portions that are sorted apart: each is then
// at least half as dense as uniform points are. A chunk that lies in few bins is dense enough alone. It may
// go whole to one more bucket, and so become a portion whose values are all together.
#include <thrust/binary_search.h>

#include "device/dispatch.hpp"
#include "device/launch.cuh"
#include "points/counters.cuh"
#include "points/sort.hpp"

namespace cunufft {
namespace {

using chunk_block::Counters, chunk_block::item, chunk_block::items, chunk_block::threads;

/// A chunk is a crowd if it lies within so many cells along each axis, and in so many bins.
constexpr int crowd_cells = 64, crowd_bins = 64;

/// An item's counter, and its rank among those that share it.
struct Ticket {
  uint32_t counter : 16, rank : 16;
};

/// Counts the first `count` items, of which this thread's k-th has counter_of(k), and gives them tickets.
template <class CounterOf>
__device__ __forceinline__ void take_tickets(Counters& counters, int count, bool is_repeatable,
                                             Ticket (&tickets)[items], CounterOf counter_of) {
  if (!is_repeatable) {
#pragma unroll
    for (int k = 0; k < items; ++k) {
      const uint32_t counter = counter_of(k);
      if (item(k) < count) tickets[k] = {counter, atomicAdd(&counters[counter], 1)};
    }
    return;
  }
  // Warps take turns, in which the last of the lanes that share a counter draws for them all. Until then a
  // rank holds that lane, and how many of them come before this one.
#pragma unroll
  for (int k = 0; k < items; ++k) {
    const uint32_t counter = item(k) < count ? counter_of(k) : chunk_size;
    const unsigned same = __match_any_sync(all_lanes, counter);
    const int last = warp_size - 1 - __clz(static_cast<int>(same));
    tickets[k] = {counter, static_cast<uint32_t>(last * warp_size + __popc(same & ((1U << lane_id()) - 1)))};
  }
  uint32_t firsts[items] = {};
#pragma unroll 1
  for (unsigned turn = 0; turn < threads; turn += warp_size) {
    if (threadIdx.x - turn < warp_size) {
#pragma unroll
      for (int k = 0; k < items; ++k) {
        if (item(k) < count && tickets[k].rank / warp_size == lane_id())
          firsts[k] = atomicAdd(&counters[tickets[k].counter], tickets[k].rank % warp_size + 1);
        __syncwarp();
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int k = 0; k < items; ++k) {
    const uint32_t rank = from_lane(tickets[k].rank / warp_size, firsts[k]) + tickets[k].rank % warp_size;
    tickets[k] = item(k) < count ? Ticket{tickets[k].counter, rank} : Ticket{};
  }
}

/// Between the passes a point is a record of words: its index, its high words and, if any axis is wide, its
/// low words. They travel four at a time, so that most points move in one access.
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

/// Consecutive points of a chunk.
struct Span {
  uint32_t start : 16, length : 16;
};

/// What the passes share.
struct Deal {
  int offset, points, chunks, max_portions;  ///< `offset` is the index of this sort's first point.
  int buckets;                               ///< The last is for the chunks that are sorted alone.
  BinKey key;
  Divisor bins;      ///< In a bucket.
  Span* runs;        ///< By chunk, then by bucket.
  uint32_t* totals;  ///< Of each bucket. The words of a Reach follow them.
  Portion* portions;
  uint4* quads;
  bool is_repeatable, isolates_crowds;
  std::array<uint32_t, 3> crowd_widths;  ///< As the high word of a phase.

  __device__ Span* runs_in(int chunk) const { return runs + chunk * buckets; }
  __device__ uint4* quads_of(int q) const { return quads + q * points; }
  __device__ uint32_t* bounds() const { return totals + buckets; }
};

constexpr int reach_words = sizeof(Reach) / sizeof(uint32_t);

/// Of a warp's records.
template <int Dim, bool Wide>
__device__ __forceinline__ Reach reach_of(const Record<Dim, Wide> (&records)[items]) {
  Reach reach{};
  for (const auto& record : records) reach.include<Dim>([&](int axis) { return record.phase(axis).high; });
  for (uint32_t& bound : reach.bounds) bound = warp_maximum(bound);
  return reach;
}

/// Whether each warp's points lie together. Strays in a crowd's slices would fill the side sums.
template <int Dim, bool Wide>
__device__ __forceinline__ bool lie_together(const Record<Dim, Wide> (&records)[items], const Deal& deal) {
  bool are_near = true;
  for (int axis = 0; axis < Dim; ++axis) {
    const uint32_t start = from_lane(0, records[0].phase(axis).high) - deal.crowd_widths[axis] / 2;
    for (const auto& record : records) are_near &= record.phase(axis).high - start <= deal.crowd_widths[axis];
  }
  return __syncthreads_and(are_near) != 0;
}

/// Whether a sample of the chunk has few bins, which the low bits of their keys tell apart. The counters are
/// clear before and after.
__device__ __forceinline__ bool has_few_bins(Counters& counters, const uint32_t (&keys)[items]) {
  uint32_t key = 0;
  for (int k = 0; k < items; ++k) key = lane_id() % items == k ? keys[k] : key;
  const uint32_t claim = key / chunk_size * chunk_size + threadIdx.x;
  uint32_t& counter = counters[key % chunk_size];
  atomicMax(&counter, claim);
  __syncthreads();
  // One point has won each counter. Any that lost to another bin counts as a bin of its own.
  const int bins = __syncthreads_count(counter == claim || (counter ^ claim) >= chunk_size);
  counters.clear();
  __syncthreads();
  return bins <= crowd_bins;
}

/// The first pass: a block folds a chunk of points, and stores their records by bucket.
template <class T, int Dim, bool Wide>
__global__ __launch_bounds__(threads, 1) void deal_kernel(const __grid_constant__ SortJob job,
                                                          const __grid_constant__ Deal deal) {
  uint16_t* const origins = job.origins;
  using Point = Record<Dim, Wide>;
  __shared__ Counters counters;
  counters.clear();
  const auto chunk = static_cast<int>(blockIdx.x), first = chunk * chunk_size, count = deal.points - first;
  Point records[items];
  uint32_t keys[items];
  for (int k = 0; k < items; ++k) keys[k] = deal.key.of_group(first + item(k));
#pragma unroll
  for (int axis = 0; axis < Dim; ++axis) {
    T x[items];
    for (int k = 0; k < items; ++k) x[k] = job.coordinates.at<T>(axis, first + min(item(k), count - 1));
#pragma unroll
    for (int k = 0; k < items; ++k) {
      records[k].set_phase(axis, job.fold(axis, x[k]));
      keys[k] += deal.key.along(axis, records[k].phase(axis));
    }
  }
  __shared__ Reach reaches[warp_size];
  if (const Reach reach = reach_of(records); lane_id() == 0) reaches[threadIdx.x / warp_size] = reach;
  // Where neighbours mostly share a bucket, their results fill whole sectors in the caller's order already.
  const int first_bucket = deal.bins.quotient(static_cast<int>(keys[0]));
  const int changes = __syncthreads_count(first_bucket != __shfl_up_sync(all_lanes, first_bucket, 1));
  const bool is_alone = deal.isolates_crowds && count >= chunk_size && lie_together(records, deal) &&
                        has_few_bins(counters, keys);
  const bool is_shuffled = origins != nullptr && !is_alone && changes > threads / 8;
  if (origins != nullptr && threadIdx.x == 0) job.are_shuffled[chunk] = is_shuffled;
  if (const unsigned word = threadIdx.x / warp_size; word < reach_words) {
    const uint32_t bound = warp_maximum(reaches[lane_id()].bounds[word]);
    if (lane_id() == 0) atomicMax(deal.bounds() + word, bound);
  }

  Ticket tickets[items] = {};
  take_tickets(counters, count, deal.is_repeatable, tickets, [&](int k) {
    return is_alone ? deal.buckets - 1 : deal.bins.quotient(static_cast<int>(keys[k]));
  });
  counters.sum_before();

  uint32_t places[items];
  for (int k = 0; k < items; ++k) places[k] = counters[tickets[k].counter] + tickets[k].rank;
  for (int bucket = item(0); bucket < deal.buckets; bucket += threads) {
    const uint32_t length = counters[bucket + 1] - counters[bucket];
    deal.runs_in(chunk)[bucket] = {counters[bucket], length};
    if (length > 0) atomicAdd(deal.totals + bucket, length);
  }

  // A store that leaves some of a sector unwritten is several times slower, so the records are ordered first.
  for (int k = 0; k < items; ++k) records[k].words[0] = item(k);
#pragma unroll
  for (int word = 0; word < Point::size; ++word)
    counters.exchange(count, places, [&](int k) -> uint32_t& { return records[k].words[word]; });
  for (int k = 0; k < items; ++k) {
    uint32_t& index = records[k].words[0];
    if (origins != nullptr && item(k) < count) origins[first + item(k)] = is_shuffled ? index : item(k);
    index = deal.offset + first + (is_shuffled ? item(k) : index);
  }
#pragma unroll
  for (int k = 0; k < items; ++k) {
    for (int q = 0; q < Point::quads && item(k) < count; ++q)
      deal.quads_of(q)[first + item(k)] = records[k].quad(q);
  }
}

/// Cuts the buckets into even portions, a thread for each.
__global__ __launch_bounds__(threads) void cut_kernel(const __grid_constant__ Deal deal, Reach* reach) {
  if (const unsigned word = blockIdx.x * threads + threadIdx.x; word < reach_words && reach != nullptr)
    reach->bounds[word] = max(deal.bounds()[word], deal.offset > 0 ? reach->bounds[word] : 0);
  __shared__ Counters starts;
  uint32_t totals[items];
  for (int k = 0; k < items; ++k) totals[k] = item(k) < deal.buckets ? deal.totals[item(k)] : 0;
  for (int k = 0; k < items; ++k) starts[item(k)] = ceil_div<uint32_t>(totals[k], chunk_size);
  starts.sum_before();
  const uint32_t own = blockIdx.x * threads + threadIdx.x;
  const auto bucket = static_cast<int>(
      thrust::upper_bound(thrust::seq, &starts[0], &starts[deal.buckets] + 1, own) - &starts[1]);
  const uint32_t rank = own - starts[bucket],
                 portions = bucket < deal.buckets ? starts[bucket + 1] - starts[bucket] : 0;
  __syncthreads();

  for (int k = 0; k < items; ++k) starts[item(k)] = totals[k];
  starts.sum_before();
  Portion portion{};
  if (portions > 0) {
    const auto total = static_cast<int>(starts[bucket + 1] - starts[bucket]),
               size = ceil_div<int>(total, portions);
    const auto skip = static_cast<int>(rank * size);
    portion = {bucket, skip, min(size, total - skip), static_cast<int>(starts[bucket]) + skip};
  }
  if (own < static_cast<uint32_t>(deal.max_portions)) deal.portions[own] = portion;
}

/// Finds this thread's records of a portion. Past the end it repeats the last one.
__device__ void locate(const Deal& deal, const Portion& portion, Counters& counters,
                       uint32_t (&sources)[items]) {
  int lengths[items] = {}, heads[items];
  for (int k = 0; k < items; ++k) {
    if (item(k) < deal.chunks) {
      const Span run = deal.runs_in(item(k))[portion.bucket];
      sources[k] = item(k) * chunk_size + run.start;
      lengths[k] = run.length;
    }
  }
  for (int k = 0; k < items; ++k) counters[item(k)] = lengths[k];
  counters.sum_before();
  for (int k = 0; k < items; ++k) heads[k] = static_cast<int>(counters[item(k)]) - portion.skip;
  counters.clear();
  __syncthreads();

  // Along a run, a record's source is a fixed distance from its place. That distance grows from run to run.
  for (int k = 0; k < items; ++k) {
    const int head = max(heads[k], 0);
    if (head < min(heads[k] + lengths[k], portion.count)) counters[head] = sources[k] - heads[k];
  }
  counters.running_maximum();
  for (int k = 0; k < items; ++k) sources[k] = counters[item(k)] + min(item(k), portion.count - 1);
}

/// Where each word of a record ends up: null for the low word of a narrow axis.
using Destinations = std::array<uint32_t*, 7>;

/// The second pass: a block sorts one portion after another by bin.
template <int Dim, bool Wide>
__global__ __launch_bounds__(threads, 1) void finish_kernel(const __grid_constant__ Deal deal,
                                                            const __grid_constant__ Destinations to,
                                                            uint16_t* kept_places) {
  using Point = Record<Dim, Wide>;
  __shared__ Counters counters;
  Portion next = deal.portions[blockIdx.x];
  for (auto i = static_cast<int>(blockIdx.x + gridDim.x); next.count > 0; i += static_cast<int>(gridDim.x)) {
    const Portion portion = next;
    next = deal.portions[min(i, deal.max_portions - 1)];
    uint32_t sources[items];
    locate(deal, portion, counters, sources);
    Point records[items];
    const auto read = [&](int q) {
      for (int k = 0; k < items; ++k) records[k].set_quad(q, __ldg(deal.quads_of(q) + sources[k]));
    };
    for (int q = 0; q < Point::quads; ++q) read(q);
    counters.clear();
    __syncthreads();

    Ticket tickets[items] = {};
    take_tickets(counters, portion.count, deal.is_repeatable, tickets, [&](int k) {
      uint32_t bin =
          deal.key.of_group(records[k].words[0] - deal.offset) - portion.bucket * deal.bins.value();
      for (int axis = 0; axis < Dim; ++axis) bin += deal.key.along(axis, records[k].phase(axis));
      return bin % chunk_size;
    });
    counters.sum_before();
    uint32_t places[items];
    for (int k = 0; k < items; ++k) places[k] = counters[tickets[k].counter] + tickets[k].rank;
    for (int k = 0; k < items && kept_places != nullptr; ++k) {
      if (item(k) < portion.count) kept_places[portion.first + item(k)] = places[k];
    }

#pragma unroll
    for (int word = 0; word < Point::size; ++word) {
      if (word == 4) read(1);  // Again, for want of registers to have kept it.
      if (to[word] == nullptr) continue;
      counters.exchange(portion.count, places, [&](int k) -> uint32_t& { return records[k].words[word]; });
      for (int k = 0; k < items; ++k) {
        if (item(k) < portion.count) to[word][portion.first + item(k)] = records[k].words[word];
      }
    }
  }
}

template <class T, int Dim, bool Wide>
void sort_as(const Executor& executor, const SortJob& job, const Binning& binning, Scratch& scratch) {
  const int points = job.coordinates.count, chunks = ceil_div(points, chunk_size);
  const int buckets = binning.buckets.count + 1, max_portions = most_portions(binning.buckets, points);
  const auto width = [&](int axis) { return ~0U / std::max(binning.grid.period[axis] / crowd_cells, 1); };
  const Deal deal{.offset = job.first,
                  .points = points,
                  .chunks = chunks,
                  .max_portions = max_portions,
                  .buckets = buckets,
                  .key = {binning, Dim, points},
                  .bins = Divisor(binning.buckets.bins),
                  .runs = scratch.take<Span>(int64_t{chunks} * buckets),
                  .totals = scratch.take<uint32_t>(buckets + reach_words),
                  .portions = job.portions != nullptr ? job.portions : scratch.take<Portion>(max_portions),
                  .quads = scratch.take<uint4>(int64_t{points} * Record<Dim, Wide>::quads),
                  .is_repeatable = binning.is_repeatable,
                  .isolates_crowds = binning.isolates_crowds,
                  .crowd_widths = {width(0), width(1), width(2)}};
  Destinations to = {job.order};
  std::copy_n(job.low.begin(), Dim, std::copy_n(job.high.begin(), Dim, to.begin() + 1));

  const int resident = executor.properties().multiprocessors;
  executor.zero(deal.totals, (buckets + reach_words) * sizeof(uint32_t));
  launch(executor, deal_kernel<T, Dim, Wide>, {dim3(chunks), threads}, job, deal);
  launch(executor, cut_kernel, {dim3(ceil_div(max_portions, threads)), threads}, deal, job.reach);
  // Not early: later kernels read the reach without waiting.
  launch(executor, finish_kernel<Dim, Wide>, {dim3(std::min(max_portions, resident)), threads}, deal, to,
         job.places);
}

}  // namespace

void bucket_sort(const Executor& executor, const SortJob& job, const Binning& binning, Scratch& scratch) {
  const bool is_wide = job.low != std::array<uint32_t*, 3>{};
  with_precision(job.coordinates.is_double, [&]<class T>(T) {
    with_dimension(job.coordinates.dim, [&](auto dim) {
      constexpr int Dim = decltype(dim)::value;
      (is_wide ? sort_as<T, Dim, true> : sort_as<T, Dim, false>)(executor, job, binning, scratch);
    });
  });
}

}  // namespace cunufft
