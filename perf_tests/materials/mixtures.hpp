// Which materials each cell of a workload holds, computed from the cell's number alone: large cases are made
// on the device, and the host checks any cell without a copy of the whole.
#pragma once
#include <harness/harness.hpp>
#include <trowel/materials.hpp>

namespace trowel::bench {
/// The materials of one cell and their volume fractions.
struct Mixture {
  int count = 0;
  int materials[8] = {};
  double fractions[8] = {};

  KOKKOS_FUNCTION int find(int material) const {
    for (int k = 0; k < count; ++k) {
      if (materials[k] == material) return k;
    }
    return -1;
  }

  KOKKOS_FUNCTION void add(int material, double fraction) {
    int k = find(material);
    if (k < 0) materials[k = count++] = material;
    fractions[k] += fraction;
  }
};

/// The output function of SplitMix64 (Steele, Lea and Flood, 2014).
KOKKOS_INLINE_FUNCTION std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// A value in [1, 2) that differs between cells and materials.
KOKKOS_INLINE_FUNCTION double sample_value(std::int64_t cell, int material) {
  return 1 + static_cast<double>(scramble(cell * 64 + material) >> 11) * 0x1p-53;
}

/// The published problems have 10⁶ cells. Larger ones are copies of them, stacked along the last axis.
struct Mixtures {
  enum Problem { random, geometric, diamonds, layers };
  static constexpr int published_cells = 1'000'000, square_side = 1000, cube_side = 100;
  Problem problem;
  std::int64_t cells;

  KOKKOS_FUNCTION int materials() const { return problem == diamonds ? 10 : problem == layers ? 5 : 50; }

  KOKKOS_FUNCTION Mixture operator()(std::int64_t cell) const {
    if (problem == random) return draw(cell);
    // The others label the nodes, and a cell's fractions are those of its corners.
    int const c = static_cast<int>(cell % published_cells), corners = problem == geometric ? 4 : 8;
    Mixture mixture;
    for (int corner = 0; corner < corners; ++corner) {
      int const di = corner % 2, dj = corner / 2 % 2, dk = corner / 4;
      int const label = problem == geometric ? square_label(c % square_side + di, c / square_side + dj)
                                             : cube_label(c % cube_side + di, c / cube_side % cube_side + dj,
                                                          c / cube_side / cube_side + dk);
      if (label >= 0) mixture.add(label, 1.0 / corners);
    }
    return mixture;
  }

  /// Garimella and Robey's random problem (LA-UR-16-23889): 80% of the cells hold one material, 12.5% two, 5%
  /// three and 2.5% four.
  KOKKOS_FUNCTION Mixture draw(std::int64_t cell) const {
    double const fractions[4][4] = {{1}, {0.5, 0.5}, {0.5, 0.3, 0.2}, {0.4, 0.3, 0.2, 0.1}};
    std::uint64_t bits = scramble(cell);
    int const count = 1 + (bits % 40 >= 32) + (bits % 40 >= 37) + (bits % 40 >= 39);
    Mixture mixture;
    while (mixture.count < count) {
      bits = scramble(bits);
      int const material = static_cast<int>(bits % 50);
      if (mixture.find(material) < 0) mixture.add(material, fractions[count - 1][mixture.count]);
    }
    return mixture;
  }

  /// Nested squares, each cut in two, which have the statistics of their geometric problem.
  KOKKOS_FUNCTION static int square_label(int i, int j) {
    return 2 * math::min(24, math::max(math::abs(2 * i - 1001), math::abs(2 * j - 1001)) / 40) + (i > 500);
  }

  /// The two geometries of CEA's pattern4gpu; -1 for no material.
  KOKKOS_FUNCTION int cube_label(int i, int j, int k) const {
    if (problem == diamonds)
      return math::min(9, 9 * (math::abs(i - 50) + math::abs(j - 50) + math::abs(k - 50)) / 100);
    int const sum = i + j + k;
    if (sum < 90) return sum < 50 ? 0 : sum < 70 ? 1 : 2;
    if (sum >= 190) return -1;
    return (i - 100) * (i - 100) + (j - 50) * (j - 50) + k * k <= 10'000 ? 3 : 4;
  }
};

struct ListMaterialsKernel {
  static constexpr char const* label = "trowel::bench::list_materials";
  using value_type = std::int64_t;
  Mixtures mixtures;
  Span<std::int64_t> offsets;
  Span<int> entries;

  KOKKOS_FUNCTION void operator()(std::int64_t cell, std::int64_t& offset, bool is_final) const {
    Mixture const mixture = cell < mixtures.cells ? mixtures(cell) : Mixture();
    if (is_final) {
      offsets(cell) = offset;
      for (int k = 0; k < mixture.count; ++k) entries(offset + k) = mixture.materials[k];
    }
    offset += mixture.count;
  }
};

/// A map with one environment to a material.
inline std::shared_ptr<MaterialMap> make_map(Queue const& queue, Mixtures const& mixtures) {
  auto const offsets = allocate<std::int64_t>(queue, "trowel::bench::offsets", mixtures.cells + 1);
  auto const entries = allocate<int>(queue, "trowel::bench::entries", 2 * mixtures.cells);
  detail::launch_scan(queue, mixtures.cells + 1, ListMaterialsKernel{mixtures, offsets, entries});
  std::vector<Environment> environments;
  environments.reserve(mixtures.materials());
  for (int m = 0; m < mixtures.materials(); ++m)
    environments.push_back({std::to_string(m), {std::to_string(m)}});
  return std::make_shared<MaterialMap>(queue, CsrArrays{offsets, entries}, environments);
}

/// The number of pairs of a cell and a material that it holds.
inline double count_entries(MaterialMap const& map) {
  double entries = 0;
  for (int m = 0; m < map.material_count(); ++m) entries += map.material(m).size();
  return entries;
}

template <class T>
std::vector<T> read_part(Queue const& queue, T const* values, std::int64_t first, std::int64_t count) {
  return to_host(queue, Span<T const>(values + first, count));
}
}  // namespace trowel::bench
