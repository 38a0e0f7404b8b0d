// A Kokkos Tools library that prints the label of each kernel, region and allocation to standard error, once.
#include <cstdint>
#include <cstdio>
#include <mutex>
#include <set>
#include <string>

namespace {
struct SpaceHandle {
  char name[64];
};

void print(char const* label) {
  static std::mutex mutex;
  static std::set<std::string> printed;
  std::lock_guard<std::mutex> const lock(mutex);
  if (printed.insert(label).second) std::fprintf(stderr, "label: %s\n", label);
}
}  // namespace

extern "C" {
void kokkosp_begin_parallel_for(char const* label, std::uint32_t, std::uint64_t*) { print(label); }
void kokkosp_begin_parallel_reduce(char const* label, std::uint32_t, std::uint64_t*) { print(label); }
void kokkosp_begin_parallel_scan(char const* label, std::uint32_t, std::uint64_t*) { print(label); }
void kokkosp_push_profile_region(char const* label) { print(label); }
void kokkosp_allocate_data(SpaceHandle, char const* label, void const*, std::uint64_t) { print(label); }
}
