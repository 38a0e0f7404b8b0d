#pragma once
#include <trowel/fem/assembler_base.hpp>
#include <trowel/fem/detail/dense_kernel.hpp>
#include <trowel/fem/detail/hex_kernels.hpp>
#include <trowel/fem/detail/point_kernels.hpp>

namespace trowel::fem {
/// The residual of -div(flux) = source and its derivatives, all from one point function.
///
/// `Physics` is a functor whose `KOKKOS_FUNCTION operator()` takes a `Point<T, Dim, Components>` for any `T`
/// and returns Terms. It may be called more than once for a point, so it must change nothing; see
/// for_each_point.
///
/// All vectors have `space.size()` values. A result is overwritten, and must not overlap an input. It has the
/// same bits on every run and for every number of threads. The first call of each kind allocates and waits,
/// and so does the first after a boundary flux or a field was added; later ones only launch. An assembler
/// serves one queue at a time. A call throws InvalidArgument, before it changes anything, if an extent is
/// wrong.
///
/// On several ranks the constructor and all calls with a `u` are collective. Vectors hold the owned unknowns:
/// a call fetches the ghosts itself, works on the interior cells meanwhile, and waits for those messages. A
/// wrong extent or graph is refused on its own rank, before anything is sent. A space and all its assemblers
/// then serve one queue at a time.
template <class Physics, int Dim, int Components = 1>
class Assembler : public AssemblerBase {
 public:
  /// Allocates, and waits for `queue`. \throws InvalidArgument if `quadrature` is out of range.
  Assembler(Queue const& queue, Space<Dim, Components> const& space, Physics physics,
            Quadrature quadrature = {})
      : AssemblerBase(queue, space, quadrature), physics_(std::move(physics)) {}

  /// The assembler's copy. Change it between calls, for example to replace its Views.
  Physics& physics() { return physics_; }
  Physics const& physics() const { return physics_; }

  /// Adds a Neumann or Robin condition: on the facets of `region`, flux . normal is `function(p)` for a
  /// `BoundaryPoint<T, Dim, Components>`, in the shape of `p.u`. Returns the assembler's copy of the functor,
  /// which may be changed between calls. Allocates, and waits for `queue`.
  template <class Function>
  Function& add_boundary_flux(Queue const& queue, Region const& region, Function function) {
    auto const kept = std::make_shared<Function>(std::move(function));
    add_facets(queue, region, kept, detail::launch_facet_points<Function, Dim, Components>);
    return *kept;
  }

  void residual(Queue const& queue, Span<double const> const& u, Span<double> const& result) {
    run(queue, {Operation::residual, all_kernels<Mode::value>(), u, result});
  }

  /// Sets all values of `matrix`, a KokkosSparse::CrsMatrix of doubles with `int` columns, to the Jacobian at
  /// `u`. Calls use_graph, unless the last matrix had the same arrays for its graph.
  template <class Matrix>
  void jacobian(Queue const& queue, Span<double const> const& u, Matrix const& matrix) {
    if (!is_bound(key_of(matrix))) use_graph(queue, matrix);
    run(queue, {Operation::matrix, all_kernels<Mode::linear>(), u,
                Span<double>(matrix.values.data(), matrix.values.extent(0))});
  }

  /// Finds the place of every entry of the Jacobian in the graph of `matrix`, and keeps that graph alive. Its
  /// rows may be unsorted and have further entries, up to 65536. Call it again after changing a graph in
  /// place. Allocates, and waits for `queue`. \throws InvalidArgument, with the row and the column, if an
  /// entry is missing.
  template <class Matrix>
  void use_graph(Queue const& queue, Matrix const& matrix) {
    bind(queue, key_of(matrix), std::make_shared<decltype(matrix.graph)>(matrix.graph));
  }

  /// The Jacobian at `u` times `v`, without a matrix.
  void jacobian_product(Queue const& queue, Span<double const> const& u, Span<double const> const& v,
                        Span<double> const& result) {
    run(queue, {Operation::product, all_kernels<Mode::directional>(), u, result, v});
  }

  /// The transpose of the Jacobian at `u` times `v`, without a matrix.
  void transposed_product(Queue const& queue, Span<double const> const& u, Span<double const> const& v,
                          Span<double> const& result) {
    run(queue, {Operation::transposed, kernels<Mode::linear>(physics_), u, result, v});
  }

  void jacobian_diagonal(Queue const& queue, Span<double const> const& u, Span<double> const& result) {
    run(queue, {Operation::diagonal, kernels<Mode::linear>(physics_), u, result});
  }

  /// The derivative of the residual in parameter `k`.
  void parameter_derivative(Queue const& queue, Span<double const> const& u, int k,
                            Span<double> const& result) {
    run(queue, {Operation::parameter, kernels<Mode::directional>(physics_), u, result, {}, k});
  }

  /// The Jacobian of each cell in turn, ghosts included, by rows, without boundary conditions. Component c of
  /// the cell's node i has the index `i * Components + c`. `result` has element_matrix_entries() values.
  void element_matrices(Queue const& queue, Span<double const> const& u, Span<double> const& result) {
    run(queue, {Operation::elements, all_kernels<Mode::linear>(), u, result});
  }

  /// The owned rows of the Jacobian, as triplet_count() values that add up at triplet_indices().
  void jacobian_triplets(Queue const& queue, Span<double const> const& u, Span<double> const& result) {
    run(queue, {Operation::triplets, all_kernels<Mode::linear>(), u, result});
  }

  /// The integral over the whole mesh of `functional(p)`, for a `Point<double, Dim, Components>`. Waits for
  /// `queue`.
  template <class Functional>
  double integral(Queue const& queue, Span<double const> const& u, Functional const& functional) {
    return run(queue, {Operation::integral, kernels<Mode::functional>(functional), u});
  }

  /// Calls `visit(p)` exactly once for each `Point<double, Dim, Components>`, for example to update a
  /// history. It visits ghost cells too, whose history then needs no exchange.
  template <class Visit>
  void for_each_point(Queue const& queue, Span<double const> const& u, Visit const& visit) {
    run(queue, {Operation::visit, kernels<Mode::functional>(visit), u});
  }

 private:
  using Mode = detail::Mode;
  using Operation = detail::Operation;

  template <Mode M, class Function>
  static detail::Kernels kernels(Function const& function) {
    detail::Kernels all{&function,
                        detail::launch_points<detail::CellPointKernel<M, Function, Dim, Components>>};
    if constexpr (Components <= detail::max_dense_components)
      all.dense = detail::launch_dense<M, Function, Dim, Components>;
    return all;
  }

  template <Mode M>
  detail::Kernels all_kernels() const {
    detail::Kernels all = kernels<M>(physics_);
    if constexpr (Dim == 3 && Components == 1) all.hexahedra = detail::launch_hexahedra<M, Physics>;
    return all;
  }

  template <class Matrix>
  static detail::GraphKey key_of(Matrix const& matrix) {
    static_assert(trowel::detail::is_reachable<Matrix>,
                  "trowel::fem::Assembler: the queue cannot reach this matrix");
    constexpr std::size_t offset_bytes = sizeof(*matrix.graph.row_map.data());
    static_assert(offset_bytes == 4 || offset_bytes == 8,
                  "trowel::fem::Assembler: offsets have 32 or 64 bits");
    return {{matrix.graph.row_map.data(), offset_bytes == 8},
            matrix.graph.entries.data(),
            static_cast<std::size_t>(matrix.numRows()),
            matrix.graph.entries.extent(0)};
  }

  Physics physics_;
};
}  // namespace trowel::fem
