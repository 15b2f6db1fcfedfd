#include "kernel/prolate.hpp"

#include <cmath>

namespace cunufft {

// The function is the lowest eigenfunction of -d/dx (1 - x^2) d/dx + c^2 x^2. In the orthonormal even
// Legendre polynomials that operator is tridiagonal and positive, so inverse iteration finds it. The
// lowest eigenvalue is near min(c, c^2 / 3) and the next is at least five times it.
Prolate::Prolate(double bandwidth) {
  const long double c2 = static_cast<long double>(bandwidth) * bandwidth;
  std::array<long double, terms> pivot{}, beside{};
  for (int i = 0; i < terms; ++i) {
    const long double k = 2 * i;
    pivot[i] = k * (k + 1) + c2 * (2 * k * (k + 1) - 1) / ((2 * k + 3) * (2 * k - 1));
    beside[i] = c2 * (k + 2) * (k + 1) / ((2 * k + 3) * std::sqrt((2 * k + 1) * (2 * k + 5)));
    if (i > 0) pivot[i] -= beside[i - 1] * beside[i - 1] / pivot[i - 1];
  }
  series_[0] = 1;
  for (int iteration = 0; iteration < 28; ++iteration) {
    for (int i = 1; i < terms; ++i) series_[i] -= series_[i - 1] * beside[i - 1] / pivot[i - 1];
    series_.back() /= pivot.back();
    for (int i = terms - 2; i >= 0; --i) series_[i] = (series_[i] - beside[i] * series_[i + 1]) / pivot[i];
  }
  for (int i = 0; i < terms; ++i) series_[i] *= std::sqrt(4.0L * i + 1);
  const long double centre = (*this)(0);
  for (long double& coefficient : series_) coefficient /= centre;
}

long double Prolate::operator()(long double x) const {
  long double before = 1, current = x, sum = series_[0];
  for (int k = 2; k < 2 * terms; ++k) {
    const long double next = ((2 * k - 1) * x * current - (k - 1) * before) / k;
    before = current;
    current = next;
    if (k % 2 == 0) sum += series_[k / 2] * next;
  }
  return sum;
}

}  // namespace cunufft
