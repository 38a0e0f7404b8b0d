#pragma once
#include <trowel/core/queue.hpp>
#include <trowel/core/real3.hpp>
#include <trowel/dg/detail/leaves.hpp>
#include <trowel/dg/faces.hpp>

#include <vector>

namespace trowel::dg::detail {
struct TreeAccess;
}

namespace trowel::dg {
/// An interval, a square or a cube. Axes beyond `dimension` are not read.
struct Domain {
  int dimension = 3;
  Real3 lower = {};  ///< corner
  double edge = 1;
  bool periodic[3] = {true, true, true};
};

struct Box {
  Real3 lower, upper;
};

/// What an element asks of Tree::adapted.
enum class Mark : std::int8_t { coarsen = -1, keep = 0, refine = 1 };

/// The leaves of a binary tree, quadtree or octree, numbered along the Z-order curve. Elements that share
/// part of a face differ by at most one level.
///
/// A tree lives in the memory that kernels read and never changes; copies share it, and a kernel may capture
/// one. Making a tree allocates and waits for the queue.
///
/// Across ranks, each holds a stretch of the curve, of nearly equal length. Counts, lists and element numbers
/// are those of this rank unless they say otherwise. Its elements are followed by its ghosts, which are other
/// ranks' elements next to them. All ranks make a tree together, and all throw if one refuses its input.
class Tree {
 public:
  /// For each rank.
  static constexpr int max_elements = 1 << 28;

  /// The uniform tree with 2^`level` elements along each axis.
  /// \throws InvalidArgument if the domain is empty or not finite, or the tree would be too large.
  Tree(Queue const& queue, Communicator const& communicator, Domain const& domain, int level);
  Tree(Queue const& queue, Domain const& domain, int level) : Tree(queue, Communicator(), domain, level) {}

  /// The tree whose elements, in their order, have `levels`: those of rank 0, then of rank 1, and so on. The
  /// ranks may give pieces of any lengths, which are then dealt anew.
  /// \throws InvalidArgument unless they fill the domain exactly and are balanced.
  static Tree from_levels(Queue const& queue, Communicator const& communicator, Domain const& domain,
                          std::vector<std::uint8_t> const& levels);
  static Tree from_levels(Queue const& queue, Domain const& domain, std::vector<std::uint8_t> const& levels) {
    return from_levels(queue, Communicator(), domain, levels);
  }

  /// The level of each element, on the host. Waits for `queue`.
  std::vector<std::uint8_t> levels(Queue const& queue) const;

  /// Splits each element whose centre lies strictly inside `box`, and those that the balance then needs.
  /// \throws InvalidArgument beyond max_level() or max_elements, or if a bound of `box` is not a number.
  [[nodiscard]] Tree refined(Queue const& queue, Box const& box) const;

  /// Splits each element marked `refine`, and those that the balance then needs. Merges siblings that are all
  /// marked `coarsen`, unless a neighbour of theirs is or becomes finer than they are.
  /// \throws InvalidArgument unless there is a mark for each element, or beyond max_level() or max_elements.
  [[nodiscard]] Tree adapted(Queue const& queue, Span<Mark const> marks) const;

  KOKKOS_FUNCTION Domain const& domain() const { return domain_; }
  KOKKOS_FUNCTION int dimension() const { return domain_.dimension; }
  /// 19 in 3D, else 29.
  KOKKOS_FUNCTION int max_level() const { return curve().max_level(); }

  KOKKOS_FUNCTION int element_count() const { return leaves_.own_count; }
  KOKKOS_FUNCTION int mortar_count() const { return mortars_.extent_int(0); }
  KOKKOS_FUNCTION int boundary_count() const { return boundaries_.extent_int(0); }
  /// One between two ranks counts on that of its lower element.
  KOKKOS_FUNCTION int interface_count() const { return interface_count_; }

  Communicator const& communicator() const { return leaves_.communicator; }
  /// Of all ranks together.
  KOKKOS_FUNCTION std::int64_t global_element_count() const { return leaves_.total; }
  KOKKOS_FUNCTION std::int64_t global_mortar_count() const { return global_mortar_count_; }
  /// Element e is number first_element() + e of the whole tree.
  KOKKOS_FUNCTION std::int64_t first_element() const { return leaves_.first; }
  /// Element element_count() + g is number ghosts()(g) of the whole tree, as DistributedScatter::for_ghosts
  /// takes it. The ghosts include all that neighbors() and mortars() name.
  KOKKOS_FUNCTION Span<std::int64_t const> const& ghosts() const { return leaves_.ghosts; }

  /// In the order of their large elements and faces, and after them those that other ranks list too, since
  /// they join elements of several. None in 1D.
  KOKKOS_FUNCTION Span<Mortar const> const& mortars() const { return mortars_; }
  /// In the order of their elements and faces.
  KOKKOS_FUNCTION Span<BoundaryFace const> const& boundaries() const { return boundaries_; }
  /// Entry 2 dimension() e + f tells what lies across face f of element e.
  KOKKOS_FUNCTION Span<Neighbor const> const& neighbors() const { return neighbors_; }

  // The rest reads the tree's arrays, so call it from a kernel. A ghost has its geometry, but no faces.

  KOKKOS_FUNCTION int level(int element) const { return detail::MortonCurve::level(key(element)); }
  KOKKOS_FUNCTION double edge(int element) const { return domain_.edge / (1 << level(element)); }

  /// 0 along the axes beyond dimension().
  KOKKOS_FUNCTION Real3 center(int element) const {
    auto const along = [&](int axis) {
      if (axis >= dimension()) return 0.0;
      return domain_.lower[axis] + edge(element) * (curve().coordinate(key(element), axis) + 0.5);
    };
    return {along(0), along(1), along(2)};
  }

  KOKKOS_FUNCTION Neighbor neighbor(int element, int face) const {
    return neighbors_(2 * dimension() * element + face);
  }

  /// Calls `visit(other)` for the elements across one face of `element`.
  template <class Visit>
  KOKKOS_FUNCTION void for_each_neighbor(int element, int face, Visit const& visit) const {
    Neighbor const across = neighbor(element, face);
    if (across.kind == FaceKind::interface) visit(across.index);
    if (across.kind == FaceKind::small) visit(mortars_(across.index).large);
    if (across.kind != FaceKind::large) return;
    for (int s = 0; s < small_face_count(dimension()); ++s) visit(mortars_(across.index).small[s]);
  }

  /// The same for each face.
  template <class Visit>
  KOKKOS_FUNCTION void for_each_neighbor(int element, Visit const& visit) const {
    for (int face = 0; face < 2 * dimension(); ++face) for_each_neighbor(element, face, visit);
  }

 private:
  friend struct detail::TreeAccess;

  /// Finds the faces of a balanced set of leaves.
  Tree(Queue const& queue, Domain const& domain, detail::Leaves const& leaves);

  KOKKOS_FUNCTION detail::MortonCurve curve() const { return leaves_.curve; }
  KOKKOS_FUNCTION detail::CellKey key(int element) const { return leaves_.keys(element); }

  Domain domain_;
  detail::Leaves leaves_;
  Span<Neighbor const> neighbors_;
  Span<Mortar const> mortars_;
  Span<BoundaryFace const> boundaries_;
  int interface_count_ = 0, inner_mortar_count_ = 0;
  std::int64_t global_mortar_count_ = 0;
};
}  // namespace trowel::dg

namespace trowel::dg::detail {
/// The module's own way to what is no promise.
struct TreeAccess {
  KOKKOS_FUNCTION static Leaves const& leaves(Tree const& tree) { return tree.leaves_; }
  /// The first so many mortars have no ghost.
  KOKKOS_FUNCTION static int inner_mortar_count(Tree const& tree) { return tree.inner_mortar_count_; }
};
}  // namespace trowel::dg::detail
