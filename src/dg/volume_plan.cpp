#include <dg/discretization_kernels.hpp>
#include <dg/view_checks.hpp>
#include <trowel/basis/gauss.hpp>
#include <trowel/basis/lagrange.hpp>
#include <trowel/core/memory.hpp>
#include <trowel/dg/volume_plan.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace trowel::dg::detail {
void check_gamma(double gamma) {
  if (!(gamma > 1) || !std::isfinite(gamma)) {
    throw InvalidArgument(fmt::format("trowel::dg::Euler: got gamma {}, need a finite value above 1", gamma));
  }
}

void check_velocity(Real3 const& velocity, int dimension) {
  for (int axis = 0; axis < dimension; ++axis) {
    if (std::isfinite(velocity[axis])) continue;
    throw InvalidArgument(fmt::format(
        "trowel::dg::Advection: got the velocity {} along axis {}, need a finite one", velocity[axis], axis));
  }
}

void check_flux(char const* role, Flux flux, unsigned fluxes) {
  auto const index = static_cast<std::size_t>(flux);
  if (index < flux_names.size() && is_among(flux, fluxes)) return;
  std::string valid;
  for (std::size_t i = 0; i < flux_names.size(); ++i) {
    if (is_among(static_cast<Flux>(i), fluxes))
      valid += fmt::format("{}{}", valid.empty() ? "" : ", ", flux_names[i]);
  }
  throw InvalidArgument(fmt::format("trowel::dg: {} cannot be the {} of these equations; valid: {}",
                                    index < flux_names.size() ? flux_names[index] : std::to_string(index),
                                    role, valid));
}

}  // namespace trowel::dg::detail

namespace trowel::dg {
namespace {
void check_scheme(Scheme const& scheme, unsigned fluxes) {
  if (scheme.degree < 1 || scheme.degree > Scheme::max_degree) {
    throw InvalidArgument(
        fmt::format("trowel::dg::Scheme: got degree {}, need 1 to {}", scheme.degree, Scheme::max_degree));
  }
  Indicator const& indicator = scheme.indicator;
  if (!(0 <= indicator.alpha_min && indicator.alpha_min <= 1 && 0 <= indicator.alpha_max &&
        indicator.alpha_max <= 1)) {
    throw InvalidArgument(
        fmt::format("trowel::dg::Scheme: got alpha_min {} and alpha_max {}, need both in [0, 1]",
                    indicator.alpha_min, indicator.alpha_max));
  }
  detail::check_flux("surface flux", scheme.surface_flux, fluxes);
  if (scheme.volume_integral != VolumeIntegral::weak_form) {
    detail::check_flux("volume flux", scheme.volume_flux, fluxes & detail::symmetric_fluxes);
  }
  if (scheme.volume_integral == VolumeIntegral::shock_capturing) {
    detail::check_flux("subcell flux", scheme.subcell_flux, fluxes);
  }
}

detail::LineOperators line_operators(Scheme const& scheme) {
  int const n = scheme.degree + 1;
  auto const rule = basis::gauss_lobatto(n), fine = basis::gauss_lobatto(2 * n - 1);
  auto const derivative = basis::derivative_matrix(rule.points);
  auto const to_modes = basis::inverse(basis::legendre_vandermonde(rule.points));
  auto const to_fine = basis::interpolation_matrix(rule.points, fine.points);

  detail::LineOperators operators{};
  std::copy(fine.points.begin(), fine.points.end(), operators.fine_nodes);
  std::copy(fine.weights.begin(), fine.weights.end(), operators.fine_weights);
  for (int j = 0; j < n; ++j) {
    operators.nodes[j] = rule.points[j];
    operators.weights[j] = rule.weights[j];
    operators.inverse_weights[j] = 1 / rule.weights[j];
    for (int i = 0; i < n; ++i) {
      operators.volume[i][j] = scheme.volume_integral == VolumeIntegral::weak_form
                                   ? -rule.weights[j] / rule.weights[i] * derivative(j, i)
                                   : 2 * derivative(i, j);
      operators.to_modes[i][j] = to_modes(i, j);
    }
    for (int i = 0; i < to_fine.rows(); ++i) operators.to_fine[i][j] = to_fine(i, j);
  }
  return operators;
}

/// A gap after rows of even length spreads the lines of every direction over a GPU's banks.
detail::NodeSlots slots_for(int n) { return {n, detail::on_gpu ? n | 1 : n}; }

std::size_t workspace_bytes(detail::Crew const& crew) {
  return crew.team_bytes() > detail::max_scratch_bytes ? crew.teams * crew.workspace_step : 0;
}

/// For groups that each need `values` values in each lane.
detail::Crew plan_crew(Queue const& queue, std::int64_t first, int elements, int lanes, int lines,
                       int values) {
  detail::Crew crew;
  crew.element_count = elements;
  crew.group_bytes = sizeof(double) * lanes * values;
  int const fitting =
      static_cast<int>((detail::max_scratch_bytes - detail::Crew::alignment) / crew.group_bytes);
  if (detail::on_gpu) {
    constexpr int team_threads = 64;
    crew.workers = lines;
    crew.groups = std::max(1, std::min(team_threads / lines, fitting));
  }
  // A CPU fetches ahead to the end of a page, so teams that shared one would take lines from each other.
  constexpr std::size_t page = 4096;
  crew.workspace_step = crew.team_bytes() + (detail::on_gpu ? 0 : page);
  crew.shift = elements > 0 ? static_cast<int>(first % lanes) : 0;
  crew.set_size = crew.groups * lanes;
  int const sets = detail::ceil_div(crew.shift + elements, crew.set_size),
            threads = queue.space().concurrency();
  // Each team needs its own part of the workspace, so they are few enough to keep it small beside the state.
  int const most_teams = !detail::on_gpu ? threads : fitting > 0 ? sets : std::min(sets / 4, threads / 256);
  crew.deal(sets, most_teams);
  return crew;
}
}  // namespace

VolumePlan::VolumePlan(Queue const& queue, Scheme const& scheme, std::int64_t first_element,
                       int element_count, std::shared_ptr<detail::EquationKernels const> kernels)
    : scheme_(scheme), kernels_(std::move(kernels)) {
  auto const traits = kernels_->traits();
  check_scheme(scheme, traits.fluxes);
  if (element_count < 0 || element_count > Tree::max_elements) {
    throw InvalidArgument(fmt::format("trowel::dg::VolumePlan: got {} elements, need 0 to {}", element_count,
                                      Tree::max_elements));
  }
  operators_ = to_device(queue, "trowel::dg::operators", std::vector{line_operators(scheme)});

  auto const slots = slots_for(scheme.degree + 1);
  int const lines = slots.lines(traits.dimension), count = slots.count(traits.dimension);
  element_crew_ =
      plan_crew(queue, first_element, element_count, traits.lanes, lines, count * traits.record_size);
  indicator_crew_ = plan_crew(queue, first_element, element_count, traits.lanes, lines, count + 3 * lines);
  workspace_ = allocate<char>(queue, "trowel::dg::workspace",
                              std::max(workspace_bytes(element_crew_), workspace_bytes(indicator_crew_)));
  if (!detail::on_gpu) claims_ = allocate<detail::Claims>(queue, "trowel::dg::claims", element_crew_.teams);
  for (detail::Crew* crew : {&element_crew_, &indicator_crew_}) {
    crew->claims = claims_.data();
    if (workspace_bytes(*crew) > 0) crew->workspace = workspace_.data();
  }
}

detail::EquationKernels const& VolumePlan::checked_kernels() const {
  if (!kernels_) throw InvalidArgument("trowel::dg: the Discretization or VolumePlan has been moved from");
  return *kernels_;
}

void VolumePlan::check_state(char const* call, ConstState const& u) const {
  auto const traits = checked_kernels().traits();
  std::size_t const elements = element_crew_.element_count,
                    nodes = node_count(traits.dimension, scheme_.degree);
  if (u.extent(0) != elements || u.extent(1) != nodes ||
      u.extent(2) != static_cast<std::size_t>(traits.variables)) {
    throw InvalidArgument(fmt::format("trowel::dg::{}: '{}' is {} x {} x {}, need {} x {} x {}", call,
                                      u.label(), u.extent(0), u.extent(1), u.extent(2), elements, nodes,
                                      traits.variables));
  }
  detail::check_unpadded(call, u);
}

void VolumePlan::check_factors(char const* call, Span<double const> const& alpha) const {
  if (alpha.extent(0) != static_cast<std::size_t>(element_crew_.element_count)) {
    throw InvalidArgument(fmt::format("trowel::dg::{}: '{}' has {} blending factors for {} elements", call,
                                      alpha.label(), alpha.extent(0), element_crew_.element_count));
  }
}

detail::ElementArguments VolumePlan::arguments(double const* u, double const* alpha, double* result) const {
  bool const blends = scheme_.volume_integral == VolumeIntegral::shock_capturing;
  return {scheme_, slots_for(scheme_.degree + 1), operators_.data(), u, blends ? alpha : nullptr, result};
}

void VolumePlan::blending(Queue const& queue, ConstState u, Span<double> alpha) {
  check_state("VolumePlan::blending", u);
  check_factors("VolumePlan::blending", alpha);
  int const n = scheme_.degree + 1;
  double const threshold = 0.5 * std::pow(10, -1.8 * std::pow(n, 0.25));
  kernels_->indicator(
      queue, indicator_crew_,
      {scheme_.indicator, threshold, slots_for(n), operators_.data(), u.data(), alpha.data()});
}

void VolumePlan::integrate(Queue const& queue, ConstState u, Span<double const> alpha, State r) {
  check_state("VolumePlan::integrate", u);
  check_state("VolumePlan::integrate", r);
  if (r.data() != u.data() && detail::views_overlap(u, r)) {
    throw InvalidArgument(fmt::format("trowel::dg::VolumePlan::integrate: '{}' and '{}' overlap in part",
                                      u.label(), r.label()));
  }
  if (scheme_.volume_integral == VolumeIntegral::shock_capturing)
    check_factors("VolumePlan::integrate", alpha);
  kernels_->elements(queue, element_crew_, arguments(u.data(), alpha.data(), r.data()));
}

void smooth_blending(Queue const& queue, Tree const& tree, Span<double const> alpha, Span<double> smoothed) {
  int const elements = tree.element_count(), known = elements + tree.ghosts().extent_int(0);
  if (alpha.extent(0) != static_cast<std::size_t>(known) ||
      smoothed.extent(0) != static_cast<std::size_t>(elements) || detail::views_overlap(alpha, smoothed)) {
    throw InvalidArgument(fmt::format(
        "trowel::dg::smooth_blending: got '{}' of {} and '{}' of {}, need two distinct arrays of {} and {}",
        alpha.label(), alpha.extent(0), smoothed.label(), smoothed.extent(0), known, elements));
  }
  detail::launch(queue, elements, detail::SmoothBlendingKernel{tree, known, alpha.data(), smoothed.data()});
}
}  // namespace trowel::dg
