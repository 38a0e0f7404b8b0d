#include <io/detail/gmsh_builder.hpp>

namespace trowel {
namespace {
using detail::GmshBuilder;
using detail::GmshInput;
using detail::quote_excerpt;

std::string end_marker(std::string_view section) { return fmt::format("$End{}", section.substr(1)); }

void end_section(GmshInput& input, std::string_view section) {
  std::string const marker = end_marker(section);
  std::string_view const found = input.word(marker.c_str());
  if (found == marker) return;
  input.fail(fmt::format("expected {}, found {}: {}", marker, quote_excerpt(found),
                         input.at_end() ? "the file is truncated" : "the section's count may be wrong"));
}

void skip_section(GmshInput& input, std::string_view section) {
  if (input.skip_past_line(end_marker(section))) return;
  input.fail(fmt::format("the file is truncated: the section {} has no end", quote_excerpt(section)));
}

/// Returns the version.
std::string read_format(GmshInput& input) {
  if (input.at_end()) input.fail_file("the file is empty");
  std::string_view section = input.word("$MeshFormat");
  for (; section == "$Comments"; section = input.word("$MeshFormat")) skip_section(input, section);
  char const* const advice = "save it as 4.1 or 2.2, for example with gmsh -save -format msh41";
  if (section == "$NOD") input.fail(fmt::format("MSH version 1 is not supported; {}", advice));
  if (section != "$MeshFormat") {
    input.fail(
        fmt::format("this is no Gmsh mesh: it starts with {}, not with $MeshFormat", quote_excerpt(section)));
  }

  double const version = input.real("the format's version");
  int const file_type = input.text_int("0 or 1, for ASCII or binary"),
            data_size = input.text_int("a data size");
  if (version != 4.1 && !(version >= 2 && version <= 2.2)) {
    input.fail(fmt::format("MSH version {} is not supported; {}", version, advice));
  }
  if (file_type != 0 && file_type != 1) {
    input.fail(fmt::format("expected 0 or 1, for ASCII or binary, found {}", file_type));
  }
  if (file_type == 1) {
    if (data_size != 8 && (data_size != 4 || version < 4)) {
      input.fail(fmt::format("binary data of size {} is not supported", data_size));
    }
    input.rest_of_line();
    input.switch_to_binary(data_size);
  }
  end_section(input, section);
  return fmt::format("{:.1f}", version);
}

/// These are text in a binary file too.
void read_names(GmshInput& input, GmshBuilder& builder) {
  for (int i = input.plausible(input.integer("the number of names"), 1, "names"); i > 0; --i) {
    int const dimension = input.text_int("a physical group's dimension");
    int const tag = input.text_int("a physical group's tag");
    std::string_view name = input.rest_of_line();
    if (!name.empty() && name.front() == '"') {
      if (name.size() < 2 || name.back() != '"')
        input.fail("a physical group's name lacks its closing quote");
      name = name.substr(1, name.size() - 2);
    }
    builder.add_name({dimension, std::abs(tag), std::string(name)});
  }
}
}  // namespace

GmshFile parse_gmsh_file(std::string_view content, std::string const& name) {
  GmshInput input(content, name);
  std::string version = read_format(input);
  bool const is_v4 = version == "4.1";
  GmshBuilder builder(input);
  detail::EntityGroups entities;
  bool has_elements = false;
  while (!has_elements || !input.at_end()) {
    std::string_view const section = input.word("the section $Elements");
    if (section.front() != '$' || section.substr(0, 4) == "$End") {
      input.fail(fmt::format("expected the start of a section, found {}", quote_excerpt(section)));
    }
    if (section == "$PhysicalNames") {
      read_names(input, builder);
    } else if (is_v4 && (section == "$Entities" || section == "$PartitionedEntities")) {
      if (has_elements) input.fail(fmt::format("{} must come before $Elements", section));
      read_entities_v4(input, entities, section != "$Entities");
    } else if (section == "$Nodes" || (!is_v4 && section == "$ParametricNodes")) {
      is_v4 ? read_nodes_v4(input, builder) : read_nodes_v2(input, builder, section != "$Nodes");
    } else if (section == "$Elements") {
      is_v4 ? read_elements_v4(input, builder, entities) : read_elements_v2(input, builder);
      has_elements = true;
    } else {
      skip_section(input, section);
      continue;
    }
    end_section(input, section);
  }
  if (!is_v4) builder.merge_repeated_elements();
  return std::move(builder).finish(std::move(version));
}

GmshFile read_gmsh_file(std::string const& path) {
  return parse_gmsh_file(detail::read_whole_file(path), path);
}

Mesh read_gmsh(std::string const& path) { return read_gmsh_file(path).mesh; }
}  // namespace trowel
