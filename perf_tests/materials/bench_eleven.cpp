// The eleven variables of a hydro code, of which seven are material fields.
#include "mixtures.hpp"

namespace trowel::bench {
namespace {
/// A large hexahedral mesh has as many nodes as cells.
struct Variables {
  Variables(Queue const& queue, MaterialMap& map)
      : kind(allocate<int>(queue, "kind", map.cell_count())),
        cell_mass(allocate<double>(queue, "cell_mass", map.cell_count())),
        node_mass(allocate<double>(queue, "node_mass", map.cell_count())),
        velocity(allocate<Real3>(queue, "velocity", map.cell_count())) {
    for (char const* name : {"volume", "fraction", "mass", "density", "pressure", "energy", "sound_speed"}) {
      fields.push_back(map.make_field<double>(name));
    }
  }

  double bytes() const { return 44.0 * kind.size() + 56.0 * fields[0].values().size(); }

  Span<int> kind;
  Span<double> cell_mass, node_mass;
  Span<Real3> velocity;
  std::vector<Field<double>> fields;
};

constexpr Real3 wind = {1, 2, 3};

void fill_fused(Queue const& queue, Variables const& v) {
  auto const& f = v.fields;
  fill(queue, {{v.kind, 1},
               {v.cell_mass, 0.5},
               {f[0], 1},
               {f[1], 2},
               {f[2], 3},
               {f[3], 4},
               {f[4], 5},
               {f[5], 6},
               {f[6], 7},
               {v.node_mass, 0.25},
               {v.velocity, wind}});
}

void fill_separately(Queue const& queue, Variables const& v) {
  Kokkos::deep_copy(queue.space(), v.kind, 1);
  Kokkos::deep_copy(queue.space(), v.cell_mass, 0.5);
  for (int k = 0; k < 7; ++k) Kokkos::deep_copy(queue.space(), v.fields[k].values(), k + 1.0);
  Kokkos::deep_copy(queue.space(), v.node_mass, 0.25);
  Kokkos::deep_copy(queue.space(), v.velocity, wind);
}

void copy_fused(Queue const& queue, Variables const& from, Variables const& to) {
  auto const &f = from.fields, &t = to.fields;
  copy(queue, {{from.kind, to.kind},
               {from.cell_mass, to.cell_mass},
               {f[0], t[0]},
               {f[1], t[1]},
               {f[2], t[2]},
               {f[3], t[3]},
               {f[4], t[4]},
               {f[5], t[5]},
               {f[6], t[6]},
               {from.node_mass, to.node_mass},
               {from.velocity, to.velocity}});
}

void copy_separately(Queue const& queue, Variables const& from, Variables const& to) {
  Kokkos::deep_copy(queue.space(), to.kind, from.kind);
  Kokkos::deep_copy(queue.space(), to.cell_mass, from.cell_mass);
  for (int k = 0; k < 7; ++k)
    Kokkos::deep_copy(queue.space(), to.fields[k].values(), from.fields[k].values());
  Kokkos::deep_copy(queue.space(), to.node_mass, from.node_mass);
  Kokkos::deep_copy(queue.space(), to.velocity, from.velocity);
}

template <class T>
void require_uniform(Queue const& queue, Span<T> const& values, T const& expected) {
  std::int64_t const size = static_cast<std::int64_t>(values.size()), sample = 10'000;
  for (std::int64_t first : {std::int64_t{0}, (size - sample) / 2, size - sample}) {
    require_error_within(read_part(queue, values.data(), first, sample) != std::vector(sample, expected), 0);
  }
}

void require_filled(Queue const& queue, Variables const& v) {
  require_uniform(queue, v.kind, 1);
  require_uniform(queue, v.cell_mass, 0.5);
  for (int k = 0; k < 7; ++k) require_uniform(queue, v.fields[k].values(), k + 1.0);
  require_uniform(queue, v.node_mass, 0.25);
  require_uniform(queue, v.velocity, wind);
}

/// Bytes: those of the arrays, 128 per cell.
template <void (*Fill)(Queue const&, Variables const&)>
Job fill_eleven(Queue const& queue, std::int64_t cells) {
  Variables const variables(queue, *make_map(queue, {Mixtures::random, cells}));
  Fill(queue, variables);
  require_filled(queue, variables);
  return {[=] { Fill(queue, variables); }, variables.bytes(), 1.0 * cells};
}

/// Bytes: twice those of the fill.
template <void (*Copy)(Queue const&, Variables const&, Variables const&)>
Job copy_eleven(Queue const& queue, std::int64_t cells) {
  auto const map = make_map(queue, {Mixtures::random, cells});
  Variables const from(queue, *map), to(queue, *map);
  fill_fused(queue, from);
  fill(queue, {{to.kind, 0}, {to.cell_mass, 0}, {to.node_mass, 0}, {to.velocity, Real3{}}});
  Copy(queue, from, to);
  require_filled(queue, to);
  return {[=] { Copy(queue, from, to); }, 2 * from.bytes(), 1.0 * cells};
}

Registration const eleven_benchmarks([] {
  for (std::int64_t cells : {100'000, 10'000'000}) {
    add("fields/fill11/trowel", cells, fill_eleven<fill_fused>);
    add("fields/fill11/separate", cells, fill_eleven<fill_separately>);
    add("fields/copy11/trowel", cells, copy_eleven<copy_fused>);
    add("fields/copy11/separate", cells, copy_eleven<copy_separately>);
  }
});
}  // namespace
}  // namespace trowel::bench
