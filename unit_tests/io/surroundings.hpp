// What a user's process may be set to, each for as long as the object lives.
#pragma once
#include <sys/resource.h>

#include <csignal>
#include <locale>
#include <string>

namespace trowel::test {
/// Streams write 1234.5 as 1.2.3.4,5, so that even a short number shows it.
class CommaLocale {
 public:
  CommaLocale() : usual_(std::locale::global(std::locale(std::locale::classic(), new Punctuation))) {}
  CommaLocale(CommaLocale const&) = delete;
  CommaLocale& operator=(CommaLocale const&) = delete;
  ~CommaLocale() { std::locale::global(usual_); }

 private:
  struct Punctuation : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\1"; }
  };

  std::locale usual_;
};

/// A write fails as on a full disk once its file has `bytes`.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &usual_);
    rlimit const small{bytes, usual_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
  }
  FileSizeLimit(FileSizeLimit const&) = delete;
  FileSizeLimit& operator=(FileSizeLimit const&) = delete;
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &usual_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit usual_{};
};
}  // namespace trowel::test
