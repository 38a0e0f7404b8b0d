#pragma once
#include <trowel/core/detail/cache_hints.hpp>
#include <trowel/dg/detail/arguments.hpp>
#include <trowel/dg/detail/face_nodes.hpp>
#include <trowel/dg/detail/fluxes.hpp>

namespace trowel::dg::detail {
/// The volume and surface terms of an element, in one pass over the state.
///
/// A worker owns whole lines of nodes, so it evaluates each symmetric pair once and needs no atomics. Both
/// elements of an interface evaluate its flux, which costs less than a trip through memory.
template <class P>
struct ElementTask {
  static constexpr char const* label = "trowel::dg::elements";
  using T = typename P::Scalar;
  using Conserved = typename P::Conserved;
  static constexpr int dimension = P::Equations::dimension, variables = Conserved::size,
                       lanes = lane_count<T>;

  struct Record {
    typename P::Node node;
    Conserved sum;
  };
  /// Odd on a GPU, for the sake of its banks.
  static constexpr int record_size = sizeof(Record) / sizeof(T) | (on_gpu ? 1 : 0);

  struct Line {
    T* first;
    int stride;

    KOKKOS_FORCEINLINE_FUNCTION Record& operator[](int i) const {
      return *reinterpret_cast<Record*>(first + i * stride * record_size);
    }
  };

  /// What each lane finds across one face.
  struct Outside {
    double const* states[lanes];  ///< of a whole element, or of a boundary face
    double const* fluxes[lanes];  ///< of a mortar's face, or null
    bool is_boundary[lanes];
    bool any_mortar;
  };

  P physics;
  ElementArguments in;

  KOKKOS_FORCEINLINE_FUNCTION int lines() const { return in.slots.lines(dimension); }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t element_size() const { return lines() * in.slots.n * variables; }

  KOKKOS_FORCEINLINE_FUNCTION void load_nodes(Worker<T> const& worker) const {
    Scheme const& scheme = in.scheme;
    bool const with_logarithms =
        (in.neighbors != nullptr && is_among(scheme.surface_flux, logarithmic_fluxes)) ||
        (scheme.volume_integral != VolumeIntegral::weak_form &&
         is_among(scheme.volume_flux, logarithmic_fluxes)) ||
        (in.alpha != nullptr && is_among(scheme.subcell_flux, logarithmic_fluxes));
    double const* elements[lanes];
    for (int l = 0; l < lanes; ++l) elements[l] = in.u + worker.element(l) * element_size();
    T faults{};
    for (int node = worker.rank, end = lines() * in.slots.n; node < end; node += worker.step) {
      auto const loaded = physics.node(
          gather<variables, T>([&](int l) { return elements[l] + node * variables; }), with_logarithms);
      faults += physics.fault(loaded);
      Record& record = Line{worker.memory, 1}[in.slots.of(node)];
      copy_values(loaded, record.node);
      copy_values(Conserved{}, record.sum);
    }
    for (int l = 0; l < lanes; ++l) {
      if (lane(faults, l) != 0) in.record_fault(worker.element(l));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_weak_form(Line const& line, int axis) const {
    for (int j = 0; j < in.slots.n; ++j) {
      Conserved const flux = physics.flux(line[j].node, axis);
      for (int i = 0; i < in.slots.n; ++i) add_scaled(line[i].sum, in.operators->volume[i][j], flux);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_flux_differences(Line const& line, int axis, T share) const {
    for (int i = 0, n = in.slots.n; i + 1 < n; ++i) {
      typename P::Node left;
      Conserved sum;
      copy_values(line[i].node, left);
      copy_values(line[i].sum, sum);
      for (int j = i + 1; j < n; ++j) {
        Conserved const flux = symmetric_flux(physics, in.scheme.volume_flux, left, line[j].node, axis);
        add_scaled(sum, share * in.operators->volume[i][j], flux);
        add_scaled(line[j].sum, share * in.operators->volume[j][i], flux);
      }
      copy_values(sum, line[i].sum);
    }
  }

  /// A lane that does not blend keeps its bits, whatever the others hold.
  KOKKOS_FORCEINLINE_FUNCTION static void add_unless_zero(Conserved& sum, T factor, Conserved const& term) {
    TROWEL_UNROLL
    for (int v = 0; v < variables; ++v)
      sum[v] = lanes == 1 || factor != 0.0 ? sum[v] + factor * term[v] : sum[v];
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_subcells(Line const& line, int axis, T alpha) const {
    for (int i = 0; i + 1 < in.slots.n; ++i) {
      Conserved const flux =
          two_point_flux(physics, in.scheme.subcell_flux, line[i].node, line[i + 1].node, axis);
      add_unless_zero(line[i].sum, alpha * in.operators->inverse_weights[i], flux);
      add_unless_zero(line[i + 1].sum, alpha * -in.operators->inverse_weights[i + 1], flux);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Outside look_outside(Worker<T> const& worker, int face) const {
    std::int64_t const face_size = lines() * variables;
    Outside outside;
    outside.any_mortar = false;
    for (int l = 0; l < lanes; ++l) {
      auto const [index, kind, position] = in.neighbors[2 * dimension * worker.element(l) + face];
      outside.is_boundary[l] = kind == FaceKind::boundary;
      // At a mortar, any valid state will do: its flux is not used.
      outside.states[l] =
          kind == FaceKind::boundary
              ? in.boundary_states + index * face_size
              : in.u + (kind == FaceKind::interface ? index : worker.element(l)) * element_size();
      outside.fluxes[l] =
          kind == FaceKind::large ? in.large_fluxes + index * face_size
          : kind == FaceKind::small
              ? in.small_fluxes + (std::int64_t{index} * small_face_count(dimension) + position) * face_size
              : nullptr;
      outside.any_mortar = outside.any_mortar || outside.fluxes[l] != nullptr;
    }
    return outside;
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_face(Worker<T> const& worker, int face) const {
    int const n = in.slots.n, axis = axis_of(face);
    Outside const outside = look_outside(worker, face);
    FaceNodes const facing(opposite(face), n);
    double const weight =
        is_upper(face) ? in.operators->inverse_weights[0] : -in.operators->inverse_weights[0];
    bool const with_logarithms = is_among(in.scheme.surface_flux, logarithmic_fluxes);
    for (int node = worker.rank; node < lines(); node += worker.step) {
      int const j = node / n, i = node - j * n;
      auto const outer_state = [&](int l) {
        return outside.states[l] + (outside.is_boundary[l] ? node : facing(i, j)) * variables;
      };
      Record& record = line_through(worker, axis, i, j)[is_upper(face) ? n - 1 : 0];
      auto const outer = physics.node(gather<variables, T>(outer_state), with_logarithms);
      Conserved flux =
          two_point_flux(physics, in.scheme.surface_flux, choose(is_upper(face), record.node, outer),
                         choose(is_upper(face), outer, record.node), axis);
      if (outside.any_mortar) {
        T const is_mortar = from_lanes<T>([&](int l) { return outside.fluxes[l] != nullptr ? 1.0 : 0.0; });
        Conserved const given = gather<variables, T>([&](int l) {
          return outside.fluxes[l] != nullptr ? outside.fluxes[l] + node * variables : in.u;
        });
        TROWEL_UNROLL
        for (int v = 0; v < variables; ++v) flux[v] = is_mortar != 0.0 ? given[v] : flux[v];
      }
      add_scaled(record.sum, weight, flux);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Line line_through(Worker<T> const& worker, int axis, int i, int j) const {
    return {worker.memory + in.slots.line_start(axis, i, j) * record_size, in.slots.stride(axis)};
  }

  /// A CPU fetches, a little with each line, the neighbours' nodes at its ends, this result and the next
  /// state.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch(Worker<T> const& worker, int axis, int i, int j) const {
    int const n = in.slots.n, line = i + n * j;
    for (int face = 2 * axis; face < 2 * axis + 2 && in.neighbors != nullptr; ++face) {
      int const offset = FaceNodes(opposite(face), n)(i, j) * variables;
      for (int l = 0; l < lanes; ++l) {
        Neighbor const across = in.neighbors[2 * dimension * worker.element(l) + face];
        // The elements just before these are still in the cache.
        if (across.kind == FaceKind::interface &&
            static_cast<unsigned>(worker.first_element + lanes - 1 - across.index) >= 256) {
          prefetch_values(in.u + across.index * element_size() + offset, variables);
        }
      }
    }
    if (worker.repeats() || worker.next_element < 0 || worker.next_element + lanes > worker.element_count)
      return;
    int const piece = lanes * n * variables / dimension;
    int const start = (axis * lines() + line) * piece;
    prefetch_values(in.result + worker.first_element * element_size() + start, piece);
    prefetch_values(in.u + worker.next_element * element_size() + start, piece);
  }

  /// Lanes that repeat an element store too, so they take the sums of its true lane.
  KOKKOS_FORCEINLINE_FUNCTION void align_repeats(Worker<T> const& worker) const {
    for (int k = 0, end = static_cast<int>(element_size()); k < end; ++k) {
      T& sum = Line{worker.memory, 1}[k / variables].sum[k % variables];
      sum = from_lanes<T>([&](int l) { return lane(sum, worker.true_lane(l)); });
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void store_result(Worker<T> const& worker) const {
    T const scale = from_lanes<T>([&](int l) {
      return in.keys == nullptr ? in.scale : in.scale * (1 << MortonCurve::level(in.keys[worker.element(l)]));
    });
    double* results[lanes];
    for (int l = 0; l < lanes; ++l) results[l] = in.result + worker.element(l) * element_size();
    double const keep = in.keep;
    for (int k = worker.rank, end = static_cast<int>(element_size()); k < end; k += worker.step) {
      T value = scale * Line{worker.memory, 1}[in.slots.of(k / variables)].sum[k % variables];
      if (keep != 0) value += keep * from_lanes<T>([&](int l) { return results[l][k]; });
      TROWEL_UNROLL
      for (int l = 0; l < lanes; ++l) results[l][k] = lane(value, l);
    }
  }

  KOKKOS_FUNCTION void operator()(Worker<T> const& worker) const {
    load_nodes(worker);
    T const alpha =
        from_lanes<T>([&](int l) { return in.alpha == nullptr ? 0.0 : in.alpha[worker.element(l)]; });
    bool const blends = any_nonzero(alpha);
    TROWEL_KEEP_ROLLED
    for (int axis = 0; axis < dimension; ++axis) {
      synchronize(worker.team);
      for (int k = worker.rank; k < lines(); k += worker.step) {
        int const j = k / in.slots.n, i = k - j * in.slots.n;
        if constexpr (!on_gpu) prefetch(worker, axis, i, j);
        Line const line = line_through(worker, axis, i, j);
        if (in.scheme.volume_integral == VolumeIntegral::weak_form) {
          add_weak_form(line, axis);
        } else {
          add_flux_differences(line, axis, 1.0 - alpha);
          if (blends) add_subcells(line, axis, alpha);
        }
      }
      if (in.neighbors == nullptr) continue;
      TROWEL_KEEP_ROLLED
      for (int side = 0; side < 2; ++side) add_face(worker, 2 * axis + side);
    }
    synchronize(worker.team);
    if constexpr (lanes > 1) {
      if (worker.repeats()) align_repeats(worker);
    }
    if (worker.stores()) store_result(worker);
  }
};
}  // namespace trowel::dg::detail
