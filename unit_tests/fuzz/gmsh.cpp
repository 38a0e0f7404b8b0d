#include "fuzzing.hpp"

#include <trowel/io/gmsh.hpp>

#include <algorithm>
#include <cmath>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  using trowel::fuzz::require;
  return trowel::fuzz::read_or_refuse(data, size, [](std::string_view content) {
    trowel::GmshFile const file = trowel::parse_gmsh_file(content, "input");
    trowel::Mesh const& mesh = file.mesh;
    require(static_cast<int>(file.node_tags.size()) == mesh.node_count(), "each node has a tag");
    require(static_cast<int>(file.cell_tags.size()) == mesh.cell_count(), "each cell has a tag");
    require(std::all_of(mesh.coordinates().begin(), mesh.coordinates().end(),
                        [](double x) { return std::isfinite(x); }),
            "coordinates are finite");
  });
}
