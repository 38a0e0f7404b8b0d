#pragma once
#include <common/command_line.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <functional>

namespace trowel::examples {
/// A program's `main`: reads the arguments, and returns the status of `body`, run while Kokkos is
/// initialised. Whatever it throws becomes one line on standard error and status 2.
inline int run_program(CommandLine& command_line, int argc, char** argv, std::function<int()> const& body) {
  if (auto const status = command_line.parse(argc, argv)) return *status;
  std::vector<std::string> words = command_line.kokkos_arguments();
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  int count = static_cast<int>(words.size());
  std::optional<Kokkos::ScopeGuard> kokkos;
  try {
    kokkos.emplace(count, pointers.data());
  } catch (std::exception const& error) {
    return command_line.refuse(std::string("Kokkos could not start; check its --kokkos-... flags: ") +
                               error.what());
  }
  if (std::count(words.begin(), words.end(), "--kokkos-help") > 0) return 0;
  try {
    return body();
  } catch (std::bad_alloc const&) {
    return command_line.refuse("out of memory on the host");
  } catch (std::exception const& error) {
    return command_line.refuse(error.what());
  }
}
}  // namespace trowel::examples
