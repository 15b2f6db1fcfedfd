// The dirty image of Event Horizon Telescope visibilities, by one 2D type 1 transform.
//
// The telescope's convention is V(u, v) = integral of I(l, m) exp(2 pi i (u l + v m)), with l to the east
// and m to the north. Sky images have east to the left and north up, so the pixel k = (column, row) from
// the centre lies at (l, m) = -k p, for pixels of p radians. Over M visibilities, the dirty image is
//
//   D[k] = Re sum_j V_j / M exp(i k . x_j),   x_j = 2 pi p (u_j, v_j).
//
// The real part stands for the conjugate samples at (-u, -v), which the files leave out.
#include <cuda_runtime_api.h>
#include <cunufft.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>
#include <numbers>
#include <random>
#include <stdexcept>

#include "support/command_line.hpp"
#include "support/picture.hpp"
#include "visibilities.hpp"

namespace eht {
namespace {

using Complex = std::complex<double>;

constexpr double tol = 1e-6;
constexpr double radians_per_microarcsecond = std::numbers::pi / 180 / 3600e6;

/// The transform's points and strengths.
struct Samples {
  std::vector<double> x, y;
  std::vector<Complex> strengths;
};

Samples make_samples(const std::vector<Visibility>& visibilities, double pixel_microarcseconds) {
  const double scale = 2 * std::numbers::pi * pixel_microarcseconds * radians_per_microarcsecond;
  Samples samples;
  for (const auto& [u, v, value] : visibilities) {
    if (scale * std::max(std::abs(u), std::abs(v)) > std::numbers::pi) {
      throw std::runtime_error(
          "the pixels are too coarse for the longest baselines: raise --pixels or lower --field");
    }
    samples.x.push_back(scale * u);
    samples.y.push_back(scale * v);
    samples.strengths.push_back(value / static_cast<double>(visibilities.size()));
  }
  return samples;
}

void check(int status) {
  if (status != CUNUFFT_SUCCESS) throw std::runtime_error(cunufft_last_error());
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

void print_choices(cunufft_plan plan) {
  cunufft_plan_info info;
  check(cunufft_get_info(plan, &info));
  if (info.method == CUNUFFT_METHOD_DIRECT) {
    std::printf("Plan: a direct sum\n");
    return;
  }
  constexpr std::array methods{"global memory", "shared memory", "register window"};
  std::printf("Plan: %s method%s%s, kernel width %d, fine grid %lldx%lld\n", methods.at(info.method - 1),
              info.sorted != 0 ? ", sorted" : "", info.tensor_cores != 0 ? ", on tensor cores" : "",
              info.kernel_width, static_cast<long long>(info.fine_grid[0]),
              static_cast<long long>(info.fine_grid[1]));
}

/// The arrays are in the memory of the device. All options but the device are the defaults.
void transform(int device, int pixels, size_t count, const double* x, const double* y, Complex* strengths,
               Complex* image) {
  cunufft_opts options;
  cunufft_default_opts(&options);
  options.gpu_device_id = device;
  const std::array<int64_t, 2> modes{pixels, pixels};
  cunufft_plan plan = nullptr;
  check(cunufft_makeplan(1, 2, modes.data(), +1, 1, tol, &plan, &options));
  const std::unique_ptr<cunufft_plan_s, int (*)(cunufft_plan)> owner(plan, cunufft_destroy);
  check(cunufft_setpts(plan, static_cast<int64_t>(count), x, y, nullptr, 0, nullptr, nullptr, nullptr));
  check(cunufft_execute(plan, strengths, image));
  print_choices(plan);
}

template <class Value>
auto copy_to_gpu(const std::vector<Value>& values) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, values.size() * sizeof(Value)));
  std::unique_ptr<Value, cudaError_t (*)(void*)> copy(static_cast<Value*>(memory), cudaFree);
  check(cudaMemcpy(memory, values.data(), values.size() * sizeof(Value), cudaMemcpyHostToDevice));
  return copy;
}

std::vector<Complex> make_image(Samples& samples, int pixels) {
  std::vector<Complex> image(static_cast<size_t>(pixels) * pixels);
  cudaDeviceProp gpu{};
  if (cudaGetDeviceProperties(&gpu, 0) != cudaSuccess) {
    std::printf("Device: host, since no GPU was found\n");
    transform(CUNUFFT_DEVICE_HOST, pixels, samples.x.size(), samples.x.data(), samples.y.data(),
              samples.strengths.data(), image.data());
    return image;
  }
  std::printf("Device: %s\n", gpu.name);
  const auto x = copy_to_gpu(samples.x);
  const auto y = copy_to_gpu(samples.y);
  const auto strengths = copy_to_gpu(samples.strengths);
  const auto result = copy_to_gpu(image);
  transform(0, pixels, samples.x.size(), x.get(), y.get(), strengths.get(), result.get());
  check(cudaMemcpy(image.data(), result.get(), image.size() * sizeof(Complex), cudaMemcpyDeviceToHost));
  return image;
}

/// A pixel's column and row, counted from the centre.
std::array<int, 2> mode_of(int index, int pixels) {
  return {index % pixels - pixels / 2, index / pixels - pixels / 2};
}

/// The relative l2 error at random pixels, against the direct sum.
double sampled_error(const Samples& samples, const std::vector<Complex>& image, int pixels) {
  std::mt19937 random;
  double squared_error = 0, squared_norm = 0;
  for (int draw = 0; draw < 500; ++draw) {
    const auto index = static_cast<int>(random() % image.size());
    const auto [column, row] = mode_of(index, pixels);
    Complex exact = 0;
    for (size_t j = 0; j < samples.x.size(); ++j) {
      exact += samples.strengths[j] * std::polar(1.0, column * samples.x[j] + row * samples.y[j]);
    }
    squared_error += std::norm(image[index] - exact);
    squared_norm += std::norm(exact);
  }
  return squared_error == 0 ? 0 : std::sqrt(squared_error / squared_norm);
}

void run(const std::vector<std::string>& paths, int pixels, double field, const std::string& output) {
  std::vector<Visibility> visibilities;
  for (const std::string& path : paths) {
    const std::vector<Visibility> more = read_visibilities(path);
    visibilities.insert(visibilities.end(), more.begin(), more.end());
  }
  std::printf("Visibilities: %zu\n", visibilities.size());

  const double pixel = field / pixels;
  Samples samples = make_samples(visibilities, pixel);
  const std::vector<Complex> image = make_image(samples, pixels);
  const double error = sampled_error(samples, image, pixels);
  std::printf("Error against the direct sum: %.1e, for a tolerance of %.0e\n", error, tol);
  if (!(error <= tol)) throw std::runtime_error("the image does not match the direct sum");

  std::vector<double> brightness(image.size());
  std::transform(image.begin(), image.end(), brightness.begin(), [](Complex value) { return value.real(); });
  const auto peak = std::max_element(brightness.begin(), brightness.end());
  const auto [column, row] = mode_of(static_cast<int>(peak - brightness.begin()), pixels);
  std::printf("Peak: %.4f Jy/beam, %.1f uas east and %.1f uas north\n", *peak, -column * pixel, -row * pixel);
  example::write_png(output, brightness, pixels);
  std::printf("Wrote %s\n", output.c_str());
}

}  // namespace
}  // namespace eht

int main(int argc, char** argv) {
  std::vector<std::string> paths;
  std::string output = "dirty_image.png";
  int pixels = 512;
  double field = 256;
  example::CommandLine command_line("eht-dirty-image",
                                    "Makes the dirty image of Event Horizon Telescope visibilities.");
  command_line.add_files(paths, "CSV files of visibilities");
  command_line.add_output(output);
  command_line.add_number("--pixels", pixels, "Pixels along a side", 16, 8192);
  command_line.add_number("--field", field, "The field of view, in microarcseconds", 1.0, 1e6);
  return command_line.run(argc, argv, [&] { eht::run(paths, pixels, field, output); });
}
