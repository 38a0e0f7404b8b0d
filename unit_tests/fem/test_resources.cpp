// What assembly promises beside its values: its memory, and the same bits every time.
#include <fem/problem.hpp>

#include <cstdio>
#include <string_view>

namespace trowel::test {
namespace {
/// The same cells in a random order.
Mesh shuffled(Mesh const& mesh) {
  ElementBlock cells = mesh.cells()[0];
  std::ptrdiff_t const stride = cells.nodes_per_element();
  reference::Random random(1);
  for (int c = cells.size() - 1; c > 0; --c) {
    auto const cell = cells.nodes.begin() + c * stride;
    std::swap_ranges(cell, cell + stride, cells.nodes.begin() + random.below(c) * stride);
  }
  return {trowel::detail::Unchecked{},
          mesh.dimension(),
          mesh.coordinates(),
          {cells, mesh.markers()[0]},
          mesh.groups()};
}

/// The bytes of the Views that were allocated since its construction, and still live.
class LiveBytes {
 public:
  LiveBytes() {
    bytes_ = 0;
    Kokkos::Tools::Experimental::set_allocate_data_callback(
        [](auto, char const* label, auto, std::uint64_t size) { bytes_ += is_ours(label) ? size : 0; });
    Kokkos::Tools::Experimental::set_deallocate_data_callback(
        [](auto, char const* label, auto, std::uint64_t size) { bytes_ -= is_ours(label) ? size : 0; });
  }
  LiveBytes(LiveBytes const&) = delete;
  LiveBytes& operator=(LiveBytes const&) = delete;
  ~LiveBytes() {
    Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
    Kokkos::Tools::Experimental::set_deallocate_data_callback(nullptr);
  }

  double operator()() const { return static_cast<double>(bytes_); }

 private:
  static bool is_ours(std::string_view label) { return label.substr(0, 8) == "trowel::"; }

  static inline std::uint64_t bytes_ = 0;
};

/// With an auxiliary field, after calls that need every plan and the largest records.
template <int Dim, int N>
void expect_less_than_the_matrix(fem::Space<Dim, N> const& space) {
  Queue const queue;
  fem::CrsMatrix const matrix = fem::make_matrix(queue, space);
  Span<double> const u = on_device(Values(space.size(), 1)), r = on_device(Values(space.size()));
  LiveBytes const live;
  fem::Assembler assembler(queue, space, Model{});
  assembler.set_parameters(queue, {1, 0.5, 0.3, 2});
  assembler.set_dirichlet(queue, "xmin");
  assembler.add_auxiliary(queue, space, u);
  assembler.jacobian(queue, u, matrix);
  assembler.transposed_product(queue, u, u, r);
  queue.fence();
  double const matrix_bytes = 12.0 * matrix.nnz() + 4.0 * matrix.numRows();
  EXPECT_LT(live(), matrix_bytes);
  EXPECT_NEAR(static_cast<double>(assembler.workspace_bytes()), live(), 0.01 * matrix_bytes);
}

TEST(FemResources, an_assembler_holds_less_than_its_matrix_on_every_space) {
  using C = CellType;
  for_each_space({C::tri3, C::quad4, C::tet4, C::hex8},
                 [](auto dimension, CellType type, int order, bool is_mixed) {
                   if (is_mixed) return;
                   int const n = dimension == 2    ? 64 / order
                                 : type == C::tet4 ? 20 / (order * order)
                                                   : 3 + 9 / (order * order);
                   Mesh const mesh = box_mesh(type, {n, n, n});
                   expect_less_than_the_matrix(fem::Space<dimension>(Queue(), mesh, order));
                   if (order == 1)
                     expect_less_than_the_matrix(fem::Space<dimension>(Queue(), shuffled(mesh), order));
                 });
  expect_less_than_the_matrix(fem::Space<3, 3>(Queue(), box_mesh(C::tet4, {8, 8, 8}), 1));
}

TEST(FemResources, the_order_of_the_cells_changes_only_the_rounding) {
  Queue const queue;
  for (CellType type : {CellType::tet4, CellType::hex8}) {
    Mesh const mesh = bent_box(type, 6);
    Values const u = reference::Random(2).reals(mesh.node_count());
    std::vector<Values> results;
    for (Mesh const& cells : {mesh, shuffled(mesh)}) {
      fem::Space<3> const space(queue, cells, 1);
      fem::Assembler assembler(queue, space, Model{});
      assembler.set_parameters(queue, {1, 0.5, 0.3, 2});
      fem::CrsMatrix const matrix = fem::make_matrix(queue, space);
      Span<double> const at = on_device(u);
      assembler.jacobian(queue, at, matrix);
      results.push_back(plus(Triplets(matrix).times(u), 1, residual_of(assembler, u)));
    }
    EXPECT_LT(reference::relative_error(results[0], results[1]), 1e-13);
  }
}

/// thread_counts.cmake compares the digest that this prints between runs on 1, 2, 3 and 5 threads.
TEST(FemResources, results_have_the_same_bits_every_time) {
  Queue const queue;
  std::string bytes;
  for (auto const& [type, order] : {std::pair(CellType::hex8, 1),
                                    {CellType::hex8, 2},
                                    {CellType::hex8, 3},
                                    {CellType::tet4, 1},
                                    {CellType::tet4, 2}}) {
    fem::Space<3> const space(queue, bent_box(type, 9 / order), order);
    fem::Assembler assembler(queue, space, Model{});
    assembler.set_parameters(queue, {1, 0.5, 0.3, 2});
    assembler.add_boundary_flux(queue, "ymax", Exchange{{1, 2, 3}, 0.7});
    Span<double> const u = on_device(reference::Random(2).reals(space.size()));
    fem::CrsMatrix const matrix = fem::make_matrix(queue, space);
    auto const assemble = [&] {
      assembler.jacobian(queue, u, matrix);
      return std::vector<Values>{
          to_host(queue, matrix.values),
          result_of(u.size(), [&](auto const& y) { assembler.residual(queue, u, y); }),
          result_of(u.size(), [&](auto const& y) { assembler.jacobian_product(queue, u, u, y); }),
          result_of(u.size(), [&](auto const& y) { assembler.transposed_product(queue, u, u, y); }),
          {assembler.integral(queue, u, SquaredError{})}};
    };
    std::vector<Values> const first = assemble();
    EXPECT_TRUE(assemble() == first);
    for (Values const& values : first)
      bytes.append(reinterpret_cast<char const*>(values.data()), sizeof(double) * values.size());
  }
  std::printf("digest %zx\n", std::hash<std::string>{}(bytes));
}
}  // namespace
}  // namespace trowel::test
