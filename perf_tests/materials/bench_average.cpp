// The mean over each cell's environments, weighted by volume fraction.
#include "mixtures.hpp"

namespace trowel::bench {
constexpr int average_materials = 50;

template <class T>
struct SetCompactDensity {
  Mixtures mixtures;
  FieldView<T> fraction, density;

  KOKKOS_FUNCTION void operator()(MixedCell cell) const {
    Mixture const mixture = mixtures(cell.index());
    for (Slot const slot : cell.environments()) {
      fraction(slot) = static_cast<T>(mixture.fractions[mixture.find(slot.material())]);
      density(slot) = static_cast<T>(sample_value(slot.cell(), slot.material()));
    }
  }
};

template <class T>
struct CompactAverage {
  FieldView<T> fraction, density;
  T* mean;

  KOKKOS_FUNCTION void operator()(MixedCell cell) const {
    T sum = 0;
    for (Slot const slot : cell.environments()) sum += fraction(slot) * density(slot);
    mean[cell.index()] = sum;
  }
};

/// Kokkos's default layout suits each back end: by material on a GPU, by cell on a CPU.
using FullField = Kokkos::View<double**>;

struct SetFullDensityKernel {
  static constexpr char const* label = "trowel::bench::set_full_density";
  Mixtures mixtures;
  FullField fraction, density;

  KOKKOS_FUNCTION void operator()(std::int64_t cell) const {
    Mixture const mixture = mixtures(cell);
    for (int m = 0; m < average_materials; ++m) {
      int const k = mixture.find(m);
      fraction(cell, m) = k < 0 ? 0 : mixture.fractions[k];
      density(cell, m) = k < 0 ? 0 : sample_value(cell, m);
    }
  }
};

struct FullAverageKernel {
  static constexpr char const* label = "trowel::bench::full_average";
  FullField fraction, density;
  double* mean;

  KOKKOS_FUNCTION void operator()(std::int64_t cell) const {
    double sum = 0;
    for (int m = 0; m < average_materials; ++m) {
      // Each back end's faster form: a GPU spares the absent densities, and a CPU vectorises.
      if (!detail::on_gpu || fraction(cell, m) > 0) sum += fraction(cell, m) * density(cell, m);
    }
    mean[cell] = sum;
  }
};

namespace {
template <class T>
void require_right_means(Queue const& queue, Mixtures const& mixtures, Span<T> const& mean) {
  std::int64_t const sample = std::min<std::int64_t>(20'000, mixtures.cells / 2);
  for (std::int64_t first : {std::int64_t{0}, mixtures.cells / 2, mixtures.cells - sample}) {
    std::vector<double> expected(sample);
    for (std::int64_t i = 0; i < sample; ++i) {
      Mixture const mixture = mixtures(first + i);
      for (int k = 0; k < mixture.count; ++k) {
        expected[i] += mixture.fractions[k] * sample_value(first + i, mixture.materials[k]);
      }
    }
    std::vector<T> const actual = read_part(queue, mean.data(), first, sample);
    require_error_within(
        reference::relative_error(std::vector<double>(actual.begin(), actual.end()), expected),
        sizeof(T) == 8 ? 1e-14 : 1e-6);
  }
}

/// Bytes: two values for each material present, and for each cell a result and an index.
template <class T>
Job compact_average(Queue const& queue, std::int64_t cells) {
  Mixtures const mixtures{Mixtures::random, cells};
  auto const map = make_map(queue, mixtures);
  auto const fraction = map->make_field<T>("fraction"), density = map->make_field<T>("density");
  for_each(queue, "trowel::bench::set_density", map->cells(),
           SetCompactDensity<T>{mixtures, fraction.view(), density.view()});
  auto const mean = allocate<T>(queue, "trowel::bench::mean", cells);
  auto const call = [=] {
    for_each(queue, "trowel::bench::average", map->cells(),
             CompactAverage<T>{fraction.view(), density.view(), mean.data()});
  };
  call();
  require_right_means(queue, mixtures, mean);
  return {call, sizeof(T) * (2 * count_entries(*map) + cells) + 4.0 * cells, 1.0 * cells};
}

Job full_average(Queue const& queue, std::int64_t cells) {
  Mixtures const mixtures{Mixtures::random, cells};
  auto const fraction = allocate_view<FullField>(queue, "fraction", cells, average_materials);
  auto const density = allocate_view<FullField>(queue, "density", cells, average_materials);
  detail::launch(queue, cells, SetFullDensityKernel{mixtures, fraction, density});
  auto const mean = allocate<double>(queue, "trowel::bench::mean", cells);
  auto const call = [=] { detail::launch(queue, cells, FullAverageKernel{fraction, density, mean.data()}); };
  call();
  require_right_means(queue, mixtures, mean);
  return {call, 0, 1.0 * cells};
}

Registration const average_benchmarks([] {
  std::int64_t const cells = detail::on_gpu ? 10'000'000 : 1'000'000;
  add("materials/cell_average/trowel", cells, compact_average<double>);
  add("materials/cell_average/full", cells, full_average);
  add("materials/cell_average/trowel", detail::on_gpu ? 40'000'000 : 10'000'000, compact_average<double>);
  add("materials/cell_average_float/trowel", detail::on_gpu ? 40'000'000 : 10'000'000,
      compact_average<float>);
  add("materials/cell_average_small/trowel", 10'000, compact_average<double>);
  add("materials/cell_average_small/full", 10'000, full_average);
});
}  // namespace
}  // namespace trowel::bench
