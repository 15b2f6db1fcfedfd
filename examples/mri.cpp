// MRI: an image from undersampled radial scans by several coils, gridded and then solved for.
//
// Positions r are in fields of view, from -1/2 to 1/2, and frequencies k in cycles for each field of view.
// A coil of sensitivity S measures the integral of S(r) phantom(r) exp(-2 pi i k . r). The phantom is made of
// ellipses and S is a short Fourier series, so the samples have a closed form that owes nothing to pixels.
#include <array>

#include "support/application.hpp"

namespace example {
namespace {

using Complex = std::complex<float>;

constexpr int coils = 8;
constexpr double tol = 1e-5;

struct Ellipse {
  double density, half_width, half_height, x, y, degrees;
};

/// Shepp and Logan's head, with Toft's contrast, in a square from -1 to 1 whose y points up.
constexpr std::array<Ellipse, 10> head{{{1, 0.69, 0.92, 0, 0, 0},
                                        {-0.8, 0.6624, 0.874, 0, -0.0184, 0},
                                        {-0.2, 0.11, 0.31, 0.22, 0, -18},
                                        {-0.2, 0.16, 0.41, -0.22, 0, 18},
                                        {0.1, 0.21, 0.25, 0, 0.35, 0},
                                        {0.1, 0.046, 0.046, 0, 0.1, 0},
                                        {0.1, 0.046, 0.046, 0, -0.1, 0},
                                        {0.1, 0.046, 0.023, -0.08, -0.605, 0},
                                        {0.1, 0.023, 0.023, 0, -0.606, 0},
                                        {0.1, 0.023, 0.046, 0.06, -0.605, 0}}};

/// The unit disc's transform is 2 pi J1(q) / q, and an ellipse is a disc stretched, turned and moved.
std::complex<double> phantom_spectrum(double kx, double ky) {
  const double u = pi * kx, v = -pi * ky;  // Radians for each unit of the head's square.
  std::complex<double> sum = 0;
  for (const auto& [density, a, b, x, y, degrees] : head) {
    const std::complex<double> turned = std::complex(u, v) * std::polar(1.0, -degrees * pi / 180);
    const double q = std::hypot(a * turned.real(), b * turned.imag());
    sum += density * pi * a * b / 4 * (q > 0 ? 2 * j1(q) / q : 1) * std::polar(1.0, -u * x - v * y);
  }
  return sum;
}

/// A term of the sensitivities: S[coil](r) is the sum of weight[coil] exp(2 pi i k . r).
struct Harmonic {
  double kx, ky;
  std::array<std::complex<double>, coils> weight;
};

/// The coils ring the head, and each fades as cos^4(pi d / 2) with the distance d along each axis.
std::vector<Harmonic> make_harmonics() {
  constexpr std::array binomial{1 / 16.0, 4 / 16.0, 6 / 16.0, 4 / 16.0, 1 / 16.0};
  std::vector<Harmonic> harmonics;
  for (int term = 0; term < 25; ++term) {
    const int column = term % 5, row = term / 5;
    auto& [kx, ky, weight] = harmonics.emplace_back(Harmonic{column / 2.0 - 1, row / 2.0 - 1, {}});
    for (int coil = 0; coil < coils; ++coil) {
      const double angle = 2 * pi * coil / coils, x = std::cos(angle) / 2, y = std::sin(angle) / 2;
      weight[coil] = std::polar(binomial[column] * binomial[row], angle - 2 * pi * (kx * x + ky * y));
    }
  }
  return harmonics;
}

std::vector<Complex> make_maps(const std::vector<Harmonic>& harmonics, int n) {
  std::vector<Complex> maps(coils * n * n);
  for (int pixel = 0; pixel < n * n; ++pixel) {
    const int x = pixel % n - n / 2, y = pixel / n - n / 2;
    for (const auto& [kx, ky, weight] : harmonics) {
      const std::complex<double> wave = std::polar(1.0, 2 * pi * (kx * x + ky * y) / n);
      for (int coil = 0; coil < coils; ++coil) maps[coil * n * n + pixel] += Complex(weight[coil] * wave);
    }
  }
  return maps;
}

struct Scan {
  std::vector<float> x, y;       // 2 pi k / n
  std::vector<Complex> samples;  // [coil][point], times n^2, as a sum over pixels would be.
};

/// Each spoke crosses the centre, with two samples for each cycle.
Scan make_scan(const std::vector<Harmonic>& harmonics, int n, int spokes) {
  const int points = spokes * 2 * n;
  Scan scan{{}, {}, std::vector<Complex>(coils * points)};
  for (int point = 0; point < points; ++point) {
    const int spoke = point / (2 * n), step = point % (2 * n);
    const std::complex<double> k = (step + 0.5 - n) / 2 * std::polar(1.0, pi * spoke / spokes);
    scan.x.push_back(2 * pi * k.real() / n);
    scan.y.push_back(2 * pi * k.imag() / n);
    for (const auto& [kx, ky, weight] : harmonics) {
      const std::complex<double> value = 1.0 * n * n * phantom_spectrum(k.real() - kx, k.imag() - ky);
      for (int coil = 0; coil < coils; ++coil)
        scan.samples[coil * points + point] += Complex(weight[coil] * value);
    }
  }
  return scan;
}

/// What a fully sampled Cartesian scan of the frequencies up to `reach` would show.
std::vector<Complex> cartesian_image(const Application& app, int n, double reach) {
  std::vector<Complex> spectrum(n * n);
  for (int i = 0; i < n * n; ++i) {
    const int kx = signed_index(i % n, n), ky = signed_index(i / n, n);
    const double centring = (kx + ky) % 2 == 0 ? 1 : -1;
    if (std::hypot(kx, ky) < reach) spectrum[i] = centring * n * n * phantom_spectrum(kx, ky);
  }
  auto image = app.to_device(spectrum, {n, n});
  cunufft::inverse_fft(image);
  return to_host(image);
}

Panel make_panel(const std::string& label, const std::vector<Complex>& image) {
  Panel panel{label, {}, Palette::gray, 0, 0.5};
  for (const Complex value : image) panel.image.push_back(std::abs(value));
  return panel;
}

std::string percent(double error) { return std::to_string(std::lround(100 * error)) + "%"; }

void run(Application& app) {
  const int n = app.is_full_size() ? 256 : 36, spokes = n / 3;
  std::printf("Scanning %d x %d pixels with %d coils and %d spokes, where one coil would need %.0f\n", n, n,
              coils, spokes, pi / 2 * n);
  const std::vector<Harmonic> harmonics = make_harmonics();
  const std::vector<Complex> maps = make_maps(harmonics, n);
  const Scan scan = make_scan(harmonics, n, spokes);
  const auto x = app.to_device(scan.x), y = app.to_device(scan.y);
  const auto samples = app.to_device(scan.samples);

  std::printf("Gridding\n");
  const cunufft::Options options(app.place());
  cunufft::Array<float> weights(x.shape(), app.place());
  cunufft::density_weights<float>(2, {n, n}, {x, y}, 20, weights, options);
  cunufft::Solver<float> solver(2, {n, n}, -1, coils, tol, CUNUFFT_NORMAL_AUTO, options);
  solver.setpts({x, y}, weights, app.to_device(maps));
  cunufft::Array<Complex> image(solver.image_shape(), app.place());
  solver.apply(CUNUFFT_APPLY_ADJOINT, samples, image);
  std::vector<Complex> gridded = to_host(image);
  for (int pixel = 0; pixel < n * n; ++pixel) {
    float sensitivity = 0;
    for (int coil = 0; coil < coils; ++coil) sensitivity += std::norm(maps[coil * n * n + pixel]);
    gridded[pixel] /= sensitivity;
  }

  std::printf("Solving\n");
  cunufft::SolveOptions solve_options;
  solve_options.max_iterations = 200;
  solver.solve(samples, image, solve_options, print_progress);
  const std::vector<Complex> solved = to_host(image);

  // Spokes are a cycle apart at |k| = spokes / pi, so that is as far as one coil resolves. Gridding must not
  // be worse than such a scan, and the solver must get half of the further reach that the coils could give.
  const std::vector<Complex> exact = cartesian_image(app, n, n / 2.0);
  const auto error_within = [&](double reach) {
    return relative_error(cartesian_image(app, n, reach), exact);
  };
  const double gridded_error = relative_error(gridded, exact), solved_error = relative_error(solved, exact);
  app.check("Error of the gridded image", gridded_error, error_within(spokes / pi));
  app.check("Error of the solved image", solved_error, error_within(coils / 2.0 * spokes / pi));
  app.save(
      {make_panel("Fully sampled", exact), make_panel("Gridded: error " + percent(gridded_error), gridded),
       make_panel("Solved: error " + percent(solved_error), solved)},
      3);
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
  return example::Application::run(argc, argv, "mri", "Reconstructs an undersampled multi-coil radial scan.",
                                   example::run);
}
