#pragma once
#include <trowel/basis/cell_basis.hpp>
#include <trowel/basis/cell_rule.hpp>
#include <trowel/core/memory.hpp>
#include <trowel/fem/detail/batch.hpp>

#include <vector>

namespace trowel::fem::detail {
/// A basis on a reference cell: the Lagrange basis of an order, or that of the 8- and 20-node cells.
struct Element {
  basis::Shape shape;
  int order;
  bool is_serendipity = false;

  static Element of_geometry(basis::CellType type);

  basis::ReferenceCell const& corners() const { return basis::reference_cell(basis::linear_type(shape)); }
  std::vector<basis::ReferencePoint> nodes() const;
  basis::Table tabulate(std::vector<basis::ReferencePoint> const& points) const;
  Element facet() const;

  /// For each node, the vertices of the edge, face or cell that it is inside.
  std::vector<std::vector<int>> supports() const;

  /// The nodes on `side`, in the order of facet(). `is_mirrored` turns the facet over.
  std::vector<int> facet_nodes(int side, bool is_mirrored) const;
};

/// The place of each of `points` among `nodes`.
std::vector<int> places_among(std::vector<basis::ReferencePoint> const& points,
                              std::vector<basis::ReferencePoint> const& nodes);

/// A field on the elements of a block.
struct Restriction {
  Restriction(Queue const& queue, Element const& element, int degree, Span<int const> element_nodes);

  Span<int const> nodes;
  Span<Slots const> table;
  Span<double const> line;
  BasisTables basis;
};
}  // namespace trowel::fem::detail
