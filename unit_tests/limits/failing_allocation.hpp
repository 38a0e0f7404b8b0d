// Makes allocations fail: every View that is labelled `trowel::`, and every `new` above 256 bytes. Smaller
// ones are left alone, since Kokkos makes such strings for labels even where it may not throw.
#pragma once
#include <trowel/core/error.hpp>

#include <functional>
#include <new>
#include <vector>

namespace trowel::test {
/// Runs `scenario` once for each allocation in its `retried` calls, with that one failing. Expects each run
/// to return the numbers of an undisturbed one, and to leak nothing.
void expect_survival(std::function<std::vector<double>()> const& scenario);

/// While it lives, allocations count towards the one that fails.
struct FailingAllocations {
  FailingAllocations();
  FailingAllocations(FailingAllocations const&) = delete;
  FailingAllocations& operator=(FailingAllocations const&) = delete;
  ~FailingAllocations();
};

/// Returns `call()`. If that runs out of memory, calls `after_failure` and then tries again.
template <class Call>
auto retried(Call const& call, std::function<void()> const& after_failure = {}) {
  try {
    FailingAllocations const failing;
    return call();
  } catch (OutOfMemory const&) {
  } catch (std::bad_alloc const&) {
  }
  if (after_failure) after_failure();
  return call();
}
}  // namespace trowel::test
