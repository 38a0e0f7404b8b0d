// What the tests of all modules share.
#pragma once
#include <reference/data.hpp>
#include <trowel/core.hpp>

#include <gtest/gtest.h>

#include <functional>
#include <string>

namespace trowel::test {
/// What Kokkos Tools sees during a call.
struct Cost {
  int launches = 0, allocations = 0, fences = 0, copies = 0;
};

Cost cost_of(std::function<void()> const& call);

/// Runs `call` once to warm it. Then expects it to take `launches` launches (any number if negative), with no
/// allocation, fence or copy, and on a GPU to return twice while the queue is blocked.
void expect_warm_call(Queue const& queue, int launches, std::function<void()> const& call);

/// Expects `call` to throw an `Exception` whose message holds each of `parts`.
template <class Exception = InvalidArgument>
void expect_refusal(std::function<void()> const& call, std::initializer_list<std::string> parts) {
  try {
    call();
    ADD_FAILURE() << "nothing was thrown; expected a message with " << testing::PrintToString(parts);
  } catch (Exception const& error) {
    for (std::string const& part : parts) {
      EXPECT_NE(std::string(error.what()).find(part), std::string::npos)
          << error.what() << "\nlacks: " << part;
    }
  }
}

/// The folder of reference files that the repository does not hold, with a last slash; empty if it is absent.
/// Its absence fails the test where the variable CI is set.
std::string reference_folder();
}  // namespace trowel::test
