// The right-hand side of a discretisation, and its time step.
#include <dg/border.hpp>
#include <dg/discretization_kernels.hpp>
#include <dg/view_checks.hpp>
#include <trowel/dg/discretization_base.hpp>

#include <fmt/format.h>

#include <cmath>

namespace trowel::dg {
namespace {
/// increment = keep * increment + dt * rhs(u, time + offset * dt), then u += weight * increment.
struct Stage {
  double keep, weight, offset;
};

/// Carpenter and Kennedy (1994), "Fourth-order 2N-storage Runge-Kutta schemes".
constexpr Stage stages[] = {
    {0, 1432997174477.0 / 9575080441755, 0},
    {-567301805773.0 / 1357537059087, 5161836677717.0 / 13612068292357, 1432997174477.0 / 9575080441755},
    {-2404267990393.0 / 2016746695238, 1720146321549.0 / 2090206949498, 2526269341429.0 / 6820363962896},
    {-3550918686646.0 / 2091501179385, 3134564353537.0 / 4481467310338, 2006345519317.0 / 3224310063776},
    {-1275806237668.0 / 842570457699, 2277821191437.0 / 14882151754819, 2802321613138.0 / 2924317926251}};
}  // namespace

/// With smoothing, the result has room for the ghosts' factors. Without, it is the final one.
Span<double> DiscretizationBase::raw_blending(Queue const& queue, ConstState const& u) {
  int const elements = tree().element_count(), known = elements + tree().ghosts().extent_int(0);
  Span<double> const& storage = scheme().indicator.smooth ? mesh_.element_values : mesh_.alpha;
  mesh_.volume.blending(queue, u, Span<double>(storage.data(), elements));
  return Span<double>(storage.data(), scheme().indicator.smooth ? known : elements);
}

void DiscretizationBase::smooth(Queue const& queue, Span<double const> const& raw, int known) {
  detail::launch(queue, tree().element_count(),
                 detail::SmoothBlendingKernel{tree(), known, raw.data(), mesh_.alpha.data()});
}

Span<double const> DiscretizationBase::blending(Queue const& queue, ConstState u) {
  check_state("Discretization::blending", u);
  Span<double> const raw = raw_blending(queue, u);
  if (scheme().indicator.smooth) {
    if (mesh_.border) mesh_.border->begin_elements(queue, raw).end();
    smooth(queue, raw, raw.extent_int(0));
  }
  return Span<double>(mesh_.alpha, std::pair(0, tree().element_count()));
}

void DiscretizationBase::keep_physical(Queue const& queue, int dimension, int pieces, int blocks,
                                       double* values, int const* first_pieces) const {
  if (!scheme().keep_physical) return;
  mesh_.volume.kernels_->keep_physical(
      queue, {mesh_.volume.operators_.data(), scheme().degree + 1, node_count(dimension, scheme().degree),
              pieces, blocks, values, first_pieces});
}

/// The fluxes on both sides of the tree's mortars from `first` on, which `mortars` describe.
void DiscretizationBase::evaluate_mortars(Queue const& queue, detail::FaceStates const& states,
                                          Mortar const* mortars, int first, int count) {
  if (count == 0) return;
  int const face_nodes = node_count(tree().dimension() - 1, scheme().degree),
            small_faces = small_face_count(tree().dimension());
  std::int64_t const skipped = std::int64_t{first} * face_nodes * variables();
  MortarValues const small(mesh_.small_faces.data() + skipped * small_faces, count, small_faces, face_nodes,
                           variables());
  mesh_.mortars.launch_prolong(queue, states, mortars, small);
  keep_physical(queue, tree().dimension() - 1, small_faces, count, small.data());
  mesh_.volume.kernels_->mortar_flux(queue, {scheme().surface_flux, scheme().degree + 1, count, mortars,
                                             states, small.data(), small.data()});
  mesh_.mortars.launch_project(queue, small, mesh_.large_faces.data() + skipped);
}

void DiscretizationBase::evaluate(Queue const& queue, double time, ConstState const& u, double keep,
                                  double scale, double* result) {
  detail::Region const region("trowel::dg::rhs");
  detail::Border* const border = mesh_.border.get();
  detail::Grid const nodes = grid();
  int const elements = tree().element_count(), inner_mortars = detail::TreeAccess::inner_mortar_count(tree());
  bool const blends = scheme().volume_integral == VolumeIntegral::shock_capturing,
             smooths = blends && scheme().indicator.smooth;
  double* const received = mesh_.boundary_states.data() +
                           std::int64_t{tree().boundary_count()} * (nodes.nodes / nodes.n) * variables();
  detail::FaceStates const states{u.data(), received, elements};

  detail::ElementArguments in = mesh_.volume.arguments(u.data(), mesh_.alpha.data(), result);
  in.keep = keep;
  in.scale = -2 * scale / tree().domain().edge;
  in.keys = detail::TreeAccess::leaves(tree()).keys.data();
  in.neighbors = border ? border->neighbors() : tree().neighbors().data();
  in.boundary_states = mesh_.boundary_states.data();
  in.small_fluxes = mesh_.small_faces.data();
  in.large_fluxes = mesh_.large_faces.data();
  in.record_fault = next_recorder(time);
  detail::Crew const& crew = mesh_.volume.element_crew_;

  // All that needs nothing from other ranks is done while the messages travel.
  PendingScatter faces, factors;
  if (border) faces = border->begin_faces(queue, u.data(), received);
  Span<double> const raw = blends ? raw_blending(queue, u) : Span<double>();
  if (border && smooths) factors = border->begin_elements(queue, raw);
  if (smooths) smooth(queue, raw, elements);
  for (auto const& [sides, launch] : boundaries_)
    launch(queue, nodes, sides, time, u.data(), mesh_.boundary_states.data());
  evaluate_mortars(queue, states, tree().mortars().data(), 0, inner_mortars);
  mesh_.volume.kernels_->elements(queue, border ? crew.for_sets(border->inner_sets()) : crew, in);

  if (border) {
    faces.end();
    factors.end();
    if (smooths) smooth(queue, raw, raw.extent_int(0));
    evaluate_mortars(queue, states, border->shared_mortars().data(), inner_mortars,
                     border->shared_mortars().extent_int(0));
    mesh_.volume.kernels_->elements(queue, crew.for_sets(border->outer_sets()), in);
  }
  if (source_) source_(queue, nodes, time, scale, u.data(), result);
}

void DiscretizationBase::rhs(Queue const& queue, double time, ConstState u, State du) {
  check_state("Discretization::rhs", u);
  check_state("Discretization::rhs", du);
  check_boundaries();
  if (detail::views_overlap(u, du)) {
    throw InvalidArgument(
        fmt::format("trowel::dg::Discretization::rhs: '{}' and '{}' overlap", u.label(), du.label()));
  }
  evaluate(queue, time, u, 0, 1, du.data());
}

void DiscretizationBase::step(Queue const& queue, double time, double dt, State u) {
  check_state("Discretization::step", u);
  check_boundaries();
  if (!std::isfinite(time + dt)) {
    throw InvalidArgument(
        fmt::format("trowel::dg::Discretization::step: got time {} and dt {}, need finite values", time, dt));
  }
  if (increment_.extent(1) == 0) increment_ = make_state(queue, "trowel::dg::increment");
  for (Stage const& stage : stages) {
    evaluate(queue, time + stage.offset * dt, u, stage.keep, dt, increment_.data());
    detail::launch(queue, static_cast<std::int64_t>(u.size()),
                   detail::AdvanceKernel{stage.weight, increment_.data(), u.data()});
    keep_physical(queue, tree().dimension(), 1, tree().element_count(), u.data());
  }
}
}  // namespace trowel::dg
