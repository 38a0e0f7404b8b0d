// Each call across ranks against the same call on the whole mesh, which the other tests check. Unknowns are
// matched by their positions.
#include <fem/problem.hpp>
#include <support/ranks.hpp>

#include <map>

namespace trowel::test {
namespace {
/// For each unknown of `part`, ghosts included, the unknown of `whole` at the same place.
std::vector<int> unknowns_in(fem::SpaceBase const& whole, fem::SpaceBase const& part) {
  std::size_t const dimension = whole.mesh().dimension();
  auto const key = [&](Values const& x, std::size_t node) {
    std::array<long, 3> rounded{};
    for (std::size_t d = 0; d < dimension; ++d)
      rounded[d] = std::lround(1e6 * M_PI * x[node * dimension + d]);
    return rounded;
  };
  Values const all = whole.node_coordinates(Queue()),
               mine = part.node_coordinates(Queue(), fem::Ghosts::with);
  std::map<std::array<long, 3>, int> nodes;
  for (int node = 0; node < whole.node_count(); ++node) nodes[key(all, node)] = node;
  std::vector<int> found(part.size() + part.ghost_count());
  for (int k = 0; k < static_cast<int>(found.size()); ++k) {
    int const node = k / part.components(), c = k % part.components();
    found[part.unknown(node, c)] = whole.unknown(nodes.at(key(mine, node)), c);
  }
  return found;
}

Values pick(Values const& whole, std::vector<int> const& places, std::size_t count) {
  Values part(count);
  for (std::size_t k = 0; k < count; ++k) part[k] = whole[places[k]];
  return part;
}

void expect_near(Values const& actual, Values const& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  double error = 0, size = 1;
  for (std::size_t k = 0; k < actual.size(); ++k) {
    error += std::abs(actual[k] - expected[k]);
    size += std::abs(expected[k]);
  }
  EXPECT_LT(error, 1e-12 * size);
}

/// An assembler with both kinds of condition, a history, and fields of its own space and of another.
template <int Dim, int N>
struct FullProblem {
  fem::Assembler<Model, Dim, N> assembler;
  Span<double> u, v, history;

  FullProblem(fem::Space<Dim, N> const& space, fem::Space<Dim> const& other, Values const& at,
              Values const& along, Values const& other_values)
      : assembler(Queue(), space, Model{true}), u(on_device(at)), v(on_device(along)) {
    Queue const queue;
    assembler.set_parameters(queue, {1, 0.5, 0.3, 2, 0.7});
    assembler.set_dirichlet(queue, "xmin", N - 1, [](Real3 x, int) { return x.y; });
    assembler.add_boundary_flux(queue, fem::Region::whole_boundary(), Exchange{{1, 2, 3}, 0.7});
    assembler.add_boundary_flux(queue, "ymax", Exchange{{3, 2, 1}, 0.2});
    assembler.add_auxiliary(queue, other, on_device(other_values));
    assembler.add_auxiliary(queue, space, v);
    int const points = assembler.physics().points = assembler.points_per_cell();
    history = on_device(Values(std::size_t{1} * space.mesh().cell_count() * points));
    assembler.physics().history = history;
    assembler.for_each_point(queue, u, Remember{history, points});
  }

  std::vector<Values> vectors() {
    Queue const queue;
    std::size_t const size = u.size();
    return {result_of(size, [&](auto const& y) { assembler.residual(queue, u, y); }),
            result_of(size, [&](auto const& y) { assembler.jacobian_product(queue, u, v, y); }),
            result_of(size, [&](auto const& y) { assembler.transposed_product(queue, u, v, y); }),
            result_of(size, [&](auto const& y) { assembler.jacobian_diagonal(queue, u, y); }),
            result_of(size, [&](auto const& y) { assembler.parameter_derivative(queue, u, 1, y); })};
  }

  Values element_matrices() {
    return result_of(assembler.element_matrix_entries(),
                     [&](auto const& k) { assembler.element_matrices(Queue(), u, k); });
  }

  /// The triplets, with their global numbers turned into local ones.
  Triplets triplets() {
    Queue const queue;
    fem::SpaceBase const& space = assembler.space();
    std::map<std::int64_t, int> local;
    for (int i = 0; i < space.size(); ++i) local[space.first_unknown() + i] = i;
    for (std::int64_t ghost : to_host(queue, space.ghost_unknowns()))
      local.emplace(ghost, static_cast<int>(local.size()));
    std::size_t const count = assembler.triplet_count();
    auto const rows = allocate<std::int64_t>(queue, "test::rows", count),
               columns = allocate<std::int64_t>(queue, "test::columns", count);
    assembler.triplet_indices(queue, rows, columns);
    Triplets found({}, {},
                   result_of(count, [&](auto const& a) { assembler.jacobian_triplets(queue, u, a); }));
    for (std::int64_t row : to_host(queue, rows)) found.rows.push_back(local.at(row));
    for (std::int64_t column : to_host(queue, columns)) found.columns.push_back(local.at(column));
    return found;
  }
};

template <int Dim, int N>
void expect_as_on_one_rank(Mesh const& mesh, DistributedMesh const& spread, fem::Space<Dim, N> const& space) {
  Queue const queue;
  Communicator const& ranks = all_ranks();
  fem::Space<Dim, N> const whole(queue, mesh, space.order());
  int const other_order = space.order() == 1 ? 2 : 1;
  fem::Space<Dim> const whole_other(queue, mesh, other_order), other(queue, spread, other_order);
  EXPECT_EQ(space.global_size(), whole.size());
  EXPECT_EQ(ranks.sum(space.size()), whole.size());

  reference::Random random(7);
  Values const u = random.reals(whole.size()), v = random.reals(whole.size()),
               field = random.reals(whole_other.size());
  std::vector<int> const places = unknowns_in(whole, space);
  auto const owned = [&](Values const& values) { return pick(values, places, space.size()); };
  FullProblem<Dim, N> one(whole, whole_other, u, v, field),
      many(space, other, owned(u), owned(v), pick(field, unknowns_in(whole_other, other), other.size()));
  std::vector<Values> const expected = one.vectors(), actual = many.vectors();
  for (std::size_t k = 0; k < expected.size(); ++k) expect_near(actual[k], owned(expected[k]));
  double const integral = one.assembler.integral(queue, one.u, SquaredError{});
  EXPECT_NEAR(many.assembler.integral(queue, many.u, SquaredError{}), integral, 1e-12 * integral);

  Values padded = owned(v);
  padded.resize(places.size(), NAN);
  Span<double> const ghosted = on_device(padded);
  space.update_ghosts(queue, ghosted);
  Values const along = to_host(queue, ghosted);
  EXPECT_EQ(along, pick(v, places, places.size()));
  fem::CrsMatrix const matrix = fem::make_matrix(queue, space);
  EXPECT_EQ(matrix.numCols(), static_cast<int>(places.size()));
  EXPECT_EQ(ranks.sum(matrix.nnz()), static_cast<std::int64_t>(fem::make_graph(queue, whole).entries.size()));
  many.assembler.jacobian(queue, many.u, matrix);
  Triplets const entries(matrix);
  EXPECT_TRUE(entries.is_sorted());
  for (Triplets const& form : {entries, many.triplets()}) {
    Values product = form.times(along);
    product.resize(space.size());
    expect_near(product, owned(expected[1]));
  }

  Values const all_matrices = one.element_matrices(), matrices = many.element_matrices();
  if (mesh.cells().size() > 1) return;
  std::ptrdiff_t const each = static_cast<std::ptrdiff_t>(all_matrices.size()) / mesh.cell_count();
  Values picked;
  for (std::int64_t cell : spread.global_cells())
    picked.insert(picked.end(), all_matrices.begin() + cell * each, all_matrices.begin() + (cell + 1) * each);
  expect_near(matrices, picked);
}

DistributedMesh spread_at_random(Mesh const& mesh) {
  reference::Random random(11);
  std::vector<int> owners(mesh.cell_count());
  for (int& owner : owners) owner = random.below(all_ranks().size());
  return distribute(all_ranks(), mesh, owners);
}

TEST(FemRanks, every_call_agrees_with_one_rank_on_every_space) {
  using C = CellType;
  for_each_space(
      {C::tri6, C::quad4, C::tet4, C::hex8}, [](auto dimension, CellType type, int order, bool is_mixed) {
        Mesh const mesh = bent_box(type, dimension == 2 ? 6 : order < 3 ? 5 - order : 2, is_mixed);
        DistributedMesh const spread = order % 2 == 1 ? partition(all_ranks(), mesh) : spread_at_random(mesh);
        if (dimension == 2 || order < 4)
          expect_as_on_one_rank(mesh, spread, fem::Space<dimension>(Queue(), spread, order));
      });
}

TEST(FemRanks, components_agree_in_either_order) {
  for (auto const& [type, order] : {std::pair(CellType::hex8, 2), std::pair(CellType::tet4, 1)}) {
    Mesh const mesh = bent_box(type, 2);
    DistributedMesh const spread = partition(all_ranks(), mesh);
    for (auto ordering : {fem::Ordering::by_node, fem::Ordering::by_component})
      expect_as_on_one_rank(mesh, spread, fem::Space<3, 3>(Queue(), spread, order, ordering));
  }
}

TEST(FemRanks, ranks_may_have_no_cell) {
  Mesh const square = bent_box(CellType::tri3, 1), cube = bent_box(CellType::hex8, 1);
  DistributedMesh const halves = partition(all_ranks(), square), single = partition(all_ranks(), cube);
  expect_as_on_one_rank(square, halves, fem::Space<2>(Queue(), halves, 2));
  expect_as_on_one_rank(cube, single, fem::Space<3, 3>(Queue(), single, 1, fem::Ordering::by_component));
}

/// A caller's strip of the box of 2 P x 2 quadrilaterals: two columns of cells for each rank, and with
/// `has_ghosts` the next column too. The rank on the right owns the nodes between two strips.
struct Strip {
  int const ranks = all_ranks().size(), rank = all_ranks().rank(), width = 2 * ranks;
  Mesh const whole = box_mesh(CellType::quad4, {width, 2});
  std::optional<DistributedMesh> mesh;
  fem::Numbering numbering;

  explicit Strip(bool has_ghosts) {
    int const first = 2 * rank, last = std::min(first + 2 + has_ghosts, width),
              owned = rank + 1 < ranks ? 6 : 9;
    auto const local = [&](int node) { return (node % (width + 1) - first) * 3 + node / (width + 1); };
    GlobalNumbers numbers;
    Values x;
    numbering = {3 * (last - first + 1), {{}}};
    for (int node = 0; node < numbering.node_count; ++node) {
      int const global = node % 3 * (width + 1) + first + node / 3;
      numbers.nodes.push_back(global);
      x.insert(x.end(), {whole.coordinates()[2 * global], whole.coordinates()[2 * global + 1]});
      if (node >= owned) numbering.ghosts.push_back(3 * first + node);
    }
    ElementBlock cells{CellType::quad4}, sides{CellType::line2};
    for (int k = 2 * first; k < 2 * last; ++k) {
      int const cell = k % 2 * width + k / 2;
      int const* const v = &whole.cells()[0].nodes[4 * cell];
      for (int i : {0, 1, 2, 3}) cells.nodes.push_back(local(v[i]));
      for (int i : {0, 1, 3, 2}) numbering.cell_nodes[0].push_back(local(v[i]));
      cells.groups.push_back(1);
      numbers.cells.push_back(cell);
      numbers.cell_owners.push_back(k / 4);
    }
    ElementBlock const& marked = whole.markers()[0];
    for (std::size_t e = 0; e < marked.groups.size(); ++e) {
      int const a = local(marked.nodes[2 * e]), b = local(marked.nodes[2 * e + 1]);
      if (std::min(a, b) < 0 || std::max(a, b) >= numbering.node_count) continue;
      sides.nodes.insert(sides.nodes.end(), {a, b});
      sides.groups.push_back(marked.groups[e]);
    }
    mesh.emplace(all_ranks(), Mesh(2, x, {cells, sides}, whole.groups()), numbers);
  }
};

TEST(FemRanks, take_the_callers_partition_ghosts_and_numbers) {
  Queue const queue;
  for (bool has_ghosts : {false, true}) {
    Strip const strip(has_ghosts);
    expect_as_on_one_rank(strip.whole, *strip.mesh, fem::Space<2>(queue, *strip.mesh, 3));
    fem::Space<2> const space(queue, *strip.mesh, 1, strip.numbering);
    EXPECT_EQ(space.first_unknown(), 6 * strip.rank);
    std::vector<int> const nodes = space.nodes_at_mesh_nodes(queue);
    for (int node = 0; node < strip.numbering.node_count; ++node) EXPECT_EQ(nodes[node], node);
    expect_as_on_one_rank(strip.whole, *strip.mesh, space);
  }
}

TEST(FemRanks, one_ranks_bad_input_is_refused_on_all) {
  Queue const queue;
  Strip const strip(true);
  fem::Space<2> space(queue, *strip.mesh, 1);
  fem::Assembler assembler(queue, space, Model{});
  expect_refusal([&] { assembler.set_dirichlet(queue, "xmax", 0, NAN); }, {"Dirichlet value"});
  Values x = space.mesh().coordinates();
  if (strip.rank == 0) x[0] = x[1] = 0.9;
  Span<double> const moved = on_device(x);
  expect_refusal(
      [&] {
        space.set_coordinates(queue,
                              Kokkos::View<double**, Kokkos::LayoutRight>(moved.data(), x.size() / 2, 2));
      },
      {"cell 0"});
  if (strip.ranks == 1) return;

  auto const expect_refused = [&](std::function<void(fem::Numbering&)> const& spoil, char const* message) {
    fem::Numbering numbering = strip.numbering;
    if (strip.rank == 0) spoil(numbering);
    expect_refusal([&] { fem::Space<2>(queue, *strip.mesh, 1, numbering); }, {message});
  };
  expect_refused([](auto& numbering) { numbering.ghosts[0] = 0; }, "global number 0");
  expect_refused([](auto& numbering) { numbering.ghosts[0] = 1000; }, "global number 1000");
  expect_refused([](auto& numbering) { numbering.ghosts[0] = numbering.ghosts[1]; }, "two ghost nodes");
  expect_refused([](auto& numbering) { std::swap(numbering.ghosts[3], numbering.ghosts[4]); },
                 "its owner, rank 1");
  expect_refused([](auto& numbering) { numbering.cell_nodes[0].resize(4); }, "lacks the owned cell 1");
  // A periodic pair, whose owner does not hold the cell at the other end.
  expect_refused([](auto& numbering) { numbering.cell_nodes[0][0] = 9; }, "holds only");
}

#if TROWEL_HAS_MPI
/// The other ranks send nothing until rank 0 has launched a kernel of the assembler.
TEST(FemRanks, interior_cells_do_not_wait_for_the_ghosts) {
  if (all_ranks().size() == 1) GTEST_SKIP() << "one rank has no ghosts";
  Queue const queue;
  fem::Space<2> const space(queue, box_mesh(all_ranks(), CellType::quad4, {12, 12}), 1);
  fem::Assembler assembler(queue, space, Model{});
  assembler.set_parameters(queue, {1, 0.5, 0.3, 2});
  Span<double> const u = on_device(Values(space.size(), 1)), r = on_device(Values(space.size()));
  static MPI_Request launched = MPI_REQUEST_NULL;
  auto const signal = [](char const* label, auto...) {
    if (launched == MPI_REQUEST_NULL && std::strstr(label, "trowel::fem"))
      MPI_Ibarrier(all_ranks().mpi(), &launched);
  };
  std::function<void()> const calls[] = {[&] { assembler.residual(queue, u, r); },
                                         [&] { assembler.jacobian_product(queue, u, u, r); }};
  for (auto const& call : calls) {
    call();
    EXPECT_EQ(cost_of(call).allocations, 0);
    if (all_ranks().rank() == 0) {
      Kokkos::Tools::Experimental::set_begin_parallel_for_callback(signal);
    } else {
      MPI_Ibarrier(all_ranks().mpi(), &launched);
      int has_launched = 0;
      for (double const end = MPI_Wtime() + 30; !has_launched && MPI_Wtime() < end;)
        MPI_Test(&launched, &has_launched, MPI_STATUS_IGNORE);
      EXPECT_TRUE(has_launched);
    }
    call();
    Kokkos::Tools::Experimental::set_begin_parallel_for_callback(nullptr);
    MPI_Wait(&launched, MPI_STATUS_IGNORE);
  }
}
#endif
}  // namespace
}  // namespace trowel::test
