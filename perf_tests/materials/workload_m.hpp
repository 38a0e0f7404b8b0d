// The three kernels of Garimella and Robey's MultiMatTest (LA-UR-16-23889).
#pragma once
#include "checks.hpp"

#include <numeric>

namespace trowel::bench {
template <class View>
struct MeanDensity {
  View fraction, density, volume, mean;

  template <class Cell>
  KOKKOS_FUNCTION void operator()(Cell const& cell) const {
    double const cell_volume = volume(cell);
    double sum = 0;
    for_parts(cell, [&](auto slot) { sum += density(slot) * fraction(slot); });
    mean(cell) = sum / cell_volume;
  }
};

template <class Storage>
Job mean_density(Queue const& queue, Mixtures const& mixtures) {
  Storage storage(queue, mixtures, false);
  MeanDensity<typename Storage::View> const kernel{storage.fraction, storage.field(queue, Quantity::density),
                                                   storage.cell_field(queue, 1),
                                                   storage.cell_field(queue, 0)};
  auto const call = [=] { storage.for_cells(queue, kernel); };
  call();
  require_values(queue, storage, kernel.mean, false, [](StartCell const& start, int) {
    double sum = 0;
    for (int k = 0; k < start.mixture.count; ++k) sum += start(Quantity::density, k) * start.fraction(k);
    return sum;
  });
  Census const n(queue, storage);
  return {call, 16 * n.entries + 20 * n.cells};
}

template <class View>
struct IdealPressure {
  View fraction, density, temperature, pressure;
  double const* constants;

  template <class Part>
  KOKKOS_FUNCTION void operator()(Part slot) const {
    pressure(slot) = constants[slot.material()] * density(slot) * temperature(slot) / fraction(slot);
  }
};

/// All entries in their order in memory; or material by material, in one launch or in one each.
enum class Loop { entries, fused_materials, separate_materials };

template <class Storage, Loop Order>
Job ideal_pressure(Queue const& queue, Mixtures const& mixtures) {
  Storage storage(queue, mixtures, Order != Loop::entries);
  auto const constants = reference::Random(1).reals(mixtures.materials(), 4, 6);
  auto const on_device = to_device(queue, "trowel::bench::constants", constants);
  IdealPressure<typename Storage::View> kernel{storage.fraction, storage.field(queue, Quantity::density),
                                               storage.field(queue, Quantity::temperature),
                                               storage.field(queue, Quantity::zero), on_device.data()};
  auto const call = [=, kept = on_device] {
    if constexpr (Order == Loop::fused_materials) {
      storage.for_each_material(queue, kernel);
    } else if constexpr (Order == Loop::separate_materials) {
      for (int m = 0; m < storage.mixtures.materials(); ++m) storage.for_material(queue, m, kernel);
    } else {
      storage.for_entries(queue, false, kernel);
    }
  };
  call();
  require_values(queue, storage, kernel.pressure, true,
                 [&](StartCell const& start, int k) -> std::optional<double> {
                   if (k < 0) return {};
                   return constants[start.mixture.materials[k]] * start(Quantity::density, k) *
                          start(Quantity::temperature, k) / start.fraction(k);
                 });
  Census const n(queue, storage);
  return {call,
          Order == Loop::entries ? 32 * n.entries + 2 * n.slots : 4 * 32 * n.slot_sectors + 4 * n.entries};
}

/// The cells around one of a grid that is 1000 wide; -1 beyond its edge.
struct alignas(16) Neighbours {
  int cells[8];

  KOKKOS_FUNCTION static Neighbours of(std::int64_t cell, std::int64_t count) {
    Neighbours result{};
    for (int k = 0; k < 8; ++k) {
      int const place = k + (k >= 4), di = place % 3 - 1, dj = place / 3 - 1;
      std::int64_t const i = cell % Mixtures::square_side + di,
                         other = cell + di + dj * Mixtures::square_side;
      result.cells[k] =
          i >= 0 && i < Mixtures::square_side && other >= 0 && other < count ? static_cast<int>(other) : -1;
    }
    return result;
  }
};

struct alignas(16) Centre {
  double x, y;

  KOKKOS_FUNCTION static Centre of(std::int64_t cell) {
    std::int64_t const i = cell % Mixtures::square_side, j = cell / Mixtures::square_side;
    return {(i + 0.5) / Mixtures::square_side, (j + 0.5) / Mixtures::square_side};
  }
  KOKKOS_FUNCTION double squared_distance(Centre const& to) const {
    return (x - to.x) * (x - to.x) + (y - to.y) * (y - to.y);
  }
};

struct MakeGridKernel {
  static constexpr char const* label = "trowel::bench::make_grid";
  Span<Neighbours> neighbours;
  Span<Centre> centres;

  KOKKOS_FUNCTION void operator()(std::int64_t cell) const {
    neighbours(cell) = Neighbours::of(cell, static_cast<std::int64_t>(neighbours.size()));
    centres(cell) = Centre::of(cell);
  }
};

template <class Cells, class View>
struct NeighbourDensity {
  Cells cells;
  Neighbours const* neighbours;
  Centre const* centres;
  View density, mean;

  template <class Part>
  KOKKOS_FUNCTION void operator()(Part slot) const {
    Neighbours const around = neighbours[slot.cell()];
    Centre const centre = centres[slot.cell()];
    double sum = 0;
    int count = 0;
    TROWEL_UNROLL
    for (int const other : around.cells) {
      if (other < 0) continue;
      if (auto const found = cells[other].find_material(slot.material())) {
        sum += density(found) / centre.squared_distance(centres[other]);
        ++count;
      }
    }
    mean(slot) = count > 0 ? sum / count : 0;
  }
};

/// The same sum, over only those neighbours that hold the material.
struct HolderDensity : NeighbourDensity<CellRange, FieldView<double>> {
  KOKKOS_FORCEINLINE_FUNCTION double term(Centre const& centre, int other, int material) const {
    Centre const there = centres[other];
    return density(cells[other].find_material(material)) / centre.squared_distance(there);
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Slot slot) const {
    Neighbours const around = neighbours[slot.cell()];
    Centre const centre = centres[slot.cell()];
    std::uint32_t holders = cells.holders(around.cells, slot.material());
    int const count = detail::count_bits(holders);
    double sum = 0;
    if (count > 3) {
      TROWEL_UNROLL
      for (int k = 0; k < 8; ++k) {
        if (holders >> k & 1) sum += term(centre, around.cells[k], slot.material());
      }
      holders = 0;
    }
    // With few holders, each GPU thread goes straight to its own.
    TROWEL_KEEP_ROLLED
    for (; holders != 0; holders &= holders - 1) {
      int const k = detail::count_bits((holders - 1) & ~holders);
      sum += term(centre, neighbours[slot.cell()].cells[k], slot.material());
    }
    mean(slot) = count > 0 ? sum / count : 0;
  }
};

struct MarkNeighbours {
  CellRange cells;
  Neighbours const* neighbours;
  int* sectors;

  KOKKOS_FUNCTION void operator()(Slot slot) const {
    for (int const other : neighbours[slot.cell()].cells) {
      if (other < 0) continue;
      if (Slot const found = cells[other].find_material(slot.material()))
        Kokkos::atomic_exchange(sectors + found.index() / 4, 1);
    }
  }
};

/// The 32-byte sectors of the density that hold a value which some neighbour reads.
inline double count_read_sectors(Queue const& queue, MaterialMap const& map, Neighbours const* neighbours) {
  auto const sectors = allocate<int>(queue, "trowel::bench::sectors", map.materials().size() / 4 + 1);
  fill(queue, {{sectors, 0}});
  for_each(queue, "trowel::bench::mark", map.materials(),
           MarkNeighbours{map.cells(), neighbours, sectors.data()});
  auto const marks = to_host(queue, sectors);
  return std::accumulate(marks.begin(), marks.end(), 0.0);
}

template <class Storage, bool ByHolders = false>
Job neighbour_density(Queue const& queue, Mixtures const& mixtures) {
  Storage storage(queue, mixtures, false);
  MakeGridKernel const grid{allocate<Neighbours>(queue, "trowel::bench::neighbours", mixtures.cells),
                            allocate<Centre>(queue, "trowel::bench::centres", mixtures.cells)};
  detail::launch(queue, mixtures.cells, grid);
  NeighbourDensity<decltype(storage.cells()), typename Storage::View> const kernel{
      storage.cells(), grid.neighbours.data(), grid.centres.data(), storage.field(queue, Quantity::density),
      storage.field(queue, Quantity::zero)};
  auto const call = [=, kept = grid] {
    if constexpr (ByHolders) {
      storage.for_entries(queue, false, HolderDensity{kernel});
    } else {
      storage.for_entries(queue, false, kernel);
    }
  };
  call();
  require_values(
      queue, storage, kernel.mean, true, [&](StartCell const& start, int k) -> std::optional<double> {
        if (k < 0) return {};
        int const material = start.mixture.materials[k];
        double sum = 0, count = 0;
        for (int const other : Neighbours::of(start.cell, mixtures.cells).cells) {
          if (other < 0 || mixtures(other).find(material) < 0) continue;
          sum += sample_value(other, material) / Centre::of(start.cell).squared_distance(Centre::of(other));
          ++count;
        }
        return count > 0 ? sum / count : 0;
      });
  double read_sectors = 0;
  if constexpr (std::is_same_v<Storage, CompactStorage>)
    read_sectors = count_read_sectors(queue, *storage.map, kernel.neighbours);
  Census const n(queue, storage);
  return {call, 56 * n.cells + 10 * n.slots + 4 * n.mixed_entries + 32 * read_sectors};
}
}  // namespace trowel::bench
