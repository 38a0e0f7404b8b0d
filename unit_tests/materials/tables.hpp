// A field's values to and from the tables of reference::MaterialModel.
#pragma once
#include <materials/fixtures.hpp>
#include <reference/materials_model.hpp>

namespace trowel::test {
/// Writes a number to all components, or reads it back: -2 if they differ.
template <class Data>
struct ExchangeTable {
  FieldView<Data> field;
  double* table;
  int environments, materials;
  bool has_materials, is_writing;

  KOKKOS_FUNCTION void operator()(MixedCell cell) const {
    double* const row = table + cell.index() * (1 + environments + materials);
    exchange(cell.index(), row[0]);
    for (Slot const slot : cell.environments()) exchange(slot.index(), row[1 + slot.environment()]);
    for (Slot const slot : cell.materials()) {
      if (has_materials) exchange(slot.index(), row[1 + environments + slot.material()]);
    }
  }

  KOKKOS_FUNCTION void exchange(int slot, double& number) const {
    for (int k = 0; k < field.components(); ++k) {
      auto& value = detail::component(field, slot, k);
      if (is_writing) value = static_cast<std::remove_pointer_t<Data>>(number);
      number = k == 0 || value == number ? value : -2;
    }
  }
};

template <class Data>
std::vector<double> exchange_table(Queue const& queue, MaterialMap const& map, Field<Data> const& field,
                                   std::vector<double> const& numbers, bool is_writing) {
  auto const table = to_device(queue, "test::table", numbers);
  for_each(queue, "test::exchange_table", map.cells(),
           ExchangeTable<Data>{field.view(), table.data(), map.environment_count(), map.material_count(),
                               field.finest_level() == Level::material, is_writing});
  return to_host(queue, table);
}

inline int row_length(MaterialMap const& map) { return 1 + map.environment_count() + map.material_count(); }

template <class Data>
std::vector<double> read_table(Queue const& queue, MaterialMap const& map, Field<Data> const& field) {
  return exchange_table(queue, map, field, std::vector<double>(map.cell_count() * row_length(map), -1),
                        false);
}

template <class Data>
void write_table(Queue const& queue, MaterialMap const& map, Field<Data> const& field,
                 std::vector<double> const& table) {
  exchange_table(queue, map, field, table, true);
}

/// Whole numbers that a `short` holds.
inline std::vector<double> random_table(reference::Random& random, MaterialMap const& map) {
  auto const numbers = random.indices(map.cell_count() * row_length(map), 30'000);
  return {numbers.begin(), numbers.end()};
}
}  // namespace trowel::test
