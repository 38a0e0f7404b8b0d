#pragma once
#include <common/command_line.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <functional>

namespace trowel::examples {
/// Runs `body` while Kokkos is initialised, and catches whatever it throws.
inline Outcome run_with_kokkos(CommandLine& command_line, std::function<int()> const& body) {
  std::vector<std::string>& words = command_line.kokkos_arguments();
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  int count = static_cast<int>(words.size());
  std::optional<Kokkos::ScopeGuard> kokkos;
  try {
    static_cast<void>(kokkos.emplace(count, pointers.data()));
  } catch (std::exception const& error) {
    return {bad_input_status,
            std::string("Kokkos could not start; check its --kokkos-... flags: ") + error.what()};
  }
  if (std::count(words.begin(), words.end(), "--kokkos-help") > 0) return {};
  // Kokkos has taken out the flags that it knows, which differ between its versions.
  for (int i = 1; i < count; ++i)
    command_line.warn(std::string("this Kokkos ignores ") + pointers[i] + "; --kokkos-help lists its flags");
  try {
    int const status = body();
    flush_output();
    return {status};
  } catch (std::bad_alloc const&) {
    return {bad_input_status, "out of memory on the host"};
  } catch (std::exception const& error) {
    return {bad_input_status, error.what()};
  }
}

/// A program's `main`: reads the arguments, and returns the status of `body`, run while Kokkos is
/// initialised. Whatever it throws becomes one line on standard error and status 2.
inline int run_program(CommandLine& command_line, int argc, char** argv, std::function<int()> const& body) {
  std::optional<Outcome> const early = command_line.parse(argc, argv);
  Outcome const outcome = early ? *early : run_with_kokkos(command_line, body);
  return outcome.failure ? command_line.refuse(*outcome.failure) : outcome.status;
}
}  // namespace trowel::examples
