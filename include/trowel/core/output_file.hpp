#pragma once
#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>

namespace trowel {
namespace detail {
/// Where the symbolic links from `path` end: at a file, which need not exist, or at a descriptor in /dev/fd.
std::string end_of_links(std::string const& path);
}  // namespace detail

/// A file that appears whole or not at all. It is written under a temporary name beside `path`, and commit()
/// renames it. Until then, and after any failure, an earlier file at `path` stays as it was.
///
/// A symbolic link is followed, and a file that is replaced keeps its permissions. A device, a pipe or an
/// open descriptor, such as /dev/stdout, is written directly, after what it already holds. Each call throws
/// Error with the path and the system's reason.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(OutputFile const&) = delete;
  OutputFile& operator=(OutputFile const&) = delete;
  /// Removes what was not committed.
  ~OutputFile();

  /// Throws now, before long work, if `path` could not be opened. It leaves no file, and does not try a pipe
  /// or a device, whose reader would take that for the end of the data.
  static void check_writable(std::string const& path);

  void write(void const* data, std::size_t bytes);
  void write(std::string_view text) { write(text.data(), text.size()); }

  /// Waits until the data is on the disk, so that a full disk shows now.
  void flush();

  /// Flushes, and puts the file in its place. Nothing can be written after it.
  void commit();

  /// For Trowel's own use: where the data goes until commit(), for other processes that write parts of it.
  std::string const& staging_path() const { return temporary_.empty() ? path_ : temporary_; }

 private:
  void discard();
  [[noreturn]] void fail(int error);

  std::string path_, target_, temporary_;
  std::FILE* file_ = nullptr;
};
}  // namespace trowel
