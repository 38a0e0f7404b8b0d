#pragma once
#include <trowel/scatter/detail/kernel.hpp>
#include <trowel/scatter/index_set.hpp>
#include <trowel/scatter/transfer.hpp>

#include <initializer_list>
#include <memory>
#include <vector>

namespace trowel {
namespace detail::scatter {
struct ScatterState;
struct PlanAccess;
enum class Direction : std::uint8_t { forward, reverse };
}  // namespace detail::scatter

/// Pairs of indices (from[i], to[i]), checked and analysed once for many scatters.
///
/// `forward` sets `y(to[i]) = combine(y(to[i]), x(from[i]))` for every i, and `reverse` swaps the two sets.
/// Indices may repeat on both sides. The result has the same bits on every run, thread count and back end. If
/// a source overlaps a destination, all reads see the old values.
///
/// A warm call only launches. The first `reverse` analyses the pairs for its direction, and the first call
/// that needs workspace allocates it; both wait for the queue. A plan serves one queue at a time.
class ScatterPlan {
 public:
  /// Waits for `queue`, and allocates.
  /// \throws InvalidArgument if an index is outside its extent, or the sets differ in length.
  ScatterPlan(Queue const& queue, IndexSet const& from, IndexSet const& to);

  ScatterPlan(ScatterPlan&&) noexcept;
  ScatterPlan& operator=(ScatterPlan&&) noexcept;
  ~ScatterPlan();

  /// Scatters `source`, of `from.extent()` entries, into `destination`, of `to.extent()` entries.
  ///
  /// `combine` is a `Combine`, for the Views that `Transfer` describes. Or it is an associative functor
  /// `T(T const& old, T const& value)` that kernels can call, for any T that they can default-construct and
  /// assign.
  /// \throws InvalidArgument if an extent is wrong, or if the values lack the arithmetic of a `Combine`.
  template <class Source, class Destination, class Operation = Combine,
            class = typename Destination::memory_space>
  void forward(Queue const& queue, Source const& source, Destination const& destination,
               Operation const& combine = Combine::insert) {
    auto const call = detail::scatter::single_call(source, destination, combine);
    run(queue, Direction::forward, call.arrays(), call.method);
  }

  /// Scatters `source`, of `to.extent()` entries, into `destination`, of `from.extent()` entries.
  template <class Source, class Destination, class Operation = Combine,
            class = typename Destination::memory_space>
  void reverse(Queue const& queue, Source const& source, Destination const& destination,
               Operation const& combine = Combine::insert) {
    auto const call = detail::scatter::single_call(source, destination, combine);
    run(queue, Direction::reverse, call.arrays(), call.method);
  }

  /// Several arrays, of any types, 32 to a launch: `plan.forward(queue, {{a, b}, {c, d}})`. No two
  /// destinations may share an entry.
  void forward(Queue const& queue, std::initializer_list<Transfer> arrays,
               Combine combine = Combine::insert) {
    run(queue, Direction::forward, {arrays.begin(), arrays.size()}, {combine});
  }
  void forward(Queue const& queue, std::vector<Transfer> const& arrays, Combine combine = Combine::insert) {
    run(queue, Direction::forward, {arrays.data(), arrays.size()}, {combine});
  }
  void reverse(Queue const& queue, std::initializer_list<Transfer> arrays,
               Combine combine = Combine::insert) {
    run(queue, Direction::reverse, {arrays.begin(), arrays.size()}, {combine});
  }
  void reverse(Queue const& queue, std::vector<Transfer> const& arrays, Combine combine = Combine::insert) {
    run(queue, Direction::reverse, {arrays.data(), arrays.size()}, {combine});
  }

  /// Adds as `forward` does, and sets `fetched(i)` to the value of pair i's target just before that pair was
  /// added. `fetched` has size() entries, and shares none with `destination`.
  template <class Source, class Destination, class Fetched>
  void fetch_and_add(Queue const& queue, Source const& source, Destination const& destination,
                     Fetched const& fetched) {
    fetch(queue, Transfer(source, destination), Transfer(source, fetched).arrays().destination);
  }

  /// The plan whose `forward` undoes this one's insert. It shares this plan's indices. Waits for `queue`.
  /// \throws InvalidArgument if an index repeats in either set.
  ScatterPlan inverse(Queue const& queue);

  /// The number of pairs.
  std::int64_t size() const;

  /// The lowest index of each set and its span: what `forward` reads, and what it writes.
  IndexWindow from_window() const;
  IndexWindow to_window() const;

  /// The device memory that holds indices, for the directions used so far. Workspace is not counted.
  std::size_t index_bytes() const;

 private:
  friend struct detail::scatter::PlanAccess;
  using Direction = detail::scatter::Direction;

  explicit ScatterPlan(detail::scatter::ScatterState parts);
  detail::scatter::ScatterState& state() const;
  void run(Queue const& queue, Direction direction, detail::scatter::TransferList arrays,
           detail::scatter::Method const& method);
  void fetch(Queue const& queue, Transfer const& transfer, detail::scatter::Array const& fetched);

  std::unique_ptr<detail::scatter::ScatterState> state_;
};

/// The plan that goes from the source of `first` to the destination of `second` at once. It has a pair for
/// each path through the array between them, in the order of the pairs of `second`, and then of `first`.
/// Waits for `queue`, and allocates.
/// \throws InvalidArgument if the two plans disagree on that array's extent.
ScatterPlan compose(Queue const& queue, ScatterPlan const& first, ScatterPlan const& second);
}  // namespace trowel
