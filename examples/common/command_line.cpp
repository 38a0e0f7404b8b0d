#include <common/command_line.hpp>
#include <release.hpp>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <regex>
#include <system_error>

namespace trowel::examples {
namespace {
/// CLI11 would read an integer with a leading zero as octal.
std::string without_leading_zeros(std::string const& number) {
  return std::regex_replace(number, std::regex("^([+-]?)0+(?=[0-9])"), "$1");
}
}  // namespace

void flush_output() {
  int const error = std::fflush(stdout) != 0 ? errno : std::ferror(stdout) != 0 ? EIO : 0;
  if (error != 0)
    throw std::system_error(error, std::generic_category(), "standard output: cannot be written");
}

CommandLine::CommandLine(std::string const& program, std::string const& description)
    : app_(std::make_unique<CLI::App>(description, program)),
      // Kokkos 3.4 warns on standard output, which belongs to the report.
      kokkos_arguments_{program, "--kokkos-disable-warnings"} {
  app_->add_flag("--json", json_, "Print the report as one JSON object");
  app_->set_version_flag("--version", program + " " + release);
  app_->footer("Kokkos's own --kokkos-... flags are passed on; --kokkos-help lists them.");
}

CommandLine::~CommandLine() = default;

void CommandLine::add(std::string const& name, Target target, std::string const& help) {
  std::visit(
      [&](auto* value) {
        if constexpr (std::is_same_v<decltype(value), bool*>) {
          app_->add_flag(name, *value, help);
        } else if constexpr (std::is_same_v<decltype(value), std::vector<int>*>) {
          app_->add_option(name, *value, help)
              ->delimiter(',')
              ->allow_extra_args(false)
              ->transform(without_leading_zeros);
        } else {
          // An unset shell variable must not pass for the default.
          CLI::Option* const option =
              app_->add_option(name, *value, help)->check([](std::string const& text) {
                return text.empty() ? "the value is empty" : "";
              });
          if (std::is_integral_v<std::remove_pointer_t<decltype(value)>>)
            option->transform(without_leading_zeros);
        }
      },
      target);
}

std::optional<Outcome> CommandLine::parse(int argc, char** argv) {
  std::vector<char const*> own;
  for (int i = 0; i < argc; ++i) {
    if (std::string_view(argv[i]).rfind("--kokkos-", 0) == 0) {
      kokkos_arguments_.emplace_back(argv[i]);
    } else {
      own.push_back(argv[i]);
    }
  }
  try {
    app_->parse(static_cast<int>(own.size()), own.data());
    return std::nullopt;
  } catch (CLI::Success const& help) {
    int const status = app_->exit(help);
    try {
      flush_output();
    } catch (std::system_error const& error) {
      return Outcome{bad_input_status, error.what()};
    }
    return Outcome{status};
  } catch (CLI::ParseError const& error) {
    return Outcome{bad_input_status, error.what()};
  }
}

void CommandLine::warn(std::string message) const {
  std::replace(message.begin(), message.end(), '\n', ' ');
  // fmt::print would throw if standard error is full too.
  std::string const line = fmt::format("{}: {}\n", app_->get_name(), message);
  std::fwrite(line.data(), 1, line.size(), stderr);
}

int CommandLine::refuse(std::string const& message) const {
  warn(message);
  return bad_input_status;
}
}  // namespace trowel::examples
