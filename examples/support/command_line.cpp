#include "command_line.hpp"

#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstdlib>

namespace example {

CommandLine::CommandLine(const std::string& name, const std::string& description)
    : app_(std::make_unique<CLI::App>(description, name)) {
  app_->option_defaults()->always_capture_default();
}

CommandLine::~CommandLine() = default;

void CommandLine::add_files(std::vector<std::string>& paths, const std::string& help) {
  app_->add_option("files", paths, help)->required()->default_str("");
}

void CommandLine::add_output(std::string& png_path) {
  app_->add_option("-o,--output", png_path, "The PNG file to write")->check([](const std::string& path) {
    return CLI::detail::to_lower(path).ends_with(".png") ? "" : path + " does not end in .png";
  });
}

void CommandLine::add_choice(const std::string& flag, std::string& value, const std::string& help,
                             const std::vector<std::string>& choices) {
  app_->add_option(flag, value, help)->check(CLI::IsMember(choices));
}

template <class Number>
void CommandLine::add_number(const std::string& flag, Number& value, const std::string& help, Number least,
                             Number most) {
  app_->add_option(flag, value, help)->check(CLI::Range(least, most));
}

template void CommandLine::add_number(const std::string&, int&, const std::string&, int, int);
template void CommandLine::add_number(const std::string&, double&, const std::string&, double, double);

int CommandLine::run(int argc, char** argv, const std::function<void()>& body) try {
  CLI11_PARSE(*app_, argc, argv);
  body();
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s: %s\n", app_->get_name().c_str(), error.what());
  return EXIT_FAILURE;
}

}  // namespace example
