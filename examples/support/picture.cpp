#include "picture.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_easy_font.h>
#include <stb_image_write.h>

namespace example {
namespace {

using Colour = std::array<uint8_t, 3>;

constexpr int panel_pixels = 256, label_pixels = 16, gap_pixels = 4;

struct Canvas {
  Canvas(int width, int height) : width(width), height(height), colours(width * height, {255, 255, 255}) {}
  Colour& at(int x, int y) { return colours.at(y * width + x); }

  int width, height;
  std::vector<Colour> colours;
};

/// `level` runs from 0 to 1.
Colour colour_of(double level, Palette palette) {
  const auto byte = [](double part) {
    return static_cast<uint8_t>(std::lround(255 * std::clamp(part, 0.0, 1.0)));
  };
  if (palette == Palette::gray) return {byte(level), byte(level), byte(level)};
  if (palette == Palette::heat) return {byte(3 * level), byte(3 * level - 1), byte(3 * level - 2)};
  return {byte(2 * level), byte(1 - std::abs(2 * level - 1)), byte(2 - 2 * level)};
}

/// Bilinear interpolation at a pixel of the panel.
double resampled(const std::vector<double>& image, int x, int y) {
  const int side = static_cast<int>(std::lround(std::sqrt(image.size())));
  const auto locate = [&](int pixel) {
    const double position = std::clamp((pixel + 0.5) * side / panel_pixels - 0.5, 0.0, side - 1.0);
    const int cell = std::min(static_cast<int>(position), side - 2);
    return std::pair(cell, position - cell);
  };
  const auto [column, across] = locate(x);
  const auto [row, down] = locate(y);
  const double *upper = &image[row * side + column], *lower = upper + side;
  return std::lerp(std::lerp(upper[0], upper[1], across), std::lerp(lower[0], lower[1], across), down);
}

/// stb gives each stroke as a rectangle, whose corners 0 and 2 are opposite.
void draw_label(Canvas& canvas, int left, int top, std::string label) {
  struct Corner {
    float x, y, z;
    uint32_t colour;
  };
  std::vector<std::array<Corner, 4>> strokes(16 * label.size());
  strokes.resize(stb_easy_font_print(0, 0, label.data(), nullptr, strokes.data(),
                                     static_cast<int>(strokes.size() * sizeof strokes[0])));
  for (const auto& corners : strokes) {
    for (int y = corners[0].y; y < corners[2].y; ++y) {
      for (int x = corners[0].x; x < corners[2].x && x < panel_pixels; ++x) canvas.at(left + x, top + y) = {};
    }
  }
}

[[noreturn]] void fail_to_write(const std::string& path) {
  throw std::runtime_error("cannot write " + path + ": " + std::strerror(errno));
}

/// Through a stream, because stb's own file writer does not notice a full disk.
void save(const std::string& path, const Canvas& canvas) {
  std::ofstream file(path, std::ios::binary);
  const auto append = [](void* stream, void* bytes, int count) {
    static_cast<std::ofstream*>(stream)->write(static_cast<const char*>(bytes), count);
  };
  if (!file ||
      stbi_write_png_to_func(append, &file, canvas.width, canvas.height, 3, canvas.colours.data(), 0) == 0 ||
      !file.flush()) {
    fail_to_write(path);
  }
}

}  // namespace

void write_png(const std::string& path, const std::vector<Panel>& panels, int columns) {
  constexpr int width = panel_pixels + gap_pixels, height = label_pixels + panel_pixels + gap_pixels;
  const int count = static_cast<int>(panels.size()), rows = (count + columns - 1) / columns;
  Canvas canvas(gap_pixels + columns * width, rows * height);
  for (int index = 0; index < count; ++index) {
    const auto& [label, image, palette, least, most] = panels[index];
    const int left = gap_pixels + index % columns * width, top = index / columns * height;
    draw_label(canvas, left, top + gap_pixels, label);
    for (int y = 0; y < panel_pixels; ++y) {
      for (int x = 0; x < panel_pixels; ++x) {
        const double level = (resampled(image, x, y) - least) / (most - least);
        canvas.at(left + x, top + label_pixels + y) = colour_of(level, palette);
      }
    }
  }
  save(path, canvas);
}

void write_png(const std::string& path, const std::vector<double>& image, int pixels) {
  const auto [least, most] = std::minmax_element(image.begin(), image.end());
  const double range = *most > *least ? *most - *least : 1;
  Canvas canvas(pixels, pixels);
  for (size_t i = 0; i < image.size(); ++i) {
    canvas.colours[i] = colour_of((image[i] - *least) / range, Palette::heat);
  }
  save(path, canvas);
}

void check_writable(const std::string& path) {
  std::error_code ignored;
  const bool existed = std::filesystem::exists(std::filesystem::symlink_status(path, ignored));
  if (!std::ofstream(path, std::ios::app)) fail_to_write(path);
  if (!existed) std::filesystem::remove(path, ignored);
}

}  // namespace example
