// The meshes, the point functions and the plain linear algebra of the tests.
#pragma once
#include <support/support.hpp>
#include <trowel/basis.hpp>
#include <trowel/fem.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace trowel::test {
using Values = std::vector<double>;

/// With the parameters (k, a, b, f, m), for each component u, its successor w, and the auxiliary fields s and
/// t: flux = (k + a u w) grad u + b group x w_x + m grad t, source = f exp(x + y / 2) - b u_y - m (u - s -
/// history).
struct Model {
  bool has_fields = false;
  Span<double const> history{};  ///< cells x points
  int points = 0;

  template <class T, int Dim, int N>
  KOKKOS_FUNCTION auto operator()(fem::Point<T, Dim, N> const& p) const {
    using fem::detail::component;
    fem::Terms<decltype(p.grad_u), decltype(p.u)> terms;
    for (int c = 0; c < N; ++c) {
      T const u = component<N>(p.u, c), w = component<N>(p.u, (c + 1) % N);
      auto const gradient = component<N>(p.grad_u, c);
      auto flux = (p.parameter(0) + p.parameter(1) * u * w) * gradient;
      flux = flux + p.parameter(2) * component<N>(p.grad_u, (c + 1) % N)[0] * p.group * p.x;
      T source = p.parameter(3) * math::exp(p.x[0] + p.x[1] / 2) - p.parameter(2) * gradient[1];
      if (has_fields) {
        flux = flux + p.parameter(4) * p.grad_auxiliary(1);
        source -= p.parameter(4) * (u - p.auxiliary(0) - history(p.cell * points + p.point));
      }
      component<N>(terms.flux, c) = flux;
      component<N>(terms.source, c) = source;
    }
    return terms;
  }
};

/// flux . normal = given . normal - transfer k u w^2
struct Exchange {
  Real3 given;
  double transfer = 0;

  template <class T, int Dim, int N>
  KOKKOS_FUNCTION auto operator()(fem::BoundaryPoint<T, Dim, N> const& p) const {
    using fem::detail::component;
    decltype(p.u) flux;
    for (int c = 0; c < N; ++c) {
      T const w = component<N>(p.u, (c + 1) % N);
      component<N>(flux, c) = -transfer * p.parameter(0) * component<N>(p.u, c) * w * w;
      for (int d = 0; d < Dim; ++d) component<N>(flux, c) += given[d] * p.normal[d];
    }
    return flux;
  }
};

/// The square of the first component's distance from exp(x + y / 2).
struct SquaredError {
  template <int Dim, int N>
  KOKKOS_FUNCTION double operator()(fem::Point<double, Dim, N> const& p) const {
    return math::pow(fem::detail::component<N>(p.u, 0) - math::exp(p.x[0] + p.x[1] / 2), 2);
  }
};

/// Adds half the first component to the history of each point.
struct Remember {
  Span<double> history;
  int points;

  template <int Dim, int N>
  KOKKOS_FUNCTION void operator()(fem::Point<double, Dim, N> const& p) const {
    history(p.cell * points + p.point) += fem::detail::component<N>(p.u, 0) / 2;
  }
};

/// The same cell with its nodes listed after a random turn or mirror image of the reference cell.
inline void reorient(basis::ReferenceCell const& cell, int* nodes, reference::Random& random) {
  bool const is_simplex = basis::is_simplex(cell.shape);
  std::vector<int> axes(cell.dimension + is_simplex), listed(nodes, nodes + cell.node_count());
  std::iota(axes.begin(), axes.end(), 0);
  for (int turns = random.below(24); turns > 0; --turns) std::next_permutation(axes.begin(), axes.end());
  int const flips = is_simplex ? 0 : random.below(8);
  for (int i = 0; i < cell.node_count(); ++i) {
    auto const& x = cell.nodes[i];
    std::vector<double> from(x.begin(), x.begin() + cell.dimension);
    from.push_back(1 - x[0] - x[1] - x[2]);
    basis::ReferencePoint to{};
    for (int d = 0; d < cell.dimension; ++d) to[d] = (flips >> d & 1 ? -1 : 1) * from[axes[d]];
    nodes[i] = listed[std::find(cell.nodes.begin(), cell.nodes.end(), to) - cell.nodes.begin()];
  }
}

/// The unit box, smoothly bent, with cells of every orientation. With `is_mixed`, every other 4-node
/// quadrilateral is two triangles.
inline Mesh bent_box(CellType type, int divisions, bool is_mixed = false) {
  Mesh const box = box_mesh(type, {divisions, divisions, divisions});
  Values x = box.coordinates();
  for (std::size_t k = 0; k < x.size(); k += box.dimension()) {
    x[k] += 0.2 * x[k] * x[k + 1] * x[k + 1];
    x[k + box.dimension() - 1] += 0.1 * x[k] * x[k] * (1 + x[k + 1]);
  }
  std::vector<ElementBlock> blocks = {box.cells()[0], box.markers()[0]};
  if (is_mixed) {
    blocks[0] = {CellType::quad4};
    blocks.push_back({CellType::tri3});
    for (int c = 0; c < box.cell_count(); ++c) {
      int const* const v = &box.cells()[0].nodes[4 * c];
      if (c % 2 == 0) blocks[0].nodes.insert(blocks[0].nodes.end(), v, v + 4);
      if (c % 2 == 1) blocks[2].nodes.insert(blocks[2].nodes.end(), {v[0], v[1], v[2], v[0], v[2], v[3]});
    }
  }
  reference::Random random(3);
  for (ElementBlock& block : blocks) {
    basis::ReferenceCell const& cell = basis::reference_cell(block.type);
    if (cell.dimension < box.dimension()) continue;
    for (std::size_t k = 0; k < block.nodes.size(); k += cell.node_count())
      reorient(cell, &block.nodes[k], random);
  }
  return {box.dimension(), x, blocks, box.groups()};
}

/// Calls `check(dimension as a type, cell type, order, is_mixed)` for every space on `types`, and the mixed
/// ones.
template <class Check>
void for_each_space(std::initializer_list<CellType> types, Check const& check) {
  for (CellType type : types) {
    basis::ReferenceCell const& cell = basis::reference_cell(type);
    for (int order = 1; order <= (basis::is_simplex(cell.shape) ? 2 : 4); ++order) {
      SCOPED_TRACE(std::string(cell.name) + " order " + std::to_string(order));
      if (cell.dimension == 3) check(std::integral_constant<int, 3>{}, type, order, false);
      if (cell.dimension == 2) check(std::integral_constant<int, 2>{}, type, order, false);
      if (type == CellType::quad4 && order <= 2) check(std::integral_constant<int, 2>{}, type, order, true);
    }
  }
}

inline Span<double> on_device(Values const& values) { return to_device(Queue(), "test::values", values); }

/// What `call(result)` writes over `size` NaNs.
template <class Call>
Values result_of(std::size_t size, Call const& call) {
  Span<double> const result = on_device(Values(size, NAN));
  call(result);
  return to_host(Queue(), result);
}

template <class Assembler>
Values residual_of(Assembler& assembler, Values const& u) {
  Span<double> const given = on_device(u);
  return result_of(u.size(), [&](auto const& r) { assembler.residual(Queue(), given, r); });
}

/// A scalar field's values at the nodes.
template <class Function>
Values at_nodes(fem::SpaceBase const& space, Function const& function) {
  Values const x = space.node_coordinates(Queue());
  Values u;
  for (std::size_t k = 0, dimension = space.mesh().dimension(); k < x.size(); k += dimension) {
    u.push_back(function(Real3{x[k], x[k + 1], dimension == 3 ? x[k + 2] : 0}));
  }
  return u;
}

inline Values plus(Values a, double factor, Values const& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] += factor * b[i];
  return a;
}

inline double inner(Values const& a, Values const& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

struct Triplets {
  std::vector<int> rows, columns;
  Values values;

  Triplets(std::vector<int> i, std::vector<int> j, Values a)
      : rows(std::move(i)), columns(std::move(j)), values(std::move(a)) {}
  explicit Triplets(fem::CrsMatrix const& matrix)
      : columns(to_host(Queue(), matrix.graph.entries)), values(to_host(Queue(), matrix.values)) {
    auto const offsets = to_host(Queue(), matrix.graph.row_map);
    for (int row = 0; row < matrix.numRows(); ++row) rows.resize(offsets[row + 1], row);
  }

  bool is_sorted() const {
    for (std::size_t k = 1; k < rows.size(); ++k) {
      if (std::pair(rows[k - 1], columns[k - 1]) >= std::pair(rows[k], columns[k])) return false;
    }
    return true;
  }

  Values times(Values const& v) const {
    Values product(v.size());
    for (std::size_t k = 0; k < values.size(); ++k) product[rows[k]] += values[k] * v[columns[k]];
    return product;
  }

  /// By conjugate gradients.
  Values solve(Values r) const {
    Values x(r.size()), p = r;
    double square = inner(r, r);
    for (double const enough = 1e-26 * square; square > enough;) {
      Values const image = times(p);
      double const step = square / inner(p, image);
      x = plus(x, step, p);
      r = plus(r, -step, image);
      double const before = std::exchange(square, inner(r, r));
      p = plus(r, square / before, p);
    }
    return x;
  }
};

/// One Newton step from `u`, with its fixed unknowns set first.
template <class Assembler>
Values newton_step(Assembler& assembler, Values const& start) {
  Queue const queue;
  Span<double> const u = on_device(start);
  assembler.apply_dirichlet(queue, u);
  fem::CrsMatrix const matrix = fem::make_matrix(queue, assembler.space());
  assembler.jacobian(queue, u, matrix);
  Values const before = to_host(queue, u);
  return plus(before, -1, Triplets(matrix).solve(residual_of(assembler, before)));
}
}  // namespace trowel::test
