// Cryo-EM: projects a volume at many poses, finds the particles' shifts, and reconstructs the volume.
//
// A projection's 2D spectrum is a central slice of the volume's 3D spectrum, so one type 2 gives all poses.
// The molecule is a knot of Gaussian blobs, whose exact projections serve as the particle images.
// Lengths are in pixels. Images and their spectra are in FFT order, with the origin first.
#include <algorithm>
#include <array>
#include <random>

#include "support/application.hpp"

namespace example {
namespace {

using Complex = std::complex<float>;
using Vector = std::array<double, 3>;
using Shift = std::complex<double>;  // x + i y

constexpr double tol = 1e-5;
constexpr double sigma = 1.6;  // A blob's spectrum is below tol at the Nyquist frequency,
constexpr int reach = 8;       // and the blob itself is this far from its centre.
constexpr double max_shift = 2;

/// The directions in the volume of an image's x and y.
struct Pose {
  Vector across, down;
};

double dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
double gaussian(double squared_distance) { return std::exp(-squared_distance / (2 * sigma * sigma)); }

/// A trefoil that stays in the box at any pose and shift.
std::vector<Vector> make_blobs(int n) {
  const double radius = (n / 2.0 - reach - max_shift) / 3;
  std::vector<Vector> blobs;
  for (int blob = 0; blob < n / 2; ++blob) {
    const double t = 4 * pi * blob / n, ring = radius * (2 + std::cos(3 * t));
    blobs.push_back({ring * std::cos(2 * t), ring * std::sin(2 * t), radius * std::sin(3 * t)});
  }
  return blobs;
}

/// A uniform rotation, from a unit quaternion.
Pose random_pose(std::mt19937& random) {
  std::normal_distribution<double> normal;
  const auto [w, x, y, z] = std::array{normal(random), normal(random), normal(random), normal(random)};
  const double s = 2 / (w * w + x * x + y * y + z * z);
  return {{1 - s * (y * y + z * z), s * (x * y + w * z), s * (x * z - w * y)},
          {s * (x * y - w * z), 1 - s * (x * x + z * z), s * (y * z + w * x)}};
}

/// Adds a 2D Gaussian to an image whose origin is at the pixel (origin, origin).
void add_blob(Complex* image, int n, int origin, Shift centre, double height) {
  const int column = std::lround(centre.real()), row = std::lround(centre.imag());
  for (int y = row - reach; y <= row + reach; ++y) {
    for (int x = column - reach; x <= column + reach; ++x) {
      image[(y + origin + n) % n * n + (x + origin + n) % n] +=
          height * gaussian(std::norm(Shift(x, y) - centre));
    }
  }
}

/// Voxels ascend from -n/2, as a plan's modes do.
std::vector<Complex> exact_volume(const std::vector<Vector>& blobs, int n) {
  std::vector<Complex> volume(n * n * n);
  for (const auto& [x, y, z] : blobs) {
    for (int layer = 0; layer < n; ++layer) {
      add_blob(&volume[layer * n * n], n, n / 2, {x, y}, gaussian(std::pow(layer - n / 2.0 - z, 2)));
    }
  }
  return volume;
}

std::vector<Complex> exact_projections(const std::vector<Vector>& blobs, int n,
                                       const std::vector<Pose>& poses, const std::vector<Shift>& shifts) {
  std::vector<Complex> images(poses.size() * n * n);
  for (size_t i = 0; i < poses.size(); ++i) {
    for (const Vector& blob : blobs) {
      const Shift centre(dot(blob, poses[i].across), dot(blob, poses[i].down));
      add_blob(&images[i * n * n], n, 0, centre + shifts[i], std::sqrt(2 * pi) * sigma);
    }
  }
  return images;
}

/// The frequency of an element of a stack of spectra, as kx + i ky in radians for each pixel.
std::complex<double> frequency(int index, int n) {
  return 2 * pi / n * std::complex<double>(signed_index(index % n, n), signed_index(index / n % n, n));
}

/// The peak of each correlation, to a fraction of a pixel. A type 2 evaluates it on 3 x 3 points around the
/// estimate, which differ from image to image, and Newton's method steps to the top.
void refine(const Application& app, const cunufft::Array<Complex>& cross_spectra,
            std::vector<Shift>& shifts) {
  constexpr double spacing = 0.5;
  const int n = cross_spectra.shape().x, count = std::ssize(shifts);
  cunufft::Options options(app.place());
  options.modeord = 1;
  cunufft::Plan<float> plan(2, 2, {n, n}, +1, count, tol, options);
  cunufft::Array<Complex> correlations({9 * count}, app.place());
  for (int round = 0; round < 3; ++round) {
    std::vector<float> x, y;
    for (int i = 0; i < 9 * count; ++i) {
      const Shift point = shifts[i / 9] + spacing * Shift(i % 3 - 1, i / 3 % 3 - 1);
      x.push_back(2 * pi / n * point.real());
      y.push_back(2 * pi / n * point.imag());
    }
    plan.setpts_each(std::vector<int64_t>(count, 9), {app.to_device(x), app.to_device(y)});
    plan.execute(correlations, cross_spectra);
    const std::vector<Complex> values = to_host(correlations);
    for (int i = 0; i < count; ++i) {
      const auto c = [&](int dx, int dy) -> double { return values[9 * i + 4 + 3 * dy + dx].real(); };
      const double cx = (c(1, 0) - c(-1, 0)) / 2, cxx = c(1, 0) - 2 * c(0, 0) + c(-1, 0);
      const double cy = (c(0, 1) - c(0, -1)) / 2, cyy = c(0, 1) - 2 * c(0, 0) + c(0, -1);
      const double cxy = (c(1, 1) - c(1, -1) - c(-1, 1) + c(-1, -1)) / 4;
      shifts[i] -= spacing * Shift(cyy * cx - cxy * cy, cxx * cy - cxy * cx) / (cxx * cyy - cxy * cxy);
    }
  }
}

/// The shifts that take the templates to the particles, from the spectra of both.
std::vector<Shift> find_shifts(const Application& app, const std::vector<Complex>& particles,
                               std::vector<Complex> templates, const cunufft::Shape& stack) {
  for (size_t i = 0; i < templates.size(); ++i) templates[i] = particles[i] * std::conj(templates[i]);
  const auto cross_spectra = app.to_device(templates, stack);
  cunufft::Array<Complex> correlations(stack, app.place());
  cunufft::copy(cross_spectra, correlations);
  cunufft::inverse_fft(correlations);
  std::vector<Shift> shifts;
  for (const cunufft_maximum& peak : cunufft::maxima(correlations)) {
    shifts.emplace_back(signed_index(peak.position[0], stack.x), signed_index(peak.position[1], stack.y));
  }
  refine(app, cross_spectra, shifts);
  return shifts;
}

Panel projection_panel(const std::vector<Complex>& images, int n, int pose) {
  Panel panel{"Projection at pose " + std::to_string(pose), {}, Palette::gray, 0, 0};
  for (int i = 0; i < n * n; ++i) {
    panel.image.push_back(images[(pose * n + (i / n + n / 2) % n) * n + (i + n / 2) % n].real());
  }
  panel.most = std::ranges::max(panel.image);
  return panel;
}

Panel volume_panel(const std::string& label, const std::vector<Complex>& volume, int n) {
  Panel panel{label + ": maximum along z", std::vector<double>(n * n), Palette::heat, 0, 0};
  for (int i = 0; i < n * n * n; ++i)
    panel.image[i % (n * n)] = std::max<double>(panel.image[i % (n * n)], volume[i].real());
  panel.most = std::ranges::max(panel.image);
  return panel;
}

void run(Application& app) {
  const int n = app.is_full_size() ? 80 : 24, count = app.is_full_size() ? 300 : 80;
  const cunufft::Shape stack{n, n, 1, count};
  const std::vector<Vector> blobs = make_blobs(n);
  const std::vector<Complex> volume = exact_volume(blobs, n);
  std::mt19937 random;
  std::uniform_real_distribution<double> offset(-max_shift, max_shift);
  std::vector<Pose> poses;
  std::vector<Shift> planted;
  for (int i = 0; i < count; ++i) {
    poses.push_back(random_pose(random));
    planted.push_back({offset(random), offset(random)});
  }

  // A slice's corners would leave the period and alias. They move in to |k| = pi, where nothing is left of
  // the spectrum either, and get no weight. Slices crowd as 1 / |k|, which the other weights undo.
  std::array<std::vector<float>, 3> points;
  std::vector<float> weights;
  for (int i = 0; i < stack.size(); ++i) {
    const auto& [across, down] = poses[i / (n * n)];
    const double radius = std::abs(frequency(i, n));
    const std::complex<double> k = frequency(i, n) * pi / std::max(radius, pi);
    for (int axis = 0; axis < 3; ++axis)
      points[axis].push_back(k.real() * across[axis] + k.imag() * down[axis]);
    weights.push_back(radius < pi ? std::max(radius, 1.0 / n) : 0);
  }
  const auto x = app.to_device(points[0]), y = app.to_device(points[1]), z = app.to_device(points[2]);

  std::printf("Projecting %d^3 voxels at %d poses\n", n, count);
  const cunufft::Options options(app.place());
  cunufft::Plan<float> plan(2, 3, {n, n, n}, -1, 1, tol, options);
  plan.setpts({x, y, z});
  cunufft::Array<Complex> images(stack, app.place());
  plan.execute(images, app.to_device(volume));
  const std::vector<Complex> slices = to_host(images);
  cunufft::inverse_fft(images);
  const std::vector<Complex> projections = to_host(images);
  // The transform, and the blobs' tails in space and in frequency, each add up to about tol.
  app.check("Error of the projections",
            relative_error(projections, exact_projections(blobs, n, poses, std::vector<Shift>(count))),
            5 * tol);

  std::printf("Aligning the particles\n");
  cunufft::copy(exact_projections(blobs, n, poses, planted), images);
  cunufft::fft(images);
  std::vector<Complex> spectra = to_host(images);
  const std::vector<Shift> shifts = find_shifts(app, spectra, slices, stack);
  double shift_error = 0;
  for (int i = 0; i < count; ++i) shift_error = worse(shift_error, std::abs(shifts[i] - planted[i]));
  // An error of tol in a peak that is w pixels wide moves its top by w^2 tol / spacing, and w is below 10.
  app.check("Largest error of a shift, in pixels", shift_error, 200 * tol);

  std::printf("Reconstructing the volume\n");
  for (int i = 0; i < stack.size(); ++i) {
    spectra[i] *= Complex(std::polar(1.0, std::real(std::conj(frequency(i, n)) * shifts[i / (n * n)])));
  }
  cunufft::Solver<float> solver(3, {n, n, n}, -1, 1, tol, CUNUFFT_NORMAL_AUTO, options);
  solver.setpts({x, y, z}, app.to_device(weights));
  cunufft::Array<Complex> solution(solver.image_shape(), app.place());
  const cunufft::SolveOptions solve_options;
  solver.solve(app.to_device(spectra), solution, solve_options, print_progress);
  const std::vector<Complex> solved = to_host(solution);
  // The residual times the condition number, which the weights keep small in the blobs' band.
  app.check("Error of the volume", relative_error(solved, volume), 20 * solve_options.tolerance);
  app.save({projection_panel(projections, n, 0), projection_panel(projections, n, 1),
            volume_panel("Reconstruction", solved, n)},
           3);
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
  return example::Application::run(argc, argv, "cryo-em", "Projects, aligns and reconstructs a molecule.",
                                   example::run);
}
