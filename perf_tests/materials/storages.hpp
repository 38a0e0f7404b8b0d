// Trowel's compact storage and the baseline's full one behind one face, so that each kernel is written once.
#pragma once
#include "start_values.hpp"

namespace trowel::bench {
class CompactStorage {
 public:
  using View = FieldView<double>;

  CompactStorage(Queue const& queue, Mixtures const& of, bool /*by_material*/)
      : mixtures(of), map(make_map(queue, of)), fraction(field(queue, Quantity::fraction)) {}

  View cell_field(Queue const& /*queue*/, double value) {
    return fields.emplace_back(map->make_field<double>("trowel::bench::field", value)).view();
  }

  View field(Queue const& queue, Quantity quantity) {
    View const view = cell_field(queue, 0);
    if (quantity != Quantity::zero) for_cells(queue, SetStartValues<View>{mixtures, quantity, view});
    return view;
  }

  CellRange cells() const { return map->cells(); }

  template <class Function>
  void for_cells(Queue const& queue, Function const& function) const {
    for_each(queue, "cells", map->cells(), function);
  }
  template <class Function>
  void for_entries(Queue const& queue, bool only_mixed, Function const& function) const {
    for_each(queue, "entries", only_mixed ? map->materials().mixed() : map->materials(), function);
  }
  template <class Function>
  void for_material(Queue const& queue, int material, Function const& function) const {
    for_each(queue, "material", map->material(material), function);
  }
  template <class Function>
  void for_each_material(Queue const& queue, Function const& function) const {
    std::vector<SlotList> lists(map->material_count());
    for (int m = 0; m < map->material_count(); ++m) lists[m] = map->material(m);
    for_each(queue, "materials", lists, function);
  }

  Mixtures mixtures;
  std::shared_ptr<MaterialMap> map;
  std::vector<Field<double>> fields;
  View fraction;
};

struct FullSlot {
  int cell_index, material_id;
  bool is_present;

  KOKKOS_FUNCTION explicit operator bool() const { return is_present; }
  KOKKOS_FUNCTION int cell() const { return cell_index; }
  KOKKOS_FUNCTION int material() const { return material_id; }
};

/// A value per cell, and one per cell and material whether it is present or not.
struct FullView {
  double *of_cells, *of_parts;
  std::int64_t cell_stride, material_stride;

  KOKKOS_FUNCTION double& operator()(int cell) const { return of_cells[cell]; }
  KOKKOS_FUNCTION double& operator()(FullSlot slot) const {
    return of_parts[slot.cell() * cell_stride + slot.material() * material_stride];
  }
  template <class Cell>
  KOKKOS_FUNCTION double& operator()(Cell const& cell) const {
    return of_cells[cell.index()];
  }
};

/// A material is present where its fraction is positive.
struct FullCell {
  FullView fraction;
  int cell, materials;

  KOKKOS_FUNCTION int index() const { return cell; }
  KOKKOS_FUNCTION FullSlot find_material(int m) const {
    return {cell, m, fraction(FullSlot{cell, m, true}) > 0};
  }
};

struct FullCells {
  FullView fraction;
  int materials;

  KOKKOS_FUNCTION FullCell operator[](int cell) const { return {fraction, cell, materials}; }
};

template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_parts(MixedCell const& cell, Visit const& visit) {
  for (Slot const slot : cell.environments()) visit(slot);
}

template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_parts(FullCell const& cell, Visit const& visit) {
  for (int m = 0; m < cell.materials; ++m) {
    if (FullSlot const slot = cell.find_material(m)) visit(slot);
  }
}

template <class Function>
struct FullCellsKernel {
  static constexpr char const* label = "trowel::bench::full_cells";
  FullCells cells;
  Function function;

  KOKKOS_FUNCTION void operator()(std::int64_t cell) const { function(cells[static_cast<int>(cell)]); }
};

/// A GPU thread takes one pair of a cell and a material, and a CPU thread all materials of a cell.
template <class Function>
struct FullEntriesKernel {
  static constexpr char const* label = "trowel::bench::full_entries";
  FullCells cells;
  unsigned cell_count;
  int first_material, materials;
  bool only_mixed;
  Function function;

  std::int64_t threads() const { return std::int64_t{cell_count} * (detail::on_gpu ? materials : 1); }

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    auto const i = static_cast<unsigned>(thread);
    int const cell = detail::on_gpu ? i % cell_count : i,
              first = first_material + (detail::on_gpu ? i / cell_count : 0);
    for (int m = first; m < first + (detail::on_gpu ? 1 : materials); ++m) {
      FullSlot const slot = cells[cell].find_material(m);
      if (slot && !(only_mixed && cells.fraction(slot) == 1)) function(slot);
    }
  }
};

class FullStorage {
 public:
  using View = FullView;

  /// A GPU always stores material by material; a CPU only for loops over one material.
  FullStorage(Queue const& queue, Mixtures const& of, bool by_material)
      : mixtures(of), by_material_(by_material || detail::on_gpu) {
    fraction = zeros(queue);
    for_cells(queue, SetStartValues<View>{mixtures, Quantity::fraction, fraction});
  }

  View cell_field(Queue const& queue, double value) {
    return {filled(queue, mixtures.cells, value), nullptr, 0, 0};
  }

  View field(Queue const& queue, Quantity quantity) {
    View const view = zeros(queue);
    if (quantity != Quantity::zero) for_cells(queue, SetStartValues<View>{mixtures, quantity, view});
    return view;
  }

  FullCells cells() const { return {fraction, mixtures.materials()}; }

  template <class Function>
  void for_cells(Queue const& queue, Function const& function) const {
    detail::launch(queue, mixtures.cells, FullCellsKernel<Function>{cells(), function});
  }
  template <class Function>
  void for_entries(Queue const& queue, bool only_mixed, Function const& function) const {
    for_materials(queue, 0, mixtures.materials(), only_mixed, function);
  }
  template <class Function>
  void for_material(Queue const& queue, int material, Function const& function) const {
    for_materials(queue, material, 1, false, function);
  }

  Mixtures mixtures;
  View fraction = {};

 private:
  template <class Function>
  void for_materials(Queue const& queue, int first, int count, bool only_mixed,
                     Function const& function) const {
    FullEntriesKernel<Function> const kernel{
        cells(), static_cast<unsigned>(mixtures.cells), first, count, only_mixed, function};
    detail::launch(queue, kernel.threads(), kernel);
  }

  double* filled(Queue const& queue, std::int64_t size, double value) {
    fill(queue, {{arrays_.emplace_back(allocate<double>(queue, "trowel::bench::full_field", size)), value}});
    return arrays_.back().data();
  }

  View zeros(Queue const& queue) {
    return {filled(queue, mixtures.cells, 0), filled(queue, mixtures.cells * mixtures.materials(), 0),
            by_material_ ? 1 : mixtures.materials(), by_material_ ? mixtures.cells : 1};
  }

  bool by_material_;
  std::vector<Span<double>> arrays_;
};
}  // namespace trowel::bench
