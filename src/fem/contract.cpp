// A unit of work is one component of one pack of cells. On a GPU a group of vector lanes takes it, with its
// intermediates in team scratch; on a CPU a thread does, with them on its stack.
#include <fem/detail/assembler_state.hpp>
#include <fem/detail/contract.hpp>

namespace trowel::fem::detail {
KOKKOS_FORCEINLINE_FUNCTION int power(int base, int exponent) {
  return exponent == 0 ? 1 : exponent == 1 ? base : exponent == 2 ? base * base : base * base * base;
}

/// The two buffers between which the steps alternate, in Packs.
struct Buffers {
  static constexpr int most = (4 * max_line_points + 3 * 5) * max_line_points * max_line_points;
  int first, second;

  explicit Buffers(BasisTables const& basis) {
    int const slots = 1 + basis.dimension, widest = std::max(basis.line_functions, basis.line_points);
    first = std::max({slots * basis.points, basis.functions, slots * power(widest, basis.dimension)});
    second = std::max(basis.functions,
                      basis.dimension * basis.line_functions * power(widest, basis.dimension - 1));
  }
};

template <class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_items(Team const& team, int count, Body const& body) {
  Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, count), body);
}

/// Calls `work(team, unit, first buffer, second buffer)` for each unit.
template <class Work>
struct UnitKernel {
  static constexpr char const* label = Work::label;
  Work work;
  Buffers buffers;
  int units, units_per_team;

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    Pack stack[on_gpu ? 1 : Buffers::most];
    int const size = buffers.first + buffers.second;
    Pack* const all =
        on_gpu ? trowel::detail::team_scratch<Pack>(team, sizeof(Pack) * size * units_per_team) : stack;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, units_per_team), [&](int rank) {
      int const unit = team.league_rank() * units_per_team + rank;
      if (unit < units) work(team, unit, all + rank * size, all + rank * size + buffers.first);
    });
  }
};

template <class Work>
void launch_units(Queue const& queue, int units, Work const& work) {
  Buffers const buffers(work.basis);
  std::size_t const bytes = sizeof(Pack) * (buffers.first + buffers.second);
  int lanes = 4;
  while (lanes < std::min(32, std::max(work.basis.points, work.basis.functions))) lanes *= 2;
  int const threads =
      on_gpu ? std::min(128 / lanes, static_cast<int>(trowel::detail::max_scratch_bytes / bytes)) : 1;
  launch_teams<128>(queue, {ceil_div(units, threads), threads, lanes, on_gpu ? threads * bytes : 0},
                    UnitKernel<Work>{work, buffers, units, threads});
}

struct Interpolation {
  static constexpr char const* label = "trowel::fem::interpolate";
  BasisTables basis;
  Field field;
  Elements elements;
  unsigned char const* is_zero;
  Records records;
  int first_plane;

  KOKKOS_FUNCTION void operator()(Team const& team, int unit, Pack* from, Pack* other) const {
    int const pack = unit / field.unknowns.components, c = unit % field.unknowns.components;
    for_items(team, basis.functions, [&](int i) {
      for (int lane = 0; lane < pack_size; ++lane) {
        int const element = elements[math::min(pack * pack_size + lane, elements.count - 1)];
        int const unknown = field.unknowns(field.node(element, i), c);
        from[i].lanes[lane] = is_zero && is_zero[unknown] ? 0 : field.values[unknown];
      }
    });
    Pack* const result = records.plane(pack, first_plane + c * records.slots);
    if (basis.line_points == 0) {
      for_items(team, records.slots * basis.points, [&](int k) {
        Pack sum{};
        int const slot = k / basis.points, point = k % basis.points;
        for (int i = 0; i < basis.functions; ++i) add_scaled(sum, basis.at(point, i).values[slot], from[i]);
        result[k] = sum;
      });
      return;
    }
    for (int axis = 0; axis < basis.dimension; ++axis) {
      Pack* const to = axis + 1 == basis.dimension ? result : other;
      step(team, axis, from, to);
      other = from;
      from = to;
    }
  }

  /// From 1 + `axis` slots of [outer][p][inner] to one slot more of [outer][q][inner].
  KOKKOS_FUNCTION void step(Team const& team, int axis, Pack const* from, Pack* to) const {
    int const p = basis.line_functions, q = basis.line_points;
    int const inner = power(q, axis), outer = power(p, basis.dimension - 1 - axis), size = outer * q * inner;
    for_items(team, size, [&](int k) {
      int const row = k / inner, point = row % q;
      Pack const* const line = from + row / q * p * inner + k % inner;
      for (int slot = 0; slot <= axis + 1; ++slot) {
        bool const is_slope = slot == axis + 1;
        double const* const factors = basis.line + ((is_slope ? q : 0) + point) * p;
        Pack const* const values = line + (is_slope ? 0 : slot) * outer * p * inner;
        Pack sum{};
        for (int i = 0; i < p; ++i) add_scaled(sum, factors[i], values[i * inner]);
        to[slot * size + k] = sum;
      }
    });
  }
};

/// A unit is one component of an element vector, or of one row of an element matrix.
struct Integration {
  static constexpr char const* label = "trowel::fem::integrate";
  BasisTables basis;
  int count, components, slots;
  Integrand integrand;
  Records records;
  double* results;

  KOKKOS_FUNCTION int rows() const {
    return integrand == Integrand::matrix ? basis.functions * components : 1;
  }

  /// The derivative of the factor of test slot `a` of component `c` in trial slot `b` of component `e`.
  KOKKOS_FUNCTION Pack const& linear(int pack, int c, int a, int e, int b, int point) const {
    return records.plane(pack, records.terms + ((c * slots + a) * components + e) * slots + b)[point];
  }

  KOKKOS_FUNCTION void operator()(Team const& team, int unit, Pack* from, Pack* to) const {
    int const e = unit % components, row = unit / components % rows(), pack = unit / components / rows();
    if (integrand == Integrand::diagonal) {
      for_items(team, basis.functions, [&](int i) { to[i] = diagonal_entry(pack, e, i); });
    } else {
      for_items(team, basis.points, [&](int point) {
        for (int b = 0; b < slots; ++b) from[b * basis.points + point] = factor(pack, row, e, b, point);
      });
      to = contract(team, from, to);
    }
    int const width = basis.functions * components,
              cells = math::min(int{pack_size}, count - pack * pack_size);
    for_items(team, basis.functions, [&](int j) {
      for (int lane = 0; lane < cells; ++lane) {
        results[((pack * pack_size + lane) * rows() + row) * width + j * components + e] = to[j].lanes[lane];
      }
    });
  }

  KOKKOS_FUNCTION Pack factor(int pack, int row, int e, int b, int point) const {
    if (integrand == Integrand::terms) return records.plane(pack, records.terms + e * slots + b)[point];
    Pack sum{};
    if (integrand == Integrand::matrix) {
      int const i = row / components, c = row % components;
      for (int a = 0; a < slots; ++a)
        add_scaled(sum, basis.at(point, i).values[a], linear(pack, c, a, e, b, point));
      return sum;
    }
    for (int c = 0; c < components; ++c) {
      for (int a = 0; a < slots; ++a) {
        Pack const &test = records.plane(pack, records.direction + c * records.slots + a)[point],
                   &slope = linear(pack, c, a, e, b, point);
        for (int lane = 0; lane < pack_size; ++lane) sum.lanes[lane] += test.lanes[lane] * slope.lanes[lane];
      }
    }
    return sum;
  }

  KOKKOS_FUNCTION Pack diagonal_entry(int pack, int c, int i) const {
    Pack sum{};
    for (int k = 0; k < slots * slots; ++k) {
      int const a = k / slots, b = k % slots;
      for (int q = 0; q < basis.points; ++q)
        add_scaled(sum, basis.at(q, i).values[a] * basis.at(q, i).values[b], linear(pack, c, a, c, b, q));
    }
    return sum;
  }

  /// Returns the buffer that holds the result.
  KOKKOS_FUNCTION Pack* contract(Team const& team, Pack* from, Pack* to) const {
    if (basis.line_points == 0 || slots == 1) {
      for_items(team, basis.functions, [&](int i) {
        Pack sum{};
        for (int slot = 0; slot < slots; ++slot) {
          for (int q = 0; q < basis.points; ++q)
            add_scaled(sum, basis.at(q, i).values[slot], from[slot * basis.points + q]);
        }
        to[i] = sum;
      });
      return to;
    }
    for (int axis = basis.dimension - 1; axis >= 0; --axis) {
      step(team, axis, from, to);
      Pack* const done = to;
      to = from;
      from = done;
    }
    return from;
  }

  /// The transpose of Interpolation::step.
  KOKKOS_FUNCTION void step(Team const& team, int axis, Pack const* from, Pack* to) const {
    int const p = basis.line_functions, q = basis.line_points;
    int const inner = power(q, axis), outer = power(p, basis.dimension - 1 - axis), size = outer * p * inner;
    for_items(team, size, [&](int k) {
      int const row = k / inner, slot_stride = outer * q * inner;
      Pack const* const line = from + row / p * q * inner + k % inner;
      double const* const factors = basis.line + row % p;
      for (int slot = 0; slot <= axis; ++slot) {
        Pack sum{};
        for (int i = 0; i < q; ++i) add_scaled(sum, factors[i * p], line[slot * slot_stride + i * inner]);
        for (int i = 0; slot == 0 && i < q; ++i)
          add_scaled(sum, factors[(q + i) * p], line[(axis + 1) * slot_stride + i * inner]);
        to[slot * size + k] = sum;
      }
    });
  }
};

struct SumPointsKernel {
  static constexpr char const* label = "trowel::fem::sum_points";
  Records records;
  double* integrals;

  KOKKOS_FUNCTION void operator()(std::int64_t place) const {
    double sum = 0;
    for (int point = 0; point < records.points; ++point)
      sum += records.at(static_cast<int>(place), records.terms, point);
    integrals[place] = sum;
  }
};

void interpolate(Queue const& queue, Field const& field, Elements const& elements, Records const& records,
                 int first_plane, unsigned char const* is_zero) {
  launch_units(queue, ceil_div(elements.count, pack_size) * field.unknowns.components,
               Interpolation{field.basis, field, elements, is_zero, records, first_plane});
}

void integrate(Queue const& queue, Batch const& batch, int slots) {
  int const count = batch.elements.count, components = batch.u.unknowns.components;
  if (batch.mode == Mode::functional)
    return launch(queue, count, SumPointsKernel{batch.records, batch.results});
  Integration const work{batch.u.basis,   count,         components,   slots,
                         batch.integrand, batch.records, batch.results};
  launch_units(queue, ceil_div(count, pack_size) * work.rows() * components, work);
}
}  // namespace trowel::fem::detail
