#pragma once
#include <trowel/core/real3.hpp>
#include <trowel/fem/detail/call.hpp>
#include <trowel/fem/space.hpp>

#include <functional>
#include <memory>
#include <vector>

namespace trowel::fem {
namespace detail {
struct AssemblerState;
int whole_component(double component);
}  // namespace detail

/// A 0 stands for the default.
struct Quadrature {
  /// Gauss points in each direction of a quadrilateral or a hexahedron: 1 to 9, by default the order plus 1.
  int points = 0;
  /// The degree that is exact on a triangle or a tetrahedron: 1 to 16, by default 2 for order 1 and 6 for
  /// order 2.
  int degree = 0;
};

inline constexpr int all_components = -1;

/// What an Assembler does without its point function. These calls may allocate and wait for the queue, unless
/// they say otherwise. They throw InvalidArgument if a group, a component or an extent is wrong.
/// On several ranks, set_dirichlet and add_boundary_flux are collective, and all ranks add the same fields.
class AssemblerBase {
 public:
  AssemblerBase(AssemblerBase&&) noexcept;
  AssemblerBase& operator=(AssemblerBase&&) noexcept;

  SpaceBase const& space() const;

  /// The most quadrature points that a cell has: the extent for an array that `Point::point` indexes.
  int points_per_cell() const;

  /// Fixes `component`, or all, at the nodes on `region` to `value(x, component)`, which is called here, on
  /// the host. The residual of a fixed unknown is its excess over that value, so its row of the Jacobian is
  /// that of the identity. A later call wins where regions meet. The unknowns of nodes that no cell uses are
  /// fixed to 0.
  void set_dirichlet(Queue const& queue, Region const& region, int component,
                     std::function<double(Real3 const& x, int component)> const& value);
  void set_dirichlet(Queue const& queue, Region const& region, int component = all_components,
                     double value = 0);

  /// Catches a value in the place of the component.
  /// \throws InvalidArgument unless it is a whole number, and not negative.
  template <class Real, std::enable_if_t<std::is_floating_point_v<Real>, int> = 0>
  [[deprecated("this is the component, not the value: pass all_components, value")]] void set_dirichlet(
      Queue const& queue, Region const& region, Real component) {
    set_dirichlet(queue, region, detail::whole_component(component));
  }

  /// The fixed unknowns that this rank owns, ascending.
  Span<int const> fixed_unknowns() const;

  /// Sets the fixed unknowns of `u` to their values. Only launches.
  void apply_dirichlet(Queue const& queue, Span<double> const& u) const;

  /// What `Point::parameter` reads.
  void set_parameters(Queue const& queue, std::vector<double> const& values);

  /// Adds a field of any space on the same Mesh, for `Point::auxiliary`, and returns its number among the
  /// fields. Shares `values`, so later calls see changes to them; each call fetches their ghosts.
  int add_auxiliary(Queue const& queue, SpaceBase const& space, Span<double const> const& values);

  /// Replaces the values of a field. Neither allocates nor waits.
  void set_auxiliary(int field, Span<double const> const& values);

  /// The length of the result of Assembler::element_matrices.
  std::size_t element_matrix_entries() const;

  /// The length of the result of Assembler::jacobian_triplets. It changes when conditions are added.
  std::size_t triplet_count() const;

  /// The row and the column of each triplet, as in the matrix of make_matrix. They hold until a condition is
  /// added.
  void triplet_indices(Queue const& queue, Span<int> const& rows, Span<int> const& columns) const;

  /// The same as global numbers. The rows are this rank's.
  void triplet_indices(Queue const& queue, Span<std::int64_t> const& rows,
                       Span<std::int64_t> const& columns) const;

  /// The device memory that the assembler holds now, beside that of its space.
  std::size_t workspace_bytes() const;

 protected:
  AssemblerBase(Queue const& queue, SpaceBase const& space, Quadrature quadrature);
  ~AssemblerBase();

  /// Returns the integral, if that is the operation.
  double run(Queue const& queue, detail::Call const& call);

  void add_facets(Queue const& queue, Region const& region, std::shared_ptr<void const> function,
                  detail::Kernels::Launch launch);

  bool is_bound(detail::GraphKey const& key) const;
  void bind(Queue const& queue, detail::GraphKey const& key, std::shared_ptr<void const> owner);

 private:
  detail::AssemblerState& checked_state() const;

  std::unique_ptr<detail::AssemblerState> state_;
};
}  // namespace trowel::fem
