#include <mesh/detail/part.hpp>
#include <trowel/mesh/ownership.hpp>

#include <fmt/format.h>

#include <numeric>

namespace trowel {
namespace {
constexpr char const* ownership_call = "trowel::point_ownership";

struct Claim {
  std::int64_t row = -1;
  int owner = 0, place = 0;

  bool is_set() const { return row >= 0; }
};

Ownership ownership_of(detail::mesh::Part const& part, detail::mesh::Rows const& points, int count) {
  std::vector<int> const first = detail::mesh::first_cells(part, points, count);
  auto const is_owned = [&](int cell) { return cell < 0 || part.owns(cell); };
  Ownership result;
  result.owned_count = static_cast<int>(std::count_if(first.begin(), first.end(), is_owned));
  result.first_row = detail::distributed::sum_before(part.communicator, std::int64_t{result.owned_count});
  result.global_count = detail::distributed::sum(part.communicator, std::int64_t{result.owned_count});

  std::vector<Claim> claims(count);
  std::int64_t row = result.first_row;
  for (int point = 0; point < count; ++point) {
    if (is_owned(first[point])) claims[point] = {row++, part.communicator.rank(), point};
  }
  detail::mesh::spread(part, ownership_call, points, claims);
  detail::mesh::tell_ghosts<std::int64_t>(
      part, ownership_call,
      [&](int cell, std::vector<std::int64_t>& message) {
        for (int point : points[cell]) message.push_back(claims[point].row);
      },
      [&](int cell) { return points[cell].size(); },
      [&](int cell, std::int64_t const* told) {
        for (int point : points[cell]) {
          if (claims[point].row == *told++ && claims[point].is_set()) continue;
          throw InvalidArgument(
              fmt::format("{}: the point {} of cell {} is not shared by the same cells as on rank {}",
                          ownership_call, point, cell, part.numbers.cell_owners[cell]));
        }
      });

  result.owners.resize(count);
  result.owner_places.resize(count);
  result.rows.resize(count);
  for (int point = 0; point < count; ++point) {
    result.owners[point] = claims[point].owner;
    result.owner_places[point] = claims[point].place;
    result.rows[point] = claims[point].row;
  }
  return result;
}

detail::mesh::Rows checked_rows(Mesh const& mesh, int count,
                                std::vector<std::vector<int>> const& cell_points) {
  auto const refuse = [](std::string const& cause) {
    throw InvalidArgument(ownership_call + (": " + cause));
  };
  if (count < 0) refuse(fmt::format("got {} points, need 0 or more", count));
  if (cell_points.size() != mesh.cells().size()) {
    refuse(fmt::format("got points for {} blocks, the mesh has {}", cell_points.size(), mesh.cells().size()));
  }
  detail::mesh::Rows rows;
  for (std::size_t b = 0; b < cell_points.size(); ++b) {
    int const cells = mesh.cells()[b].size();
    if (cell_points[b].size() % cells != 0) {
      refuse(fmt::format("got {} points for the {} cells of block {}", cell_points[b].size(), cells, b));
    }
    for (int point : cell_points[b]) {
      if (point < 0 || point >= count)
        refuse(fmt::format("block {} has the point {}, outside [0, {})", b, point, count));
    }
    rows.add_block(cell_points[b], cells);
  }
  return rows;
}
}  // namespace

Ownership cell_ownership(DistributedMesh const& mesh) {
  int const count = mesh.local().cell_count();
  std::vector<int> cells(count);
  std::iota(cells.begin(), cells.end(), 0);
  detail::mesh::Rows rows;
  if (count > 0) rows.add_block(cells, count);
  return ownership_of(mesh.part(), rows, count);
}

Ownership node_ownership(DistributedMesh const& mesh) {
  return ownership_of(mesh.part(), detail::mesh::Rows(mesh.local().cells()), mesh.local().node_count());
}

Ownership point_ownership(DistributedMesh const& mesh, int count,
                          std::vector<std::vector<int>> const& cell_points) {
  detail::mesh::Rows rows;
  detail::distributed::all_or_none(mesh.communicator(), ownership_call,
                                   [&] { rows = checked_rows(mesh.local(), count, cell_points); });
  return ownership_of(mesh.part(), rows, count);
}

DistributedScatter ghost_scatter(Queue const& queue, Communicator const& communicator,
                                 Ownership const& ownership) {
  std::size_t const count = ownership.owners.size();
  detail::distributed::all_or_none(communicator, "trowel::ghost_scatter", [&] {
    if (ownership.owner_places.size() == count) return;
    throw InvalidArgument(fmt::format("trowel::ghost_scatter: got {} owners and {} places", count,
                                      ownership.owner_places.size()));
  });
  std::vector<int> ghosts, owners, places;
  for (std::size_t i = 0; i < count; ++i) {
    if (ownership.owners[i] == communicator.rank()) continue;
    ghosts.push_back(static_cast<int>(i));
    owners.push_back(ownership.owners[i]);
    places.push_back(ownership.owner_places[i]);
  }
  return {queue, communicator, DistributedSet::on_ranks(count, std::move(owners), std::move(places)),
          IndexSet(count, std::move(ghosts))};
}
}  // namespace trowel
