#include <mesh/detail/directory.hpp>
#include <mesh/detail/part.hpp>

#include <fmt/format.h>

namespace trowel::detail::mesh {
void refuse(std::string const& cause) { throw InvalidArgument("trowel::DistributedMesh: " + cause); }

Part::Part(Communicator const& ranks, Piece piece) : Piece(std::move(piece)), communicator(ranks) {
  owned_count = mesh.cell_count();
  std::map<int, std::vector<std::int64_t>> wanted;
  for (int cell = 0; cell < mesh.cell_count(); ++cell) {
    if (owns(cell)) continue;
    --owned_count;
    ghosts[numbers.cell_owners[cell]].push_back(cell);
    wanted[numbers.cell_owners[cell]].push_back(numbers.cells[cell]);
  }
  global_count = distributed::sum(communicator, std::int64_t{owned_count});
  if (communicator.size() == 1) return;

  wanted = distributed::deliver(communicator, std::move(wanted));
  distributed::all_or_none(communicator, "trowel::DistributedMesh", [&] {
    NumberIndex const index(numbers.cells);
    for (auto const& [rank, list] : wanted) {
      for (std::int64_t number : list) {
        int const cell = index.find(number);
        if (cell < 0 || !owns(cell)) {
          refuse(fmt::format("rank {} has the global cell {} as a ghost of rank {}, which does not own it",
                             rank, number, communicator.rank()));
        }
        lent[rank].push_back(cell);
      }
    }
  });
}

std::vector<int> first_cells(Part const& part, Rows const& points, int count) {
  std::vector<std::int64_t> const& numbers = part.numbers.cells;
  std::vector<int> first(count, -1);
  for (int cell = 0; cell < points.size(); ++cell) {
    for (int point : points[cell]) {
      if (first[point] < 0 || numbers[cell] < numbers[first[point]]) first[point] = cell;
    }
  }
  return first;
}
}  // namespace trowel::detail::mesh
