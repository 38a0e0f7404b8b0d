#pragma once
#include <trowel/core/detail/view_owner.hpp>
#include <trowel/distributed/communicator.hpp>
#include <trowel/materials/material_map.hpp>

#include <cstdint>
#include <memory>
#include <vector>

namespace trowel {
namespace detail::ghosts {
class Exchanger;
}

/// This rank's `cell` is a copy of the cell that rank `owner` numbers `cell_on_owner`.
struct GhostCell {
  int cell, owner, cell_on_owner;
};

/// What an exchange brings up to date: a Field at all its levels, or a View of rank 1 or 2 and any layout
/// whose first index is the cell. The value type is trivially copyable.
class GhostItem {
 public:
  template <class Data>
  GhostItem(Field<Data> const& field) : field_(field.storage()) {}

  template <class Data, class... Properties>
  GhostItem(Kokkos::View<Data, Properties...> const& view)
      : view_(detail::describe_view(view)), owner_(detail::ViewOwner::of(view)) {
    using View = Kokkos::View<Data, Properties...>;
    static_assert(unsigned{View::rank} == 1 || unsigned{View::rank} == 2,
                  "trowel::GhostCells: a View must have rank 1 or 2");
    static_assert(!std::is_const_v<typename View::value_type>, "trowel::GhostCells: the View is const");
  }

 private:
  friend class detail::ghosts::Exchanger;
  std::shared_ptr<detail::FieldStorage> field_;
  detail::ArrayBytes view_ = {};
  detail::ViewOwner owner_;
};

/// The caller's partition and ghost layer: which of each rank's cells are copies, and of what. Ghosts may lie
/// anywhere among a rank's cells, in any number of layers, and a rank may have no cells.
///
/// Every call is collective. It is move-only, and serves one queue at a time.
class GhostCells {
 public:
  /// For arrays and maps of `cells` cells, `ghosts` included. A cell may have many copies, on its own rank
  /// too. Allocates, and waits for `queue`.
  ///
  /// \throws InvalidArgument on every rank if a cell or a rank is out of range, a ghost is listed twice, or
  /// one is the copy of another.
  GhostCells(Queue const& queue, Communicator const& communicator, std::int64_t cells,
             std::vector<GhostCell> const& ghosts);

  /// The same from two numbers for each of this rank's cells: an id that all ranks know it by, and its
  /// owner's rank. The ids need be neither consecutive nor in order.
  ///
  /// \throws InvalidArgument on every rank if the lengths differ, a rank is out of range, or an owner owns an
  /// id twice or not at all.
  static GhostCells from_ids(Queue const& queue, Communicator const& communicator,
                             std::vector<std::int64_t> const& ids, std::vector<int> const& owners);

  GhostCells(GhostCells&&) noexcept;
  GhostCells& operator=(GhostCells&&) noexcept;
  ~GhostCells();

  /// Gives each ghost the materials of its original, and its values in all `items`, in one message to each
  /// neighbour. The map's other fields follow as in MaterialMap::update, and ranges and views are outdated.
  /// Returns how many materials entered or left this rank's ghosts.
  ///
  /// Waits for `queue` and for the messages, and returns with the writing of the values enqueued. Allocates
  /// only where storage must grow.
  ///
  /// \throws InvalidArgument on every rank, with nothing changed, if the map or a View has another number of
  /// cells, a field belongs to another map, or the ranks differ in their materials or in their items' sizes.
  std::int64_t exchange(Queue const& queue, MaterialMap& map, std::vector<GhostItem> const& items = {});

  /// The same for Views alone, which involves no rank but the neighbours.
  /// \throws InvalidArgument on this rank, before it sends anything, if an item is a Field or does not fit.
  void exchange(Queue const& queue, std::vector<GhostItem> const& views);

 private:
  explicit GhostCells(std::unique_ptr<detail::ghosts::Exchanger> exchanger);
  detail::ghosts::Exchanger& exchanger() const;

  std::unique_ptr<detail::ghosts::Exchanger> exchanger_;
};
}  // namespace trowel
