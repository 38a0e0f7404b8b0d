#include <mesh/detail/box.hpp>
#include <mesh/detail/metis.hpp>
#include <mesh/detail/part.hpp>
#include <mesh/detail/room.hpp>
#include <mesh/detail/selector.hpp>
#include <trowel/mesh/partition.hpp>
#include <trowel/mesh/refine.hpp>

#include <fmt/format.h>
#include <unistd.h>

namespace trowel::detail::mesh {
namespace {
/// Enough to balance the ranks to 1%, with borders that are not much longer than the best.
constexpr std::int64_t cells_to_cut_per_rank = 256;

Mesh const& required(char const* place, std::optional<Mesh> const& mesh) {
  if (!mesh || mesh->cell_count() == 0) throw InvalidArgument(fmt::format("{}: rank 0 has no mesh", place));
  return *mesh;
}

std::vector<int> choose_owners(Mesh const& mesh, int ranks) {
  int const cells = mesh.cell_count();
  // METIS leaves parts empty, and complains, when they are this small.
  if (cells >= 4 * std::int64_t{ranks}) return metis_parts(mesh, ranks);
  std::vector<int> owners(cells);
  for (std::int64_t cell = 0; cell < cells; ++cell)
    owners[cell] = static_cast<int>(cell * std::min(ranks, cells) / cells);
  return owners;
}

/// Each rank's own cells.
std::map<int, std::vector<char>> cut(Mesh const& mesh, std::vector<int> const& owners, int ranks) {
  if (owners.size() != static_cast<std::size_t>(mesh.cell_count())) {
    throw InvalidArgument(
        fmt::format("trowel::distribute: got {} owners for {} cells", owners.size(), mesh.cell_count()));
  }
  std::vector<std::vector<int>> cells(ranks);
  for (int cell = 0; cell < mesh.cell_count(); ++cell) {
    if (owners[cell] < 0 || owners[cell] >= ranks) {
      throw InvalidArgument(fmt::format("trowel::distribute: cell {} has the owner {}, outside [0, {})", cell,
                                        owners[cell], ranks));
    }
    cells[owners[cell]].push_back(cell);
  }
  GlobalNumbers const numbers = own_numbers(mesh, owners);
  Selector select(mesh);
  std::map<int, std::vector<char>> messages;
  for (int rank = 0; rank < ranks; ++rank)
    messages[rank] = pack(piece_of(select(std::move(cells[rank])), numbers));
  return messages;
}

DistributedMesh from_owned(Communicator const& communicator, Piece piece) {
  return DistributedMesh(
      std::make_shared<Part const>(communicator, with_ghost_layer(communicator, std::move(piece))));
}

/// `make()` runs on rank 0, and gives what `cut` does.
template <class Make>
DistributedMesh from_rank_zero(Communicator const& communicator, char const* place, Make const& make) {
  std::map<int, std::vector<char>> messages;
  distributed::all_or_none(communicator, place, [&] {
    if (communicator.rank() == 0) messages = make();
  });
  Piece piece = unpack(distributed::deliver(communicator, std::move(messages)).at(0));
  messages.clear();
  return from_owned(communicator, std::move(piece));
}

/// Halves the ranks, and the bricks across their longest side in the same ratio, until one rank is left.
Bricks bricks_of_rank(Bricks bricks, int rank, int ranks) {
  while (ranks > 1) {
    auto const axis =
        2 - (std::max_element(bricks.count.rbegin(), bricks.count.rend()) - bricks.count.rbegin());
    int const lower_ranks = (ranks + 1) / 2, layers = bricks.count[axis];
    if (layers == 1) return rank == 0 ? bricks : Bricks{};
    auto const share = static_cast<int>((std::int64_t{layers} * lower_ranks + ranks / 2) / ranks);
    int const lower_layers = std::clamp(share, 1, layers - 1);
    if (rank < lower_ranks) {
      bricks.count[axis] = lower_layers;
      ranks = lower_ranks;
    } else {
      bricks.first[axis] += lower_layers;
      bricks.count[axis] -= lower_layers;
      rank -= lower_ranks;
      ranks -= lower_ranks;
    }
  }
  return bricks;
}
}  // namespace

void check_parts_fit(Communicator const& communicator, char const* place, std::string const& what,
                     std::function<MeshSize()> const& size) {
  std::array<char, 256> name = {};
  gethostname(name.data(), name.size() - 1);
  std::size_t const machine = std::hash<std::string>()(name.data());
  std::vector<std::size_t> const machines = distributed::all_gather(communicator, machine);
  auto const sharers = static_cast<int>(std::count(machines.begin(), machines.end(), machine));
  // Global numbers and the ghost layer take as much again as the mesh.
  distributed::all_or_none(communicator, place, [&] {
    check_mesh_fits(fmt::format("{}: a rank's part of {}", place, what), size(), 2 * sharers);
  });
}
}  // namespace trowel::detail::mesh

namespace trowel {
DistributedMesh partition(Communicator const& communicator, std::optional<Mesh> const& mesh, int levels) {
  using namespace detail::mesh;
  constexpr char const* place = "trowel::partition";
  int const ranks = communicator.size();
  if (ranks == 1) {
    Mesh const fine = refine(required(place, mesh), levels);
    return from_owned(communicator, {fine, own_numbers(fine, std::vector<int>(fine.cell_count()))});
  }
  check_parts_fit(communicator, place, fmt::format("the mesh after {} levels", levels), [&] {
    if (communicator.rank() != 0) return detail::MeshSize{};
    return detail::refined_size(required(place, mesh), levels).times(1.0 / ranks);
  });
  std::int64_t levels_left = 0;
  DistributedMesh const coarse = from_rank_zero(communicator, place, [&] {
    Mesh whole = *mesh;
    for (levels_left = levels; levels_left > 0 && whole.cell_count() < cells_to_cut_per_rank * ranks;
         --levels_left) {
      whole = refine(whole);
    }
    return cut(whole, choose_owners(whole, ranks), ranks);
  });
  return refine(coarse, static_cast<int>(detail::distributed::max(communicator, levels_left)));
}

DistributedMesh distribute(Communicator const& communicator, std::optional<Mesh> const& mesh,
                           std::vector<int> const& cell_owners) {
  using namespace detail::mesh;
  constexpr char const* place = "trowel::distribute";
  return from_rank_zero(communicator, place,
                        [&] { return cut(required(place, mesh), cell_owners, communicator.size()); });
}

DistributedMesh box_mesh(Communicator const& communicator, CellType type, std::array<int, 3> divisions,
                         std::array<double, 3> lower, std::array<double, 3> upper) {
  using namespace detail::mesh;
  std::optional<detail::Box> box;
  detail::Bricks bricks{};
  check_parts_fit(communicator, "trowel::box_mesh", "the box", [&] {
    box.emplace(type, divisions, lower, upper);
    bricks = bricks_of_rank(box->all(), communicator.rank(), communicator.size());
    return box->size(bricks);
  });
  Piece piece{box->mesh(bricks), {box->node_numbers(bricks), box->cell_numbers(bricks)}};
  piece.numbers.cell_owners.assign(piece.mesh.cell_count(), communicator.rank());
  return from_owned(communicator, std::move(piece));
}
}  // namespace trowel
