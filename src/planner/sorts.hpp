// How points are sorted and stored, and what that costs.
#pragma once

#include "planner/schemes.hpp"

namespace cunufft {

/// How far a schedule goes to save memory.
struct Economy {
  int most_batch = 1 << 15;  ///< A launch counts transforms in 16 bits.
  int sections = 1;          ///< At least; see Binning.
  int borrowed = 0;          ///< Likewise.
};

/// Gives a binning its sections, its sorter and its buckets, for the groups that it has. False if the caller
/// forces a sorter that cannot serve.
bool choose_sorter(Binning& binning, int points, const Constraints& forced, const DeviceProperties& device,
                   bool section_for_group = false);

/// The scheme's offers, each with every way to sort for it that may be the fastest.
Choices sorted_offers(const Inquiry& inquiry, const Economy& economy = {});

/// What is left of the bytes that a plan may hold for each point.
int spare_bytes(const GriddingSettings& settings);

/// setpts.
Workload sort_workload(const GriddingSettings& settings, const GriddingTask& task,
                       const DeviceProperties& device);

}  // namespace cunufft
