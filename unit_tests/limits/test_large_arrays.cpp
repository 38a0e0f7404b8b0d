// Each module on an array of more than 2³¹ bytes. The largest test takes about 12 GB.
#include <limits/problems.hpp>
#include <trowel/core/detail/launch.hpp>

#include <fstream>

namespace trowel::test {
namespace {
constexpr std::size_t two_gib = std::size_t{1} << 31;

class LargeArray : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::getenv("TROWEL_LARGE_TESTS")) GTEST_SKIP() << "takes many GB: set TROWEL_LARGE_TESTS to run it";
  }

  template <class T>
  Span<T> make(std::size_t size) const {
    return allocate<T>(queue, "test::large", size);
  }

  /// The largest distance of `values[i]` from `expected(i)`; infinity for a NaN.
  template <class T, class Expected>
  double distance(T const* values, std::size_t size, Expected const& expected) const {
    constexpr std::size_t piece = 1 << 24;
    double largest = 0;
    for (std::size_t first = 0; first < size; first += piece) {
      auto const seen = to_host(queue, Span<T const>(values + first, std::min(piece, size - first)));
      for (std::size_t i = 0; i < seen.size(); ++i) {
        double const difference = std::abs(seen[i] - expected(first + i));
        if (std::isnan(difference)) return INFINITY;
        largest = std::max(largest, difference);
      }
    }
    return largest;
  }

  Queue const queue;
};

/// A prime period, so that an index that wraps round at a power of two shows.
KOKKOS_FUNCTION constexpr int pattern(std::size_t i) { return static_cast<int>(i % 101); }

template <class T>
struct PatternKernel {
  static constexpr char const* label = "test::pattern";
  T* values;
  KOKKOS_FUNCTION void operator()(std::int64_t i) const { values[i] = static_cast<T>(pattern(i)); }
};

template <class T>
void write_pattern(Queue const& queue, T* values, std::size_t size) {
  detail::launch(queue, size, PatternKernel<T>{values});
}

struct HoldsFirstOrEven {
  KOKKOS_FUNCTION bool operator()(MixedCell const& cell, int material) const {
    return material == 0 || cell.index() % 2 == 0;
  }
};

struct Square {
  template <class In, class Out>
  KOKKOS_FUNCTION void operator()(int cell, int row, In const& x, Out const& y) const {
    y(cell, row) = x(cell, row) * x(cell, row);
  }
};

TEST_F(LargeArray, is_copied_and_filled_with_more_elements_than_31_bits_count) {
  std::size_t const size = two_gib + 7;
  auto const dense = make<char>(size), spaced = make<char>(2 * size);
  Kokkos::View<char*, Kokkos::LayoutStride> const odd(spaced.data() + 1, Kokkos::LayoutStride(size, 2));
  write_pattern(queue, dense.data(), size);
  fill(queue, {{spaced, 120}});
  copy(queue, {{dense, odd}});
  EXPECT_EQ(
      distance(spaced.data(), 2 * size, [](std::size_t i) { return i % 2 == 1 ? pattern(i / 2) : 120; }), 0);
  fill(queue, {{odd, 3}});
  copy(queue, {{Span<char>(spaced.data() + 3, size), dense}});
  EXPECT_EQ(distance(dense.data(), size, [](std::size_t i) { return i % 2 == 0 ? 3 : 120; }), 0);
}

TEST_F(LargeArray, follows_an_update_of_materials) {
  std::size_t const cells = 4'400'000, width = 64;
  MaterialMap map(queue, cells, {{"a", {"a"}}, {"b", {"b"}}});
  map.update_where(queue, HoldsFirstOrEven{});
  auto const field = map.make_array_field<double>("field", width, -1);
  auto const packed = allocate_view<Field<double*>::Values>(queue, "test::packed", cells, width);
  ASSERT_GT(packed.size() * sizeof(double), two_gib);
  write_pattern(queue, packed.data(), packed.size());
  unpack(queue, map.material(0), packed, field);
  map.update(queue, {to_device<CellMaterial>(queue, "entering", {{1, 1}})});
  fill(queue, {{packed, 0}});
  pack(queue, map.material(0), field, packed);
  // Pure cells come first. Cell 1 was the first of them, and is now the second mixed one.
  auto const old_row = [pure = cells / 2](std::size_t row) {
    return row < pure ? row + 1 : row == pure ? 0 : row;
  };
  auto const moved = [&](std::size_t i) { return pattern(old_row(i / width) * width + i % width); };
  EXPECT_EQ(distance(packed.data(), packed.size(), moved), 0);
}

TEST_F(LargeArray, is_scattered) {
  std::size_t const rows = 4'400'000, width = 64;
  using Rows = Kokkos::View<double**, Kokkos::LayoutRight>;
  auto const x = allocate_view<Rows>(queue, "test::x", rows, width),
             y = allocate_view<Rows>(queue, "test::y", rows, width);
  std::vector<int> from = reference::Random(3).indices(rows, rows);
  write_pattern(queue, x.data(), x.size());
  fill(queue, {{y, 1}});
  ScatterPlan(queue, IndexSet(rows, from), IndexSet(rows)).forward(queue, x, y, Combine::add);
  DistributedScatter(queue, Communicator(), DistributedSet::global(rows, from), IndexSet(rows))
      .forward(queue, x, y, Combine::add);
  auto const twice = [&](std::size_t i) { return 1 + 2 * pattern(from[i / width] * width + i % width); };
  EXPECT_EQ(distance(y.data(), y.size(), twice), 0);

  // Reversed in place, which passes through the workspace.
  auto const last = static_cast<std::int64_t>(x.size()) - 1;
  Span<double> const flat(x.data(), x.size());
  ScatterPlan(queue, IndexSet(x.size()), IndexSet(x.size(), Stride(last, -1, last + 1)))
      .forward(queue, flat, flat);
  EXPECT_EQ(distance(x.data(), x.size(), [&](std::size_t i) { return pattern(last - i); }), 0);
}

TEST_F(LargeArray, is_differentiated) {
  std::size_t const cells = 700'000, rows = 8, width = 51;
  using Numbers3 = Kokkos::View<double***, Kokkos::LayoutRight>;
  auto const x = allocate_view<Numbers3>(queue, "test::x", cells, rows, width),
             y = allocate_view<Numbers3>(queue, "test::y", cells, rows, width);
  ASSERT_GT(x.size() * sizeof(double), two_gib);
  write_pattern(queue, x.data(), x.size());
  DualArray<double, 2> const owned(queue, "test::owned", {cells, rows}, width - 1);
  ad::evaluate(queue, "test::square", {cells, rows}, Square{}, DualArray<double, 2>(x, ad::ValueAt::first),
               ad::output(owned));
  ad::copy(queue, owned, DualArray<double, 2>(y, ad::ValueAt::first));
  auto const square = [&](std::size_t i) {
    return (i % width == 0 ? 1 : 2) * pattern(i - i % width) * pattern(i);
  };
  EXPECT_EQ(distance(y.data(), y.size(), square), 0);
}

TEST_F(LargeArray, is_a_mesh_and_its_file) {
  Mesh const mesh = box_mesh(CellType::hex8, {408, 408, 408});
  ASSERT_GT(mesh.cells()[0].nodes.size() * sizeof(int), two_gib);
  EXPECT_NEAR(measure(mesh), 1, 1e-9);
  Folder const folder;
  write_vtu(folder.file("box.vtu"), mesh);
  EXPECT_GT(std::filesystem::file_size(folder.file("box.vtu")),
            two_gib + mesh.coordinates().size() * sizeof(double));
}

TEST_F(LargeArray, is_a_file_to_read) {
  Folder const folder;
  {
    std::ofstream file(folder.file("padded.mtx"));
    file << "%%MatrixMarket matrix coordinate real general\n";
    std::string const comment = std::string((1 << 20) - 1, '%') + '\n';
    for (int line = 0; line < 1 << 11; ++line) file << comment;
    file << "2 1 1\n2 1 7.5\n";
  }
  EXPECT_EQ(read_matrix_market(folder.file("padded.mtx")).dense(), (Numbers{0, 7.5}));
}

TEST_F(LargeArray, is_a_jacobian) {
  int const divisions = 82;
  fem::Space<3> const space(queue, box_mesh(CellType::hex8, {divisions, divisions, divisions}), 2);
  fem::Assembler assembler(queue, space, Screened{});
  auto const matrix = fem::make_matrix(queue, space);
  ASSERT_GT(matrix.values.size() * sizeof(double), two_gib);
  auto const u = make<double>(space.size());
  fill(queue, {{u, 0}, {matrix.values, NAN}});
  assembler.jacobian(queue, u, matrix);

  // A row sums to the integral of its basis function, which Simpson's weights give.
  Numbers const places = space.node_coordinates(queue), values = to_host(queue, matrix.values);
  auto const offsets = to_host(queue, matrix.graph.row_map);
  int wrong_rows = 0;
  for (std::size_t row = 0; row + 1 < offsets.size(); ++row) {
    double integral = 1, sum = 0;
    for (int axis = 0; axis < 3; ++axis) {
      long const place = std::lround(2 * divisions * places[3 * row + axis]);
      integral *= (place % 2 == 1 ? 4.0 : place % (2 * divisions) == 0 ? 1 : 2) / (6 * divisions);
    }
    for (auto k = offsets[row]; k < offsets[row + 1]; ++k) sum += values[k];
    wrong_rows += !(std::abs(sum - integral) < 1e-7 * integral);
  }
  EXPECT_EQ(wrong_rows, 0);
}

TEST_F(LargeArray, is_a_state_and_its_checkpoint) {
  dg::Scheme const scheme{7, dg::Flux::llf, dg::VolumeIntegral::shock_capturing, dg::Flux::ranocha};
  // Its mortars lie at the end of the curve.
  auto const tree =
      dg::Tree(queue, {2, {0, 0}, 1, {false, false}}, 10).refined(queue, {{0.9, 0.9, 0}, {1, 1, 0}});
  Folder const folder;
  {
    dg::Discretization method(queue, tree, dg::Euler<2>{}, scheme);
    method.set_boundary(dg::Dirichlet<Slope>{});
    dg::State u = method.sample(queue, 0, Slope{});
    ASSERT_GT(u.size() * sizeof(double), two_gib);
    method.adapt(queue, dg::mark_elements(queue, tree, method.blending(queue, u), {2, -1, 10, 10}), u);
    dg::State const du = method.make_state(queue, "test::du");
    method.rhs(queue, 0, u, du);
    // The density falls at the rate 1, and with it the momentum along x and the kinetic energy.
    EXPECT_LT(distance(du.data(), du.size(),
                       [](std::size_t i) {
                         return std::array{-1.0, -1.0, 0.0, -0.5}[i % 4];
                       }),
              1e-7);
  }
  auto const u = allocate_view<dg::State>(queue, "test::u", tree.element_count(), 64, 4);
  write_pattern(queue, u.data(), u.size());
  dg::write_checkpoint(queue, folder.file("run"), {tree, u});
  dg::State const read = dg::read_checkpoint(queue, folder.file("run")).u;
  ASSERT_EQ(read.size(), u.size());
  EXPECT_EQ(distance(read.data(), read.size(), pattern), 0);
}

TEST_F(LargeArray, is_a_factor) {
  // Each block is a row of ones, which fills its R, above the identity. The solution is x = 1.
  int const blocks = 2200, n = 512;
  std::vector<std::int64_t> offsets = {0};
  std::vector<int> columns;
  Numbers b;
  for (int first = 0; first < blocks * n; first += n) {
    for (int copy = 0; copy < 2; ++copy) {
      for (int j = 0; j < n; ++j) {
        columns.push_back(first + j);
        if (copy == 0 && j < n - 1) continue;
        b.push_back(static_cast<double>(columns.size() - offsets.back()));
        offsets.push_back(static_cast<std::int64_t>(columns.size()));
      }
    }
  }
  SparseQr qr(queue, make_crs_matrix(queue, blocks * n, offsets, columns, Numbers(columns.size(), 1)),
              {QrOrdering::natural});
  ASSERT_GT(qr.forecast().factor_bytes, two_gib);
  auto const x = make<double>(blocks * n);
  EXPECT_TRUE(qr.solve(queue, to_device(queue, "test::b", b), x).reliable);
  EXPECT_LT(distance(x.data(), x.size(), [](std::size_t) { return 1; }), 1e-11);
}
}  // namespace
}  // namespace trowel::test
