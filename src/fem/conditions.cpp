// What is added to an assembler after it is made: boundary conditions, fields and parameters.
#include <fem/detail/dirichlet.hpp>
#include <fem/detail/gather.hpp>
#include <trowel/mesh/geometry.hpp>

#include <fmt/core.h>

#include <cmath>

namespace trowel::fem {
namespace detail {
/// Sets the result at each fixed unknown to a sum of the parts that are switched on.
struct FixedEntriesKernel {
  static constexpr char const* label = "trowel::fem::fixed_entries";
  int const* fixed;
  double const* values;
  double* result;
  double const* source = nullptr;
  double value_factor = 0, constant = 0;
  bool keeps = false;

  KOKKOS_FUNCTION void operator()(std::int64_t k) const {
    int const i = fixed[k];
    result[i] = (keeps ? result[i] : 0) + (source ? source[i] : 0) + value_factor * values[k] + constant;
  }
};

struct FixedRowsKernel {
  static constexpr char const* label = "trowel::fem::fixed_rows";
  static constexpr int lanes = on_gpu ? 8 : 1;
  int const* fixed;
  std::int64_t const* offsets;
  int const* columns;
  double* values;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    int const row = fixed[index / lanes];
    for (auto k = offsets[row] + index % lanes; k < offsets[row + 1]; k += lanes)
      values[k] = columns[k] == row ? 1 : 0;
  }
};

void fix_unknowns(Queue const& queue, AssemblerState& state, std::map<int, double> dirichlet) {
  std::vector<int> fixed;
  std::vector<double> values;
  std::vector<unsigned char> is_fixed(state.space.size());
  for (auto const& [unknown, value] : dirichlet) {
    fixed.push_back(unknown);
    values.push_back(value);
    is_fixed[unknown] = 1;
  }
  auto const new_fixed = to_device(queue, "trowel::fem::fixed", fixed);
  auto const new_values = to_device(queue, "trowel::fem::fixed_values", values);
  state.is_fixed = to_device(queue, "trowel::fem::is_fixed", is_fixed);
  state.fixed = new_fixed;
  state.fixed_values = new_values;
  state.dirichlet = std::move(dirichlet);
}

void finish_fixed_rows(Queue const& queue, AssemblerState const& state, Call const& call) {
  std::size_t const count = state.fixed.extent(0);
  FixedEntriesKernel kernel{state.fixed.data(), state.fixed_values.data(), call.result.data(),
                            call.direction.data()};
  switch (call.operation) {
    case Operation::residual:
      kernel.source = call.u.data();
      kernel.value_factor = -1;
      break;
    case Operation::transposed:
      launch(queue, state.unused.extent(0),
             FixedEntriesKernel{state.unused.data(), kernel.values, kernel.result});
      kernel.keeps = true;
      break;
    case Operation::diagonal:
      kernel.constant = 1;
      break;
    case Operation::product:
    case Operation::parameter:
      break;
    case Operation::matrix:
      return launch(queue, count * FixedRowsKernel::lanes,
                    FixedRowsKernel{state.fixed.data(), state.binding->offsets.data(),
                                    state.binding->key.columns, call.result.data()});
    case Operation::triplets:
      return set_to(queue, call.result.data() + call.result.extent(0) - count, count, 1);
    default:
      return;
  }
  launch(queue, count, kernel);
}

Restriction restrict_to(Queue const& queue, Block const& block, Element const& element,
                        Span<int const> const& nodes) {
  if (!block.is_facets()) return {queue, element, block.degree, nodes};
  std::vector<std::vector<int>> on_side(2 * element.corners().facets.size());
  for (int k = 0; k < static_cast<int>(on_side.size()); ++k) {
    on_side[k] = element.facet_nodes(k / 2, k % 2 == 1);
  }
  std::vector<int> const all = to_host(queue, nodes);
  std::size_t const stride = element.nodes().size();
  std::vector<int> picked;
  for (auto const& [cell, side, is_mirrored] : block.facets) {
    for (int i : on_side[2 * side + is_mirrored]) picked.push_back(all[cell * stride + i]);
  }
  return {queue, element.facet(), block.degree, to_device(queue, "trowel::fem::facet_nodes", picked)};
}

namespace {
Restriction restrict_space(Queue const& queue, Block const& block, SpaceBase const& space) {
  SpaceBlock const& cells = space.state().blocks[block.space_block];
  return restrict_to(queue, block, cells.element, cells.nodes);
}

void check_field(SpaceBase const& space, Span<double const> const& values) {
  if (values.extent(0) == static_cast<std::size_t>(space.size())) return;
  refuse_call(fmt::format("the auxiliary field '{}' has {} values, need {}", values.label(), values.extent(0),
                          space.size()));
}

void forget_plans(Queue const& queue, AssemblerState& state) {
  queue.fence("trowel::fem::forget_plans");
  for (auto& plans : state.plans) plans[0] = plans[1] = nullptr;
}
}  // namespace
}  // namespace detail

void AssemblerBase::set_dirichlet(Queue const& queue, Region const& region, int component,
                                  std::function<double(Real3 const&, int)> const& value) {
  int const components = space().components(), dimension = space().mesh().dimension();
  if (component < all_components || component >= components) {
    detail::refuse_call(fmt::format("got the component {}, outside [0, {})", component, components));
  }
  std::vector<int> const nodes = space().nodes_on(queue, region);
  std::vector<double> const coordinates = space().node_coordinates(queue);
  std::map<int, double> dirichlet = state_->dirichlet;
  for (int node : nodes) {
    Real3 x;
    for (int d = 0; d < dimension; ++d) x[d] = coordinates[std::size_t{1} * node * dimension + d];
    for (int c = 0; c < components; ++c) {
      if (component != all_components && c != component) continue;
      double const given = dirichlet[space().unknown(node, c)] = value(x, c);
      if (!std::isfinite(given))
        detail::refuse_call(fmt::format("the Dirichlet value at node {} is {}", node, given));
    }
  }
  detail::fix_unknowns(queue, *state_, std::move(dirichlet));
}

void AssemblerBase::set_dirichlet(Queue const& queue, Region const& region, int component, double value) {
  set_dirichlet(queue, region, component, [value](Real3 const&, int) { return value; });
}

Span<int const> AssemblerBase::fixed_unknowns() const { return state_->fixed; }

void AssemblerBase::apply_dirichlet(Queue const& queue, Span<double> const& u) const {
  if (u.extent(0) != static_cast<std::size_t>(space().size())) {
    detail::refuse_call(fmt::format("u '{}' has {} values, need {}", u.label(), u.extent(0), space().size()));
  }
  detail::launch(
      queue, state_->fixed.extent(0),
      detail::FixedEntriesKernel{state_->fixed.data(), state_->fixed_values.data(), u.data(), nullptr, 1});
}

void AssemblerBase::set_parameters(Queue const& queue, std::vector<double> const& values) {
  state_->parameters = to_device(queue, "trowel::fem::parameters", values);
}

int AssemblerBase::add_auxiliary(Queue const& queue, SpaceBase const& space,
                                 Span<double const> const& values) {
  if (&space.mesh().cells() != &state_->space.mesh().cells()) {
    detail::refuse_call(fmt::format("the auxiliary field '{}' is on another Mesh", values.label()));
  }
  detail::check_field(space, values);
  std::vector<detail::Block> blocks = state_->blocks;
  for (detail::Block& block : blocks) block.fields.push_back(detail::restrict_space(queue, block, space));
  detail::forget_plans(queue, *state_);
  state_->blocks = std::move(blocks);
  state_->auxiliaries.push_back({space, values});
  return static_cast<int>(state_->auxiliaries.size()) - 1;
}

void AssemblerBase::set_auxiliary(int field, Span<double const> const& values) {
  if (field < 0 || field >= static_cast<int>(state_->auxiliaries.size())) {
    detail::refuse_call(
        fmt::format("got the auxiliary field {}, outside [0, {})", field, state_->auxiliaries.size()));
  }
  detail::check_field(state_->auxiliaries[field].space, values);
  state_->auxiliaries[field].values = values;
}

void AssemblerBase::add_facets(Queue const& queue, Region const& region, std::shared_ptr<void const> function,
                               detail::Kernels::Launch launch) {
  Mesh const& mesh = space().mesh();
  std::vector<Facet> const facets = detail::facets_of(mesh, region);
  int const tag = region.is_whole_boundary ? 0 : detail::group_of(mesh, region).tag;
  std::vector<double> const measures = signed_cell_measures(mesh);
  std::vector<detail::Block> blocks = state_->blocks;
  auto facet = facets.begin();
  for (int b = 0; b < static_cast<int>(mesh.cells().size()); ++b) {
    detail::SpaceBlock const& whole = space().state().blocks[b];
    detail::Block block{b, 0, blocks[b].degree, {}, {}, {}};
    std::vector<int> cells, sides;
    for (; facet != facets.end() && facet->cell < whole.first_cell + whole.count; ++facet, ++block.count) {
      block.facets.push_back({facet->cell - whole.first_cell, facet->side, measures[facet->cell] < 0});
      cells.push_back(facet->cell);
      sides.push_back(facet->side);
    }
    if (block.count == 0) continue;
    block.launch = launch;
    block.function = function.get();
    block.cells = to_device(queue, "trowel::fem::facet_cells", cells);
    block.sides = to_device(queue, "trowel::fem::facet_sides", sides);
    block.groups = to_device(queue, "trowel::fem::facet_groups", std::vector<int>(block.count, tag));
    block.weights = to_device(queue, "trowel::fem::weights",
                              basis::cell_rule(whole.element.facet().shape, block.degree).weights);
    block.fields = {detail::restrict_to(queue, block, whole.geometry, whole.geometry_nodes),
                    detail::restrict_space(queue, block, space())};
    for (auto const& field : state_->auxiliaries)
      block.fields.push_back(detail::restrict_space(queue, block, field.space));
    blocks.push_back(std::move(block));
  }
  state_->boundary_functions.push_back(std::move(function));
  detail::forget_plans(queue, *state_);
  state_->binding.reset();
  state_->blocks = std::move(blocks);
}
}  // namespace trowel::fem
