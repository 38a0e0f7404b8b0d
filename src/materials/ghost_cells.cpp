// Set-up: each rank asks the owners of its ghosts for them, and the owners list the pairs of the scatter.
#include <materials/detail/exchanger.hpp>
#include <materials/detail/rebuild.hpp>
#include <trowel/distributed/detail/collectives.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace trowel {
namespace detail::ghosts {
namespace {
constexpr char const* place = "trowel::GhostCells";

struct Request {
  std::int64_t name;  ///< that the owner knows the cell by
  int owner, cell, row = 0;
};

[[noreturn]] void refuse_partition(std::string const& cause) {
  throw InvalidArgument(fmt::format("{}: {}", place, cause));
}

void require_rank(Communicator const& communicator, std::int64_t cell, int owner) {
  if (owner >= 0 && owner < communicator.size()) return;
  refuse_partition(
      fmt::format("cell {} has the owner {}, outside [0, {})", cell, owner, communicator.size()));
}

/// `find_cell(name, rank)` gives the own cell that a rank asks for, or throws.
std::unique_ptr<Exchanger> connect(Queue const& queue, Communicator const& communicator, int cells,
                                   std::vector<Request> requests,
                                   std::function<int(std::int64_t, int)> const& find_cell) {
  // In the owners' order, a message can often be received in place.
  std::sort(requests.begin(), requests.end(), [](Request const& a, Request const& b) {
    return std::tie(a.owner, a.name, a.cell) < std::tie(b.owner, b.name, b.cell);
  });
  std::vector<int> ghosts;
  std::map<int, std::vector<Request>> outgoing;
  for (Request request : requests) {
    request.row = static_cast<int>(ghosts.size());
    ghosts.push_back(request.cell);
    outgoing[request.owner].push_back(request);
  }
  auto const incoming = distributed::deliver(communicator, outgoing);

  std::vector<int> shared, shared_rows, ranks, ghost_rows;
  distributed::all_or_none(communicator, place, [&] {
    std::map<std::int64_t, int> row_of_name;
    for (auto const& [rank, asked] : incoming) {
      for (Request const& request : asked) {
        auto const [entry, is_new] = row_of_name.emplace(request.name, static_cast<int>(shared.size()));
        if (is_new) shared.push_back(find_cell(request.name, rank));
        shared_rows.push_back(entry->second);
        ranks.push_back(rank);
        ghost_rows.push_back(request.row);
      }
    }
  });
  DistributedScatter scatter(queue, communicator, IndexSet(shared.size(), shared_rows),
                             DistributedSet::on_ranks(ghosts.size(), ranks, ghost_rows));
  return std::make_unique<Exchanger>(
      communicator, cells, to_device(queue, "trowel::materials::shared", shared),
      to_device(queue, "trowel::materials::ghosts", ghosts), std::move(scatter));
}
}  // namespace
}  // namespace detail::ghosts

GhostCells::GhostCells(Queue const& queue, Communicator const& communicator, std::int64_t cells,
                       std::vector<GhostCell> const& ghosts) {
  using namespace detail::ghosts;
  std::vector<Request> requests;
  std::vector<bool> is_ghost;
  detail::distributed::all_or_none(communicator, place, [&] {
    detail::require_within_slot_limit("cells", cells, place);
    is_ghost.resize(cells);
    for (auto const [cell, owner, cell_on_owner] : ghosts) {
      if (cell < 0 || cell >= cells)
        refuse_partition(fmt::format("ghost {} is outside [0, {})", cell, cells));
      if (is_ghost[cell]) refuse_partition(fmt::format("ghost {} is listed twice", cell));
      require_rank(communicator, cell, owner);
      is_ghost[cell] = true;
      requests.push_back({cell_on_owner, owner, cell});
    }
  });
  auto const find_cell = [&](std::int64_t cell, int rank) {
    bool const exists = cell >= 0 && cell < cells;
    if (exists && !is_ghost[cell]) return static_cast<int>(cell);
    refuse_partition(fmt::format("rank {} has a copy of cell {}, which is {}", rank, cell,
                                 exists ? "itself a ghost" : fmt::format("outside [0, {})", cells)));
  };
  exchanger_ = connect(queue, communicator, static_cast<int>(cells), std::move(requests), find_cell);
}

GhostCells GhostCells::from_ids(Queue const& queue, Communicator const& communicator,
                                std::vector<std::int64_t> const& ids, std::vector<int> const& owners) {
  using namespace detail::ghosts;
  std::vector<Request> requests;
  std::vector<std::pair<std::int64_t, int>> owned;
  detail::distributed::all_or_none(communicator, place, [&] {
    if (ids.size() != owners.size()) {
      refuse_partition(fmt::format("got {} ids and {} owners", ids.size(), owners.size()));
    }
    detail::require_within_slot_limit("cells", static_cast<std::int64_t>(ids.size()), place);
    for (int cell = 0; cell < static_cast<int>(ids.size()); ++cell) {
      require_rank(communicator, cell, owners[cell]);
      if (owners[cell] == communicator.rank()) {
        owned.emplace_back(ids[cell], cell);
      } else {
        requests.push_back({ids[cell], owners[cell], cell});
      }
    }
    std::sort(owned.begin(), owned.end());
    auto const twin = std::adjacent_find(owned.begin(), owned.end(),
                                         [](auto const& a, auto const& b) { return a.first == b.first; });
    if (twin != owned.end()) {
      refuse_partition(
          fmt::format("cells {} and {} have the id {}", twin->second, twin[1].second, twin->first));
    }
  });
  auto const find_cell = [&](std::int64_t id, int rank) {
    auto const found = std::lower_bound(owned.begin(), owned.end(), std::pair(id, 0));
    if (found != owned.end() && found->first == id) return found->second;
    refuse_partition(fmt::format("rank {} asks rank {} for the id {}, which it does not own", rank,
                                 communicator.rank(), id));
  };
  return GhostCells(
      connect(queue, communicator, static_cast<int>(ids.size()), std::move(requests), find_cell));
}

GhostCells::GhostCells(std::unique_ptr<detail::ghosts::Exchanger> exchanger)
    : exchanger_(std::move(exchanger)) {}
GhostCells::GhostCells(GhostCells&&) noexcept = default;
GhostCells& GhostCells::operator=(GhostCells&&) noexcept = default;
GhostCells::~GhostCells() = default;

detail::ghosts::Exchanger& GhostCells::exchanger() const {
  if (!exchanger_) throw InvalidArgument("trowel::GhostCells: the plan has been moved from");
  return *exchanger_;
}

std::int64_t GhostCells::exchange(Queue const& queue, MaterialMap& map, std::vector<GhostItem> const& items) {
  return exchanger().exchange(queue, &map.state(), items);
}

void GhostCells::exchange(Queue const& queue, std::vector<GhostItem> const& views) {
  exchanger().exchange(queue, nullptr, views);
}
}  // namespace trowel
