#pragma once
#include <trowel/materials/detail/field_storage.hpp>

#include <type_traits>
#include <utility>

namespace trowel {
template <class Data>
class Field;
class MaterialMap;

/// A field's values, for kernels to capture. It does not keep the field alive, and the map's next update
/// outdates it: debug builds then abort on its use.
///
/// It is indexed by a Slot, or for the cell's own value by a MixedCell or a cell's number. With `T*` for
/// `Data`, a component follows.
///
/// A field of environments only takes the slots of environments, never those of materials: go from a
/// material's slot `s` to `cell.find_environment(s.environment())`. Debug builds abort on a slot that the
/// field lacks.
template <class Data>
class FieldView {
 public:
  using value_type = std::remove_pointer_t<Data>;

  static constexpr bool has_components = std::is_pointer_v<Data>;

  FieldView() = default;

  KOKKOS_FUNCTION int components() const { return components_; }

  template <class Place>
  KOKKOS_FORCEINLINE_FUNCTION value_type& operator()(Place const& place) const {
    static_assert(!has_components, "trowel::FieldView: name a component of this field");
    return data_[checked_index(place)];
  }

  template <class Place>
  KOKKOS_FORCEINLINE_FUNCTION value_type& operator()(Place const& place, int component) const {
    static_assert(has_components, "trowel::FieldView: this field has no components");
    stamp_.check_access(component, components_);
    return data_[checked_index(place) * components_ + component];
  }

 private:
  friend class Field<Data>;
  explicit FieldView(detail::FieldStorage const& field)
      : data_(reinterpret_cast<value_type*>(field.buffer.data)),
        slots_(field.slots()),
        components_(field.components),
        stamp_(field.stamp()) {}

  template <class Place>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t checked_index(Place const& place) const {
    std::int64_t index = 0;
    if constexpr (std::is_integral_v<Place>) {
      index = place;
    } else {
      index = place.index();
    }
    stamp_.check_access(index, slots_);
    return index;
  }

  value_type* data_ = nullptr;
  int slots_ = 0, components_ = 0;
  detail::MapStamp stamp_;
};

/// A value per cell, per environment in a cell and per material in a cell, made by MaterialMap::make_field.
///
/// This is a handle for the host: copies share the values, and it follows every update of its map. `Data` is
/// a trivially copyable type `T`, or `T*` for a number of components chosen at run time.
template <class Data>
class Field {
 public:
  using value_type = std::remove_pointer_t<Data>;
  /// One row per slot.
  using Values = std::conditional_t<std::is_pointer_v<Data>, Kokkos::View<value_type**, Kokkos::LayoutRight>,
                                    Span<value_type>>;
  static_assert(std::is_trivially_copyable_v<value_type>,
                "trowel::Field: the type must be trivially copyable");

  std::string const& label() const { return storage_->label; }
  Level finest_level() const { return storage_->finest_level; }
  int components() const { return storage_->components; }

  FieldView<Data> view() const { return FieldView<Data>(*storage_); }

  /// The cells' values, and with them those of all pure slots. Take it anew after an update of the map: in a
  /// debug build an outdated View reads as NaN (all bits set), and after a write to it the next update
  /// throws.
  Values cell_values() const { return first_rows(storage_->cells()); }

  /// The values of all slots, the cells' first. An update outdates it likewise.
  Values values() const { return first_rows(storage_->slots()); }

  /// For Trowel's own use.
  std::shared_ptr<detail::FieldStorage> const& storage() const { return storage_; }

 private:
  friend class MaterialMap;
  explicit Field(std::shared_ptr<detail::FieldStorage> storage) : storage_(std::move(storage)) {}

  Values first_rows(int rows) const {
    auto const& all = *static_cast<Values const*>(storage_->buffer.view.get());
    if constexpr (std::is_pointer_v<Data>) {
      return Values(all, std::make_pair(0, rows), Kokkos::ALL);
    } else {
      return Values(all, std::make_pair(0, rows));
    }
  }

  std::shared_ptr<detail::FieldStorage> storage_;
};
}  // namespace trowel
