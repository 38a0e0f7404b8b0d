#pragma once
#include <trowel/core/memory.hpp>
#include <trowel/fields/detail/array.hpp>
#include <trowel/materials/ranges.hpp>

#include <memory>
#include <string>
#include <vector>

namespace trowel::detail {
struct MapState;

/// A View of a type that only the Field knows, and its first byte.
struct FieldBuffer {
  std::shared_ptr<void> view;
  char* data = nullptr;
  int capacity = 0;  ///< in slots
  int (*use_count)(void const* view) = nullptr;

  /// Whether the caller still holds a View from Field::cell_values() or Field::values().
  bool is_lent() const { return use_count(view.get()) > 1; }
};

/// A field without its type. The map moves it, and all copies of the Field share it.
struct FieldStorage : MovingArray {
  std::string label;
  Level finest_level = Level::material;
  int rank = 1, components = 1;
  std::vector<char> initial_value;
  bool checks_views = false;  ///< whether the code that made the field is a debug build
  FieldBuffer (*allocate)(Queue const&, FieldStorage const&, int capacity) = nullptr;

  std::shared_ptr<MapState> map;
  FieldBuffer buffer;
  std::vector<FieldBuffer> retired;  ///< behind the caller's outdated Views, if `checks_views`
  Span<char> initial_slot;           ///< the initial value of each component

  std::size_t slot_bytes() const { return components * initial_value.size(); }
  int cells() const;
  int slots() const;
  MapStamp stamp() const;
  ArrayBytes array() const override;
  EntityRows entities() const override;
};

template <class View>
FieldBuffer allocate_field(Queue const& queue, FieldStorage const& field, int capacity) {
  View view;
  if constexpr (static_cast<int>(View::rank) == 1) {
    view = allocate_view<View>(queue, field.label, capacity);
  } else {
    view = allocate_view<View>(queue, field.label, capacity, field.components);
  }
  return {std::make_shared<View>(view), reinterpret_cast<char*>(view.data()), capacity,
          [](void const* held) { return static_cast<View const*>(held)->use_count(); }};
}
}  // namespace trowel::detail
