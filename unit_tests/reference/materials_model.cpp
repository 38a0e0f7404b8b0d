#include <reference/materials_model.hpp>

namespace trowel::reference {
MaterialModel::MaterialModel(std::vector<int> environment_of_material, int cells, double initial,
                             bool has_material_values)
    : environment_of_material_(std::move(environment_of_material)),
      initial_(initial),
      has_material_values_(has_material_values),
      cells_(cells, Cell{initial, {}, {}}) {}

MaterialLists MaterialModel::lists() const {
  MaterialLists lists;
  for (Cell const& cell : cells_) {
    for (auto const& entry : cell.materials) lists.materials.push_back(entry.first);
    lists.offsets.push_back(static_cast<std::int64_t>(lists.materials.size()));
  }
  return lists;
}

void MaterialModel::assign(MaterialLists const& lists) {
  auto const kept = [&](std::map<int, double> const& values, int id) {
    return values.count(id) ? values.at(id) : initial_;
  };
  for (int c = 0; c < cells(); ++c) {
    Cell next{cells_[c].value, {}, {}};
    for (int material : lists.of_cell(c)) {
      int const environment = environment_of_material_[material];
      next.materials[material] = kept(cells_[c].materials, material);
      next.environments[environment] = kept(cells_[c].environments, environment);
    }
    share(next);
    cells_[c] = next;
  }
}

void MaterialModel::remesh(std::vector<int> const& new_to_old) {
  std::vector<Cell> next;
  next.reserve(new_to_old.size());
  for (int old : new_to_old) next.push_back(old < 0 ? Cell{initial_, {}, {}} : cells_[old]);
  cells_ = next;
}

int MaterialModel::row_length() const {
  return 2 + environment_of_material_.back() + static_cast<int>(environment_of_material_.size());
}

void MaterialModel::write(std::vector<double> const& table) {
  double const* row = table.data();
  for (Cell& cell : cells_) {
    cell.value = row[0];
    for (auto& [id, value] : cell.environments) value = row[1 + id];
    for (auto& [id, value] : cell.materials) value = row[2 + environment_of_material_.back() + id];
    share(cell);
    row += row_length();
  }
}

std::vector<double> MaterialModel::read() const {
  std::vector<double> table(cells_.size() * row_length(), -1);
  double* row = table.data();
  for (Cell const& cell : cells_) {
    row[0] = cell.value;
    for (auto const& [id, value] : cell.environments) row[1 + id] = value;
    for (auto const& [id, value] : cell.materials) {
      if (has_material_values_) row[2 + environment_of_material_.back() + id] = value;
    }
    row += row_length();
  }
  return table;
}

void MaterialModel::share(Cell& cell) const {
  std::map<int, std::vector<double>> parts;
  for (auto const& [id, value] : cell.materials) parts[environment_of_material_[id]].push_back(value);
  for (auto const& [environment, values] : parts) {
    if (has_material_values_ && values.size() == 1) cell.environments[environment] = values[0];
  }
  if (cell.environments.size() == 1) cell.value = cell.environments.begin()->second;
}
}  // namespace trowel::reference
