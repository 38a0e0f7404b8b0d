#pragma once
#include <trowel/core/csr_arrays.hpp>
#include <trowel/fields/detail/convert.hpp>
#include <trowel/materials/field.hpp>

#include <string>
#include <vector>

namespace trowel {
/// A named set of one or more materials. It is in a cell when one of its materials is.
struct Environment {
  std::string name;
  std::vector<std::string> materials;
};

/// Which materials each cell holds, and the numbering of slots that all its fields share.
///
/// Environments are numbered from 0 as they are listed, and so are materials, through all environments. A map
/// has at most 32,767 materials and 2³¹ - 1 slots. It is move-only, and serves one queue at a time.
class MaterialMap {
 public:
  /// A map of `cells` empty cells. Allocates, and waits for `queue`.
  /// \throws InvalidArgument if an environment has no material, or a name occurs twice among the environments
  /// or within one.
  MaterialMap(Queue const& queue, std::int64_t cells, std::vector<Environment> environments);

  /// A map with one cell per row of `composition`, which lists the cell's materials in any order.
  /// \throws InvalidArgument also if a row lies outside the entries, or has an unknown or repeated material.
  MaterialMap(Queue const& queue, CsrArrays const& composition, std::vector<Environment> environments);

  MaterialMap(MaterialMap&&) noexcept = default;
  MaterialMap& operator=(MaterialMap&&) noexcept = default;

  int cell_count() const;
  int environment_count() const;
  int material_count() const;
  std::vector<Environment> const& definition() const;

  // These throw InvalidArgument for an unknown name or id, and for a material's name that two environments
  // share, unless the environment is named too.
  int environment_id(std::string const& name) const;
  int material_id(std::string const& name) const;
  int material_id(std::string const& environment, std::string const& name) const;
  int environment_of(int material) const;

  CellRange cells() const;
  LevelRange environments() const;
  LevelRange materials() const;
  SlotList environment(int id) const;
  SlotList material(int id) const;
  SlotList environment(std::string const& name) const { return environment(environment_id(name)); }
  SlotList material(std::string const& name) const { return material(material_id(name)); }

  /// A field whose values all start at `initial`, as will those of constituents that enter a cell later.
  /// With `Level::environment` it has no values for materials. Allocates, and waits for the default queue.
  template <class T, class Value = T>
  Field<T> make_field(std::string const& label, Value const& initial = {}, Level finest = Level::material) {
    static_assert(!std::is_pointer_v<T>,
                  "trowel::MaterialMap: make_array_field takes a number of components");
    return add_field<T>(label, 1, initial, finest);
  }

  /// As make_field, with `components` values to a slot. \throws InvalidArgument if that is negative.
  template <class T, class Value = T>
  Field<T*> make_array_field(std::string const& label, int components, Value const& initial = {},
                             Level finest = Level::material) {
    return add_field<T*>(label, components, initial, finest);
  }

 private:
  template <class Data, class Value>
  Field<Data> add_field(std::string const& label, int components, Value const& initial, Level finest) {
    auto const storage = std::make_shared<detail::FieldStorage>();
    storage->label = label;
    storage->finest_level = finest;
    storage->components = components;
    storage->initial_value.resize(sizeof(typename Field<Data>::value_type));
    storage->allocate = detail::allocate_field<typename Field<Data>::Values>;
    Field<Data> field(storage);
    detail::convert_value(field, initial, storage->initial_value.data());
    attach(storage);
    return field;
  }

  void attach(std::shared_ptr<detail::FieldStorage> const& field);

  std::shared_ptr<detail::MapState> state_;
};
}  // namespace trowel
