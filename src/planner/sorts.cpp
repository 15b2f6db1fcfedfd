#include "planner/sorts.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

namespace cunufft {
namespace {

/// Runs of bins, each with a little less than a chunk of points if those are uniform. Nothing if the bucket
/// sort cannot serve: it has a chunk of counters, for buckets and then for bins.
std::optional<Buckets> buckets_of(const Binning& binning, int points, bool is_forced) {
  const double in_bin =
      real_volume(binning.bin) / real_volume(binning.grid.extents) * points / binning.groups;
  const double bins = std::floor(std::clamp<double>(0.95 * chunk_size / in_bin, 1, chunk_size));
  const double count = std::ceil(binning.keys() / bins),
               chunks = 1.0 * points / binning.sections / chunk_size;
  const bool are_nearly_empty = count > 256 + 8 * chunks;
  if ((are_nearly_empty && !is_forced) || std::max(count, chunks) >= chunk_size - 1) return std::nullopt;
  return Buckets{static_cast<int>(count), static_cast<int>(bins)};
}

/// A shuffle pays once the values overflow L2, and groups once a group's values come near to fitting in it.
void add_sorts(Choices& found, GriddingSettings settings, const Inquiry& inquiry, const Economy& economy) {
  const auto& [base, task, forced, device] = inquiry;
  Binning& binning = settings.binning;
  const int points = task.points * std::min(binning.sets, std::numeric_limits<int>::max() / task.points);
  const double fills = 1.0 * task.points * settings.element.bytes() / static_cast<double>(device.l2_bytes);
  // Spreading also needs room for the copy and its side sums, and gains less.
  const bool may_copy = fills > 1 && spare_bytes(settings) >= 4 + settings.element.bytes() &&
                        economy.sections == 1 && !forced.reproducible &&
                        (settings.window < 0 || window_shapes[settings.window].transforms == 1);
  const bool wants_shuffle = (task.direction == Direction::interpolate || may_copy) && fills > 0.25 &&
                             spare_bytes(settings) >= (binning.keeps_portions ? 5 : 2) &&
                             economy.borrowed == 0;
  bool lacks_buckets = true;
  for (binning.groups = economy.sections;; binning.groups *= 2) {
    if (choose_sorter(binning, points, forced, device, economy.sections > 1)) {
      const bool can_shuffle = binning.sorter == Sorter::bucket && binning.sections == binning.groups;
      const bool is_fewest_for_buckets = can_shuffle && std::exchange(lacks_buckets, false);
      if (wants_shuffle && is_fewest_for_buckets && (!binning.keeps_portions || binning.groups == 1)) {
        Binning& own = found.emplace_back(settings).binning;
        own.shuffled = true;
        own.isolates_crowds = task.direction == Direction::interpolate;
      }
      if (binning.keeps_portions) return;
      if (binning.groups == economy.sections || is_fewest_for_buckets || binning.groups > fills)
        found.emplace_back(settings).streams_values = fills > 2 * binning.groups;
    }
    if (binning.groups > 5 * fills || device.is_host() || binning.sets > 1) return;
  }
}

}  // namespace

bool choose_sorter(Binning& binning, int points, const Constraints& forced, const DeviceProperties& device,
                   bool section_for_group) {
  const int fewest = section_for_group || binning.shuffled || binning.sets > 1 ? binning.groups : 1;
  if (forced.sorter != Sorter::thrust && !device.is_host() && binning.sets == 1) {
    binning.sorter = Sorter::bucket;
    for (const int sections : {fewest, binning.groups}) {
      binning.sections = sections;
      const auto buckets = buckets_of(binning, points, forced.sorter == Sorter::bucket);
      binning.buckets = buckets.value_or(Buckets{});
      if (buckets) return true;
    }
  }
  binning.sorter = Sorter::thrust;
  binning.sections = fewest;
  binning.shuffled = false;
  return forced.sorter != Sorter::bucket && binning.has_keys();
}

Choices sorted_offers(const Inquiry& inquiry, const Economy& economy) {
  Choices found;
  for (GriddingSettings settings : offers(inquiry)) {
    settings.binning.borrowed = economy.borrowed;
    settings.binning.is_sorted() ? add_sorts(found, settings, inquiry, economy) : found.push_back(settings);
  }
  return found;
}

// A plan holds at most three complex values' worth.
int spare_bytes(const GriddingSettings& settings) {
  return 6 * settings.element.scalar_bytes() - 4 * settings.point_words() -
         2 * (settings.binning.shuffled + settings.binning.keeps_portions) -
         (copies_values(settings) ? settings.element.bytes() : 0);
}

Workload sort_workload(const GriddingSettings& settings, const GriddingTask& task,
                       const DeviceProperties& device) {
  const Binning& binning = settings.binning;
  const double points = 1.0 * task.points * binning.sets, each_byte = 1 / device.bytes_per_second;
  const double coordinate_bytes = points * settings.dim * settings.element.scalar_bytes();
  Terms terms = {binning.sections * microsecond};
  terms[term::points] = points * cycle(device);
  // Points of either precision are folded in double.
  terms[term::doubles] = 8 * points * settings.dim * double_operation(device);
  terms[term::streams] = (coordinate_bytes + 4 * points * settings.point_words()) * each_byte;
  if (binning.sorter == Sorter::bucket)
    terms[term::runs] = 1.0 * binning.buckets.count * binning.sections * chunk_size * cycle(device);
  if (binning.sorter == Sorter::thrust)
    terms[term::misses] = points * miss_rate(coordinate_bytes, device) * sector_bytes * each_byte;
  constexpr std::string_view names[] = {"fold", "Thrust sort", "bucket sort"};
  return {simple_variant(names[static_cast<int>(binning.sorter)], settings.element.is_double), terms};
}

}  // namespace cunufft
