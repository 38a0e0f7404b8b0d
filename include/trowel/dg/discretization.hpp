#pragma once
#include <trowel/core/memory.hpp>
#include <trowel/dg/detail/functor_kernels.hpp>
#include <trowel/dg/discretization_base.hpp>

namespace trowel::dg {
/// The discontinuous Galerkin spectral element method for `Equations` on a tree. DiscretizationBase has the
/// right-hand side, time steps and adaptation; this adds the calls that take a functor.
///
/// Each functor is copied, is called in kernels, and returns `Values<Equations::variables>`.
template <class Equations>
class Discretization : public DiscretizationBase {
 public:
  /// Allocates all scratch, and waits for `queue`.
  /// \throws InvalidArgument if the dimensions differ, or `scheme` is out of range or names a flux that
  /// `equations` do not have.
  Discretization(Queue const& queue, Tree const& tree, Equations const& equations, Scheme const& scheme)
      : DiscretizationBase(queue, tree, scheme, detail::make_kernels(equations)) {}

  /// Adds `source(u, x, time)` to the right-hand side, in place of any earlier source.
  template <class Source>
  void set_source(Source const& source) {
    replace_source([source](Queue const& queue, detail::Grid const& nodes, double time, double scale,
                            double const* u, double* result) {
      detail::launch(
          queue, nodes.node_total(),
          detail::SourceKernel<Equations::variables, Source>{source, nodes, time, scale, u, result});
    });
  }

  /// The surface flux at all sides that are not periodic gets the outer state `condition(inner, x, time,
  /// side)`. Dirichlet and Wall are such functors.
  template <class Condition>
  void set_boundary(Condition const& condition) {
    add_boundary(all_sides, boundary_launch(condition));
  }

  /// The same for one side of the domain, numbered as an element's faces are.
  /// \throws InvalidArgument if that side does not exist or is periodic.
  template <class Condition>
  void set_boundary(int side, Condition const& condition) {
    add_boundary(side_bit(side), boundary_launch(condition));
  }

  /// A new state with the values `formula(x, time)`. In 1D an element's end nodes are sampled one ulp inside
  /// it, so that a jump at an interface is kept sharp.
  template <class Formula>
  State sample(Queue const& queue, double time, Formula const& formula) const {
    State const u = make_state(queue, "trowel::dg::state");
    detail::launch(queue, grid().node_total(),
                   detail::SampleKernel<Equations::variables, Formula>{formula, grid(), time, u.data()});
    return u;
  }

  /// The distance of `u` from `formula(x, time)`, at the Gauss-Lobatto nodes of twice the degree. Allocates,
  /// and waits for `queue`.
  template <class Formula>
  ErrorNorms errors(Queue const& queue, double time, ConstState u, Formula const& formula) const {
    check_state("Discretization::errors", u);
    auto const parts = allocate<double>(queue, "trowel::dg::errors", 2 * u.extent(0) * u.extent(2));
    detail::launch(
        queue, tree().element_count(),
        detail::ErrorKernel<Equations::variables, Formula>{formula, grid(), time, u.data(), parts.data()});
    return sum_errors(queue, parts);
  }

 private:
  template <class Condition>
  static BoundaryLaunch boundary_launch(Condition const& condition) {
    return [condition](Queue const& queue, detail::Grid const& nodes, unsigned sides, double time,
                       double const* u, double* outer) {
      detail::launch(
          queue, std::int64_t{nodes.tree.boundary_count()} * (nodes.nodes / nodes.n),
          detail::BoundaryKernel<Equations::variables, Condition>{condition, nodes, sides, time, u, outer});
    };
  }
};
}  // namespace trowel::dg
