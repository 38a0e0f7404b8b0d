// What a discretisation tells the host: faults, the stable step, integrals and errors.
#include <dg/column_sums.hpp>
#include <dg/discretization_kernels.hpp>
#include <trowel/core/memory.hpp>
#include <trowel/dg/discretization_base.hpp>
#include <trowel/distributed/detail/collectives.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace trowel::dg {
UnphysicalState::UnphysicalState(double time, std::int64_t element)
    : Error(
          fmt::format("trowel::dg: the state is no longer physical at time {} in element {}", time, element)),
      time_(time),
      element_(element) {}

detail::FaultRecorder DiscretizationBase::next_recorder(double time) {
  return {fault_.data(), evaluations_++ * Tree::max_elements, time};
}

void DiscretizationBase::report_fault(Queue const& queue) {
  using detail::distributed::min;
  constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();
  Communicator const& ranks = tree().communicator();
  detail::Fault const fault = to_host(queue, fault_).front(), none;
  evaluations_ = 0;
  std::int64_t const evaluation = fault.place == detail::Fault::none
                                      ? never
                                      : static_cast<std::int64_t>(fault.place / Tree::max_elements);
  std::int64_t const first = min(ranks, evaluation);
  if (first == never) return;
  // Cleared, so that a caller can go back to an earlier state and try a smaller step.
  detail::copy_bytes_to_device(queue, &none, fault_.data(), sizeof(none));
  queue.fence("trowel::dg::clear_fault");
  std::int64_t const element = tree().first_element() + static_cast<int>(fault.place % Tree::max_elements);
  double const time = min(ranks, evaluation == first ? fault.time : std::numeric_limits<double>::infinity());
  throw UnphysicalState(time, min(ranks, evaluation == first ? element : never));
}

void DiscretizationBase::check(Queue const& queue, double time, ConstState u) {
  check_state("Discretization::check", u);
  mesh_.volume.kernels_->crossing_rates(queue, grid(), u.data(), next_recorder(time),
                                        mesh_.element_values.data());
  report_fault(queue);
}

double DiscretizationBase::stable_step(Queue const& queue, double time, ConstState u, double cfl) {
  if (!(cfl > 0))
    throw InvalidArgument(
        fmt::format("trowel::dg::Discretization::stable_step: got cfl {}, need a positive value", cfl));
  check(queue, time, u);
  double rate = 0;
  detail::launch_reduce(queue, tree().element_count(), detail::LargestRateKernel{mesh_.element_values.data()},
                        Kokkos::Max<double>(rate));
  rate = detail::distributed::max(tree().communicator(), rate);
  return rate > 0 ? cfl / (scheme().degree + 1) / rate : std::numeric_limits<double>::infinity();
}

Integrals DiscretizationBase::integrals(Queue const& queue, ConstState u) const {
  check_state("Discretization::integrals", u);
  auto const parts = allocate<double>(queue, "trowel::dg::integrals", u.extent(0) * u.extent(2));
  detail::launch(queue, parts.extent(0),
                 detail::IntegralsKernel{grid(), variables(), u.data(), parts.data()});
  Integrals result{detail::column_sums(tree().communicator(), to_host(queue, parts), variables()), {}};
  if (mesh_.volume.kernels_->traits().has_entropy) {
    mesh_.volume.kernels_->entropies(queue, grid(), u.data(), parts.data());
    result.entropy =
        detail::column_sums(tree().communicator(), to_host(queue, Span<double>(parts.data(), u.extent(0))), 1)
            .front();
  }
  return result;
}

ErrorNorms DiscretizationBase::sum_errors(Queue const& queue, Span<double const> errors) const {
  std::size_t const count = variables();
  auto const table = to_host(queue, errors);
  auto const sums = detail::column_sums(tree().communicator(), table, 2 * count);
  ErrorNorms norms{{}, std::vector<double>(count)};
  for (std::size_t v = 0; v < count; ++v) {
    for (std::size_t i = count + v; i < table.size(); i += 2 * count)
      norms.linf[v] = std::max(norms.linf[v], table[i]);
  }
  norms.linf = detail::distributed::max(tree().communicator(), norms.linf);
  for (std::size_t v = 0; v < count; ++v) {
    norms.l2.push_back(std::sqrt(sums[v] / std::pow(tree().domain().edge, tree().dimension())));
    // A maximum passes over a NaN, but the sum keeps it.
    if (std::isnan(sums[v])) norms.linf[v] = sums[v];
  }
  return norms;
}
}  // namespace trowel::dg
