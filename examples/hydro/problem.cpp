#include <built_in_problem.hpp>
#include <hydro/problem.hpp>
#include <hydro/setting.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>

namespace trowel::hydro {
namespace {
constexpr double max_cells = std::numeric_limits<int>::max();
constexpr std::size_t max_file_bytes = 1 << 24;

std::string read_text(std::string const& path) {
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> const file(std::fopen(path.c_str(), "rb"), std::fclose);
  std::string text(max_file_bytes + 1, ' ');
  if (file) text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (!file || std::ferror(file.get())) throw ParseError(path, 0, std::strerror(errno));
  if (text.size() > max_file_bytes) throw ParseError(path, 0, "a problem file has at most 16 MiB");
  return text;
}

constexpr char const* too_many_cells = "more than 2147483647 cells on one rank, or along one axis";

/// Returns false if the cells are too many.
bool set_counts(Grid& grid, Real3 const& counts, int ranks) {
  double total = 1;
  for (int d = 0; d < grid.dimension; ++d) {
    total *= counts[d];
    if (counts[d] > max_cells || total > max_cells * ranks) return false;
    grid.axes[d].cells = static_cast<int>(counts[d]);
  }
  return true;
}

void read_extent(Setting const& object, int dimension, Real3& min, Real3& max) {
  for (int d = 0; d < dimension; ++d) {
    if (object.has("min")) min[d] = object["min"].vector(dimension)[d];
    if (object.has("max")) max[d] = object["max"].vector(dimension)[d];
    if (min[d] >= max[d]) {
      object.fail(fmt::format("along {}, min is {} and not below max, {}", "xyz"[d], min[d], max[d]));
    }
  }
}

Grid read_domain(Setting const& domain, int ranks) {
  domain.allow_keys({"min", "max", "cells"});
  std::vector<Setting> const cells = domain["cells"].list();
  domain["cells"].require(cells.size() <= 3, "a list of 1, 2 or 3 counts");
  Grid grid;
  grid.dimension = static_cast<int>(cells.size());
  Real3 min, max = domain["max"].vector(grid.dimension), counts;
  read_extent(domain, grid.dimension, min, max);
  for (int d = 0; d < grid.dimension; ++d) {
    counts[d] = cells[d].number_above(0);
    cells[d].require(counts[d] == std::floor(counts[d]), "a whole number");
    grid.axes[d].origin = min[d];
    grid.axes[d].spacing = (max[d] - min[d]) / counts[d];
  }
  if (!set_counts(grid, counts, ranks)) domain["cells"].fail(too_many_cells);
  if (!std::isnormal(grid.cell_volume())) domain.fail("a cell's volume is outside the range of a double");
  return grid;
}

Boundary read_boundary(Setting const& setting) {
  std::string const kind = setting.text();
  setting.require(kind == "wall" || kind == "open" || kind == "periodic", R"("wall", "open" or "periodic")");
  return kind == "wall" ? Boundary::wall : kind == "open" ? Boundary::open : Boundary::periodic;
}

void read_boundaries(Setting const& boundaries, Grid& grid) {
  if (!boundaries.is_text()) boundaries.allow_keys({"x", "y", "z"});
  for (Axis& axis : grid.axes) {
    std::string const name(1, "xyz"[axis.index]);
    if (axis.index >= grid.dimension) {
      if (boundaries.has(name)) boundaries[name].fail("the domain has no such axis");
      continue;
    }
    Setting const setting = boundaries.is_text() ? boundaries : boundaries[name];
    std::vector<Setting> const ends = setting.list();
    setting.require(ends.size() <= 2, "one kind, or a list of two for the two ends");
    axis.ends[0] = read_boundary(ends.front());
    axis.ends[1] = read_boundary(ends.back());
    if ((axis.ends[0] == Boundary::periodic) != (axis.ends[1] == Boundary::periodic)) {
      setting.fail("one end is periodic, and the other is not");
    }
  }
}

int material_named(std::vector<Material> const& materials, std::string const& name) {
  auto const found =
      std::find_if(materials.begin(), materials.end(), [&](Material const& m) { return m.name == name; });
  return found == materials.end() ? -1 : static_cast<int>(found - materials.begin());
}

std::vector<Material> read_materials(Setting const& list) {
  std::vector<Setting> const entries = list.list();
  list.require(entries.size() <= 32767, "a list of at most 32767");
  std::vector<Material> materials;
  for (Setting const& entry : entries) {
    entry.allow_keys({"name", "gamma"});
    std::string const name = entry["name"].text();
    bool const is_plain = std::none_of(name.begin(), name.end(), [](unsigned char c) { return c < ' '; });
    entry["name"].require(!name.empty() && is_plain, "a name without control characters");
    entry["name"].require(material_named(materials, name) < 0, "a name that no other material has");
    materials.push_back({name, entry["gamma"].number_above(1)});
  }
  return materials;
}

void read_wave(Setting const& wave, int dimension, Region& region) {
  wave.allow_keys({"cycles", "density", "velocity", "pressure"});
  auto const amplitude = [&](char const* key, double mean) {
    if (!wave.has(key)) return 0.0;
    wave[key].require(std::abs(wave[key].number()) < mean, fmt::format("smaller than the mean, {}", mean));
    return wave[key].number();
  };
  region.wave_vector = 2 * std::acos(-1.0) * wave["cycles"].vector(dimension);
  region.wave_amplitude = {amplitude("density", region.state.density),
                           wave.has("velocity") ? wave["velocity"].vector(dimension) : Real3{},
                           amplitude("pressure", region.state.pressure)};
}

Region read_region(Setting const& entry, int dimension, std::vector<Material> const& materials) {
  entry.allow_keys({"material", "density", "velocity", "pressure", "box", "ball", "wave"});
  Region region;
  region.material = material_named(materials, entry["material"].text());
  entry["material"].require(region.material >= 0, "the name of one of the materials");
  region.state = {entry["density"].number_above(0),
                  entry.has("velocity") ? entry["velocity"].vector(dimension) : Real3{},
                  entry["pressure"].number_above(0)};
  if (entry.has("box")) {
    entry["box"].allow_keys({"min", "max"});
    read_extent(entry["box"], dimension, region.min, region.max);
  }
  if (entry.has("ball")) {
    entry["ball"].allow_keys({"center", "radius"});
    region.center = entry["ball"]["center"].vector(dimension);
    region.radius = entry["ball"]["radius"].number_above(0);
  }
  if (entry.has("wave")) read_wave(entry["wave"], dimension, region);
  return region;
}

Grid with_cells(Grid const& original, std::vector<int> const& cells, int ranks) {
  int const given = static_cast<int>(cells.size());
  if (given > 3) throw InvalidArgument(fmt::format("--cells: got {} counts, need 1, 2 or 3", given));
  Grid grid = original;
  grid.dimension = std::max(original.dimension, given);
  Real3 counts;
  for (int d = 0; d < grid.dimension; ++d) {
    Axis const& old = original.axes[d];
    double const in_proportion = std::round(1.0 * old.cells * cells[0] / original.axes[0].cells);
    counts[d] = d < given ? cells[d] : std::max(in_proportion, 1.0);
    if (counts[d] < 1) throw InvalidArgument(fmt::format("--cells: got {}, need at least 1", counts[d]));
    grid.axes[d].spacing =
        d < original.dimension ? old.spacing * old.cells / counts[d] : grid.axes[0].spacing;
  }
  if (!set_counts(grid, counts, ranks)) throw InvalidArgument(fmt::format("--cells: {}", too_many_cells));
  return grid;
}
}  // namespace

Problem read_problem(std::string const& path, std::vector<int> const& cells, int ranks) {
  Problem problem;
  problem.source = path.empty() ? "two_gamma.json (built in)" : path;
  Setting const file = Setting::parse(problem.source, path.empty() ? built_in_problem : read_text(path));
  file.allow_keys({"description", "domain", "boundaries", "end_time", "cfl", "materials", "regions"});

  problem.grid = read_domain(file["domain"], ranks);
  problem.dimension = problem.grid.dimension;
  read_boundaries(file["boundaries"], problem.grid);
  problem.end_time = file["end_time"].number();
  file["end_time"].require(problem.end_time >= 0, "0 or more");
  if (file.has("cfl")) {
    problem.cfl = file["cfl"].number_above(0);
    file["cfl"].require(problem.cfl <= 0.9, "at most 0.9");
  }
  problem.materials = read_materials(file["materials"]);
  for (Setting const& entry : file["regions"].list()) {
    problem.regions.push_back(read_region(entry, problem.dimension, problem.materials));
  }
  if (!cells.empty()) problem.grid = with_cells(problem.grid, cells, ranks);
  return problem;
}
}  // namespace trowel::hydro
