#pragma once
#include <trowel/basis/matrix.hpp>
#include <trowel/core/queue.hpp>
#include <trowel/dg/arrays.hpp>
#include <trowel/dg/faces.hpp>

namespace trowel::dg {
class Tree;

/// The L2 mortars of a mesh of squares or cubes, for any number of variables. The mesh need not be a Tree.
///
/// Shares the list of mortars: do not change it while the plan lives.
class MortarPlan {
 public:
  static constexpr int max_degree = 31;

  /// Allocates, and waits for `queue`.
  /// \throws InvalidArgument if `degree` is outside [1, max_degree], if a mortar names an element outside
  /// [0, `element_count`) or a face that does not exist, or if there are mortars in 1D.
  MortarPlan(Queue const& queue, int dimension, int degree, int element_count, Span<Mortar const> mortars);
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

 private:
  void check_state(char const* call, ConstState const& u) const;
  void check_values(char const* call, ConstMortarValues const& values, std::size_t variables) const;

  int dimension_, degree_, element_count_;
  Span<Mortar const> mortars_;
  basis::Matrix forward_;
  Span<double const> device_forward_;
};
}  // namespace trowel::dg
