#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace CLI {
class App;
}

namespace trowel::examples {
constexpr int bad_input_status = 2;

/// How a program ends: with an exit status, and after a failure with a line for standard error.
struct Outcome {
  int status = 0;
  std::optional<std::string> failure = {};
};

/// Writes what standard output still holds, where exit() would keep quiet about a full disk.
/// \throws std::system_error if anything that was printed there is lost.
void flush_output();

/// A program's arguments. Keeps CLI11, which is slow to compile, in one source file.
class CommandLine {
 public:
  /// Where a value goes; what is there stands as the default. A list is written with commas.
  using Target = std::variant<std::string*, int*, std::int64_t*, double*, std::vector<int>*, bool*>;

  CommandLine(std::string const& program, std::string const& description);
  ~CommandLine();

  /// A `name` with dashes is an option, or a flag if `target` is a bool; without, it is positional.
  void add(std::string const& name, Target target, std::string const& help);

  /// Returns an outcome if the program is to end: after --help or --version, or for a bad argument.
  std::optional<Outcome> parse(int argc, char** argv);

  /// Prints "program: message" on standard error as one line.
  void warn(std::string message) const;

  /// Warns, and returns the exit status for bad input.
  int refuse(std::string const& message) const;

  bool json() const { return json_; }

  /// The program's name and the --kokkos-... flags.
  std::vector<std::string>& kokkos_arguments() { return kokkos_arguments_; }

 private:
  std::unique_ptr<CLI::App> app_;
  bool json_ = false;
  std::vector<std::string> kokkos_arguments_;
};
}  // namespace trowel::examples
