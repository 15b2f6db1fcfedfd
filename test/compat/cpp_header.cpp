// cunufft.hpp as C++17 with no CUDA header, and what it must refuse to compile. Compiling this is the test.
#include <complex>
#include <cunufft.hpp>

template class cunufft::Array<float>;
template class cunufft::View<const std::complex<double>>;
template class cunufft::Plan<float>;
template class cunufft::Plan<double>;
template class cunufft::Solver<float>;
template class cunufft::Solver<double>;

namespace {

template <class Class>
constexpr bool is_move_only =
    std::is_nothrow_move_constructible_v<Class>&& std::is_nothrow_move_assignable_v<Class> &&
    !std::is_copy_constructible_v<Class> && !std::is_copy_assignable_v<Class>;
static_assert(is_move_only<cunufft::Array<float>>);
static_assert(is_move_only<cunufft::Plan<float>>);
static_assert(is_move_only<cunufft::Solver<float>>);

template <class Source, class = void>
constexpr bool is_taken = false;
template <class Source>
constexpr bool is_taken<Source, decltype(std::declval<cunufft::Plan<float>&>().execute(std::declval<Source>(),
                                                                                       nullptr))> = true;

template <class T>
struct Two {
  T x, y;
};
struct Four {
  float x, y, z, w;
};

static_assert(is_taken<float*> && is_taken<const std::complex<float>*> && is_taken<Two<float>*>);
static_assert(is_taken<std::vector<float>&> && is_taken<float (&)[4]> && is_taken<std::unique_ptr<float[]>&>);
static_assert(is_taken<cunufft::Array<Two<float>>&> && is_taken<cunufft::View<const float>>);
static_assert(!is_taken<double*> && !is_taken<Two<double>*> && !is_taken<std::vector<std::complex<double>>&>);
static_assert(!is_taken<cunufft::Array<double>&> && !is_taken<int*> && !is_taken<Two<int>*>);
static_assert(!is_taken<void*> && !is_taken<Four*> && !is_taken<float>);

}  // namespace

double peak_of_spectrum(const std::vector<float>& x, const std::vector<float>& signal) {
  const cunufft::Place host = {CUNUFFT_DEVICE_HOST};
  std::vector<float> weights(x.size());
  cunufft::density_weights<float>(1, {8}, {x}, 10, weights, cunufft::Options(host));
  cunufft::Array<std::complex<float>> array({8}, host);
  copy(signal, array);
  fft(array);
  inverse_fft(array.image(0));
  wait(array);
  return maxima(array)[0].value;
}
