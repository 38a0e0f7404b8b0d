#include <common/report.hpp>

#include <fmt/format.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace trowel::examples {
namespace {
using Json = nlohmann::ordered_json;

std::string to_text(Json const& value) {
  if (value.is_number_float() && std::isfinite(value.get<double>()))
    return fmt::format("{:.17g}", value.get<double>());
  if (!value.is_structured()) return value.dump(-1, ' ', false, Json::error_handler_t::replace);
  std::string members;
  for (auto const& member : value.items()) {
    if (!members.empty()) members += ", ";
    if (value.is_object()) members += to_text(member.key()) + ": ";
    members += to_text(member.value());
  }
  return value.is_object() ? "{" + members + "}" : "[" + members + "]";
}
}  // namespace

void print_json(Json const& report) { fmt::print("{}\n", to_text(report)); }

Progress::Progress() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

void Progress::show(std::string const& status) {
  if (on_terminal_) std::fprintf(stderr, "\r\033[K%s", status.c_str());
  shown_ = std::chrono::steady_clock::now();
}

bool Progress::is_due() const {
  return on_terminal_ && std::chrono::steady_clock::now() - shown_ > std::chrono::milliseconds(100);
}
}  // namespace trowel::examples
