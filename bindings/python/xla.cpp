// The handlers through which XLA calls the library, on its own stream. cunufft/_jax.py has checked their
// arguments. Each call plans afresh, since a compiled program may outlive any Python object.
#include <cunufft_solver.h>
#include <xla/ffi/api/ffi.h>

#include <array>
#include <cstring>
#include <cunufft_cpp/traits.hpp>
#include <functional>
#include <memory>
#include <numeric>
#include <vector>

namespace {

namespace ffi = xla::ffi;

using cunufft::detail::pick;

template <class Real>
struct Library {
  using Plan = std::conditional_t<std::is_same_v<Real, float>, cunufftf_plan_s, cunufft_plan_s>;
  static constexpr auto makeplan = pick<Real>(cunufftf_makeplan, cunufft_makeplan);
  static constexpr auto setpts = pick<Real>(cunufftf_setpts, cunufft_setpts);
  static constexpr auto setpts_each = pick<Real>(cunufftf_setpts_each, cunufft_setpts_each);
  static constexpr std::array execute = {pick<Real>(cunufftf_execute, cunufft_execute),
                                         pick<Real>(cunufftf_execute_adjoint, cunufft_execute_adjoint)};
  static constexpr auto destroy = pick<Real>(cunufftf_destroy, cunufft_destroy);
  static constexpr auto density_weights = pick<Real>(cunufftf_density_weights, cunufft_density_weights);
};

bool is_double(const ffi::AnyBuffer& array) {
  return array.element_type() == ffi::F64 || array.element_type() == ffi::C128;
}

/// The product of all of an array's axes but the last `omitted`.
int64_t leading_size(const ffi::AnyBuffer& array, size_t omitted) {
  const auto shape = array.dimensions();
  return std::reduce(shape.begin(), shape.end() - omitted, int64_t{1}, std::multiplies());
}

/// An array of shape (*sets, count, dim). The library's x is its last column.
template <class Real>
struct Coordinates {
  explicit Coordinates(const ffi::AnyBuffer& array)
      : dim(static_cast<int>(array.dimensions().back())),
        count(array.dimensions()[array.dimensions().size() - 2]),
        sets(leading_size(array, 2)) {
    const auto* first = static_cast<const char*>(array.untyped_data());
    for (int axis = 0; axis < dim && count > 0; ++axis)
      xyz[axis] =
          reinterpret_cast<const Real*>(first + (dim - 1 - axis) * ffi::ByteWidth(array.element_type()));
  }

  int dim;
  int64_t count, sets;
  std::array<const Real*, 3> xyz{};
};

ffi::Error outcome(int status) {
  if (status == CUNUFFT_SUCCESS) return ffi::Error::Success();
  const bool is_fault = status == CUNUFFT_ERR_CUDA || status == CUNUFFT_ERR_INTERNAL;
  return {status == CUNUFFT_ERR_ALLOC ? ffi::ErrorCode::kResourceExhausted
          : is_fault                  ? ffi::ErrorCode::kInternal
                                      : ffi::ErrorCode::kInvalidArgument,
          cunufft_last_error()};
}

struct Problem {
  int type;
  const int64_t* modes;
  int sign;
  double tol;
  bool is_adjoint;
  cunufft_opts opts;
};

template <class Real>
int run(const Problem& problem, const Coordinates<Real>& points, const Coordinates<Real>& frequencies,
        const ffi::AnyBuffer& input, const ffi::AnyBuffer& output) {
  using C = Library<Real>;
  const bool reads_c = (problem.type == 2) == problem.is_adjoint;
  const ffi::AnyBuffer &c = reads_c ? input : output, &f = reads_c ? output : input;
  // One execute takes all the transforms on shared points, or one transform on each set of points.
  const int64_t total = leading_size(c, 1), transforms = points.sets == 1 ? total : points.sets;

  typename C::Plan* made = nullptr;
  int status =
      C::makeplan(problem.type, points.dim, problem.modes, problem.sign, static_cast<int>(transforms),
                  static_cast<Real>(problem.tol), &made, &problem.opts);
  if (status != CUNUFFT_SUCCESS) return status;
  const std::unique_ptr<typename C::Plan, decltype(C::destroy)> plan(made, C::destroy);

  const auto [x, y, z] = points.xyz;
  const auto [s, t, u] = frequencies.xyz;
  if (points.sets == 1) {
    status = C::setpts(made, points.count, x, y, z, frequencies.count, s, t, u);
  } else {
    const std::vector<int64_t> M(transforms, points.count), N(transforms, frequencies.count);
    status = C::setpts_each(made, M.data(), x, y, z, N.data(), s, t, u);
  }
  for (int64_t first = 0; first < total && status == CUNUFFT_SUCCESS; first += transforms) {
    const auto part = [&](const ffi::AnyBuffer& array) {
      return static_cast<char*>(array.untyped_data()) + array.size_bytes() / total * first;
    };
    status = C::execute[problem.is_adjoint](made, part(c), part(f));
  }
  return status;
}

ffi::Error transform(int32_t device, void* stream, ffi::AnyBuffer points, ffi::AnyBuffer frequencies,
                     ffi::AnyBuffer values, ffi::Result<ffi::AnyBuffer> result, int32_t type,
                     ffi::Span<const int64_t> modes, int32_t sign, double tol, bool is_adjoint,
                     ffi::Span<const uint8_t> opts) {
  Problem problem{type, modes.begin(), sign, tol, is_adjoint, {}};
  if (opts.size() != sizeof problem.opts) return ffi::Error::InvalidArgument("opts is not a cunufft_opts");
  std::memcpy(&problem.opts, opts.begin(), sizeof problem.opts);
  problem.opts.gpu_device_id = device;
  problem.opts.gpu_stream = stream;
  const auto in = [&]<class Real>(Real) {
    return run(problem, Coordinates<Real>(points), Coordinates<Real>(frequencies), values, *result);
  };
  return outcome(is_double(values) ? in(0.0) : in(0.0F));
}

ffi::Error density_weights(int32_t device, void* stream, ffi::AnyBuffer points,
                           ffi::Result<ffi::AnyBuffer> weights, ffi::Span<const int64_t> modes,
                           int32_t iterations) {
  const auto in = [&]<class Real>(Real) {
    const Coordinates<Real> at(points);
    cunufft_opts opts;
    cunufft_default_opts(&opts);
    opts.gpu_device_id = device;
    opts.gpu_stream = stream;
    opts.point_stride = at.dim;
    return Library<Real>::density_weights(at.dim, modes.begin(), at.count, at.xyz[0], at.xyz[1], at.xyz[2],
                                          iterations, static_cast<Real*>(weights->untyped_data()), &opts);
  };
  return outcome(is_double(points) ? in(0.0) : in(0.0F));
}

template <auto handler>
constexpr auto on_host =
    [](auto... arguments) { return handler(CUNUFFT_DEVICE_HOST, nullptr, arguments...); };

auto with_stream() { return ffi::Ffi::Bind().Ctx<ffi::DeviceOrdinal>().Ctx<ffi::PlatformStream<void*>>(); }

template <class Binding>
auto transform_arguments(Binding binding) {
  return std::move(binding)
      .template Arg<ffi::AnyBuffer>()
      .template Arg<ffi::AnyBuffer>()
      .template Arg<ffi::AnyBuffer>()
      .template Ret<ffi::AnyBuffer>()
      .template Attr<int32_t>("type")
      .template Attr<ffi::Span<const int64_t>>("modes")
      .template Attr<int32_t>("sign")
      .template Attr<double>("tol")
      .template Attr<bool>("is_adjoint")
      .template Attr<ffi::Span<const uint8_t>>("opts");
}

template <class Binding>
auto density_arguments(Binding binding) {
  return std::move(binding)
      .template Arg<ffi::AnyBuffer>()
      .template Ret<ffi::AnyBuffer>()
      .template Attr<ffi::Span<const int64_t>>("modes")
      .template Attr<int32_t>("iterations");
}

}  // namespace

#pragma GCC visibility push(default)
XLA_FFI_DEFINE_HANDLER_SYMBOL(cunufft_transform_gpu, transform, transform_arguments(with_stream()));
XLA_FFI_DEFINE_HANDLER_SYMBOL(cunufft_transform_host, on_host<transform>,
                              transform_arguments(ffi::Ffi::Bind()));
XLA_FFI_DEFINE_HANDLER_SYMBOL(cunufft_density_weights_gpu, density_weights, density_arguments(with_stream()));
XLA_FFI_DEFINE_HANDLER_SYMBOL(cunufft_density_weights_host, on_host<density_weights>,
                              density_arguments(ffi::Ffi::Bind()));
#pragma GCC visibility pop
