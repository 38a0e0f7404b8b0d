#include <trowel/core/detail/host_pages.hpp>
#include <trowel/core/detail/kokkos_compat.hpp>
#include <trowel/core/error.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace trowel::detail {
namespace {
constexpr std::size_t huge_page_bytes = 2 << 20;

/// Advice on the whole pages of a range. The system is free to ignore it.
void advise(void* start, std::size_t bytes, std::size_t page_bytes, int advice) {
  if (std::align(page_bytes, page_bytes, start, bytes))
    madvise(start, bytes / page_bytes * page_bytes, advice);
}

template <class Space>
std::shared_ptr<void> allocate_shared_in(char const* label, std::size_t bytes) {
  try {
    return {Kokkos::kokkos_malloc<Space>(label, bytes),
            [](void* start) { Kokkos::kokkos_free<Space>(start); }};
  } catch (std::exception const&) {
    throw OutOfMemory(label, bytes);
  }
}

std::shared_ptr<void> allocate_huge_pages(char const* label, std::size_t bytes) {
  std::shared_ptr<void> memory = allocate_shared_in<Kokkos::HostSpace>(label, bytes);
#ifdef MADV_HUGEPAGE
  advise(memory.get(), bytes, huge_page_bytes, MADV_HUGEPAGE);
#endif
  return memory;
}
}  // namespace

#ifdef KOKKOS_ENABLE_CUDA
/// CUDA's own pinned memory is cleared by one thread, a small page at a time. Here other threads touch huge
/// pages, a piece each and in order, and CUDA only has to pin them.
class HostPages::Pinning {
 public:
  Pinning(char const* label, char* start, std::size_t bytes)
      : label_(label), start_(start), bytes_(bytes), is_touched_((bytes + piece_bytes - 1) / piece_bytes) {
    std::size_t const threads = std::clamp(std::thread::hardware_concurrency() / 2, 1U, 8U);
    for (std::size_t k = 0; k < std::min(threads, is_touched_.size()); ++k)
      workers_.push_back(std::async(std::launch::async, [this] { touch_pieces(); }));
  }
  Pinning(Pinning const&) = delete;
  Pinning& operator=(Pinning const&) = delete;
  ~Pinning() {
    next_piece_ = is_touched_.size();
    for (char* range : pinned_ranges_) cudaHostUnregister(range);
  }

  /// Pins all that is touched by then, since few large calls cost less than many small ones.
  void make_ready(std::size_t bytes) {
    if (bytes <= pinned_bytes_) return;
    std::size_t const end = wait_for_touch(bytes);
    if (cudaHostRegister(start_ + pinned_bytes_, end - pinned_bytes_, cudaHostRegisterDefault) !=
        cudaSuccess) {
      cudaGetLastError();
      throw OutOfMemory(label_, bytes_);
    }
    pinned_ranges_.push_back(start_ + std::exchange(pinned_bytes_, end));
  }

 private:
  static constexpr std::size_t piece_bytes = 2 * huge_page_bytes, small_page_bytes = 4096;

  /// Returns the bytes that are touched, which are `bytes` or more.
  std::size_t wait_for_touch(std::size_t bytes) {
    std::unique_lock<std::mutex> lock(mutex_);
    progress_.wait(lock, [&] { return touched_pieces_ * piece_bytes >= bytes; });
    return std::min(bytes_, touched_pieces_ * piece_bytes);
  }

  void touch_pieces() {
    for (std::size_t piece = next_piece_++; piece < is_touched_.size(); piece = next_piece_++) {
      std::size_t const end = std::min(bytes_, (piece + 1) * piece_bytes);
      for (std::size_t i = piece * piece_bytes; i < end; i += small_page_bytes) start_[i] = 0;
      std::lock_guard<std::mutex> const lock(mutex_);
      is_touched_[piece] = true;
      while (touched_pieces_ < is_touched_.size() && is_touched_[touched_pieces_]) ++touched_pieces_;
      progress_.notify_one();
    }
  }

  char const* label_;
  char* start_;
  std::size_t bytes_, pinned_bytes_ = 0;
  std::vector<char*> pinned_ranges_;
  std::atomic<std::size_t> next_piece_ = 0;
  std::mutex mutex_;
  std::condition_variable progress_;
  std::vector<bool> is_touched_;
  std::size_t touched_pieces_ = 0;          ///< without a gap
  std::vector<std::future<void>> workers_;  ///< last, so that they end first
};
#else
class HostPages::Pinning {
 public:
  void make_ready(std::size_t /*bytes*/) {}
};
#endif

HostPages::HostPages(char const* label, std::size_t bytes) : size_(bytes) {
#ifdef KOKKOS_ENABLE_CUDA
  int device = 0, has_one_address = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&has_one_address, cudaDevAttrCanUseHostPointerForRegisteredMem, device);
  if (bytes >= huge_page_bytes && has_one_address != 0) {
    // No other pinned range may share a page with this one.
    std::size_t const whole_pages = (bytes + huge_page_bytes - 1) / huge_page_bytes * huge_page_bytes;
    std::size_t room = whole_pages + huge_page_bytes;
    std::shared_ptr<void> const memory = allocate_huge_pages(label, room);
    void* first = memory.get();
    memory_ = {memory, std::align(huge_page_bytes, whole_pages, first, room)};
    pinning_ = std::make_unique<Pinning>(label, start(), whole_pages);
    return;
  }
#endif
  memory_ = on_gpu ? allocate_shared_in<PinnedSpace>(label, bytes) : allocate_huge_pages(label, bytes);
}

HostPages::HostPages(HostPages&&) noexcept = default;
HostPages::~HostPages() = default;

void HostPages::make_ready(std::size_t bytes) {
  if (pinning_) pinning_->make_ready(bytes);
}

std::shared_ptr<void> allocate_host_pages(char const* label, std::size_t bytes) {
  auto const pages = std::make_shared<HostPages>(label, bytes);
  pages->make_ready(bytes);
  return {pages, pages->start()};
}

void discard_host_pages(void* start, std::size_t bytes) {
  advise(start, bytes, sysconf(_SC_PAGE_SIZE), MADV_DONTNEED);
}
}  // namespace trowel::detail
