// One rank's share of a plan or solver, and the handles that stand for shares.
#pragma once

#include <cunufft_solver.h>

#include <map>
#include <mutex>
#include <variant>

#include "summer.hpp"

namespace cunufft::mpi {

struct Share {
  std::variant<std::monostate, cunufft_plan, cunufftf_plan, cunufft_solver, cunufftf_solver> core;
  Group group;
  Summer summer;
  int type = 0, transforms = 0;
  int64_t reals = 0;  ///< In f, or in an image.
  bool has_points = false;

  Share() = default;
  Share(const Share&) = delete;
  ~Share() {
    if (const auto* plan = std::get_if<cunufft_plan>(&core)) cunufft_destroy(*plan);
    if (const auto* plan = std::get_if<cunufftf_plan>(&core)) cunufftf_destroy(*plan);
    if (const auto* solver = std::get_if<cunufft_solver>(&core)) cunufft_solver_destroy(*solver);
    if (const auto* solver = std::get_if<cunufftf_solver>(&core)) cunufftf_solver_destroy(*solver);
  }

  template <class Core>
  Core as() const {
    if (const Core* handle = std::get_if<Core>(&core)) return *handle;
    throw failure(CUNUFFT_ERR_PLAN, "the handle is of the other precision, or of the other kind");
  }

  void check_has_points() const {
    if (!has_points)
      throw failure(CUNUFFT_ERR_ARGUMENT, "there are no points: setpts has not been called or has failed");
  }
};

/// A handle is a serial number, so a stale one is an error and never a crash.
class Shares {
 public:
  /// The table is never destroyed, so that its shares may outlive main().
  static Shares& instance() {
    static auto* const shares = new Shares;
    return *shares;
  }

  void* add() {
    const std::lock_guard lock(mutex_);
    latest_ += alignof(std::max_align_t);
    return shares_.try_emplace(reinterpret_cast<void*>(latest_)).first->first;
  }

  Share& find(void* handle) {
    const std::lock_guard lock(mutex_);
    if (const auto found = shares_.find(handle); found != shares_.end()) return found->second;
    throw failure(CUNUFFT_ERR_PLAN, "the handle %p is null, was destroyed, or was never made", handle);
  }

  void remove(void* handle) {
    std::unique_lock lock(mutex_);
    const auto removed = shares_.extract(handle);
    lock.unlock();  // Freeing pinned memory waits for the device.
  }

 private:
  std::mutex mutex_;
  uintptr_t latest_ = uintptr_t{0x3a2e5} << 28;
  std::map<void*, Share> shares_;
};

}  // namespace cunufft::mpi
