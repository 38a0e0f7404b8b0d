#pragma once
#include <chrono>
#include <string>
#include <vector>

namespace trowel::detail::qr {
class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Spans of host time, on one track for each kind of thing and its number.
class Trace {
 public:
  /// The strings must be literals.
  void begin(char const* kind, int number, char const* name) { mark(kind, number, name, 'b'); }
  void end(char const* kind, int number, char const* name) { mark(kind, number, name, 'e'); }

  /// In the Trace Event format, which Perfetto opens.
  std::string json() const;

 private:
  struct Mark {
    char const *kind, *name;
    int number;
    char phase;
    double seconds;
  };

  void mark(char const* kind, int number, char const* name, char phase) {
    marks_.push_back({kind, name, number, phase, clock_.seconds()});
  }

  Stopwatch clock_;
  std::vector<Mark> marks_;
};
}  // namespace trowel::detail::qr
