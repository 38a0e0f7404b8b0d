#include <trowel/core/error.hpp>
#include <trowel/core/output_file.hpp>

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

namespace trowel {
namespace {
namespace files = std::filesystem;

bool is_open_descriptor(files::path const& path) {
  std::error_code missing;
  return files::equivalent(path.parent_path(), "/dev/fd", missing) && files::is_symlink(path, missing);
}
}  // namespace

std::string detail::end_of_links(std::string const& path) {
  constexpr int most_links = 40;
  std::error_code missing;
  files::path end = path;
  for (int link = 0; link < most_links && files::is_symlink(end, missing) && !is_open_descriptor(end); ++link)
    end = end.parent_path() / files::read_symlink(end, missing);
  return end.string();
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  files::path const end = detail::end_of_links(path_);
  if (is_open_descriptor(end)) {
    // A file behind it, such as a job's log, must be neither replaced nor opened anew at its start.
    std::fflush(stdout);
    int const descriptor = dup(std::stoi(end.filename()));
    file_ = descriptor < 0 ? nullptr : fdopen(descriptor, "wb");
    if (file_) return;
    int const error = errno;
    close(descriptor);
    fail(error);
  }
  struct stat old {};
  bool const exists = stat(path_.c_str(), &old) == 0;
  if (path_.empty() || (exists && !S_ISREG(old.st_mode))) {
    file_ = std::fopen(path_.c_str(), "wb");
    if (!file_) fail(errno);
    return;
  }
  // A rename would replace even a file that is read-only.
  if (exists && access(path_.c_str(), W_OK) != 0) fail(errno);
  std::error_code error;
  files::path const target = files::weakly_canonical(end, error);
  if (error) fail(error.value());
  target_ = target.string();

  for (int attempt = 0; !file_; ++attempt) {
    std::string name = (target.parent_path() / fmt::format(".trowel-{}-{}.tmp", getpid(), attempt)).string();
    file_ = std::fopen(name.c_str(), "wbx");
    if (file_) temporary_ = std::move(name);
    if (!file_ && errno != EEXIST) fail(errno);
  }
  if (exists) fchmod(fileno(file_), old.st_mode & 0777);
}

OutputFile::~OutputFile() { discard(); }

void OutputFile::check_writable(std::string const& path) {
  std::error_code missing;
  if (!files::is_other(path, missing)) OutputFile const trial(path);
}

void OutputFile::write(void const* data, std::size_t bytes) {
  if (!file_) fail(EBADF);
  if (bytes > 0 && std::fwrite(data, 1, bytes, file_) != bytes) fail(errno);
}

void OutputFile::flush() {
  if (!file_) fail(EBADF);
  if (std::fflush(file_) != 0 || (!temporary_.empty() && fsync(fileno(file_)) != 0)) fail(errno);
}

void OutputFile::commit() {
  flush();
  if (std::fclose(std::exchange(file_, nullptr)) != 0) fail(errno);
  if (!temporary_.empty() && std::rename(temporary_.c_str(), target_.c_str()) != 0) fail(errno);
  temporary_.clear();
}

void OutputFile::discard() {
  if (file_) std::fclose(std::exchange(file_, nullptr));
  if (!temporary_.empty()) std::remove(temporary_.c_str());
  temporary_.clear();
}

void OutputFile::fail(int error) {
  discard();
  throw Error(fmt::format("{}: cannot be written: {}", path_, std::generic_category().message(error)));
}
}  // namespace trowel
