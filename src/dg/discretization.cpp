#include <dg/discretization_kernels.hpp>
#include <dg/overlap.hpp>
#include <trowel/core/memory.hpp>
#include <trowel/dg/adaptation.hpp>
#include <trowel/dg/basic_discretization.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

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

// Fresh memory costs more than the rest of an adaptation. So arrays then get some room, and serve while they
// fit.
std::size_t with_room(std::size_t size) { return size + size / 8; }
bool still_fits(std::size_t capacity, std::size_t size) {
  return size <= capacity && capacity <= size + size / 3;
}

/// The sums of the columns of a table, in an order that no thread count changes.
std::vector<double> column_sums(std::vector<double> const& table, std::size_t columns) {
  std::vector<long double> sums(columns);
  for (std::size_t i = 0; i < table.size(); ++i) sums[i % columns] += table[i];
  return {sums.begin(), sums.end()};
}
}  // namespace

UnphysicalState::UnphysicalState(double time, int element)
    : Error(
          fmt::format("trowel::dg: the state is no longer physical at time {} in element {}", time, element)),
      time_(time),
      element_(element) {}

BasicDiscretization::Mesh BasicDiscretization::make_mesh(
    Queue const& queue, Tree const& tree, Scheme const& scheme,
    std::shared_ptr<detail::EquationKernels const> kernels, Mesh const* previous) {
  auto const traits = kernels->traits();
  if (traits.dimension != tree.dimension()) {
    throw InvalidArgument(fmt::format("trowel::dg::Discretization: got equations in {}D for a tree in {}D",
                                      traits.dimension, tree.dimension()));
  }
  Mesh mesh{tree, {queue, scheme, tree.element_count(), std::move(kernels)}, {queue, tree, scheme.degree}};
  auto const provide = [&](Span<double> Mesh::*array, char const* label, std::size_t size) {
    mesh.*array = previous == nullptr ? allocate<double>(queue, label, size)
                  : still_fits((previous->*array).extent(0), size)
                      ? previous->*array
                      : allocate<double>(queue, label, with_room(size));
  };
  std::size_t const face_size =
      static_cast<std::size_t>(node_count(tree.dimension() - 1, scheme.degree)) * traits.variables;
  provide(&Mesh::element_values, "trowel::dg::element_values", tree.element_count());
  provide(&Mesh::alpha, "trowel::dg::alpha", tree.element_count());
  provide(&Mesh::boundary_states, "trowel::dg::boundary_states", face_size * tree.boundary_count());
  provide(&Mesh::large_faces, "trowel::dg::large_faces", face_size * tree.mortar_count());
  provide(&Mesh::small_faces, "trowel::dg::small_faces",
          face_size * tree.mortar_count() * small_face_count(tree.dimension()));
  return mesh;
}

BasicDiscretization::BasicDiscretization(Queue const& queue, Tree const& tree, Scheme const& scheme,
                                         std::shared_ptr<detail::EquationKernels const> kernels)
    : mesh_(make_mesh(queue, tree, scheme, std::move(kernels), nullptr)),
      increment_(make_state(queue, "trowel::dg::increment")),
      fault_(to_device(queue, "trowel::dg::fault", std::vector<detail::Fault>(1))) {}

detail::Grid BasicDiscretization::grid() const {
  return {tree(), mesh_.volume.operators_.data(), scheme().degree + 1,
          node_count(tree().dimension(), scheme().degree)};
}

State BasicDiscretization::make_state(Queue const& queue, std::string const& label) const {
  return allocate_view<State>(queue, label, tree().element_count(), grid().nodes, variables());
}

Span<Real3> BasicDiscretization::node_positions(Queue const& queue) const {
  auto const positions = allocate<Real3>(queue, "trowel::dg::node_positions", grid().node_total());
  detail::launch(queue, grid().node_total(), detail::NodePositionsKernel{grid(), positions});
  return positions;
}

unsigned BasicDiscretization::side_bit(int side) const {
  if (side < 0 || side >= 2 * tree().dimension() || tree().domain().periodic[axis_of(side)]) {
    throw InvalidArgument(
        fmt::format("trowel::dg::set_boundary: got side {}, need one in [0, {}) that is not periodic", side,
                    2 * tree().dimension()));
  }
  return 1U << side;
}

void BasicDiscretization::add_boundary(unsigned sides, BoundaryLaunch launch) {
  boundaries_.push_back({sides, std::move(launch)});
  std::for_each(boundaries_.begin(), boundaries_.end() - 1,
                [&](Boundary& earlier) { earlier.sides &= ~sides; });
  auto const is_replaced = [](Boundary const& boundary) { return boundary.sides == 0; };
  boundaries_.erase(std::remove_if(boundaries_.begin(), boundaries_.end(), is_replaced), boundaries_.end());
}

void BasicDiscretization::check_boundaries() const {
  unsigned covered = 0;
  for (Boundary const& boundary : boundaries_) covered |= boundary.sides;
  for (int side = 0; side < 2 * tree().dimension(); ++side) {
    if (!tree().domain().periodic[axis_of(side)] && (covered >> side & 1) == 0) {
      throw InvalidArgument(fmt::format(
          "trowel::dg: side {} of the domain is not periodic, and set_boundary gave it no condition", side));
    }
  }
}

detail::FaultRecorder BasicDiscretization::next_recorder(double time) {
  return {fault_.data(), evaluations_++ * Tree::max_elements, time};
}

Span<double const> BasicDiscretization::blending(Queue const& queue, ConstState u) {
  std::pair const elements(0, tree().element_count());
  Span<double> const raw(mesh_.element_values, elements), alpha(mesh_.alpha, elements);
  mesh_.volume.blending(queue, u, scheme().indicator.smooth ? raw : alpha);
  if (scheme().indicator.smooth) smooth_blending(queue, tree(), raw, alpha);
  return alpha;
}

void BasicDiscretization::evaluate(Queue const& queue, double time, ConstState const& u, double keep,
                                   double scale, double* result) {
  detail::Region const region("trowel::dg::rhs");
  detail::EquationKernels const& kernels = *mesh_.volume.kernels_;
  detail::Grid const nodes = grid();
  if (scheme().volume_integral == VolumeIntegral::shock_capturing) blending(queue, u);
  for (auto const& [sides, launch] : boundaries_)
    launch(queue, nodes, sides, time, u.data(), mesh_.boundary_states.data());
  if (int const mortars = tree().mortar_count(); mortars > 0) {
    int const face_nodes = nodes.nodes / nodes.n;
    MortarValues const small(mesh_.small_faces.data(), mortars, small_face_count(tree().dimension()),
                             face_nodes, variables());
    mesh_.mortars.prolong(queue, u, small);
    kernels.mortar_flux(queue, {scheme().surface_flux, nodes.n, mortars, tree().mortars().data(), u.data(),
                                small.data(), small.data()});
    mesh_.mortars.project(queue, small,
                          FaceValues(mesh_.large_faces.data(), mortars, face_nodes, variables()));
  }

  detail::ElementArguments in = mesh_.volume.arguments(u.data(), mesh_.alpha.data(), result);
  in.keep = keep;
  in.scale = -2 * scale / tree().domain().edge;
  in.keys = detail::TreeAccess::keys(tree()).data();
  in.neighbors = tree().neighbors().data();
  in.boundary_states = mesh_.boundary_states.data();
  in.small_fluxes = mesh_.small_faces.data();
  in.large_fluxes = mesh_.large_faces.data();
  in.record_fault = next_recorder(time);
  kernels.elements(queue, mesh_.volume.element_crew_, in);
  if (source_) source_(queue, nodes, time, scale, u.data(), result);
}

void BasicDiscretization::rhs(Queue const& queue, double time, ConstState u, State du) {
  check_state("rhs", u);
  check_state("rhs", du);
  check_boundaries();
  if (detail::views_overlap(u, du)) {
    throw InvalidArgument(fmt::format("trowel::dg::rhs: '{}' and '{}' overlap", u.label(), du.label()));
  }
  evaluate(queue, time, u, 0, 1, du.data());
}

void BasicDiscretization::step(Queue const& queue, double time, double dt, State u) {
  check_state("step", u);
  check_boundaries();
  if (!std::isfinite(time + dt)) {
    throw InvalidArgument(
        fmt::format("trowel::dg::step: got time {} and dt {}, need finite values", time, dt));
  }
  if (increment_.size() == 0) increment_ = make_state(queue, "trowel::dg::increment");
  for (Stage const& stage : stages) {
    evaluate(queue, time + stage.offset * dt, u, stage.keep, dt, increment_.data());
    detail::launch(queue, static_cast<std::int64_t>(u.size()),
                   detail::AdvanceKernel{stage.weight, increment_.data(), u.data()});
  }
}

void BasicDiscretization::report_fault(Queue const& queue) {
  detail::Fault const fault = to_host(queue, fault_).front(), none;
  evaluations_ = 0;
  if (fault.place == detail::Fault::none) return;
  // Cleared, so that a caller can go back to an earlier state and try a smaller step.
  detail::copy_bytes_to_device(queue, &none, fault_.data(), sizeof(none));
  queue.fence("trowel::dg::clear_fault");
  throw UnphysicalState(fault.time, static_cast<int>(fault.place % Tree::max_elements));
}

void BasicDiscretization::check(Queue const& queue, double time, ConstState u) {
  check_state("check", u);
  mesh_.volume.kernels_->crossing_rates(queue, grid(), u.data(), next_recorder(time),
                                        mesh_.element_values.data());
  report_fault(queue);
}

double BasicDiscretization::stable_step(Queue const& queue, double time, ConstState u, double cfl) {
  if (!(cfl > 0))
    throw InvalidArgument(fmt::format("trowel::dg::stable_step: got cfl {}, need a positive value", cfl));
  check(queue, time, u);
  double rate = 0;
  detail::launch_reduce(queue, tree().element_count(), detail::LargestRateKernel{mesh_.element_values.data()},
                        Kokkos::Max<double>(rate));
  return rate > 0 ? cfl / (scheme().degree + 1) / rate : std::numeric_limits<double>::infinity();
}

Integrals BasicDiscretization::integrals(Queue const& queue, ConstState u) const {
  check_state("integrals", u);
  auto const parts = allocate<double>(queue, "trowel::dg::integrals", u.extent(0) * u.extent(2));
  detail::launch(queue, parts.extent(0),
                 detail::IntegralsKernel{grid(), variables(), u.data(), parts.data()});
  Integrals result{column_sums(to_host(queue, parts), variables()), {}};
  if (mesh_.volume.kernels_->traits().has_entropy) {
    mesh_.volume.kernels_->entropies(queue, grid(), u.data(), parts.data());
    result.entropy = column_sums(to_host(queue, Span<double>(parts.data(), u.extent(0))), 1).front();
  }
  return result;
}

ErrorNorms BasicDiscretization::sum_errors(Queue const& queue, Span<double const> errors) const {
  std::size_t const count = variables();
  auto const table = to_host(queue, errors);
  auto const sums = column_sums(table, 2 * count);
  ErrorNorms norms;
  for (std::size_t v = 0; v < count; ++v) {
    norms.l2.push_back(std::sqrt(sums[v] / std::pow(tree().domain().edge, tree().dimension())));
    // A maximum passes over a NaN, but the sum keeps it.
    double largest = std::isnan(sums[v]) ? sums[v] : 0;
    for (std::size_t i = count + v; i < table.size(); i += 2 * count) largest = std::max(largest, table[i]);
    norms.linf.push_back(largest);
  }
  return norms;
}

void BasicDiscretization::adapt(Queue const& queue, Span<Mark const> marks, State& u) {
  detail::Region const region("trowel::dg::adapt");
  check_state("adapt", u);
  report_fault(queue);
  Mesh mesh = make_mesh(queue, tree().adapted(queue, marks), scheme(), mesh_.volume.kernels_, &mesh_);
  std::size_t const elements = mesh.tree.element_count();
  auto const reuse = [&](State const& old) {
    if (still_fits(old.extent(0), elements)) return old;
    return allocate_view<State>(queue, "trowel::dg::state", with_room(elements), u.extent(1), u.extent(2));
  };
  // Between steps the increment holds nothing, so it and the old state can trade places. If it does not fit,
  // it goes first, to keep the peak low; should an allocation then fail, step() makes another.
  if (!still_fits(increment_.extent(0), elements)) increment_ = {};
  bool const is_last_holder = u.data() == given_out_.data() && u.use_count() == 2;
  State const storage = reuse(increment_), increment = reuse(is_last_holder ? given_out_ : State());
  State const adapted(storage, std::pair<std::size_t, std::size_t>(0, elements), Kokkos::ALL, Kokkos::ALL);
  transfer(queue, tree(), mesh.tree, scheme().degree, u, adapted);

  mesh_ = std::move(mesh);
  given_out_ = storage;
  increment_ = increment;
  u = adapted;
}
}  // namespace trowel::dg
