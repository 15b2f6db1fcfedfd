// Poisson's equation, -laplacian(u) = rho, for scattered charges in the square (0, pi)^2 with u = 0 on its
// walls. Sines vanish on the walls and diagonalise the Laplacian, so Gaussian charges q_j of width sigma give
//
//   u(x, y) = sum_k (2 / pi)^2 exp(-sigma^2 |k|^2 / 2) / |k|^2 F[k] sin(k1 x) sin(k2 y),
//   F[k]    = sum_j q_j sin(k1 x_j) sin(k2 y_j):
//
// a sine transform of type 1, a division, and a sine transform of type 2.
#include <algorithm>
#include <random>

#include "support/application.hpp"

namespace example {
namespace {

constexpr double tol = 1e-9;

struct Charges {
  std::vector<double> x, y, q;
  double sigma;
};

/// Two spiral arms of opposite signs, clear of the walls.
Charges make_charges(int count, double sigma) {
  std::mt19937 random;
  std::uniform_real_distribution<double> along(0.15, 1), scatter(0, 1);
  Charges charges{{}, {}, {}, sigma};
  for (int j = 0; j < count; ++j) {
    const double sign = j % 2 == 0 ? 1 : -1, t = along(random), offset = 0.12 * scatter(random);
    const std::complex<double> position =
        sign * std::polar(1.1 * t, 5 * t) + std::polar(offset, 2 * pi * scatter(random));
    charges.x.push_back(pi / 2 + position.real());
    charges.y.push_back(pi / 2 + position.imag());
    charges.q.push_back(sign / count);
  }
  return charges;
}

/// By the method of images. The walls x = 0 and x = pi have a closed form, whose reflections in the other two
/// fade by exp(-2 pi) a period. Near a charge, an exponential integral turns a point into a Gaussian.
double exact_potential(const Charges& charges, double x, double y) {
  double sum = 0;
  for (size_t j = 0; j < charges.q.size(); ++j) {
    const double dx = x - charges.x[j], dy = y - charges.y[j];
    const double direct = std::pow(std::sin(dx / 2), 2),
                 mirrored = std::pow(std::sin((x + charges.x[j]) / 2), 2);
    const auto strip = [&](double height) {
      const double rise = std::pow(std::sinh(height / 2), 2);
      return (rise + mirrored) / (rise + direct);
    };
    double product = 1;
    for (int period = -5; period <= 5; ++period) {
      product *= strip(dy + 2 * pi * period) / strip(y + charges.y[j] + 2 * pi * period);
    }
    const double s = (dx * dx + dy * dy) / (2 * charges.sigma * charges.sigma);
    sum += charges.q[j] * (std::log(product) + (s < 40 ? std::expint(-s) : 0));
  }
  return sum / (4 * pi);
}

Panel make_panel(const std::string& label, const std::vector<double>& image, double saturation) {
  const double most = saturation * std::ranges::max(image);
  return {label, image, Palette::diverging, -most, most};
}

void run(Application& app) {
  const int n = app.is_full_size() ? 512 : 160, count = app.is_full_size() ? 4000 : 200, side = n / 2;
  const Charges charges = make_charges(count, std::sqrt(-2 * std::log(tol)) / n);  // Mode n is down to tol.
  cunufft::Options options(app.place());
  options.kind = CUNUFFT_KIND_SINE;

  std::printf("Transforming %d charges to %d x %d sines\n", count, n, n);
  cunufft::Plan<double> analysis(1, 2, {n, n}, +1, 1, tol, options);
  analysis.setpts({app.to_device(charges.x), app.to_device(charges.y)});
  cunufft::Array<double> modes(analysis.f_shape(), app.place());
  analysis.execute(app.to_device(charges.q), modes);
  std::vector<double> density_modes = to_host(modes), potential_modes(n * n);
  for (int i = 0; i < n * n; ++i) {
    const int k1 = 1 + i % n, k2 = 1 + i / n, squared_k = k1 * k1 + k2 * k2;
    density_modes[i] *= 4 / (pi * pi) * std::exp(-charges.sigma * charges.sigma * squared_k / 2);
    potential_modes[i] = density_modes[i] / squared_k;
  }

  std::printf("Evaluating at %d x %d points\n", side, side);
  std::vector<double> x, y;
  for (int pixel = 0; pixel < side * side; ++pixel) {
    const int column = pixel % side, row = pixel / side;
    x.push_back(pi * column / (side - 1));
    y.push_back(pi * row / (side - 1));
  }
  cunufft::Plan<double> synthesis(2, 2, {n, n}, +1, 1, tol, options);
  synthesis.setpts({app.to_device(x), app.to_device(y)});
  const auto evaluate = [&](const std::vector<double>& coefficients) {
    cunufft::Array<double> values(synthesis.c_shape(), app.place());
    synthesis.execute(values, app.to_device(coefficients));
    return to_host(values);
  };
  const std::vector<double> potential = evaluate(potential_modes);

  std::mt19937 random;
  std::vector<double> found, exact;
  for (int draw = 0; draw < 200; ++draw) {
    const size_t pixel = random() % potential.size();
    found.push_back(potential[pixel]);
    exact.push_back(exact_potential(charges, x[pixel], y[pixel]));
  }
  // Each transform adds about tol, which is a mean over all modes, while u lies in the lowest few.
  app.check("Error against the method of images", relative_error(found, exact), 10 * tol);

  Panel bands = make_panel("Potential, in bands", potential, 1);
  for (double& value : bands.image) value = std::round(8 * value / bands.most) * bands.most / 8;
  app.save({make_panel("Charge density", evaluate(density_modes), 0.5), bands}, 2);
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
  return example::Application::run(argc, argv, "poisson", "Solves Poisson's equation between grounded walls.",
                                   example::run);
}
