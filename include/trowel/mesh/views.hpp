// Meshes from the caller's Views, of any layout and memory space. These calls wait for the queue, and copy.
#pragma once
#include <trowel/core/queue.hpp>
#include <trowel/mesh/mesh.hpp>

#include <string>
#include <vector>

namespace trowel {
/// The values of a View of rank 1 or 2 on the host, last index fastest.
/// \throws InvalidArgument if an integer does not fit an `int`.
template <class T, class View>
std::vector<T> rows_of(Queue const& queue, View const& view) {
  static_assert(View::rank == 1 || View::rank == 2, "trowel::rows_of: needs a View of rank 1 or 2");
  std::vector<typename View::non_const_value_type> span(view.span());
  using Flat = typename View::const_value_type*;
  Kokkos::deep_copy(
      queue.space(),
      Kokkos::View<typename View::non_const_value_type*, Kokkos::HostSpace>(span.data(), span.size()),
      Kokkos::View<Flat, typename View::memory_space>(view.data(), span.size()));
  queue.fence("trowel::mesh::rows_of");

  std::size_t const columns = View::rank == 2 ? view.extent(View::rank - 1) : 1;
  std::vector<T> rows;
  rows.reserve(view.size());
  for (std::size_t i = 0; i < view.extent(0); ++i) {
    for (std::size_t j = 0; j < columns; ++j) {
      auto const value = span[i * view.stride(0) + j * view.stride(View::rank - 1)];
      rows.push_back(static_cast<T>(value));
      if (std::is_integral_v<T> && static_cast<decltype(span[0] + 0)>(rows.back()) != value) {
        throw InvalidArgument("trowel::rows_of: '" + view.label() + "' holds " + std::to_string(value) +
                              ", which passes 32 bits");
      }
    }
  }
  return rows;
}

/// \param connectivity  elements x nodes per element, of any integer type
/// \param groups        a tag for each element, or empty
template <class Connectivity, class Groups = Span<int>>
ElementBlock make_block(Queue const& queue, CellType type, Connectivity const& connectivity,
                        Groups const& groups = {}) {
  static_assert(Connectivity::rank == 2, "trowel::make_block: the connectivity is elements x nodes");
  basis::ReferenceCell const& cell = basis::reference_cell(type);
  if (connectivity.extent(1) != cell.nodes.size()) {
    throw InvalidArgument("trowel::make_block: '" + connectivity.label() + "' has " +
                          std::to_string(connectivity.extent(1)) + " nodes to an element, which is no " +
                          cell.name);
  }
  return {type, rows_of<int>(queue, connectivity), rows_of<int>(queue, groups)};
}

/// \param coordinates  nodes x dimension. \throws as the constructor of Mesh does.
template <class Coordinates>
Mesh make_mesh(Queue const& queue, Coordinates const& coordinates, std::vector<ElementBlock> blocks,
               std::vector<PhysicalGroup> groups = {}) {
  static_assert(Coordinates::rank == 2, "trowel::make_mesh: the coordinates are nodes x dimension");
  return {static_cast<int>(coordinates.extent(1)), rows_of<double>(queue, coordinates), std::move(blocks),
          std::move(groups)};
}
}  // namespace trowel
