#include <limits/failing_allocation.hpp>
#include <trowel/core/detail/kokkos_compat.hpp>

#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <string_view>

namespace trowel::test {
namespace {
[[maybe_unused]] constexpr std::size_t largest_spared_bytes = 256;

std::atomic<bool> is_counting = false;
std::atomic<long> counted = 0, failing = -1, live_blocks = 0;

bool must_fail() { return is_counting && counted++ == failing; }

/// Only its changes mean something. Kokkos 4 keeps a block for each address at which a stream's instance has
/// ever lain, and numbers these in turn: the number of an unseen address counts them.
long blocks_of_trowel() {
#if defined(KOKKOS_ENABLE_CUDA) && KOKKOS_VERSION >= 40000
  static std::uintptr_t unseen = 0;
  long const kept = Kokkos::Tools::Experimental::Impl::idForInstance<Kokkos::Cuda>(++unseen);
  return live_blocks - kept;
#else
  return live_blocks;
#endif
}

bool is_trowels(std::string_view label) { return label.rfind("trowel::", 0) == 0; }

/// Kokkos calls this once it has the memory, so a failure must give that back.
void on_allocation(Kokkos::Tools::SpaceHandle space, char const* label, void const* address,
                   std::uint64_t bytes) {
  if (!is_trowels(label)) return;
  ++live_blocks;
  if (!must_fail()) return;
  auto const release = [&](auto memory) {
    if (std::string_view(space.name) != memory.name()) return false;
    memory.deallocate(label, const_cast<void*>(address), bytes);
    return true;
  };
  if (release(MemorySpace()) || release(Kokkos::HostSpace()) || release(detail::PinnedSpace()))
    throw std::bad_alloc();
}

void on_release(Kokkos::Tools::SpaceHandle, char const* label, void const*, std::uint64_t) {
  if (is_trowels(label)) --live_blocks;
}
}  // namespace

FailingAllocations::FailingAllocations() { is_counting = true; }
FailingAllocations::~FailingAllocations() { is_counting = false; }

void expect_survival(std::function<std::vector<double>()> const& scenario) {
  namespace tools = Kokkos::Tools::Experimental;
  tools::EventSet const saved = tools::get_callbacks();
  tools::set_allocate_data_callback(on_allocation);
  tools::set_deallocate_data_callback(on_release);

  failing = -1;
  std::vector<double> const undisturbed = scenario();
  do {
    ++failing;
    counted = 0;
    long const blocks = blocks_of_trowel();
    bool const is_alike = scenario() == undisturbed;
    long const leaked = blocks_of_trowel() - blocks;
    EXPECT_TRUE(is_alike) << "after allocation " << failing << " failed";
    EXPECT_EQ(leaked, 0) << "after allocation " << failing << " failed";
  } while (failing < counted && !testing::Test::HasFailure());
  EXPECT_GT(failing, 0) << "no allocation was made to fail";
  testing::Test::RecordProperty("failed_allocations", static_cast<int>(failing));
  tools::set_callbacks(saved);
}
}  // namespace trowel::test

// All forms are replaced, since a sanitizer's own would not match these. nvcc would replace the device's too.
#if !TROWEL_DEVICE_PASS
void* operator new(std::size_t bytes, std::nothrow_t const&) noexcept {
  void* const block = std::malloc(std::max<std::size_t>(bytes, 1));
  if (block) ++trowel::test::live_blocks;
  return block;
}

void* operator new(std::size_t bytes) {
  bool const fails = bytes > trowel::test::largest_spared_bytes && trowel::test::must_fail();
  void* const block = fails ? nullptr : operator new(bytes, std::nothrow);
  if (!block) throw std::bad_alloc();
  return block;
}

[[gnu::noinline]] void operator delete(void* block) noexcept {
  if (block) --trowel::test::live_blocks;
  std::free(block);
}

void* operator new[](std::size_t bytes) { return operator new(bytes); }
void* operator new[](std::size_t bytes, std::nothrow_t const& tag) noexcept {
  return operator new(bytes, tag);
}
void operator delete[](void* block) noexcept { operator delete(block); }
void operator delete(void* block, std::size_t) noexcept { operator delete(block); }
void operator delete[](void* block, std::size_t) noexcept { operator delete(block); }
#endif
