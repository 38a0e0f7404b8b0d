#pragma once
#include <cstddef>
#include <stdexcept>
#include <string>

namespace trowel {
/// The base of all that Trowel throws.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A call was refused, and has changed nothing.
class InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// A file's content is wrong or unsupported. `what()` reads "file:line: cause".
class ParseError : public Error {
 public:
  ParseError(std::string file, std::size_t line, std::string const& cause);

  std::string const& file() const { return file_; }
  /// From 1; 0 where the fault has no line, as in binary data, and the cause then gives the place.
  std::size_t line() const { return line_; }

 private:
  std::string file_;
  std::size_t line_;
};

/// An allocation failed, or a job cannot fit.
class OutOfMemory : public Error {
 public:
  OutOfMemory(std::string const& purpose, std::size_t bytes_wanted);

  std::size_t bytes_wanted() const { return bytes_wanted_; }

 private:
  std::size_t bytes_wanted_;
};
}  // namespace trowel
