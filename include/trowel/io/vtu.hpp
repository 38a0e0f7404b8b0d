#pragma once
#include <trowel/mesh/mesh.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace trowel {
namespace detail {
class VtuWriter;
}

/// VTK's numbers for cell types. Any other can be had with a cast.
enum class VtkType : std::uint8_t {
  vertex = 1,
  line = 3,
  triangle = 5,
  quadrilateral = 9,
  tetrahedron = 10,
  hexahedron = 12,
  lagrange_quadrilateral = 70,
  lagrange_hexahedron = 72
};

/// Cells of one type.
struct VtkCells {
  VtkType type;
  int points_per_cell;
  std::vector<int> points;  ///< cells x points_per_cell, last index fastest, in VTK's order
};

/// Values on the points or the cells: entities x components, last index fastest. It does not copy them.
class VtkField {
 public:
  /// `T` is double, float, or an integer type. `name` is any UTF-8 text without control characters.
  template <class T>
  VtkField(std::string name, T const* values, std::size_t size, int components = 1)
      : name_(std::move(name)),
        kind_(std::is_floating_point_v<T> ? "Float"
              : std::is_signed_v<T>       ? "Int"
                                          : "UInt"),
        value_bytes_(sizeof(T)),
        values_(values),
        size_(size),
        components_(components) {
    static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "trowel::VtkField: VTK has no such type");
  }

  template <class T>
  VtkField(std::string name, std::vector<T> const& values, int components = 1)
      : VtkField(std::move(name), values.data(), values.size(), components) {}

 private:
  friend class detail::VtuWriter;
  std::string name_;
  char const* kind_;
  std::size_t value_bytes_;
  void const* values_;
  std::size_t size_;
  int components_;
};

/// Writes a VTK unstructured grid, for ParaView, VisIt or meshio. All arrays are in host memory. Values are
/// stored in binary, to the last bit. The file appears whole or not at all.
///
/// \param coordinates  points x `dimension` (1 to 3), last index fastest
/// \param cell_data    for the cells of all blocks in turn
/// \throws InvalidArgument if an extent, a point number or a name is wrong, before anything is written.
/// \throws Error if the file cannot be written.
void write_vtu(std::string const& path, int dimension, std::vector<double> const& coordinates,
               std::vector<VtkCells> const& cells, std::vector<VtkField> const& point_data = {},
               std::vector<VtkField> const& cell_data = {});

/// The same, for the nodes and the cells of `mesh`.
void write_vtu(std::string const& path, Mesh const& mesh, std::vector<VtkField> const& point_data = {},
               std::vector<VtkField> const& cell_data = {});

/// The elements of `block`, with VTK's type and order of nodes.
VtkCells vtk_cells(ElementBlock const& block);
}  // namespace trowel
