#pragma once
#include <trowel/basis/matrix.hpp>
#include <trowel/core/queue.hpp>
#include <trowel/dg/arrays.hpp>
#include <trowel/dg/detail/equation_kernels.hpp>

namespace trowel::dg {
/// The L2 mortars of a mesh of squares or cubes, for any number of variables. The mesh need not be a Tree.
///
/// Shares the list of mortars: do not change it while the plan lives.
class MortarPlan {
 public:
  static constexpr int max_degree = 31;

  /// Allocates, and waits for `queue`.
  /// \throws InvalidArgument if `degree` is outside [1, max_degree], if a mortar names an element outside
  /// [0, `element_count`) or twice, or a face that does not exist, or if there are mortars in 1D.
  MortarPlan(Queue const& queue, int dimension, int degree, int element_count, Span<Mortar const> mortars);
  /// Its elements are those of `tree`, followed by the ghosts.
  MortarPlan(Queue const& queue, Tree const& tree, int degree);

  int dimension() const { return dimension_; }
  int degree() const { return degree_; }
  Span<Mortar const> const& mortars() const { return mortars_; }

  /// An array for the mortars' small faces, not initialised.
  MortarValues make_values(Queue const& queue, std::string const& label, int variables) const;

  /// Interpolates the trace of `u` on each large face to the nodes of its small faces.
  /// Enqueues one kernel; neither allocates nor waits.
  ///
  /// \param[in]  u       (elements, n^dimension, variables), with n = degree + 1
  /// \param[out] traces  (mortars, 2^(dimension - 1), n^(dimension - 1), variables); must not overlap `u`
  /// \throws InvalidArgument if an extent differs; `traces` is then untouched.
  void prolong(Queue const& queue, ConstState u, MortarValues traces) const;

  /// Sets `fluxes` to the flux along each mortar's axis between `traces` and the small elements of `u`, with
  /// left and right by their places. Enqueues one kernel; neither allocates nor waits.
  ///
  /// \param[out] fluxes  shaped as `traces`, or `traces` itself
  /// \throws InvalidArgument if an extent differs, or `equations` do not have the flux.
  template <class Equations>
  void flux(Queue const& queue, Equations const& equations, Flux kind, ConstState u, ConstMortarValues traces,
            MortarValues fluxes) const {
    detail::check_flux("mortar flux", kind, detail::fluxes_of<Equations>);
    detail::launch_mortar_flux(
        queue, equations,
        flux_arguments(Equations::dimension, Equations::variables, kind, u, traces, fluxes));
  }

  /// Sets `large` to the L2 projection of `small` on each large face, which keeps the integral over the face.
  /// Enqueues one kernel; neither allocates nor waits.
  ///
  /// \param[out] large  (mortars, n^(dimension - 1), variables); must not overlap `small`
  /// \throws InvalidArgument if an extent differs; `large` is then untouched.
  void project(Queue const& queue, ConstMortarValues small, FaceValues large) const;

 private:
  friend class DiscretizationBase;

  // These check nothing, and serve as many mortars as the arrays have.
  void launch_prolong(Queue const& queue, detail::FaceStates const& states, Mortar const* mortars,
                      MortarValues const& traces) const;
  void launch_project(Queue const& queue, ConstMortarValues const& small, double* large) const;

  detail::MortarFluxArguments flux_arguments(int dimension, int variables, Flux kind, ConstState const& u,
                                             ConstMortarValues const& traces,
                                             MortarValues const& fluxes) const;
  void check_state(char const* call, ConstState const& u) const;
  void check_values(char const* call, ConstMortarValues const& values, std::size_t variables) const;

  int dimension_, degree_, element_count_;
  Span<Mortar const> mortars_;
  basis::Matrix forward_, reverse_;
  Span<double const> device_forward_, device_reverse_;
};
}  // namespace trowel::dg
