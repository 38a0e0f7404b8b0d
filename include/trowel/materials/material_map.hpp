#pragma once
#include <trowel/core/csr_arrays.hpp>
#include <trowel/fields/detail/convert.hpp>
#include <trowel/fields/group.hpp>
#include <trowel/materials/detail/change_links.hpp>
#include <trowel/materials/field.hpp>

#include <functional>
#include <string>
#include <vector>

namespace trowel {
/// A named set of one or more materials. It is in a cell when one of its materials is.
struct Environment {
  std::string name;
  std::vector<std::string> materials;
};

struct CellMaterial {
  int cell, material;
};

/// Materials that enter cells, and materials that leave them, each list in any order.
struct MaterialChanges {
  Span<CellMaterial const> entering = {}, leaving = {};
};

/// The bytes that a map and its fields hold in the memory of kernels.
struct MaterialMemory {
  std::size_t indices = 0, fields = 0;
  std::size_t reserve = 0;  ///< room for growth, and the workspace of updates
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
  /// \throws InvalidArgument if the group's extent is not the number of cells.
  CellSubset cells(Group const& group) const;
  LevelRange environments() const;
  LevelRange materials() const;
  SlotList environment(int id) const;
  SlotList material(int id) const;
  SlotList environment(std::string const& name) const { return environment(environment_id(name)); }
  SlotList material(std::string const& name) const { return material(material_id(name)); }

  /// A field whose values all start at `initial`, as will those of constituents that enter a cell later.
  /// With `Level::environment` it has no values for materials. Allocates, and runs on and waits for
  /// the queue that last made or changed the map.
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

  /// Changes the composition, outdates all ranges and views, and moves every field by one rule:
  /// - A material or environment that stays in a cell keeps its value. One that enters gets the initial one.
  /// - In a slot that comes to be shared, the material prevails over the environment, and that over the cell.
  ///   Otherwise a cell keeps its value, also when it turns mixed or empty.
  ///
  /// Waits for `queue` once, and returns with the move enqueued. Allocates only where storage must grow. If
  /// it throws, the map and its fields are unchanged. The next four calls keep the same rule and promise.
  ///
  /// \throws InvalidArgument if a cell or material is out of range, a pair is listed twice, or a material
  /// enters a cell that holds it or leaves one that does not.
  void update(Queue const& queue, MaterialChanges const& changes);

  /// Makes each cell hold the materials for which `holds(MixedCell, int material)` is true. Returns how many
  /// entered or left, and outdates views even if none did. Waits and allocates as update() does.
  ///
  /// The predicate runs in a kernel, for every cell and material, and sees the map and its fields as they
  /// were. It must not write: when storage grows, it runs twice.
  template <class Predicate>
  std::int64_t update_where(Queue const& queue, Predicate const& holds) {
    return update_by(queue, [&](detail::ChangeLinks const& links) {
      detail::launch(queue, cell_count(),
                     detail::ProposeChangesKernel<Predicate>{cells(), material_count(), holds, links});
    });
  }

  /// Replaces the composition. Waits for `queue`, and allocates.
  ///
  /// \throws InvalidArgument as the constructor does, or if the rows are not one per cell.
  void assign(Queue const& queue, CsrArrays const& composition);

  /// Moves old cell c to number `old_to_new(c)` of `new_cells`, or drops it if that is -1. The other new
  /// cells are empty and have the initial values. Waits for `queue`, and allocates.
  ///
  /// \throws InvalidArgument unless there is one number per cell, each in range and none repeated.
  void renumber(Queue const& queue, Span<int const> const& old_to_new, std::int64_t new_cells);

  /// Makes new cell c a copy of old cell `new_to_old(c)`, or an empty cell if that is -1. An old cell may
  /// have several copies, as when it is refined. Waits for `queue`, and allocates.
  ///
  /// \throws InvalidArgument if a number is out of range.
  void remesh(Queue const& queue, Span<int const> const& new_to_old);

  /// Each cell's materials by rising id, in new arrays, as the constructor takes them. Waits for `queue`.
  CsrArrays composition(Queue const& queue) const;

  MaterialMemory memory() const;

 private:
  friend class GhostCells;
  std::int64_t update_by(Queue const& queue, std::function<void(detail::ChangeLinks const&)> const& propose);

  template <class Data, class Value>
  Field<Data> add_field(std::string const& label, int components, Value const& initial, Level finest) {
    auto const storage = std::make_shared<detail::FieldStorage>();
    storage->label = label;
    storage->finest_level = finest;
    storage->rank = std::is_pointer_v<Data> ? 2 : 1;
    storage->components = components;
    storage->checks_views = detail::checks_material_views;
    storage->initial_value.resize(sizeof(typename Field<Data>::value_type));
    storage->allocate = detail::allocate_field<typename Field<Data>::Values>;
    Field<Data> field(storage);
    detail::convert_value(field, initial, storage->initial_value.data());
    attach(storage);
    return field;
  }

  /// \throws InvalidArgument if the map has been moved from.
  detail::MapState& state() const;
  void attach(std::shared_ptr<detail::FieldStorage> const& field);

  std::shared_ptr<detail::MapState> state_;
};
}  // namespace trowel
