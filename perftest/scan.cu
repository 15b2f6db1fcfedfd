#include "scan.hpp"

#include <array>
#include <cmath>

#include "elements.cuh"
#include "loops.cuh"

namespace perftest {
namespace {

__host__ __device__ float2 operator+(float2 a, float2 b) { return {a.x + b.x, a.y + b.y}; }
__host__ __device__ float2 operator*(float a, float2 b) { return {a * b.x, a * b.y}; }
__host__ __device__ float2 operator*(float2 a, float2 b) {
  return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}
__host__ __device__ float2 conjugate(float2 a) { return {a.x, -a.y}; }
__host__ __device__ float dot(float2 a, float2 b) { return a.x * b.x + a.y * b.y; }
__host__ __device__ float2 from_polar(float size, float angle) {
  return {size * cosf(angle), size * sinf(angle)};
}

float2* complexes(const Buffer& buffer) { return static_cast<float2*>(buffer.get()); }

/// The squared distance from `centre`, in units of each axis's radius.
__host__ __device__ float reach(float3 place, float3 centre, float3 radii) {
  const float3 d{(place.x - centre.x) / radii.x, (place.y - centre.y) / radii.y,
                 (place.z - centre.z) / radii.z};
  return d.x * d.x + d.y * d.y + d.z * d.z;
}

/// The field of view is [-1, 1) along each axis.
struct DrawPixel {
  Nodes pixels;
  int coils;
  float2 *phantom, *maps;

  __host__ __device__ void operator()(int64_t pixel) const {
    const double3 mode = pixels.at(0, pixel);
    const float3 place{static_cast<float>(2 * mode.x / pixels.modes[0]),
                       static_cast<float>(2 * mode.y / pixels.modes[1]),
                       static_cast<float>(2 * mode.z / pixels.modes[2])};
    phantom[pixel] = from_polar(tissue(place), 0.5F * place.x * place.y + 0.3F * place.z);

    float power = 0;
    for (int coil = 0; coil < coils; ++coil) power += dot(sensitivity(coil, place), sensitivity(coil, place));
    for (int coil = 0; coil < coils; ++coil) {
      maps[coil * pixels.count + pixel] = 1 / sqrtf(power) * sensitivity(coil, place);
    }
  }

  /// An ellipsoid that brightens smoothly inwards, with a bright and a dark one inside it.
  __host__ __device__ static float tissue(float3 place) {
    const float outer = reach(place, {0, 0, 0}, {0.75F, 0.9F, 0.8F});
    if (outer > 1) return 0;
    const bool bright = reach(place, {0.3F, 0.2F, 0.1F}, {0.2F, 0.35F, 0.3F}) < 1;
    const bool dark = reach(place, {-0.25F, -0.3F, -0.1F}, {0.25F, 0.15F, 0.3F}) < 1;
    return 0.5F + 0.5F * expf(-2 * outer) + (bright ? 0.4F : 0) - (dark ? 0.4F : 0);
  }

  /// The coils stand in a ring around the field, alternately above and below its middle.
  __host__ __device__ float2 sensitivity(int coil, float3 place) const {
    const auto angle = static_cast<float>(2 * pi * coil / coils);
    const float3 centre{1.3F * cosf(angle), 1.3F * sinf(angle), coil % 2 == 0 ? 0.5F : -0.5F};
    const float away = reach(place, centre, {1, 1, 1});
    return from_polar(1 / (0.2F + away), angle + 0.5F * away);
  }
};

/// |a - b|^2, or |a|^2 without b.
struct SquaredDistance {
  const float2 *a, *b;

  __host__ __device__ double operator()(int64_t pixel) const {
    const float2 difference = b != nullptr ? a[pixel] + -1.0F * b[pixel] : a[pixel];
    return dot(difference, difference);
  }
};

/// An iteration's inner products, which stay on the device.
struct Scalars {
  double residual;   // r . r at its start
  double curvature;  // p . (A^H W A + lambda I) p
};

struct Coils {
  int count;
  int64_t pixels;
  const float2* maps;
  float2* images;

  __host__ __device__ void expand(int64_t pixel, float2 value) const {
    for (int64_t index = pixel; index < count * pixels; index += pixels) images[index] = maps[index] * value;
  }
  __host__ __device__ float2 combine(int64_t pixel) const {
    float2 sum{0, 0};
    for (int64_t index = pixel; index < count * pixels; index += pixels)
      sum = sum + conjugate(maps[index]) * images[index];
    return sum;
  }
};

/// Image, residual, direction, and the system's product with the direction.
struct Vectors {
  float2 *x, *r, *p, *q;
};

struct Weigh {
  int coils;
  int64_t points;
  const float* weights;
  const float2* in;
  float2* out;

  __host__ __device__ void operator()(int64_t point) const {
    const float weight = weights[point];
    for (int64_t index = point; index < coils * points; index += points) out[index] = weight * in[index];
  }
};

/// x = 0 and r = A^H W y. Returns a term of r . r.
struct Start {
  Coils coils;
  Vectors v;

  __host__ __device__ double operator()(int64_t pixel) const {
    const float2 r = coils.combine(pixel);
    v.x[pixel] = {0, 0};
    v.r[pixel] = r;
    return dot(r, r);
  }
};

/// p = r + beta p, and its image in each coil.
struct Turn {
  Coils coils;
  Vectors v;
  const Scalars* scalars;
  int iteration;

  __host__ __device__ void operator()(int64_t pixel) const {
    float2 p = v.r[pixel];
    if (iteration > 0)
      p = p + static_cast<float>(scalars[iteration].residual / scalars[iteration - 1].residual) * v.p[pixel];
    v.p[pixel] = p;
    coils.expand(pixel, p);
  }
};

/// q = A^H W A p + lambda p. Returns a term of p . q.
struct Finish {
  Coils coils;
  Vectors v;
  float lambda;

  __host__ __device__ double operator()(int64_t pixel) const {
    const float2 p = v.p[pixel];
    const float2 q = coils.combine(pixel) + lambda * p;
    v.q[pixel] = q;
    return dot(p, q);
  }
};

/// x += alpha p and r -= alpha q. Returns a term of r . r.
struct Step {
  Vectors v;
  const Scalars* now;

  __host__ __device__ double operator()(int64_t pixel) const {
    const auto alpha = static_cast<float>(now->residual / now->curvature);
    const float2 r = v.r[pixel] + -alpha * v.q[pixel];
    v.x[pixel] = v.x[pixel] + alpha * v.p[pixel];
    v.r[pixel] = r;
    return dot(r, r);
  }
};

int64_t scalar_bytes(int iterations) { return (iterations + 1) * int64_t{sizeof(Scalars)}; }

}  // namespace

Scan::Scan(const Problem& model)
    : device(model.device()),
      pixels(model.spec().mode_count()),
      points(model.spec().points),
      coils(model.spec().batch),
      phantom(allocate_complex(pixels)),
      maps(allocate_complex(coils * pixels)),
      weights(device.allocate(points * int64_t{sizeof(float)})),
      samples(allocate_complex(coils * points)) {
  for_each(device, pixels, DrawPixel{make_modes(model.spec()), coils, complexes(phantom), complexes(maps)});
}

double Scan::distance(const Buffer& image, const Buffer& reference) const {
  std::array<double, 2> sums{};
  const Buffer buffer = device.allocate(sizeof(sums));
  auto* totals = static_cast<double*>(buffer.get());
  device.fill(totals, 0, sizeof(sums));
  add_each(device, pixels, SquaredDistance{complexes(image), complexes(reference)}, totals);
  add_each(device, pixels, SquaredDistance{complexes(reference), nullptr}, totals + 1);
  device.download(sums.data(), totals, sizeof(sums));
  return std::sqrt(sums[0] / sums[1]);
}

PlanSolver::PlanSolver(const Scan& scan, const Plan& forward, const Plan& adjoint, int most_iterations)
    : scan_(scan),
      forward_(forward),
      adjoint_(adjoint),
      coil_images_(scan.allocate_complex(scan.coils * scan.pixels)),
      coil_samples_(scan.allocate_complex(scan.coils * scan.points)),
      residual_(scan.allocate_complex(scan.pixels)),
      direction_(scan.allocate_complex(scan.pixels)),
      product_(scan.allocate_complex(scan.pixels)),
      scalars_(scan.device.allocate(scalar_bytes(most_iterations))) {}

void PlanSolver::solve(const Buffer& image, float lambda, int iterations) const {
  const Device& device = scan_.device;
  const Coils coils{scan_.coils, scan_.pixels, complexes(scan_.maps), complexes(coil_images_)};
  const Vectors vectors{complexes(image), complexes(residual_), complexes(direction_), complexes(product_)};
  auto* scalars = static_cast<Scalars*>(scalars_.get());
  const auto to_coil_images = [&](const Buffer& samples) {
    const auto* weights = static_cast<const float*>(scan_.weights.get());
    for_each(device, scan_.points,
             Weigh{scan_.coils, scan_.points, weights, complexes(samples), complexes(coil_samples_)});
    adjoint_.execute(coil_samples_.get(), coils.images);
  };

  device.fill(scalars, 0, scalar_bytes(iterations));
  to_coil_images(scan_.samples);
  add_each(device, scan_.pixels, Start{coils, vectors}, &scalars[0].residual);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    for_each(device, scan_.pixels, Turn{coils, vectors, scalars, iteration});
    forward_.execute(coil_samples_.get(), coils.images);
    to_coil_images(coil_samples_);
    add_each(device, scan_.pixels, Finish{coils, vectors, lambda}, &scalars[iteration].curvature);
    add_each(device, scan_.pixels, Step{vectors, &scalars[iteration]}, &scalars[iteration + 1].residual);
  }
}

}  // namespace perftest
