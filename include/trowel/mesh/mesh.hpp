#pragma once
#include <trowel/basis/cell.hpp>
#include <trowel/core/error.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace trowel {
using basis::CellType;

/// An element of a block that is also in the physical group `tag`.
struct GroupMember {
  int element, tag;
};

/// Elements of one type: cells, or the points, lines and faces that mark parts of the cells.
struct ElementBlock {
  CellType type = CellType::point;

  /// elements x nodes per element, last index fastest, in the order of `basis::reference_cell(type)`.
  std::vector<int> nodes{};

  /// The physical group of each element, or 0 for none. A Mesh fills an empty list with zeros.
  std::vector<int> groups{};

  /// The further groups of those elements that are in several.
  std::vector<GroupMember> more_groups{};

  int nodes_per_element() const { return basis::reference_cell(type).node_count(); }
  int size() const { return static_cast<int>(nodes.size() / nodes_per_element()); }
};

/// A tag, and a name, identify a group only among those of its dimension.
struct PhysicalGroup {
  int dimension = 0, tag = 0;
  std::string name{};  ///< may be empty
};

/// A cell is tangled or degenerate.
class InvalidCell : public InvalidArgument {
 public:
  InvalidCell(std::string const& message, int cell) : InvalidArgument(message), cell_(cell) {}

  int cell() const { return cell_; }

 private:
  int cell_;
};

namespace detail {
/// Marks a mesh that is valid by the way it was made. It may be empty; an empty block then gives its order.
struct Unchecked {};
}  // namespace detail

/// A conforming unstructured mesh in 2D or 3D, in host memory. It never changes, and its copies share their
/// arrays. Cells are numbered from 0 through the blocks in turn, and may have either orientation.
class Mesh {
 public:
  /// \param coordinates  nodes x `dimension`, last index fastest; nodes keep their numbers, used or not
  /// \param blocks       those of dimension `dimension` are the cells, the others markers; all of one order
  /// \param groups       names for the tags; a tag that is not listed gets an empty name
  /// \throws InvalidCell if the Jacobian's determinant is 0 or changes sign anywhere in a cell.
  /// \throws InvalidArgument if there is no cell, or an extent, a node number or a coordinate is wrong.
  Mesh(int dimension, std::vector<double> coordinates, std::vector<ElementBlock> blocks,
       std::vector<PhysicalGroup> groups = {});

  /// For Trowel's own use.
  Mesh(detail::Unchecked, int dimension, std::vector<double> coordinates, std::vector<ElementBlock> blocks,
       std::vector<PhysicalGroup> groups);

  /// The same elements at other places; shares all but the coordinates. \throws as the constructor does.
  Mesh with_coordinates(std::vector<double> coordinates) const;
  /// For Trowel's own use.
  Mesh with_coordinates(detail::Unchecked, std::vector<double> coordinates) const;

  int dimension() const { return elements_->dimension; }
  /// Of the geometry: 1 or 2.
  int order() const { return elements_->order; }
  int node_count() const { return static_cast<int>(coordinates_->size() / dimension()); }
  int cell_count() const { return elements_->cell_count; }

  /// nodes x dimension(), last index fastest.
  std::vector<double> const& coordinates() const { return *coordinates_; }

  /// The blocks of the mesh's dimension. None is empty.
  std::vector<ElementBlock> const& cells() const { return elements_->cells; }

  /// The blocks of lower dimension. None is empty.
  std::vector<ElementBlock> const& markers() const { return elements_->markers; }

  /// All that are named or have an element, by dimension and then by tag.
  std::vector<PhysicalGroup> const& groups() const { return elements_->groups; }

  /// \throws InvalidArgument, which lists the groups, if there is no such group.
  PhysicalGroup const& group(int dimension, int tag) const;
  PhysicalGroup const& group(int dimension, std::string_view name) const;

 private:
  struct Elements {
    int dimension = 0, order = 1, cell_count = 0;
    std::vector<ElementBlock> cells, markers;
    std::vector<PhysicalGroup> groups;
  };

  void assign(int dimension, std::vector<double> coordinates, std::vector<ElementBlock> blocks,
              std::vector<PhysicalGroup> groups);

  std::shared_ptr<Elements const> elements_;
  std::shared_ptr<std::vector<double> const> coordinates_;
};
}  // namespace trowel
