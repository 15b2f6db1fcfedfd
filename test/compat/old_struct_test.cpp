// Programs that were compiled against each cuFINUFFT release, on the library built for that release.
// They know the struct only by its offsets, and keep it where one byte more would be a fault.
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <complex>
#include <filesystem>

namespace {

constexpr size_t absent = 0, sort_offset = 12, device_offset = 56, stream_offset = 64;
constexpr int host_device = -100;

struct Release {
  const char* name;
  const char* library;
  size_t size, fields_end, modeord_offset, debug_offset;
};

std::ostream& operator<<(std::ostream& out, const Release& release) { return out << release.name; }

class OldStruct : public testing::TestWithParam<Release> {
 protected:
  void SetUp() override {
    const auto path = std::filesystem::canonical("/proc/self/exe").replace_filename(GetParam().library);
    library_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    ASSERT_NE(library_, nullptr) << dlerror();
    pages_ = static_cast<std::byte*>(
        mmap(nullptr, 2 * page_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    ASSERT_EQ(mprotect(pages_ + page_, page_, PROT_NONE), 0);
    std::fill_n(pages_, page_, garbage);
    function<void(void*)>("cufinufft_default_opts")(opts());
  }

  void TearDown() override {
    if (library_ == nullptr) return;
    munmap(pages_, 2 * page_);
    dlclose(library_);
  }

  template <class Signature>
  Signature* function(const char* name) const {
    return reinterpret_cast<Signature*>(dlsym(library_, name));
  }

  std::byte* opts() const { return pages_ + page_ - GetParam().size; }
  int& field(size_t offset) const { return *reinterpret_cast<int*>(opts() + offset); }

  /// Checks a transform with these options, and returns what the library printed.
  std::string transform(int modeord) {
    constexpr int64_t modes = 8;
    const double x = 0.7;
    std::complex<double> c = 1;
    std::array<std::complex<double>, modes> f{};
    // 2.2's M is an int, so the upper half of its register may hold anything.
    const int64_t count = 1 | (GetParam().modeord_offset == absent ? int64_t{0x5a5a} << 32 : 0);
    field(device_offset) = host_device;

    using Pointer = const void*;
    const auto makeplan =
        function<int(int, int, Pointer, int, int, double, void**, Pointer)>("cufinufft_makeplan");
    const auto setpts =
        function<int(void*, int64_t, Pointer, Pointer, Pointer, int, Pointer, Pointer, Pointer)>(
            "cufinufft_setpts");
    void* plan = nullptr;
    testing::internal::CaptureStderr();
    EXPECT_EQ(makeplan(1, 1, &modes, 1, 1, 1e-9, &plan, opts()), 0);
    EXPECT_EQ(setpts(plan, count, &x, nullptr, nullptr, 0, nullptr, nullptr, nullptr), 0);
    EXPECT_EQ(function<int(void*, void*, void*)>("cufinufft_execute")(plan, &c, f.data()), 0);
    EXPECT_EQ(function<int(void*)>("cufinufft_destroy")(plan), 0);
    // The lone point gives exp(i k x), and the first mode is -4 in ascending order and 0 in FFT order.
    EXPECT_LE(std::abs(f[0] - std::polar(1.0, modeord == 0 ? -4 * x : 0)), 1e-8);
    return testing::internal::GetCapturedStderr();
  }

  static constexpr std::byte garbage{0x5a};  // As an int, it would turn `debug` on.

 private:
  size_t page_ = sysconf(_SC_PAGESIZE);
  void* library_ = nullptr;
  std::byte* pages_ = nullptr;
};

TEST_P(OldStruct, DefaultsFillItsFieldsAndNothingElse) {
  const Release& release = GetParam();
  EXPECT_EQ(field(sort_offset), 1);
  for (size_t offset = stream_offset; offset < release.size; ++offset) {
    EXPECT_EQ(opts()[offset], offset < release.fields_end ? std::byte{0} : garbage) << "at byte " << offset;
  }
}

TEST_P(OldStruct, ItsFieldsAreReadAndNothingElse) {
  const Release& release = GetParam();
  EXPECT_EQ(transform(0), "");
  if (release.modeord_offset != absent) {
    field(release.modeord_offset) = 1;
    EXPECT_EQ(transform(1), "");
  }
  if (release.debug_offset != absent) {
    field(release.debug_offset) = 1;
    EXPECT_NE(transform(1), "");
  }
}

INSTANTIATE_TEST_SUITE_P(, OldStruct,
                         testing::Values(Release{"2_2", "libcufinufft-2.2.so", 72, 72, absent, absent},
                                         Release{"2_3", "libcufinufft-2.3.so", 80, 76, 72, absent},
                                         Release{"2_4", "libcufinufft-2.4.so", 80, 80, 72, 76},
                                         Release{"2_5", "libcufinufft-2.5.so", 88, 84, 72, 80}),
                         testing::PrintToStringParamName());

}  // namespace
