#pragma once
#include <trowel/core/spaces.hpp>

#include <memory>

namespace trowel {
namespace detail {
struct NativeEvent;
}

/// A point in a queue's work. Copies share it; a default-constructed event is done.
class Event {
 public:
  /// Whether all work before the point has ended. Never blocks.
  bool done() const;

  /// Blocks the calling thread until done().
  void wait() const;

 private:
  friend class Queue;
  std::shared_ptr<detail::NativeEvent> native_;
};

/// An ordered stream of work. Copies refer to the same stream.
///
/// On CUDA a call that takes a queue returns before its work is done. On the host back ends the work is done
/// when the call returns, and queues do not overlap. Destroy every queue before Kokkos::finalize.
class Queue {
 public:
  /// Kokkos's default instance: in order with the caller's kernels. \throws Error if Kokkos is not
  /// initialised.
  Queue();

  /// The caller's instance, which must outlive the queue.
  explicit Queue(ExecutionSpace const& space);

  Queue(Queue const&) = default;
  Queue& operator=(Queue const& other);

  /// A new stream, in no order with any other. Its last copy waits for it and frees it.
  /// Allocates, and waits for the default instance: make it once, not per step.
  static Queue independent();

  /// The instance to launch the caller's own kernels on.
  ExecutionSpace const& space() const { return space_; }

  /// Marks the end of the work enqueued so far.
  Event record() const;

  /// Holds later work of this queue back until `event` is done. Does not block the calling thread.
  void wait(Event const& event) const;

  /// Blocks the calling thread until the work enqueued so far has ended.
  void fence(char const* label = "trowel::core::fence") const;

 private:
  // An owned stream must outlive the instance made from it: it is destroyed last, and assigned last.
  std::shared_ptr<void> stream_;
  ExecutionSpace space_;
};
}  // namespace trowel
