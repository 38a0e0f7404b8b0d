#include <materials/detail/catalogue.hpp>

#include <fmt/format.h>

#include <limits>
#include <set>

namespace trowel::detail {
MaterialCatalogue::MaterialCatalogue(std::vector<Environment> definition)
    : environments(std::move(definition)) {
  std::set<std::string> names;
  for (Environment const& environment : environments) {
    auto const refuse = [&](std::string const& fault) {
      throw InvalidArgument(fmt::format("trowel::MaterialMap: environment '{}' {}", environment.name, fault));
    };
    if (!names.insert(environment.name).second) refuse("is listed twice");
    if (environment.materials.empty()) refuse("has no material");
    first_material.push_back(material_count());
    std::set<std::string> materials;
    for (std::string const& material : environment.materials) {
      if (!materials.insert(material).second) refuse(fmt::format("lists material '{}' twice", material));
      if (material_count() == std::numeric_limits<SlotTag>::max())
        refuse("passes the limit of 32767 materials");
      environment_of_material.push_back(static_cast<int>(names.size()) - 1);
    }
  }
  lists = material_count();
  for (int e = 0; e < environment_count(); ++e) {
    list_of_environment.push_back(environments[e].materials.size() == 1 ? first_material[e] : lists++);
  }
}

int MaterialCatalogue::environment_id(std::string const& name) const {
  for (int e = 0; e < environment_count(); ++e) {
    if (environments[e].name == name) return e;
  }
  throw InvalidArgument(fmt::format("trowel::MaterialMap: no environment is named '{}'", name));
}

int MaterialCatalogue::material_id(int environment, std::string const& name) const {
  int found = -1;
  for (int m = 0; m < material_count(); ++m) {
    if (material_name(m) != name || (environment >= 0 && environment_of_material[m] != environment)) continue;
    if (found >= 0) {
      throw InvalidArgument(fmt::format(
          "trowel::MaterialMap: both '{}' and '{}' have a material '{}'; name the environment too",
          environments[environment_of_material[found]].name, environments[environment_of_material[m]].name,
          name));
    }
    found = m;
  }
  if (found >= 0) return found;
  std::string const place = environment < 0 ? "" : fmt::format(" of '{}'", environments[environment].name);
  throw InvalidArgument(fmt::format("trowel::MaterialMap: no material{} is named '{}'", place, name));
}

std::string const& MaterialCatalogue::material_name(int material) const {
  int const environment = environment_of_material[material];
  return environments[environment].materials[material - first_material[environment]];
}
}  // namespace trowel::detail
