// The six kernels of CEA's pattern4gpu. Those whose values would overflow or vanish over many passes write to
// fields of their own, which moves the same bytes and makes every pass alike.
#pragma once
#include "checks.hpp"

namespace trowel::bench {
inline double root_of_ratio(StartCell const& start, int k) {
  return std::sqrt(start(Quantity::b, k) / start(Quantity::c, k));
}

template <class View>
struct ScaleFromCell {
  View fraction, from, to;

  template <class Part>
  KOKKOS_FUNCTION void operator()(Part slot) const {
    to(slot) = fraction(slot) * from(slot.cell());
  }
};

template <class Storage>
Job scale_mixed(Queue const& queue, Mixtures const& mixtures) {
  Storage storage(queue, mixtures, false);
  auto const a = storage.field(queue, Quantity::a);
  auto const call = [=] {
    storage.for_entries(queue, true, ScaleFromCell<typename Storage::View>{storage.fraction, a, a});
  };
  call();
  require_values(queue, storage, a, true,
                 [](StartCell const& start, int k) { return start.fraction(k) * start(Quantity::a, -1); });
  Census const n(queue, storage);
  return {call, 22 * n.mixed_entries + 8 * n.mixed_cells};
}

template <class View>
struct RootOfRatio {
  View a, b, c;

  template <class Part>
  KOKKOS_FUNCTION void operator()(Part slot) const {
    a(slot) = math::sqrt(b(slot) / c(slot));
  }
};

template <class Storage>
Job root_in_parts(Queue const& queue, Mixtures const& mixtures) {
  Storage storage(queue, mixtures, false);
  RootOfRatio<typename Storage::View> const kernel{storage.field(queue, Quantity::zero),
                                                   storage.field(queue, Quantity::b),
                                                   storage.field(queue, Quantity::c)};
  auto const call = [=] { storage.for_entries(queue, false, kernel); };
  call();
  require_values(queue, storage, kernel.a, true, in_parts(root_of_ratio));
  Census const n(queue, storage);
  return {call, 24 * n.entries + 2 * n.slots};
}

template <class View>
struct RootThenMean {
  View fraction, a, b, c;

  template <class Cell>
  KOKKOS_FUNCTION void operator()(Cell const& cell) const {
    double sum = 0;
    for_parts(cell, [&](auto slot) {
      double const weight = fraction(slot), root = math::sqrt(b(slot) / c(slot));
      a(slot) = root;
      sum += weight * root;
    });
    a(cell) = sum;  // In a pure cell of these workloads, that is its part's value.
  }
};

template <class Storage>
Job root_then_mean(Queue const& queue, Mixtures const& mixtures) {
  Storage storage(queue, mixtures, false);
  RootThenMean<typename Storage::View> const kernel{storage.fraction, storage.field(queue, Quantity::zero),
                                                    storage.field(queue, Quantity::b),
                                                    storage.field(queue, Quantity::c)};
  auto const call = [=] { storage.for_cells(queue, kernel); };
  call();
  require_values(queue, storage, kernel.a, true, [](StartCell const& start, int k) {
    double sum = 0;
    for (int j = 0; j < start.mixture.count; ++j) sum += start.fraction(j) * root_of_ratio(start, j);
    return k < 0 ? sum : root_of_ratio(start, k);
  });
  Census const n(queue, storage);
  return {call, 32 * n.entries + 8 * n.mixed_cells + 4 * n.cells};
}

template <class View>
struct WeighParts {
  View a, b, c, new_c;

  template <class Cell>
  KOKKOS_FUNCTION void operator()(Cell const& cell) const {
    double const cell_b = b(cell), cell_c = c(cell);
    double sum = 0, weights = 0;
    for_parts(cell, [&](auto slot) { sum += b(slot) / cell_b; });
    for_parts(cell, [&](auto slot) {
      double const weight = (sum + 1) * b(slot) / cell_b;
      new_c(slot) = weight * cell_c;
      weights += weight;
    });
    a(cell) = weights;
  }
};

template <class Storage>
Job weigh_parts(Queue const& queue, Mixtures const& mixtures) {
  Storage storage(queue, mixtures, false);
  WeighParts<typename Storage::View> const kernel{
      storage.cell_field(queue, 0), storage.field(queue, Quantity::b), storage.field(queue, Quantity::c),
      storage.field(queue, Quantity::zero)};
  auto const call = [=] { storage.for_cells(queue, kernel); };
  call();
  // The fractions of a cell sum to 1, so that a part's weight is twice its fraction.
  require_values(queue, storage, kernel.a, false, [](StartCell const&, int) { return 2; });
  require_values(queue, storage, kernel.new_c, true, in_parts([](StartCell const& start, int k) {
                   return 2 * start.fraction(k) * start(Quantity::c, -1);
                 }));
  Census const n(queue, storage);
  return {call, 16 * n.entries + 8 * n.mixed_cells + 20 * n.cells};
}

template <class View>
struct AddRatio {
  View a, b, c;

  template <class Part>
  KOKKOS_FUNCTION void operator()(Part slot) const {
    c(slot) += a(slot) / b(slot.cell());
  }
};

template <class Storage>
Job two_passes(Queue const& queue, Mixtures const& mixtures) {
  Storage storage(queue, mixtures, true);
  ScaleFromCell<typename Storage::View> const first{storage.fraction, storage.field(queue, Quantity::a),
                                                    storage.field(queue, Quantity::zero)};
  AddRatio<typename Storage::View> const second{first.to, storage.field(queue, Quantity::b),
                                                storage.field(queue, Quantity::c)};
  auto const call = [=] {
    for (int m = 0; m < storage.mixtures.materials(); ++m) {
      storage.for_material(queue, m, first);
      storage.for_material(queue, m, second);
    }
  };
  call();
  require_values(queue, storage, second.c, true, in_parts([](StartCell const& start, int k) {
                   return start(Quantity::c, k) +
                          start.fraction(k) * start(Quantity::a, -1) / start(Quantity::b, -1);
                 }));
  Census const n(queue, storage);
  return {call, 32 * (5 * n.slot_sectors + 2 * n.cell_sectors) + 8 * (n.entries + n.mixed_entries)};
}

template <class View>
struct ScaleTensor {
  View volume, old[5], result[9];  ///< xx, xy, xz, yy, yz; and row by row

  template <class Place>
  KOKKOS_FORCEINLINE_FUNCTION void store(Place const& place, double const (&t)[5], double divisor) const {
    double const xx = t[0] / divisor, xy = t[1] / divisor, xz = t[2] / divisor, yy = t[3] / divisor,
                 yz = t[4] / divisor;
    double const all[9] = {xx, xy, xz, xy, yy, yz, xz, yz, -xx - yy};
    TROWEL_UNROLL
    for (int k = 0; k < 9; ++k) result[k](place) = all[k];
  }

  template <class Cell>
  KOKKOS_FUNCTION void operator()(Cell const& cell) const {
    double sum[5] = {};
    int parts = 0;
    for_parts(cell, [&](auto slot) {
      double t[5];
      TROWEL_UNROLL
      for (int k = 0; k < 5; ++k) sum[k] += t[k] = old[k](slot);
      store(slot, t, volume(slot));
      ++parts;
    });
    if (parts > 1) store(cell, sum, volume(cell));
  }
};

template <class Storage>
Job scale_tensor(Queue const& queue, Mixtures const& mixtures) {
  Storage storage(queue, mixtures, false);
  ScaleTensor<typename Storage::View> kernel{storage.field(queue, Quantity::volume), {}, {}};
  int component = 0;
  for (Quantity q : {Quantity::xx, Quantity::xy, Quantity::xz, Quantity::yy, Quantity::yz})
    kernel.old[component++] = storage.field(queue, q);
  for (auto& view : kernel.result) view = storage.field(queue, Quantity::zero);
  auto const call = [=] { storage.for_cells(queue, kernel); };
  call();
  auto const scaled = [](StartCell const& start, Quantity quantity, int k) {
    double sum = 0;
    for (int j = 0; j < start.mixture.count; ++j) sum += start(quantity, j);
    return (k < 0 ? sum : start(quantity, k)) / start(Quantity::volume, k);
  };
  require_values(queue, storage, kernel.result[7], true,
                 in_parts([&](StartCell const& start, int k) { return scaled(start, Quantity::yz, k); }));
  require_values(queue, storage, kernel.result[8], true,
                 [&](StartCell const& start, int k) -> std::optional<double> {
                   if (k < 0 && start.mixture.count < 2) return {};
                   return -scaled(start, Quantity::xx, k) - scaled(start, Quantity::yy, k);
                 });
  Census const n(queue, storage);
  return {call, 120 * n.entries + 80 * n.mixed_cells + 4 * n.cells};
}
}  // namespace trowel::bench
