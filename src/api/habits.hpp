// What the `cufinufft` functions need of a plan, beyond the native API.
#pragma once

namespace cunufft {

template <class T>
struct Habits {
  /// Lets setpts keep the caller's coordinates if memory is short, as cuFINUFFT always does.
  static void allow_borrowing(const void* plan);

  /// Also waits for the plan's stream, unless that would break a graph capture.
  static int destroy_when_done(const void* plan);
};

}  // namespace cunufft
