#include <mesh/detail/piece.hpp>
#include <mesh/detail/selector.hpp>

#include <algorithm>
#include <numeric>

namespace trowel::detail::mesh {
namespace {
struct Writer {
  std::vector<char> bytes;

  void raw(void const* data, std::size_t size) {
    bytes.insert(bytes.end(), static_cast<char const*>(data), static_cast<char const*>(data) + size);
  }
  template <class T>
  void value(T x) {
    raw(&x, sizeof x);
  }
  template <class List>
  void list(List const& x) {
    value(x.size());
    raw(x.data(), x.size() * sizeof(x[0]));
  }
};

struct Reader {
  char const* next;

  void raw(void* data, std::size_t size) {
    std::copy_n(next, size, static_cast<char*>(data));
    next += size;
  }
  template <class T>
  T value() {
    T x;
    raw(&x, sizeof x);
    return x;
  }
  template <class List>
  void list(List& x) {
    x.resize(value<std::size_t>());
    raw(x.data(), x.size() * sizeof(x[0]));
  }
};
}  // namespace

GlobalNumbers own_numbers(Mesh const& mesh, std::vector<int> cell_owners) {
  GlobalNumbers numbers{std::vector<std::int64_t>(mesh.node_count()),
                        std::vector<std::int64_t>(mesh.cell_count()), std::move(cell_owners)};
  std::iota(numbers.nodes.begin(), numbers.nodes.end(), 0);
  std::iota(numbers.cells.begin(), numbers.cells.end(), 0);
  return numbers;
}

Piece piece_of(Submesh submesh, GlobalNumbers const& numbers) {
  return {std::move(submesh.mesh),
          {pick(numbers.nodes, submesh.nodes), pick(numbers.cells, submesh.cells),
           pick(numbers.cell_owners, submesh.cells)}};
}

std::vector<char> pack(Piece const& piece) {
  Mesh const& mesh = piece.mesh;
  Writer out;
  out.value(mesh.dimension());
  out.value(mesh.order());
  out.list(mesh.coordinates());
  out.value(mesh.cells().size() + mesh.markers().size());
  for (auto const* blocks : {&mesh.cells(), &mesh.markers()}) {
    for (ElementBlock const& block : *blocks) {
      out.value(block.type);
      out.list(block.nodes);
      out.list(block.groups);
      out.list(block.more_groups);
    }
  }
  out.value(mesh.groups().size());
  for (PhysicalGroup const& group : mesh.groups()) {
    out.value(group.dimension);
    out.value(group.tag);
    out.list(group.name);
  }
  out.list(piece.numbers.nodes);
  out.list(piece.numbers.cells);
  out.list(piece.numbers.cell_owners);
  return std::move(out.bytes);
}

Piece unpack(std::vector<char> const& message) {
  Reader in{message.data()};
  int const dimension = in.value<int>(), order = in.value<int>();
  std::vector<double> coordinates;
  in.list(coordinates);
  std::vector<ElementBlock> blocks(in.value<std::size_t>());
  for (ElementBlock& block : blocks) {
    block.type = in.value<CellType>();
    in.list(block.nodes);
    in.list(block.groups);
    in.list(block.more_groups);
  }
  std::vector<PhysicalGroup> groups(in.value<std::size_t>());
  for (PhysicalGroup& group : groups) {
    group.dimension = in.value<int>();
    group.tag = in.value<int>();
    in.list(group.name);
  }
  GlobalNumbers numbers;
  in.list(numbers.nodes);
  in.list(numbers.cells);
  in.list(numbers.cell_owners);
  if (blocks.empty()) return {empty_mesh(dimension, order, std::move(groups)), {}};
  return {{Unchecked{}, dimension, std::move(coordinates), std::move(blocks), std::move(groups)},
          std::move(numbers)};
}
}  // namespace trowel::detail::mesh
