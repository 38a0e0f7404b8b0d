// Large host allocations, at less cost in page faults than the C++ library's or CUDA's own.
#pragma once
#include <cstddef>
#include <memory>

namespace trowel::detail {
/// Host memory that kernels can read and write, in huge pages where the system has them. A CPU's takes up
/// room only once it is touched. A GPU's is pinned bit by bit, so that its start can be in use before its end
/// is ready.
class HostPages {
 public:
  /// `label` must be a literal. \throws OutOfMemory
  HostPages(char const* label, std::size_t bytes);
  HostPages(HostPages&&) noexcept;
  ~HostPages();

  char* start() const { return static_cast<char*>(memory_.get()); }
  std::size_t size() const { return size_; }

  /// Returns once kernels may use the first `bytes`. A copy to or from the device may not span what two calls
  /// made ready. \throws OutOfMemory
  void make_ready(std::size_t bytes);

 private:
  class Pinning;
  std::size_t size_;
  std::shared_ptr<void> memory_;
  std::unique_ptr<Pinning> pinning_;
};

/// HostPages that are all ready. \throws OutOfMemory
std::shared_ptr<void> allocate_host_pages(char const* label, std::size_t bytes);

/// Lets the system reclaim the whole pages in a range of a CPU's memory, whose values are then lost.
void discard_host_pages(void* start, std::size_t bytes);
}  // namespace trowel::detail
