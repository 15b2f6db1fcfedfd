// Statuses as exceptions.
#pragma once

#include <stdexcept>
#include <string>

#include "../cunufft.h"

namespace cunufft {
inline namespace v1 {

/// what() names the argument at fault and its value.
class Error : public std::runtime_error {
 public:
  Error(int status, const std::string& message) : std::runtime_error(message), status_(status) {}

  /// A CUNUFFT_ERR_ value.
  int status() const noexcept { return status_; }

 private:
  int status_;
};

namespace detail {

inline void check(int status) {
  if (status != CUNUFFT_SUCCESS) throw Error(status, cunufft_last_error());
}

}  // namespace detail
}  // namespace v1
}  // namespace cunufft
