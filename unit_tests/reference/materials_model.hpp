// A material map and one field of it as ordered maps, with a value of its own for every cell and part.
#pragma once
#include <reference/materials.hpp>

#include <map>

namespace trowel::reference {
class MaterialModel {
 public:
  /// Without `has_material_values`, the field exists down to the environments only.
  MaterialModel(std::vector<int> environment_of_material, int cells, double initial,
                bool has_material_values);

  int cells() const { return static_cast<int>(cells_.size()); }
  bool holds(int cell, int material) const { return cells_[cell].materials.count(material) > 0; }
  MaterialLists lists() const;

  void assign(MaterialLists const& lists);
  void remesh(std::vector<int> const& new_to_old);

  /// The values as a table with a row per cell: the cell's, each environment's, each material's.
  int row_length() const;
  /// Sets each cell, then its environments, then its materials.
  void write(std::vector<double> const& table);
  /// -1 where there is no value.
  std::vector<double> read() const;

 private:
  struct Cell {
    double value;
    std::map<int, double> environments, materials;
  };

  /// An only part and its whole are one value: the part's.
  void share(Cell& cell) const;

  std::vector<int> environment_of_material_;
  double initial_;
  bool has_material_values_;
  std::vector<Cell> cells_;
};
}  // namespace trowel::reference
