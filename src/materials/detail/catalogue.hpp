#pragma once
#include <trowel/materials/material_map.hpp>

namespace trowel::detail {
/// The environments and materials of a map: their names, their ids and the lists that hold their slots.
struct MaterialCatalogue {
  /// \throws InvalidArgument
  explicit MaterialCatalogue(std::vector<Environment> definition);

  int environment_count() const { return static_cast<int>(environments.size()); }
  int material_count() const { return static_cast<int>(environment_of_material.size()); }
  /// Whether some environment has several materials.
  bool is_nested() const { return material_count() > environment_count(); }

  int environment_id(std::string const& name) const;
  /// Among the materials of one environment, or of all if `environment` is negative.
  int material_id(int environment, std::string const& name) const;
  std::string const& material_name(int material) const;

  std::vector<Environment> environments;
  std::vector<int> environment_of_material, first_material;
  /// List m holds material m. An environment with one material shares its list, and the others' follow.
  std::vector<int> list_of_environment;
  int lists = 0;
};
}  // namespace trowel::detail
