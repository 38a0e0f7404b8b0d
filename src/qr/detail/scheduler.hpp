// The state machine that turns a tree of fronts into batches of work (after Yeralan, Davis, Sid-Lakhdar and
// Ranka, ACM TOMS 44(2), 2017). It knows no device and no numbers.
#pragma once
#include <qr/detail/matrix.hpp>

#include <functional>
#include <queue>

namespace trowel::detail::qr {
class Trace;

/// A set of fronts, as a list and its inverse. Both changes take O(1) and are idempotent.
class ActiveList {
 public:
  explicit ActiveList(std::size_t fronts) : places_(fronts, -1) {}

  void activate(int front);
  void finish(int front);
  std::vector<int> const& fronts() const { return fronts_; }

 private:
  std::vector<int> fronts_, places_;
};

struct ScheduledFront {
  int parent = -1;        ///< a later front
  int stage = 0;          ///< never less than an earlier front's
  bool is_dense = false;  ///< given whole, so without children
};

/// The lists are carried out in this order.
struct Batch {
  std::vector<int> load;       ///< dense fronts take their values
  std::vector<int> assemble;   ///< sparse fronts take their rows of the matrix
  std::vector<int> push;       ///< fronts hand their contribution blocks to their parents
  std::vector<int> push_only;  ///< so do these, of an earlier stage, from the host
  std::vector<int> factorize;  ///< fronts take one more step
};

class Executor {
 public:
  virtual ~Executor() = default;

  /// Gives memory to a front whose children are factorized. May decline, unless it `must`.
  virtual bool reserve(int front, bool must) = 0;
  /// Appends to `factorized` the fronts whose last step this was.
  virtual void run(Batch const& batch, std::vector<int>& factorized) = 0;
  /// Sets the fronts' contribution blocks aside, and starts to move their R to the host, along with the
  /// blocks that cross a stage. Returns the transfer's ticket.
  virtual int pull(std::vector<int> const& fronts) = 0;
  /// Never blocks.
  virtual bool has_arrived(int ticket) = 0;
  virtual void wait_for(int ticket) = 0;
  /// The front's memory may be reused. Its contribution block stays until it is pushed.
  virtual void release(int front) = 0;
};

enum class FrontState {
  idle,
  load,
  assemble,
  await_children,
  factorize,
  await_parent,
  push,
  push_only,
  done
};

class Scheduler {
 public:
  /// `trace` may be null.
  Scheduler(std::vector<ScheduledFront> fronts, Trace* trace);

  /// Factorizes every front, stage by stage.
  void run(Executor& executor);

  Indices children(int front) const { return row_of(children_, front); }
  FrontState state(int front) const { return states_[front]; }

 private:
  struct Transfer {
    int ticket;
    std::vector<int> fronts;
  };

  void run_stage(Executor& executor, int first, int end);
  void retire_transfers(Executor& executor);
  void admit_ready_fronts(Executor& executor);
  void gather_batch();
  void hand_over(Executor& executor);
  void enter(int front, FrontState state);

  std::vector<ScheduledFront> fronts_;
  Trace* trace_;
  HostMatrix children_;
  std::vector<FrontState> states_;
  std::vector<int> unfactorized_children_, unpushed_children_;
  ActiveList active_;
  /// The earliest first, which keeps few contribution blocks waiting.
  std::priority_queue<int, std::vector<int>, std::greater<>> ready_;
  std::vector<Transfer> transfers_;
  Batch batch_;
  std::vector<int> factorized_;
};
}  // namespace trowel::detail::qr
