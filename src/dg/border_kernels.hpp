// What a Border is made with. A side is one face of one element, numbered 2 dimension element + face.
#pragma once
#include <trowel/dg/detail/arguments.hpp>
#include <trowel/dg/detail/face_nodes.hpp>

namespace trowel::dg::detail {
struct Sides {
  Tree tree;

  KOKKOS_FUNCTION int faces() const { return 2 * tree.dimension(); }
  KOKKOS_FUNCTION int own_count() const { return faces() * tree.element_count(); }
  KOKKOS_FUNCTION bool is_ghost(int element) const { return element >= tree.element_count(); }
  /// Counted from the first ghost.
  KOKKOS_FUNCTION int of_ghost(int ghost, int face) const {
    return faces() * (ghost - tree.element_count()) + face;
  }

  /// Calls `visit(side of a ghost)` for those that lie against an own side.
  template <class Visit>
  KOKKOS_FUNCTION void for_each_ghost_across(int side, Visit const& visit) const {
    tree.for_each_neighbor(side / faces(), side % faces(), [&](int other) {
      if (is_ghost(other)) visit(of_ghost(other, opposite(side % faces())));
    });
  }
};

struct IsSent {
  Sides sides;

  KOKKOS_FUNCTION bool operator()(std::int64_t side) const {
    bool is_sent = false;
    sides.for_each_ghost_across(static_cast<int>(side), [&](int /*theirs*/) { is_sent = true; });
    return is_sent;
  }
};

template <class T>
struct Constant {
  T value;

  KOKKOS_FUNCTION T operator()(std::int64_t /*i*/) const { return value; }
};

/// Numbers the sent sides through all ranks. A rank receives exactly those that lie against them.
struct NoteSentKernel {
  static constexpr char const* label = "trowel::dg::note_sent";
  Sides sides;
  Span<int const> sent;
  std::int64_t first;
  Span<std::int64_t> numbers;
  Span<bool> is_received;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    numbers(sent(i)) = first + i;
    sides.for_each_ghost_across(sent(i), [&](int theirs) { is_received(theirs) = true; });
  }
};

struct NoteReceivedKernel {
  static constexpr char const* label = "trowel::dg::note_received";
  Span<int const> received;
  std::int64_t const* ghost_numbers;
  Span<std::int64_t> sources;
  Span<int> slots;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    sources(i) = ghost_numbers[received(i)];
    slots(received(i)) = static_cast<int>(i);
  }
};

/// An interface with a ghost becomes a boundary face, whose outer state is the received one.
struct RedirectedNeighbor {
  Sides sides;
  Span<int const> slots;

  KOKKOS_FUNCTION Neighbor operator()(std::int64_t side) const {
    Neighbor const across = sides.tree.neighbors()(side);
    if (across.kind != FaceKind::interface || !sides.is_ghost(across.index)) return across;
    int const slot = slots(sides.of_ghost(across.index, opposite(static_cast<int>(side % sides.faces()))));
    return {sides.tree.boundary_count() + slot, FaceKind::boundary, 0};
  }
};

/// A shared mortar with the numbers of FaceStates.
struct RedirectedMortar {
  Sides sides;
  Span<int const> slots;

  KOKKOS_FUNCTION int redirected(int element, int face) const {
    return sides.is_ghost(element) ? sides.tree.element_count() + slots(sides.of_ghost(element, face))
                                   : element;
  }

  KOKKOS_FUNCTION Mortar operator()(std::int64_t i) const {
    Mortar const& mortar = sides.tree.mortars()(TreeAccess::inner_mortar_count(sides.tree) + i);
    Mortar result{redirected(mortar.large, mortar.face), mortar.face, {}};
    for (int s = 0; s < small_face_count(sides.tree.dimension()); ++s) {
      // A flux between two ghosts is not used, so any valid state will do.
      bool const is_unused = sides.is_ghost(mortar.large) && sides.is_ghost(mortar.small[s]);
      result.small[s] = is_unused ? result.large : redirected(mortar.small[s], opposite(mortar.face));
    }
    return result;
  }
};

/// Whether a set of a crew needs the messages, or with `wanted` false whether it does not.
struct SetWaits {
  Sides sides;
  int set_size, shift;
  bool wanted;

  KOKKOS_FUNCTION bool operator()(std::int64_t set) const {
    int const first = static_cast<int>(set) * set_size - shift;
    int const end = math::min(sides.faces() * (first + set_size), sides.own_count());
    bool waits = false;
    for (int side = sides.faces() * math::max(first, 0); side < end; ++side) {
      Neighbor const across = sides.tree.neighbors()(side);
      if (across.kind == FaceKind::boundary) continue;
      waits = waits || (across.kind == FaceKind::interface ? sides.is_ghost(across.index)
                                                           : across.index >=
                                                                 TreeAccess::inner_mortar_count(sides.tree));
    }
    return waits == wanted;
  }
};

/// Copies the states on the sent sides: a GPU's thread one value, and a CPU's a whole side.
struct GatherFacesKernel {
  static constexpr char const* label = "trowel::dg::gather_faces";
  int const* sent;
  int faces, n, face_nodes, variables;
  double const* u;
  double* outgoing;

  KOKKOS_FUNCTION int items_per_side() const { return on_gpu ? face_nodes * variables : 1; }

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    std::int64_t const slot = item / items_per_side();
    FaceNodes const nodes(sent[slot] % faces, n);
    double const* const element = u + std::int64_t{sent[slot] / faces} * n * face_nodes * variables;
    if constexpr (on_gpu) {
      int const value = static_cast<int>(item - slot * items_per_side()), node = value / variables;
      outgoing[item] = element[nodes(node % n, node / n) * variables + value % variables];
    } else {
      double* to = outgoing + slot * face_nodes * variables;
      for (int j = 0; j * n < face_nodes; ++j) {
        for (int i = 0; i < math::min(n, face_nodes); ++i, to += variables) {
          for (int v = 0; v < variables; ++v) to[v] = element[nodes(i, j) * variables + v];
        }
      }
    }
  }
};
}  // namespace trowel::dg::detail
