// Packs shared cells into records, lets a DistributedScatter carry those, and unpacks them into the ghosts.
#pragma once
#include <materials/detail/ghost_kernels.hpp>
#include <materials/detail/map_state.hpp>
#include <trowel/distributed/distributed_scatter.hpp>
#include <trowel/materials/ghost_cells.hpp>

namespace trowel::detail::ghosts {
/// The cells at one end of the messages, with a record each.
struct Border {
  Span<int> cells;
  Span<std::int64_t> words = {};

  std::int64_t size() const { return static_cast<std::int64_t>(cells.size()); }
};

class Exchanger {
 public:
  /// `scatter` goes from the records of `shared` to those of `ghosts`.
  Exchanger(Communicator const& communicator, int cells, Span<int> shared, Span<int> ghosts,
            DistributedScatter scatter);

  /// Without a map, for Views alone.
  std::int64_t exchange(Queue const& queue, MapState* map, std::vector<GhostItem> const& items);

 private:
  enum class Which { all, views, fields };

  static ItemLayout layout_of(GhostItem const& item);
  void require_fit(MapState const* map, std::vector<GhostItem> const& items) const;
  /// The most partial slots that a shared cell has on any rank.
  int agree_on_partials(Queue const& queue, MapState const& map, std::vector<GhostItem> const& items) const;
  void lay_out_record(std::vector<GhostItem> const& items, int most_materials, int most_partials);
  Records records_of(Queue const& queue, Border& border) const;
  void copy_values(Queue const& queue, MapState const* map, std::vector<GhostItem> const& items, Which which,
                   Records const& records, bool is_packing) const;
  std::int64_t take_composition(Queue const& queue, MapState& map, Records const& received) const;

  Communicator communicator_;
  int cells_;
  Border shared_, ghosts_;
  bool has_ghosts_anywhere_;
  DistributedScatter scatter_;

  // The record of the exchange under way.
  int most_materials_ = 0;
  std::vector<std::int64_t> offsets_;  ///< of each item, and of the end
};
}  // namespace trowel::detail::ghosts
