#include <trowel/core/error.hpp>

#include <fmt/format.h>

#include <utility>

namespace trowel {
ParseError::ParseError(std::string file, std::size_t line, std::string const& cause)
    : Error(line == 0 ? fmt::format("{}: {}", file, cause) : fmt::format("{}:{}: {}", file, line, cause)),
      file_(std::move(file)),
      line_(line) {}

OutOfMemory::OutOfMemory(std::string const& purpose, std::size_t bytes_wanted)
    : Error(fmt::format("out of memory: {} needs {} bytes", purpose, bytes_wanted)),
      bytes_wanted_(bytes_wanted) {}
}  // namespace trowel
