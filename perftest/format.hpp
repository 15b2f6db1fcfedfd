#pragma once

#include <array>
#include <cstdarg>
#include <cstdio>
#include <string>

namespace perftest {

/// printf into a string, for labels of up to 255 characters.
[[gnu::format(printf, 1, 2)]] inline std::string format(const char* pattern, ...) {
  std::array<char, 256> text{};
  va_list arguments;
  va_start(arguments, pattern);
  std::vsnprintf(text.data(), text.size(), pattern, arguments);
  va_end(arguments);
  return text.data();
}

}  // namespace perftest
