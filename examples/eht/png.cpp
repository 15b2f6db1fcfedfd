#include "png.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <stdexcept>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

namespace eht {

void write_png(const std::string& path, const std::vector<double>& image, int pixels) {
  const auto [least, most] = std::minmax_element(image.begin(), image.end());
  const double range = *most > *least ? *most - *least : 1;
  std::vector<uint8_t> colours;
  for (const double value : image) {
    // Red, green and blue each rise over a third of the range.
    for (int channel = 0; channel < 3; ++channel) {
      colours.push_back(std::lround(255 * std::clamp(3 * (value - *least) / range - channel, 0.0, 1.0)));
    }
  }
  // Through a stream, because stb's own file writer does not notice a full disk.
  std::ofstream file(path, std::ios::binary);
  const auto append = [](void* stream, void* bytes, int count) {
    static_cast<std::ofstream*>(stream)->write(static_cast<const char*>(bytes), count);
  };
  if (!file || stbi_write_png_to_func(append, &file, pixels, pixels, 3, colours.data(), 0) == 0 ||
      !file.flush()) {
    throw std::runtime_error("cannot write " + path + ": " + std::strerror(errno));
  }
}

}  // namespace eht
