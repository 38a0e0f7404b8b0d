// The layouts are those of the Gmsh reference manual's chapter "Gmsh file formats".
#include <io/detail/gmsh_builder.hpp>

namespace trowel::detail {
namespace {
/// Each element lists all the groups of its entity, so without a limit a small file could fill the memory.
constexpr std::size_t most_groups = 256;

int entity_dimension(GmshInput& input) {
  int const dimension = input.next_int("an entity's dimension");
  if (dimension < 0 || dimension > 3) input.fail(fmt::format("an entity has the dimension {}", dimension));
  return dimension;
}

/// Of a version 2 element's tags, the first is its physical group.
void read_element_v2(GmshInput& input, GmshBuilder& builder, CellType type, GmshBuilder::Origin origin,
                     int tag_count, std::vector<int>& group) {
  group.clear();
  for (int i = 0; i < tag_count; ++i) {
    int const tag = input.next_int("an element's group or entity");
    if (i == 0) group.push_back(tag);
  }
  builder.add_element(type, origin, group);
  for (int i = basis::reference_cell(type).node_count(); i > 0; --i) {
    builder.add_element_node(input.next_tag("a node tag"));
  }
  input.end_record("an element");
}

std::vector<int> read_tags_v4(GmshInput& input, char const* things) {
  std::vector<int> tags(input.next_count(1, things));
  for (int& tag : tags) tag = input.next_int("a tag");
  return tags;
}

/// Reads the header of $Nodes or $Elements and its blocks. `read_block` returns how many `things` it read.
template <class ReadBlock>
void read_blocks_v4(GmshInput& input, int values, char const* things, ReadBlock const& read_block) {
  input.start_data();
  int const blocks = input.next_count(4, "blocks"), announced = input.next_count(values, things);
  std::size_t const header = input.place();
  input.next_size("the lowest tag");
  input.next_size("the highest tag");
  std::int64_t total = 0;
  for (int b = 0; b < blocks; ++b) total += read_block();
  if (total != announced) {
    input.fail_at(header,
                  fmt::format("{} {} are announced, but the blocks hold {}", announced, things, total));
  }
}
}  // namespace

void read_nodes_v2(GmshInput& input, GmshBuilder& builder, bool is_parametric) {
  int const count = input.plausible(input.integer("the number of nodes"), 4, "nodes");
  input.start_data();
  for (int node = 0; node < count; ++node) {
    builder.add_node_tag(input.next_tag("a node tag"));
    builder.read_position();
    if (is_parametric) {
      int const dimension = entity_dimension(input);
      input.next_int("an entity's tag");
      input.skip_reals(dimension < 3 ? dimension : 0, "a parametric coordinate");
    }
    input.end_record("a node");
  }
  builder.index_nodes();
}

void read_elements_v2(GmshInput& input, GmshBuilder& builder) {
  int left = input.plausible(input.integer("the number of elements"), 2, "elements");
  input.start_data();
  auto const next_origin = [&] {
    return GmshBuilder::Origin{input.next_tag("an element tag"), input.place()};
  };
  auto const next_type = [&] { return builder.element_type(input.next_int("an element type")); };
  auto const next_tag_count = [&] { return input.plausible(input.next_int("a number of tags"), 1, "tags"); };
  std::vector<int> group;
  while (left > 0) {
    if (input.is_binary()) {
      CellType const type = next_type();
      int const count = input.next_int("a number of elements");
      if (count < 0 || count > left)
        input.fail(fmt::format("a block has {} elements, but {} are left", count, left));
      int const tag_count = next_tag_count();
      for (int e = 0; e < count; ++e) read_element_v2(input, builder, type, next_origin(), tag_count, group);
      left -= count;
    } else {
      auto const origin = next_origin();
      CellType const type = next_type();
      read_element_v2(input, builder, type, origin, next_tag_count(), group);
      --left;
    }
  }
}

void read_entities_v4(GmshInput& input, EntityGroups& entities, bool is_partitioned) {
  input.start_data();
  if (is_partitioned) {
    input.next_size("the number of partitions");
    for (int i = input.next_count(2, "ghost entities"); i > 0; --i) {
      input.next_int("a ghost entity's tag");
      input.next_int("a partition");
    }
  }
  int counts[4];
  for (int& count : counts) count = input.next_count(5, "entities");
  for (int dimension = 0; dimension < 4; ++dimension) {
    for (int i = 0; i < counts[dimension]; ++i) {
      std::vector<int>& groups = entities[{dimension, input.next_int("an entity's tag")}];
      int parent_dimension = dimension;
      if (is_partitioned) {
        parent_dimension = input.next_int("a parent's dimension");
        input.next_int("a parent's tag");
        read_tags_v4(input, "partitions");
      }
      input.skip_reals(dimension == 0 ? 3 : 6, "an entity's coordinate");
      groups = read_tags_v4(input, "physical groups");
      if (groups.size() > most_groups)
        input.fail(
            fmt::format("an entity is in {} physical groups; the limit is {}", groups.size(), most_groups));
      // An interface between partitions lists the groups of what it cuts through.
      if (parent_dimension != dimension) groups.clear();
      if (dimension > 0) read_tags_v4(input, "bounding entities");
    }
  }
}

void read_nodes_v4(GmshInput& input, GmshBuilder& builder) {
  read_blocks_v4(input, 4, "nodes", [&] {
    int const dimension = entity_dimension(input);
    input.next_int("an entity's tag");
    bool const is_parametric = input.next_int("0 or 1, for parametric nodes") != 0;
    int const count = input.next_count(4, "nodes");
    for (int node = 0; node < count; ++node) builder.add_node_tag(input.next_size("a node tag"));
    for (int node = 0; node < count; ++node) {
      builder.read_position();
      input.skip_reals(is_parametric ? dimension : 0, "a parametric coordinate");
      input.end_record("a node");
    }
    return count;
  });
  builder.index_nodes();
}

void read_elements_v4(GmshInput& input, GmshBuilder& builder, EntityGroups const& entities) {
  read_blocks_v4(input, 2, "elements", [&] {
    int const dimension = entity_dimension(input);
    auto const entity = entities.find({dimension, input.next_int("an entity's tag")});
    std::vector<int> const groups = entity == entities.end() ? std::vector<int>() : entity->second;
    CellType const type = builder.element_type(input.next_int("an element type"));
    int const node_count = basis::reference_cell(type).node_count();
    int const count = input.next_count(1 + node_count, "elements");
    for (int e = 0; e < count; ++e) {
      builder.add_element(type, {input.next_size("an element tag"), input.place()}, groups);
      for (int i = 0; i < node_count; ++i) builder.add_element_node(input.next_size("a node tag"));
      input.end_record("an element");
    }
    return count;
  });
}
}  // namespace trowel::detail
