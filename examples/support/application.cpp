#include "application.hpp"

#include <stdexcept>

#include "command_line.hpp"

namespace example {
namespace {

cunufft::Place choose_place(const std::string& device) {
  if (device == "host") {
    std::printf("Device: host\n");
    return {CUNUFFT_DEVICE_HOST};
  }
  try {
    const cunufft::Array<float> trial({1}, {0});
  } catch (const cunufft::Error& error) {
    if (device == "gpu") throw std::runtime_error(std::string("cannot use GPU 0: ") + error.what());
    std::printf("Device: host, since GPU 0 cannot be used\n");
    return {CUNUFFT_DEVICE_HOST};
  }
  std::printf("Device: GPU 0\n");
  return {0};
}

}  // namespace

int Application::run(int argc, char** argv, const std::string& name, const std::string& description,
                     void (*body)(Application&)) {
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);  // So that progress shows through a pipe.
  Application app;
  app.output_ = name + ".png";
  std::string device = "auto";
  CommandLine command_line(name, description);
  command_line.add_choice("--device", device, "GPU 0, or the CPU", {"auto", "gpu", "host"});
  command_line.add_choice("--size", app.size_, "The size of the problem", {"small", "full"});
  command_line.add_output(app.output_);
  return command_line.run(argc, argv, [&] {
    check_writable(app.output_);
    app.place_ = choose_place(device);
    body(app);
    if (app.missed_bounds_ > 0) throw std::runtime_error("an error is above its bound");
  });
}

void Application::check(const char* what, double error, double bound) {
  const bool holds = error <= bound;
  std::printf("%s: %.1e, %s the bound of %.1e\n", what, error, holds ? "within" : "ABOVE", bound);
  if (!holds) ++missed_bounds_;
}

void Application::save(const std::vector<Panel>& panels, int columns) const {
  write_png(output_, panels, columns);
  std::printf("Wrote %s\n", output_.c_str());
}

bool print_progress(int iteration, double residual) {
  if (iteration % 10 == 0) std::printf("  Iteration %3d: residual %.1e\n", iteration, residual);
  return false;
}

}  // namespace example
