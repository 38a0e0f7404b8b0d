#pragma once
#include <trowel/core/error.hpp>
#include <trowel/core/output_file.hpp>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace trowel::examples {
/// The file that an option names, or an empty path.
struct Output {
  std::string option, path;
};

/// Finds, before the long work, an output that cannot be written or would overwrite an input or another.
inline void check_outputs(std::vector<std::string> const& inputs, std::vector<Output> const& outputs) {
  namespace files = std::filesystem;
  std::error_code missing;
  auto const place = [&](Output const& output) {
    // A pipe, as behind /dev/stdout, has no canonical path.
    files::path const named = files::absolute(trowel::detail::end_of_links(output.path));
    files::path const resolved = files::weakly_canonical(named, missing);
    return missing ? named.lexically_normal() : resolved;
  };
  std::map<files::path, std::string> option_at;
  for (Output const& output : outputs) {
    if (output.path.empty()) continue;
    for (std::string const& input : inputs) {
      if (files::equivalent(output.path, input, missing))
        throw InvalidArgument(output.option + " would overwrite the input " + input);
    }
    OutputFile::check_writable(output.path);
    auto const [earlier, is_first] = option_at.emplace(place(output), output.option);
    if (!is_first)
      throw InvalidArgument(earlier->second + " and " + output.option + " name one file, " + output.path);
  }
}
}  // namespace trowel::examples
