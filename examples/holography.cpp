// Holography: the hologram of a point cloud, by way of a wavefront recording plane, and its refocusing.
//
// Light travels along z, and the recording plane is z = 0. A plane wave of wave number k has
// kz = sqrt(k^2 - kx^2 - ky^2), so points r_j of amplitudes a_j give that plane the angular spectrum
//
//   U(kx, ky) = exp(b (kz - k)) sum_j [a_j exp(-i k z_j)] exp(-i (kx, ky, kz - k) . r_j),
//
// which is a 3D type 3. The carrier phase k z is too large for single precision, so it is taken out in
// double. The first factor narrows each point's light to a beam of Rayleigh range b, which stays inside the
// FFT's period. Lengths are in pixels, and fields are in FFT order, with the origin first.
#include <array>
#include <random>

#include "support/application.hpp"

namespace example {
namespace {

using Complex = std::complex<float>;
using Field = cunufft::Array<Complex>;
using Vector = std::array<double, 3>;

constexpr double tol = 1e-5;
constexpr double k = 2 * pi * 250 / 532;  // Light of 532 nm, on pixels of 250 nm.
constexpr double rayleigh_range = 40 / k;
constexpr double gap = 8, slope = 0.6;  // The cloud's distance from the recording plane, and its shape.

struct Cloud {
  std::vector<Vector> points;
  std::vector<std::complex<double>> amplitudes;
};

/// The cloud is a cone, whose rim is nearest to the recording plane.
double cone_z(double distance_from_rim) { return -gap - slope * distance_from_rim; }

/// Points of random phase, set like a sunflower's seeds, and far enough apart to be told from each other.
Cloud make_cloud(double radius) {
  std::mt19937 random;
  std::uniform_real_distribution<double> phase(0, 2 * pi);
  Cloud cloud;
  for (int seed = 0; 8 * std::sqrt(seed + 0.5) < radius; ++seed) {
    const double r = 8 * std::sqrt(seed + 0.5), angle = 2 * pi * std::numbers::phi * seed;
    cloud.points.push_back({r * std::cos(angle), r * std::sin(angle), cone_z(radius - r)});
    cloud.amplitudes.push_back(std::polar(1.0, phase(random)));
  }
  return cloud;
}

/// The plane waves of an n x n grid that propagate. The others are evanescent, and are dropped.
struct Waves {
  explicit Waves(int n) : n(n) {
    for (int index = 0; index < n * n; ++index) {
      const double kx = 2 * pi / n * signed_index(index % n, n), ky = 2 * pi / n * signed_index(index / n, n);
      const double squared_kz = k * k - kx * kx - ky * ky;
      if (squared_kz <= 0) continue;
      indices.push_back(index);
      vectors.push_back({kx, ky, std::sqrt(squared_kz) - k});
    }
  }

  int n;
  std::vector<int> indices;     // In a spectrum.
  std::vector<Vector> vectors;  // (kx, ky, kz - k)
};

/// out[t] = sum_j strengths[j] exp(sign i targets[t] . sources[j])
std::vector<Complex> type3(const Application& app, int method, int sign, const std::vector<Vector>& sources,
                           const std::vector<Complex>& strengths, const std::vector<Vector>& targets) {
  const auto axis = [&](const std::vector<Vector>& vectors, int index) {
    std::vector<float> coordinates(vectors.size());
    for (size_t i = 0; i < vectors.size(); ++i) coordinates[i] = vectors[i][index];
    return app.to_device(coordinates);
  };
  cunufft::Options options(app.place());
  options.gpu_method = method;
  cunufft::Plan<float> plan(3, 3, {}, sign, 1, tol, options);
  plan.setpts({axis(sources, 0), axis(sources, 1), axis(sources, 2)},
              {axis(targets, 0), axis(targets, 1), axis(targets, 2)});
  cunufft::Array<Complex> out(plan.f_shape(), app.place());
  plan.execute(app.to_device(strengths), out);
  return to_host(out);
}

/// From the amplitude of each wave to the field.
Field synthesize(const Application& app, const Waves& waves, const std::vector<Complex>& amplitudes) {
  std::vector<Complex> spectrum(waves.n * waves.n);
  for (size_t i = 0; i < amplitudes.size(); ++i) spectrum[waves.indices[i]] = amplitudes[i];
  Field field = app.to_device(spectrum, {waves.n, waves.n});
  cunufft::inverse_fft(field);
  return field;
}

/// From the field to the amplitude of each wave, `distance` further along z.
std::vector<Complex> propagate(const Waves& waves, const Field& field, double distance) {
  Field transformed(field.shape(), field.place());
  cunufft::copy(field, transformed);
  cunufft::fft(transformed);
  const std::vector<Complex> spectrum = to_host(transformed);
  std::vector<Complex> amplitudes(waves.indices.size());
  for (size_t i = 0; i < amplitudes.size(); ++i) {
    amplitudes[i] =
        spectrum[waves.indices[i]] * Complex(std::polar(1.0, (k + waves.vectors[i][2]) * distance));
  }
  return amplitudes;
}

Field record(const Application& app, const Waves& waves, const Cloud& cloud) {
  std::vector<Complex> strengths(cloud.points.size());
  for (size_t j = 0; j < strengths.size(); ++j) {
    strengths[j] = cloud.amplitudes[j] * std::polar(1.0, -k * cloud.points[j][2]);
  }
  // Left to itself, the planner would sum a cloud this small directly.
  std::vector<Complex> amplitudes =
      type3(app, CUNUFFT_METHOD_GLOBAL_MEMORY, -1, cloud.points, strengths, waves.vectors);
  for (size_t i = 0; i < amplitudes.size(); ++i)
    amplitudes[i] *= std::exp(rayleigh_range * waves.vectors[i][2]);
  return synthesize(app, waves, amplitudes);
}

/// At random pixels, against a sum with no spectrum in it: a beam is exactly the Rayleigh-Sommerfeld wave of
/// a point at the complex distance z - i b.
double error_against_direct_sum(const Cloud& cloud, const Field& field, double z) {
  const int n = field.shape().x;
  const std::vector<Complex> values = to_host(field);
  std::mt19937 random;
  std::vector<std::complex<double>> found, exact(1000);
  for (std::complex<double>& sum : exact) {
    const int pixel = random() % values.size(), x = signed_index(pixel % n, n),
              y = signed_index(pixel / n, n);
    found.emplace_back(values[pixel]);
    for (size_t j = 0; j < cloud.points.size(); ++j) {
      const Vector& point = cloud.points[j];
      const std::complex<double> depth(z - point[2], -rayleigh_range), ik(0, k);
      const std::complex<double> r =
          std::sqrt(std::norm(std::complex(x - point[0], y - point[1])) + depth * depth);
      sum += cloud.amplitudes[j] * depth / (2 * pi * r * r) * (1.0 / r - ik) *
             std::exp(ik * r - k * rayleigh_range);
    }
  }
  return relative_error(found, exact);
}

/// The greatest distance along an axis from a point to the top of a parabola through the refocused field's
/// modulus at three probes. `amplitudes` are those at z = 0.
double focus_error(const Application& app, const Waves& waves, const std::vector<Complex>& amplitudes,
                   const Cloud& cloud) {
  constexpr Vector steps{1, 1, 4};
  std::vector<Vector> probes;
  for (const Vector& point : cloud.points) {
    for (int axis = 0; axis < 3; ++axis) {
      for (const int side : {-1, 0, 1}) probes.emplace_back(point)[axis] += side * steps[axis];
    }
  }
  const std::vector<Complex> field = type3(app, CUNUFFT_METHOD_AUTO, +1, waves.vectors, amplitudes, probes);
  double error = 0;
  for (size_t i = 0; i < field.size(); i += 3) {
    const double before = std::abs(field[i]), at = std::abs(field[i + 1]), after = std::abs(field[i + 2]);
    const double curvature = std::max(2 * at - before - after, 0.0);  // A dip is infinitely wrong.
    error = worse(error, steps[i / 3 % 3] * std::abs(after - before) / (2 * curvature));
  }
  return error;
}

/// The intensity or, in the diverging palette, the real part, over the middle of the field.
Panel make_panel(const std::string& label, const Field& field, Palette palette) {
  const int n = field.shape().x, half = 5 * n / 16;
  const double peak = cunufft::maxima(field)[0].value;
  const bool is_real_part = palette == Palette::diverging;
  const std::vector<Complex> values = to_host(field);
  Panel panel{label, {}, palette, is_real_part ? -peak : 0, peak};
  for (int y = n - half; y < n + half; ++y) {
    for (int x = n - half; x < n + half; ++x) {
      const Complex value = values[y % n * n + x % n];
      panel.image.push_back(is_real_part ? value.real() : std::norm(value) / peak);
    }
  }
  return panel;
}

void run(Application& app) {
  const int n = app.is_full_size() ? 512 : 96;
  const double radius = n / 4.0, distance = n / 5.0 - gap;
  const Cloud cloud = make_cloud(radius);
  const Waves waves(n);
  // The transform adds tol, and so does rounding the coordinates of a phase of several hundred radians.
  constexpr double field_bound = 5 * tol;

  std::printf("Recording %zu points on %d x %d pixels\n", cloud.points.size(), n, n);
  const Field recording = record(app, waves, cloud);
  app.check("Error on the recording plane", error_against_direct_sum(cloud, recording, 0), field_bound);

  std::printf("Propagating to the hologram\n");
  const Field hologram = synthesize(app, waves, propagate(waves, recording, distance));
  app.check("Error on the hologram", error_against_direct_sum(cloud, hologram, distance), field_bound);

  std::printf("Refocusing\n");
  // Only its neighbours' light moves a focus, and by far less than the beam's waist of 3 pixels.
  app.check("Largest error of a focus, in pixels",
            focus_error(app, waves, propagate(waves, hologram, -distance), cloud), 0.1);
  const auto refocus = [&](double z) {
    return synthesize(app, waves, propagate(waves, hologram, z - distance));
  };
  app.save({make_panel("Hologram: real part", hologram, Palette::diverging),
            make_panel("Refocused near the cone's rim", refocus(cone_z(0.1 * radius)), Palette::heat),
            make_panel("Refocused near its tip", refocus(cone_z(0.8 * radius)), Palette::heat)},
           3);
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
  return example::Application::run(argc, argv, "holography",
                                   "Computes and refocuses a point cloud's hologram.", example::run);
}
