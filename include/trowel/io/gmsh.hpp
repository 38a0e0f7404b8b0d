#pragma once
#include <trowel/mesh/mesh.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace trowel {
/// Reads a Gmsh file of version 2.2 or 4.1, ASCII or binary.
///
/// The cells are the elements of the highest dimension, and the other elements are markers. Each type is one
/// block, in the order of CellType, and keeps the file's order. Nodes that no cell uses are dropped, with the
/// markers on them; the rest keep their order. A 2D mesh must lie in a plane z = constant, and z is dropped.
///
/// \throws ParseError with the file, the place and the cause, if the file cannot be read, is cut short, is
/// wrong or unsupported, or has a tangled or degenerate cell.
Mesh read_gmsh(std::string const& path);

/// A mesh, and what ties it to its file.
struct GmshFile {
  Mesh mesh;
  std::string version;
  bool is_binary;
  std::int64_t listed_nodes;            ///< used or not
  std::vector<std::int64_t> node_tags;  ///< the file's number for each node of the mesh
  std::vector<std::int64_t> cell_tags;  ///< the file's number for each cell of the mesh
};

/// As read_gmsh.
GmshFile read_gmsh_file(std::string const& path);

/// As read_gmsh, from a file's `content`. `name` stands for the file in errors.
GmshFile parse_gmsh_file(std::string_view content, std::string const& name);
}  // namespace trowel
