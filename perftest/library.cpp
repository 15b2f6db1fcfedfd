#include "library.hpp"

#include <dlfcn.h>

#include <filesystem>

#include "format.hpp"

namespace perftest {
namespace {

// libcunufft exports cuFINUFFT's names too. Deep binding keeps a peer's calls to its own functions from
// landing there, where our larger options would overrun an older struct. AddressSanitizer forbids it.
#ifdef __SANITIZE_ADDRESS__
constexpr int peer_binding = RTLD_NOW | RTLD_LOCAL;
#else
constexpr int peer_binding = RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND;
#endif

/// cuFINUFFT's warning that tol is out of reach. The plan is good.
constexpr int tol_too_small = 1;

template <class Function>
bool find_symbol(void* module, const std::string& name, Function*& function) {
  function = reinterpret_cast<Function*>(dlsym(module, name.c_str()));
  return function != nullptr;
}

template <class Calls>
bool find_calls(void* module, const std::string& prefix, Calls& calls) {
  return find_symbol(module, prefix + "makeplan", calls.makeplan) &&
         find_symbol(module, prefix + "setpts", calls.setpts) &&
         find_symbol(module, prefix + "execute", calls.execute) &&
         find_symbol(module, prefix + "destroy", calls.destroy);
}

/// Every version of cuFINUFFT's options is a prefix of ours, and has the fields that a peer is given.
cunufft_opts make_options(const Library& library, const Device& device, const Settings& settings) {
  cunufft_opts options{};
  library.default_opts(&options);
  options.gpu_device_id = device.id();
  if (settings.method != 0) options.gpu_method = settings.method;
  if (settings.upsampfac != 0) options.upsampfac = settings.upsampfac;
  if (settings.batch_size != 0) options.gpu_maxbatchsize = settings.batch_size;
  if (settings.unsorted) options.gpu_sort = 0;
  options.kernel_width = settings.width;
  options.gpu_no_tensor_cores = settings.no_tensor_cores ? 1 : 0;
  return options;
}

}  // namespace

std::string Settings::name() const {
  std::string text;
  if (method != 0) text += format(", method %d", method);
  if (unsorted) text += ", unsorted";
  if (no_tensor_cores) text += ", FMA";
  if (upsampfac != 0) text += format(", sigma %g", upsampfac);
  if (width != 0) text += format(", width %d", width);
  if (batch_size > 1) text += format(", by %d", batch_size);
  return text.empty() ? "defaults" : text.substr(2);
}

const Library& Library::ours() {
  static constexpr Library library{{cunufftf_makeplan, cunufftf_setpts, cunufftf_execute, cunufftf_destroy},
                                   {cunufft_makeplan, cunufft_setpts, cunufft_execute, cunufft_destroy},
                                   cunufft_default_opts,
                                   cunufft_last_error,
                                   nullptr};
  return library;
}

Library Library::load_peer(const std::string& path, const Device& device) {
  // Given a bare file name, dlopen would search the system instead of the working directory.
  void* module = dlopen(std::filesystem::absolute(path).c_str(), peer_binding);
  if (module == nullptr) throw std::runtime_error(std::string("--against: ") + dlerror());
  Library peer{};
  if (!find_symbol(module, "cufinufft_default_opts", peer.default_opts) ||
      !find_calls(module, "cufinufftf_", peer.f32) || !find_calls(module, "cufinufft_", peer.f64)) {
    throw std::runtime_error("--against: " + path + " lacks the functions of cuFINUFFT 2.2 or later");
  }
  if (!find_symbol(module, "cunufft_last_error", peer.last_error) && device.is_host()) {
    throw std::runtime_error("--against: " + path + " needs a GPU, and this run is on the host device");
  }
  find_symbol(module, "cudaGetLastError", peer.take_cuda_error);
  return peer;
}

template <class Action>
int Plan::in_precision(Action action) const {
  return problem_.spec().precision == Precision::f32
             ? action(library_.f32, static_cast<cunufftf_plan>(handle_), float{})
             : action(library_.f64, static_cast<cunufft_plan>(handle_), double{});
}

void Plan::check(int status, const char* call) const {
  if (status == CUNUFFT_SUCCESS || status == tol_too_small) return;
  // An error that a peer leaves set would fail its next plan as well.
  if (library_.take_cuda_error != nullptr) library_.take_cuda_error();
  const char* cause = library_.last_error != nullptr ? library_.last_error() : cunufft_status_string(status);
  throw Refusal(format("%s returned %d: ", call, status) + cause);
}

Plan::Plan(const Library& library, const Problem& problem, const Settings& settings)
    : library_(library), problem_(problem) {
  const Case& spec = problem.spec();
  const cunufft_opts options = make_options(library, problem.device(), settings);
  const auto make = [&]<class Real>(const auto& calls, auto handle, Real) {
    const int status = calls.makeplan(spec.type, spec.dim(), spec.modes.data(), +1, spec.batch,
                                      static_cast<Real>(spec.tol), &handle, &options);
    handle_ = handle;
    return status;
  };
  check(in_precision(make), "makeplan");
}

Plan::~Plan() {
  in_precision([](const auto& calls, auto handle, auto) { return calls.destroy(handle); });
}

void Plan::setpts() const {
  const auto set = [&]<class Real>(const auto& calls, auto handle, Real) {
    const auto x = [&](int axis) { return static_cast<const Real*>(problem_.points(axis)); };
    const auto t = [&](int axis) { return static_cast<const Real*>(problem_.frequencies(axis)); };
    const Case& spec = problem_.spec();
    return calls.setpts(handle, spec.points, x(0), x(1), x(2), spec.type == 3 ? spec.frequency_count() : 0,
                        t(0), t(1), t(2));
  };
  check(in_precision(set), "setpts");
}

void Plan::execute() const {
  const auto run = [&](const auto& calls, auto handle, auto) {
    return calls.execute(handle, problem_.c(), problem_.f());
  };
  check(in_precision(run), "execute");
}

cunufft_plan_info Plan::info() const {
  cunufft_plan_info info{};
  check(problem_.spec().precision == Precision::f32
            ? cunufftf_get_info(static_cast<cunufftf_plan>(handle_), &info)
            : cunufft_get_info(static_cast<cunufft_plan>(handle_), &info),
        "get_info");
  return info;
}

}  // namespace perftest
