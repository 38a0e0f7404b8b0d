#pragma once
#include <nlohmann/json_fwd.hpp>

#include <chrono>
#include <string>

namespace trowel::examples {
/// Prints `report` on standard output, doubles to 17 digits, and null for those that are not finite.
void print_json(nlohmann::ordered_json const& report);

/// One line of status on standard error, rewritten in place and erased at the end. Silent unless on a
/// terminal.
class Progress {
 public:
  Progress();
  Progress(Progress const&) = delete;
  Progress& operator=(Progress const&) = delete;
  ~Progress() { show(""); }

  void show(std::string const& status);

  /// Whether a tenth of a second has passed since the last status: a quick loop asks this before it shows
  /// one.
  bool is_due() const;

 private:
  bool on_terminal_;
  std::chrono::steady_clock::time_point shown_;
};
}  // namespace trowel::examples
