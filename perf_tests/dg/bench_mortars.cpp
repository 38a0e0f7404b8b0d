#include <dg/sample_tree.hpp>
#include <harness/harness.hpp>
#include <reference/dg_equations.hpp>
#include <reference/dg_mortar.hpp>

namespace trowel::bench {
/// Turns random numbers near 1 into a gas whose pressure stays positive when it is interpolated.
struct MakeGasKernel {
  static constexpr char const* label = "trowel::bench::make_gas";
  double* u;

  KOKKOS_FUNCTION void operator()(std::int64_t node) const {
    u[5 * node] += 1;
    u[5 * node + 4] += 8;
  }
};

namespace {
/// The values of one element or mortar.
template <class View>
std::vector<double> row_on_host(Queue const& queue, View const& view, std::size_t row) {
  return to_host(queue, Span<double const>(view.data() + row * view.stride(0), view.stride(0)));
}

/// Bytes: each value of a large face read once, and each of the small faces written once. The rest of the
/// cache lines that a strided face lies in does not count, nor does the list of mortars.
Job prolong_job(Queue const& queue, dg::MortarPlan const& plan, int elements, int variables) {
  int const dimension = plan.dimension(), degree = plan.degree();
  auto const u = allocate_view<dg::State>(queue, "trowel::bench::u", elements,
                                          dg::node_count(dimension, degree), variables);
  auto const traces = plan.make_values(queue, "trowel::bench::traces", variables);
  timing::randomize(queue, u.data(), u.size(), 1);
  auto const call = [=] { plan.prolong(queue, u, traces); };
  call();

  auto const mortars = to_host(queue, plan.mortars());
  reference::dg::MortarOperators const operators(dimension, degree, variables);
  for (std::size_t sample = 0; sample <= 100; ++sample) {
    std::size_t const m = (mortars.size() - 1) * sample / 100;
    auto const expected = operators.prolong(row_on_host(queue, u, mortars[m].large).data(), mortars[m].face);
    require_error_within(reference::relative_error(row_on_host(queue, traces, m), expected), 1e-14);
  }
  double const written = sizeof(double) * traces.size();
  return {call, written + written / dg::small_face_count(dimension), 1.0 * mortars.size()};
}

/// The size is the level of a tree in which 30% of the elements are split.
template <int Dimension, int Degree, int Variables>
Job prolong_on_tree(Queue const& queue, std::int64_t level) {
  dg::Tree const tree = speckled_tree(queue, Dimension, static_cast<int>(level), 0.3);
  return prolong_job(queue, {queue, tree, Degree}, tree.element_count(), Variables);
}

/// The worst case for reading: no two mortars share a large element. The size is their number.
Job prolong_isolated(Queue const& queue, std::int64_t size) {
  int const count = static_cast<int>(size);
  std::vector<dg::Mortar> mortars(count);
  for (int m = 0; m < count; ++m)
    mortars[m] = {m, m % 6, {(m + 1) % count, (m + 2) % count, (m + 3) % count, (m + 4) % count}};
  return prolong_job(queue, {queue, 3, 3, count, to_device(queue, "trowel::bench::mortars", mortars)}, count,
                     5);
}

/// Bytes: the traces and the small elements' faces read once, and the fluxes written once. The size is the
/// level of a tree in which 10% of the elements are split.
Job mortar_flux(Queue const& queue, std::int64_t level) {
  dg::Tree const tree = speckled_tree(queue, 3, static_cast<int>(level), 0.1);
  dg::MortarPlan const plan(queue, tree, 3);
  auto const u = allocate_view<dg::State>(queue, "trowel::bench::u", tree.element_count(), 64, 5);
  auto const traces = plan.make_values(queue, "trowel::bench::traces", 5);
  auto const fluxes = plan.make_values(queue, "trowel::bench::fluxes", 5);
  timing::randomize(queue, u.data(), u.size(), 1);
  detail::launch(queue, u.size() / 5, MakeGasKernel{u.data()});
  plan.prolong(queue, u, traces);
  auto const call = [=] { plan.flux(queue, dg::Euler<3>{}, dg::Flux::ranocha, u, traces, fluxes); };
  call();

  auto const mortars = to_host(queue, plan.mortars());
  for (std::size_t m = 0; m < mortars.size(); m += mortars.size() / 50) {
    int const face = mortars[m].face;
    auto const large = row_on_host(queue, traces, m);
    std::vector<double> expected;
    for (int s = 0; s < 4; ++s) {
      auto const small = row_on_host(queue, u, mortars[m].small[s]);
      for (int node = 0; node < 16; ++node) {
        std::array<double, 5> sides[2];
        std::copy_n(&large[(s * 16 + node) * 5], 5, sides[1 - face % 2].begin());
        std::copy_n(&small[reference::dg::element_node(3, face ^ 1, node) * 5], 5, sides[face % 2].begin());
        auto const f =
            reference::dg::Euler<3>{}.split_flux(reference::dg::Flux::ranocha, sides[0], sides[1], face / 2);
        expected.insert(expected.end(), f.begin(), f.end());
      }
    }
    require_error_within(reference::relative_error(row_on_host(queue, fluxes, m), expected), 1e-13);
  }
  return {call, 3.0 * sizeof(double) * traces.size(), 1.0 * mortars.size()};
}

Registration const mortar_benchmarks([] {
  add("dg/mortar_flux/trowel", 6, mortar_flux);
  add("dg/prolong_mortars/trowel", 6, prolong_on_tree<3, 3, 5>);
  add("dg/prolong_mortars_isolated/trowel", 330'000, prolong_isolated);
  add("dg/prolong_mortars_degree7/trowel", 5, prolong_on_tree<3, 7, 9>);
  add("dg/prolong_mortars_2d/trowel", 10, prolong_on_tree<2, 7, 5>);
});
}  // namespace
}  // namespace trowel::bench
