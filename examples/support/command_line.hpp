// A program's arguments. CLI11 is slow to compile, so only command_line.cpp includes it.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace example {

/// Each variable holds its default, and run() overwrites it.
class CommandLine {
 public:
  CommandLine(const std::string& name, const std::string& description);
  ~CommandLine();

  void add_files(std::vector<std::string>& paths, const std::string& help);
  void add_output(std::string& png_path);
  void add_choice(const std::string& flag, std::string& value, const std::string& help,
                  const std::vector<std::string>& choices);
  /// For int and double.
  template <class Number>
  void add_number(const std::string& flag, Number& value, const std::string& help, Number least, Number most);

  /// Reads the arguments and calls `body`. Prints what goes wrong in either, and returns the exit status.
  int run(int argc, char** argv, const std::function<void()>& body);

 private:
  std::unique_ptr<CLI::App> app_;
};

}  // namespace example
