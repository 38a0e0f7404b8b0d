#pragma once
#include <reference/materials.hpp>
#include <trowel/mesh/mesh.hpp>

namespace trowel::tour {
/// What each cell holds. Each physical group of cells is an environment of one material. A last environment,
/// the inclusion, is a ball laid over them, of two materials: a core and a shell.
struct Composition {
  std::vector<std::string> group_names;
  reference::MaterialLists lists;
  std::vector<int> group_of_cell;
  std::vector<double> inclusion_fraction;  ///< the share of a cell's nodes in the ball

  int inclusion() const { return static_cast<int>(group_names.size()); }
  int mixed_cells() const;
};

Composition lay_inclusion_over_groups(Mesh const& mesh);
}  // namespace trowel::tour
