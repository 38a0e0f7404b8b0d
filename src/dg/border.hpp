#pragma once
#include <trowel/dg/arrays.hpp>
#include <trowel/dg/detail/arguments.hpp>
#include <trowel/distributed/distributed_scatter.hpp>

#include <optional>

namespace trowel::dg::detail {
/// What a right-hand side needs of other ranks: the states on the faces that lie against this rank's
/// elements, and those elements' blending factors.
///
/// Its lists lead the kernels of one rank to the received faces, so one compiled kernel serves all faces. A
/// shared mortar is evaluated by each rank that has a part in it, which saves a second round of messages.
class Border {
 public:
  /// Collective. Allocates, and waits for `queue`.
  Border(Queue const& queue, Tree const& tree, int degree, int variables, Crew const& crew);

  int received_count() const { return static_cast<int>(faces_->to_extent()); }

  /// Starts to fill `received`, which is (received_count(), node of the face, variable).
  PendingScatter begin_faces(Queue const& queue, double const* u, double* received);

  /// Starts to bring the ghosts' entries of an array over the elements and ghosts up to date.
  PendingScatter begin_elements(Queue const& queue, Span<double> const& values);

  /// As the tree's, but received face k stands as boundary face boundary_count() + k.
  Neighbor const* neighbors() const { return neighbors_.data(); }
  /// The tree's last mortars, with the numbers of FaceStates.
  Span<Mortar const> const& shared_mortars() const { return shared_mortars_; }

  /// The crew's sets of elements that need nothing from other ranks, and the rest.
  Span<int const> const& inner_sets() const { return inner_sets_; }
  Span<int const> const& outer_sets() const { return outer_sets_; }

 private:
  using Rows = Kokkos::View<double**, Kokkos::LayoutRight>;

  int dimension_, degree_, variables_;
  DistributedScatter elements_;
  std::optional<DistributedScatter> faces_;
  Span<int const> sent_, inner_sets_, outer_sets_;
  Span<Neighbor const> neighbors_;
  Span<Mortar const> shared_mortars_;
  Rows outgoing_;
};
}  // namespace trowel::dg::detail
