#include "samples.hpp"
#include "whole_mesh.hpp"

#include <support/ranks.hpp>
#include <support/support.hpp>
#include <trowel/distributed/detail/collectives.hpp>

#include <map>
#include <numeric>

namespace {
using namespace trowel;
using test::expect_parts_of;
using test::expect_refusal;

/// A box whose nodes lie at no round places, so that the order of a sum shows in its bits.
Mesh shaken_box(CellType type, std::array<int, 3> divisions) {
  reference::Random random(11);
  return test::moved(box_mesh(type, divisions), [&](double* x) {
    x[0] += random.real(-0.004, 0.004);
    x[1] += random.real(-0.004, 0.004);
  });
}

std::vector<int> scattered_owners(Mesh const& mesh, int ranks) {
  reference::Random random(5);
  std::vector<int> owners(mesh.cell_count());
  for (int& owner : owners) owner = static_cast<int>(random.real(0, ranks));
  return owners;
}

std::optional<Mesh> on_rank_zero(Mesh const& mesh) {
  return test::all_ranks().rank() == 0 ? std::optional(mesh) : std::nullopt;
}

/// The cells of `whole` for which `holds(cell)`, last first and with their nodes in falling order, and no
/// markers.
template <class Holds>
std::pair<std::optional<Mesh>, GlobalNumbers> callers_part(Mesh const& whole, std::vector<int> const& owners,
                                                           Holds const& holds) {
  ElementBlock const& all = whole.cells().at(0);
  ElementBlock block{all.type};
  GlobalNumbers numbers;
  std::map<int, int, std::greater<>> places;
  for (int cell = whole.cell_count() - 1; cell >= 0; --cell) {
    if (!holds(cell)) continue;
    for (int i = 0; i < all.nodes_per_element(); ++i) {
      places[block.nodes.emplace_back(all.nodes[cell * all.nodes_per_element() + i])];
    }
    block.groups.push_back(all.groups[cell]);
    numbers.cells.push_back(cell);
    numbers.cell_owners.push_back(owners[cell]);
  }
  if (places.empty()) return {};
  std::vector<double> x;
  for (auto& [node, place] : places) {
    place = static_cast<int>(numbers.nodes.size());
    numbers.nodes.push_back(node);
    for (int d = 0; d < whole.dimension(); ++d)
      x.push_back(whole.coordinates()[node * whole.dimension() + d]);
  }
  for (int& node : block.nodes) node = places[node];
  return {Mesh(whole.dimension(), x, {block}), numbers};
}

TEST(AcrossRanks, a_box_is_the_sequential_box) {
  Communicator const ranks = test::all_ranks();
  for (CellType type : test::cell_types) {
    SCOPED_TRACE(basis::reference_cell(type).name);
    for (std::array const divisions : {std::array{5, 3, 4}, {1, 1, 1}, {1, 2, 1}, {2, 2, 3}}) {
      expect_parts_of(box_mesh(type, divisions, {-1, 0.1, 1}, {0.7, 0.3, 6}),
                      box_mesh(ranks, type, divisions, {-1, 0.1, 1}, {0.7, 0.3, 6}));
    }
  }
  EXPECT_EQ(test::imbalance(box_mesh(ranks, CellType::hex8, {12, 6, 12})), 1);
  expect_refusal([&] { box_mesh(ranks, CellType::hex8, {1, 0, 1}); }, {"0 divisions"});
  expect_refusal([&] { box_mesh(ranks, CellType::hex8, {10000, 10000, 10000}); }, {"part of the box"});
}

TEST(AcrossRanks, refinement_gives_the_sequential_numbers_and_bits_whoever_owns_the_cells) {
  Communicator const ranks = test::all_ranks();
  for (CellType type : test::cell_types) {
    SCOPED_TRACE(basis::reference_cell(type).name);
    Mesh const whole = shaken_box(type, {3, 2, 1});
    DistributedMesh const coarse =
        distribute(ranks, on_rank_zero(whole), scattered_owners(whole, ranks.size()));
    DistributedMesh const fine = refine(coarse, 2);
    expect_parts_of(whole, coarse);
    expect_parts_of(refine(whole, 2), fine);
    EXPECT_EQ(fine.owned_cell_count(), coarse.owned_cell_count() << 2 * whole.dimension());
    std::vector<int> first(fine.owned_cell_count());
    std::iota(first.begin(), first.end(), 0);
    EXPECT_EQ(owned_part(fine).cells, first);
  }
}

TEST(AcrossRanks, mixed_cells_and_overlapping_groups_survive_with_fewer_cells_than_ranks) {
  Communicator const ranks = test::all_ranks();
  Mesh const whole = test::mixed_square();
  DistributedMesh const coarse = distribute(ranks, whole, {ranks.size() - 1, 0, ranks.size() / 2});
  EXPECT_DOUBLE_EQ(measure(coarse), 1);
  for (int levels = 1; levels <= 2; ++levels) expect_parts_of(refine(whole, levels), refine(coarse, levels));

  Mesh const one_cell = box_mesh(CellType::hex27, {1, 1, 1});
  DistributedMesh const lonely = partition(ranks, on_rank_zero(one_cell));
  EXPECT_EQ(lonely.local().cell_count(), ranks.rank() == 0 ? 1 : 0);
  expect_parts_of(one_cell, lonely);
  expect_parts_of(refine(one_cell), refine(lonely));
}

TEST(AcrossRanks, partition_is_even_with_a_thin_ghost_layer) {
  Communicator const ranks = test::all_ranks();
  if (!TROWEL_HAS_METIS && ranks.size() > 1) {
    return expect_refusal<Error>([&] { partition(ranks, test::mixed_square(), 6); }, {"need METIS"});
  }
  DistributedMesh const mesh = partition(ranks, on_rank_zero(test::mixed_square()), 6);
  expect_parts_of(refine(test::mixed_square(), 6), mesh);
  EXPECT_LT(test::imbalance(mesh), 1.01);
  EXPECT_LT(mesh.local().cell_count(), 1.15 * mesh.owned_cell_count());
  for (int cells = 1; cells <= 24; ++cells) {
    Mesh const strip = box_mesh(CellType::quad4, {cells, 1, 1});
    DistributedMesh const cut = partition(ranks, strip);
    expect_parts_of(strip, cut);
    EXPECT_EQ(cut.owned_cell_count() > 0, ranks.rank() < cells) << cells;
  }
}

TEST(AcrossRanks, bad_arguments_are_refused_on_every_rank) {
  Communicator const ranks = test::all_ranks();
  Mesh const whole = test::mixed_square();
  expect_refusal([&] { partition(ranks, std::nullopt); }, {"rank 0 has no mesh"});
  expect_refusal([&] { partition(ranks, whole, -1); }, {"-1 levels"});
  expect_refusal([&] { partition(ranks, whole, 20); }, {"20 levels"});
  expect_refusal([&] { distribute(ranks, whole, {0, 0}); }, {"2 owners for 3 cells"});
  expect_refusal([&] { distribute(ranks, whole, {0, 9, 0}); }, {"cell 1 has the owner 9"});
  DistributedMesh const mesh = distribute(ranks, whole, {0, 0, 0});
  expect_refusal([&] { refine(mesh, -1); }, {"-1 levels"});
  expect_refusal([&] { refine(mesh, 20); }, {"20 levels"});
  expect_refusal([&] { refine(mesh, 2000000000); }, {"2000000000 levels"});
  expect_refusal([&] { group_facets(mesh, 44); }, {"group 44"});
  expect_refusal([&] { point_ownership(mesh, 1, {}); }, {"0 blocks"});
  std::vector<std::vector<int>> points;
  if (ranks.rank() == 0) points = {{0}, {0, 1}};
  expect_refusal([&] { point_ownership(mesh, 1, points); }, {"point 1", "[0, 1)"});
}

TEST(AcrossRanks, the_callers_partition_keeps_its_order_and_gets_the_ghosts_that_it_lacks) {
  Communicator const ranks = test::all_ranks();
  Mesh const box = shaken_box(CellType::tri6, {6, 5, 1});
  Mesh const whole(2, box.coordinates(), box.cells());
  std::vector<int> owners(whole.cell_count());
  // Of four ranks, the last has no cell.
  for (int cell = 0; cell < whole.cell_count(); ++cell) owners[cell] = cell * std::min(ranks.size(), 3) / 60;
  for (int every : {0, 3, 1}) {
    SCOPED_TRACE(every);
    auto const [local, numbers] = callers_part(whole, owners, [&](int cell) {
      return owners[cell] == ranks.rank() || (every > 0 && cell % every == 0);
    });
    DistributedMesh const mesh(ranks, local, numbers);
    expect_parts_of(whole, mesh, every > 0);
    EXPECT_TRUE(std::equal(numbers.cells.begin(), numbers.cells.end(), mesh.global_cells().begin()));
    EXPECT_TRUE(std::equal(numbers.nodes.begin(), numbers.nodes.end(), mesh.global_nodes().begin()));
    DistributedMesh const fine = refine(mesh);
    EXPECT_NEAR(measure(fine), measure(whole), 1e-14);
    EXPECT_EQ(node_ownership(fine).global_count, refine(whole).node_count());
  }
}

/// The unit square r of a strip, with node numbers that pass 32 bits and have gaps. Its right side is marked.
std::pair<Mesh, GlobalNumbers> strip_cell(int r) {
  double const x = r;
  std::int64_t const left = (std::int64_t{1} << 40) * r, right = (std::int64_t{1} << 40) * (r + 1);
  return {Mesh(2, {x, 0, x + 1, 0, x + 1, 1, x, 1},
               {{CellType::quad4, {0, 1, 2, 3}}, {CellType::line2, {1, 2}, {r + 1}}},
               {{1, r + 1, "side " + std::to_string(r + 1)}}),
          {{left, right, right + 1, left + 1}}};
}

TEST(AcrossRanks, the_caller_need_give_only_node_numbers_and_its_own_groups) {
  Communicator const ranks = test::all_ranks();
  auto const [local, numbers] = strip_cell(ranks.rank());
  DistributedMesh const mesh(ranks, local, numbers);
  EXPECT_EQ(mesh.global_cells()[0], ranks.rank());
  EXPECT_EQ(mesh.local().cell_count(), 1 + (ranks.rank() > 0) + (ranks.rank() + 1 < ranks.size()));
  EXPECT_EQ(mesh.local().group(1, ranks.size()).name, "side " + std::to_string(ranks.size()));
  if (ranks.rank() > 0) {
    EXPECT_EQ(group_nodes(mesh.local(), 1, ranks.rank()), (std::vector{0, 3}));
  }
  EXPECT_EQ(node_ownership(refine(mesh)).global_count, 3 * (2 * ranks.size() + 1));
}

TEST(AcrossRanks, a_partition_that_contradicts_itself_is_refused) {
  Communicator const ranks = test::all_ranks();
  // Only the last rank is at fault.
  auto const expect_refused = [&](auto const& spoil, std::initializer_list<std::string> parts) {
    auto part = strip_cell(ranks.rank());
    part.second.cells = {ranks.rank()};
    if (ranks.rank() == ranks.size() - 1) spoil(part.first, part.second);
    expect_refusal([&] { DistributedMesh(ranks, part.first, part.second); }, parts);
  };
  expect_refusal([&] { DistributedMesh(ranks, std::nullopt, {}); }, {"no rank has a cell"});
  expect_refused([](Mesh&, GlobalNumbers& n) { n.nodes.pop_back(); }, {"3 global numbers for 4 nodes"});
  expect_refused([](Mesh&, GlobalNumbers& n) { n.nodes[2] = -5; }, {"node 2", "-5"});
  expect_refused([](Mesh&, GlobalNumbers& n) { n.nodes[2] = n.nodes[1]; }, {"two nodes"});
  expect_refused([](Mesh&, GlobalNumbers& n) { n.cell_owners = {7}; }, {"owner 7"});
  if (ranks.size() == 1) return;
  expect_refused([](Mesh&, GlobalNumbers& n) { n.cells = {0}; }, {"both own the global cell 0"});
  expect_refused([](Mesh&, GlobalNumbers& n) { n.cell_owners = {0}; }, {"which does not own it"});
  expect_refused([](Mesh&, GlobalNumbers& n) { n.nodes = strip_cell(0).second.nodes; },
                 {"global node", "x = "});
  expect_refused([](Mesh&, GlobalNumbers& n) { n = {n.nodes, {0}, {0}}; }, {"cell 0 has the global node"});
  expect_refused([](Mesh& m, GlobalNumbers&) { m = box_mesh(CellType::quad9, {1, 1, 1}); }, {"order 2"});
  expect_refused(
      [](Mesh& m, GlobalNumbers&) {
        m = box_mesh(CellType::quad4, {1, 1, 1});
      },
      {"xmin", "side 1"});
}

TEST(AcrossRanks, points_on_edges_have_one_owner_and_their_ghosts_follow_it) {
  Queue const queue;
  Communicator const ranks = test::all_ranks();
  Mesh const whole = box_mesh(CellType::tet4, {3, 3, 3});
  DistributedMesh const mesh = distribute(ranks, whole, scattered_owners(whole, ranks.size()));
  std::map<std::int64_t, int> edges;
  std::vector<std::vector<int>> cell_edges;
  for (ElementBlock const& block : mesh.local().cells()) {
    auto& list = cell_edges.emplace_back();
    for (std::size_t first = 0; first < block.nodes.size(); first += 4) {
      for (auto const& ends : basis::reference_cell(block.type).edges) {
        std::int64_t const a = mesh.global_nodes()[block.nodes[first + ends[0]]],
                           b = mesh.global_nodes()[block.nodes[first + ends[1]]];
        list.push_back(edges.try_emplace(100 * std::min(a, b) + std::max(a, b), edges.size()).first->second);
      }
    }
  }
  Ownership const ownership = point_ownership(mesh, static_cast<int>(edges.size()), cell_edges);
  EXPECT_EQ(ownership.global_count, 7 * 7 * 7 - 4 * 4 * 4);
  std::vector<double> names(edges.size()), owned_names(edges.size());
  for (auto const& [name, edge] : edges) {
    names[edge] = static_cast<double>(name);
    owned_names[edge] = ownership.owners[edge] == ranks.rank() ? names[edge] : -1;
  }
  auto const values = to_device(queue, "test::values", owned_names);
  ghost_scatter(queue, ranks, ownership).forward(queue, values, values);
  EXPECT_EQ(to_host(queue, values), names);

  Ownership const cells = cell_ownership(mesh);
  EXPECT_EQ(cells.owners, mesh.cell_owners());
  EXPECT_EQ(cells.global_count, whole.cell_count());
}

TEST(DistributedMesh, wraps_a_mesh_of_this_process_alone) {
  Mesh const whole = shaken_box(CellType::quad8, {2, 3, 1});
  expect_parts_of(whole, DistributedMesh(whole));
}
}  // namespace
