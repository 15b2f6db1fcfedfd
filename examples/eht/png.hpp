#pragma once

#include <string>
#include <vector>

namespace eht {

/// Writes a square image, top row first, from black at its least value through red and yellow to white.
void write_png(const std::string& path, const std::vector<double>& image, int pixels);

}  // namespace eht
