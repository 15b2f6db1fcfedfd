#include "plan/gridding_choices.hpp"

#include <algorithm>
#include <utility>

namespace cunufft {
namespace {

class Enumerator {
 public:
  Enumerator(const GriddingSettings& base, const GriddingTask& task, const Constraints& forced,
             const DeviceProperties& device)
      : base_(base), task_(task), forced_(forced), device_(device) {}

  std::vector<GriddingSettings> choices;

  void add_as_stored() { choices.push_back(with_method(Method::global_memory)); }

  /// A bin of complex cells is a cache line wide, so that a warp's points share theirs.
  void add_sorted() {
    GriddingSettings settings = with_method(Method::global_memory);
    settings.bin =
        forced_bins(base_.dim == 3 ? Extents{8, 2, 2} : Extents{64 / task_.element.scalar_bytes(), 1, 1});
    for (int axis = 0; settings.binning().key_bits() > max_key_bits && axis < base_.dim; ++axis) {
      if (forced_.bin[axis] == 0) settings.bin[axis] *= 8;
    }
    add_with_groups(settings);
  }

  /// A grid that fits in one tile needs no sort.
  void add_whole_grid_tile() {
    GriddingSettings settings = with_method(Method::shared_memory);
    settings.bin = forced_bins(base_.grid);
    settings.sorted = false;
    if (settings.bin != base_.grid || tile_bytes(settings) > device_.shared_bytes) return;
    const int resident = std::clamp(static_cast<int>(device_.shared_bytes / tile_bytes(settings)), 1, 4);
    const int blocks = ceil_div(device_.multiprocessors * resident, task_.batch);
    settings.share = subproblem(std::max(ceil_div(task_.points, blocks), 1024));
    choices.push_back(settings);
  }

  void add_tiles() {
    constexpr Extents preferred[] = {{1024, 1, 1}, {32, 32, 1}, {16, 8, 8}};
    GriddingSettings settings = with_method(Method::shared_memory);
    settings.bin = forced_bins(preferred[base_.dim - 1]);
    while (tile_bytes(settings) > device_.shared_bytes) {
      int* largest = nullptr;
      for (int axis = 0; axis < base_.dim; ++axis) {
        if (forced_.bin[axis] == 0 && settings.bin[axis] > (largest != nullptr ? *largest : 1))
          largest = &settings.bin[axis];
      }
      if (largest == nullptr) return;
      *largest /= 2;
    }
    settings.sorted = settings.binning().key_bits() > 0;
    settings.share = subproblem(1024);
    if (settings.binning().key_bits() <= max_key_bits) choices.push_back(settings);
  }

  void add_windows(Arithmetic arithmetic) {
    const double plane = real_volume(base_.grid) / base_.grid[base_.dim - 1];
    if (plane * task_.element.bytes() > max_window_plane_bytes) return;
    for (int index = 0; index < std::ssize(window_shapes); ++index) {
      const WindowShape& shape = window_shapes[index];
      if (shape.direction != task_.direction || shape.element != task_.element || shape.dim != base_.dim ||
          shape.arithmetic != arithmetic) {
        continue;
      }
      if (shape.transforms > 1 && (base_.sets > 1 || 2 * task_.batch <= shape.transforms)) continue;
      // The fewest warps that hold the kernel, and one more for longer steps.
      const int fewest = shape.dim == 1 ? 1 : ceil_div(base_.kernel.width, shape.planes);
      for (int warps = fewest; warps <= std::min(fewest + 1, shape.max_warps); ++warps)
        add_window(index, warps);
    }
  }

 private:
  void add_window(int index, int warps) {
    const WindowShape& shape = window_shapes[index];
    const Extents extents = shape.extents(warps);
    GriddingSettings settings = with_method(Method::register_window);
    for (int axis = 0; axis < base_.dim; ++axis) {
      settings.bin[axis] = extents[axis] - base_.kernel.width + 1;
      if (settings.bin[axis] < 1 || extents[axis] > base_.grid[axis]) return;
      if (forced_.bin[axis] > 0) settings.bin[axis] = std::min(settings.bin[axis], forced_.bin[axis]);
      if (!base_.follows || !base_.sorted) continue;
      // The leader's columns must be the window's. Along them, its bins may be shorter.
      if (settings.bin[axis] < base_.bin[axis]) return;
      settings.bin[axis] =
          axis < base_.dim - 1 ? base_.bin[axis] : settings.bin[axis] / base_.bin[axis] * base_.bin[axis];
    }
    if (const int excess = settings.bin[0] % shape.x_alignment(); excess != 0) {
      if (base_.follows || settings.bin[0] == excess) return;
      settings.bin[0] -= excess;
    }
    settings.window = index;
    settings.warps = warps;
    // Shared memory should not be what limits a multiprocessor to fewer than 16 warps.
    const int room = device_.shared_bytes * warps / 16 / (warp_size * shape.staged_bytes(warps));
    settings.staged = warp_size * std::clamp(room, 1, warps) * shape.transforms;
    // Long shares fill and empty the window less often; short ones keep the last wave of blocks short.
    // Below 3D a window is cheap to fill, and with shorter shares the cells in use stay in L2.
    const int longest = shape.dim == 3 ? max_share : max_share / 2;
    const double balanced = 1.0 * task_.points * task_.batch * warps / (64 * device_.multiprocessors);
    settings.share = std::max(static_cast<int>(std::min<double>(balanced, longest)) / settings.staged, 1) *
                     settings.staged;
    if (base_.follows) return choices.push_back(settings);
    add_with_groups(settings);

    // Narrower bins can start every row of the window on a 32-byte sector.
    const int aligned = settings.bin[0] - settings.bin[0] % (32 / task_.element.bytes());
    if (!shape.rotates() && aligned != settings.bin[0] && 3 * aligned >= 2 * settings.bin[0] &&
        forced_.bin[0] == 0) {
      settings.bin[0] = aligned;
      add_with_groups(settings);
    }
  }

  /// Tiles pay once the values overflow L2, and groups once a group's values come near to fitting in it.
  void add_with_groups(GriddingSettings settings) {
    settings.sorted = true;
    const double fills = 1.0 * task_.points * task_.element.bytes() / static_cast<double>(device_.l2_bytes);
    // A plan holds at most three complex values' worth of bytes a point, and a tiled one takes 2 beside its
    // words.
    const bool has_room = 4 * settings.point_words() + 2 <= 6 * task_.element.scalar_bytes();
    bool lacks_buckets = true;
    const bool wants_tiles =
        task_.direction == Direction::interpolate && fills > 0.25 && !device_.is_host() && has_room;
    for (; settings.binning().key_bits() <= max_key_bits; settings.groups *= 2) {
      const bool is_fewest_for_buckets =
          settings.binning().can_tile(task_.points) && std::exchange(lacks_buckets, false);
      if (wants_tiles && is_fewest_for_buckets) choices.emplace_back(settings).tiled = true;
      if (settings.groups == 1 || is_fewest_for_buckets || settings.groups > fills)
        choices.push_back(settings);
      if (settings.groups > 5 * fills || device_.is_host() || settings.sets > 1) break;
    }
  }

  GriddingSettings with_method(Method method) const {
    GriddingSettings settings = base_;
    settings.method = method;
    return settings;
  }

  Extents forced_bins(Extents bin) const {
    for (int axis = 0; axis < 3; ++axis) {
      bin[axis] = std::min(forced_.bin[axis] > 0 ? forced_.bin[axis] : bin[axis], base_.grid[axis]);
    }
    return bin;
  }

  int subproblem(int automatic) const {
    return forced_.method == Method::shared_memory && forced_.subproblem > 0 ? forced_.subproblem : automatic;
  }

  double tile_bytes(const GriddingSettings& settings) const {
    return real_volume(settings.tile()) * task_.element.bytes();
  }

  const GriddingSettings& base_;
  const GriddingTask& task_;
  const Constraints& forced_;
  const DeviceProperties& device_;
};

bool offers(const DeviceProperties& device, const Constraints& forced, bool is_double,
            Arithmetic arithmetic) {
  // Where FP64 is slow, its tensor cores are as slow, and padding to their tiles is pure loss.
  return arithmetic == Arithmetic::fma || (!forced.no_tensor_cores && device.architecture >= 80 &&
                                           (!is_double || device.double_slowdown <= 4));
}

/// The host has only Method::global_memory.
bool allows(const DeviceProperties& device, const Constraints& forced, Method method) {
  return (forced.method == method || forced.method == Method::automatic) &&
         (method == Method::global_memory || !device.is_host());
}

}  // namespace

std::vector<GriddingSettings> gridding_choices(const GriddingSettings& base, const GriddingTask& task,
                                               Arithmetic arithmetic, const Constraints& forced,
                                               const DeviceProperties& device) {
  if (!offers(device, forced, task.element.is_double, arithmetic)) return {};

  Enumerator found(base, task, forced, device);
  if (allows(device, forced, Method::register_window)) found.add_windows(arithmetic);
  if (arithmetic != Arithmetic::fma) return found.choices;
  if (allows(device, forced, Method::shared_memory)) {
    found.add_whole_grid_tile();
    if (forced.method == Method::shared_memory && found.choices.empty()) found.add_tiles();
  }
  if (allows(device, forced, Method::global_memory)) {
    if (forced.method == Method::automatic || !forced.sort) found.add_as_stored();
    if (forced.method == Method::automatic || forced.sort) found.add_sorted();
  }
  // GM-sort stands in on the host, on a grid too narrow or too wide for any window, and where shared
  // memory cannot hold even the kernel.
  if (found.choices.empty()) found.add_sorted();
  return found.choices;
}

std::vector<GriddingSettings> following_choices(const GriddingSettings& leader, const GriddingTask& task,
                                                Arithmetic arithmetic, const Constraints& forced,
                                                const DeviceProperties& device) {
  if (!offers(device, forced, task.element.is_double, arithmetic)) return {};
  GriddingSettings base = leader;
  base.follows = true;
  base.window = -1;
  Enumerator found(base, task, forced, device);
  if (leader.sorted && allows(device, forced, Method::register_window)) found.add_windows(arithmetic);
  if (arithmetic != Arithmetic::fma) return found.choices;
  if (leader.method == Method::shared_memory) {
    found.choices.push_back(base);
  } else if (allows(device, forced, Method::shared_memory)) {
    found.add_whole_grid_tile();
  }
  if (allows(device, forced, Method::global_memory) || found.choices.empty()) found.add_as_stored();
  return found.choices;
}

Arithmetic arithmetic_of(const GriddingSettings& settings) {
  return settings.method == Method::register_window ? window_shapes[settings.window].arithmetic
                                                    : Arithmetic::fma;
}

}  // namespace cunufft
