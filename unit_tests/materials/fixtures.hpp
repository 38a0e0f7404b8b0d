#pragma once
#include <reference/materials.hpp>
#include <support/support.hpp>
#include <trowel/materials.hpp>

namespace trowel::test {
/// Materials 0 to 6.
inline std::vector<Environment> nested_environments() {
  return {{"air", {"nitrogen", "oxygen", "argon"}},
          {"wall", {"steel"}},
          {"flame", {"soot", "oxygen"}},
          {"pool", {"water"}}};
}

inline std::vector<Environment> flat_environments(int count) {
  std::vector<Environment> environments;
  environments.reserve(count);
  for (int e = 0; e < count; ++e)
    environments.push_back({"e" + std::to_string(e), {"m" + std::to_string(e)}});
  return environments;
}

inline std::vector<int> environment_of_materials(std::vector<Environment> const& environments) {
  std::vector<int> owners;
  for (std::size_t e = 0; e < environments.size(); ++e) {
    owners.insert(owners.end(), environments[e].materials.size(), static_cast<int>(e));
  }
  return owners;
}

inline CsrArrays on_device(Queue const& queue, reference::MaterialLists const& lists) {
  return {to_device(queue, "test::offsets", lists.offsets),
          to_device(queue, "test::materials", lists.materials)};
}

using Pairs = std::vector<CellMaterial>;

inline MaterialChanges changes_of(Queue const& queue, Pairs const& entering, Pairs const& leaving) {
  return {to_device(queue, "test::entering", entering), to_device(queue, "test::leaving", leaving)};
}

struct IncrementCell {
  FieldView<double> field;

  KOKKOS_FUNCTION void operator()(MixedCell cell) const { field(cell) += 1; }
};

/// What a traversal saw, as numbers that GoogleTest compares and prints.
using Record = std::vector<int>;

struct CopySlotsKernel {
  SlotList list;
  Span<Slot> slots;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { slots(i) = list[static_cast<int>(i)]; }
};

inline std::vector<Slot> slots_of(Queue const& queue, SlotList const& list) {
  auto const slots = allocate<Slot>(queue, "test::slots", list.size());
  detail::launch(queue, "test::copy_slots", list.size(), CopySlotsKernel{list, slots});
  return to_host(queue, slots);
}
}  // namespace trowel::test
