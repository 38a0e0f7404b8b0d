// What is added to an assembler after it is made: boundary conditions, fields and parameters.
#include <fem/detail/dirichlet.hpp>
#include <fem/detail/gather.hpp>
#include <fem/detail/plan.hpp>
#include <trowel/distributed/detail/collectives.hpp>
#include <trowel/mesh/geometry.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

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
  RowOffsets offsets;
  int const* columns;
  double* values;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    int const row = fixed[index / lanes], length = static_cast<int>(offsets[row + 1] - offsets[row]);
    // The caller's row may list its diagonal twice.
    int const diagonal = find_column(columns + offsets[row], length, row);
    for (auto k = static_cast<int>(index % lanes); k < length; k += lanes)
      values[offsets[row] + k] = k == diagonal ? 1 : 0;
  }
};

void fix_unknowns(Queue const& queue, AssemblerState& state, std::map<int, double> dirichlet) {
  std::vector<int> fixed;
  std::vector<double> values;
  std::vector<unsigned char> is_fixed(std::size_t{1} * state.space.size() + state.space.ghost_count());
  for (auto const& [unknown, value] : dirichlet) {
    fixed.push_back(unknown);
    values.push_back(value);
    is_fixed[unknown] = 1;
  }
  if (state.space.state().halo) {
    auto const flags =
        to_device(queue, "trowel::fem::is_fixed", std::vector<double>(is_fixed.begin(), is_fixed.end()));
    state.space.update_ghosts(queue, flags);
    std::vector<double> const updated = to_host(queue, flags);
    std::transform(updated.begin(), updated.end(), is_fixed.begin(), [](double flag) { return flag != 0; });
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
                    FixedRowsKernel{state.fixed.data(), state.binding->key.offsets,
                                    state.binding->key.columns, call.result.data()});
    case Operation::triplets:
      return set_to(queue, call.result.data() + call.result.extent(0) - count, count, 1);
    default:
      return;
  }
  launch(queue, count, kernel);
}

namespace {
/// `nodes` has the nodes of `element` for each cell of the block's space block.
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

Restriction restrict_space(Queue const& queue, Block const& block, SpaceBase const& space) {
  SpaceBlock const& cells = space.state().blocks[block.space_block];
  return restrict_to(queue, block, cells.element, cells.nodes);
}

}  // namespace
}  // namespace detail

void AssemblerBase::set_dirichlet(Queue const& queue, Region const& region, int component,
                                  std::function<double(Real3 const&, int)> const& value) {
  int const components = space().components(), dimension = space().mesh().dimension();
  if (component < all_components || component >= components) {
    detail::refuse_call("set_dirichlet",
                        fmt::format("got the component {}, outside [0, {})", component, components));
  }
  if (!value) detail::refuse_call("set_dirichlet", "the function for the Dirichlet values is empty");
  std::vector<int> const nodes = space().nodes_on(queue, region);
  std::vector<double> const coordinates = space().node_coordinates(queue);
  std::map<int, double> dirichlet = checked_state().dirichlet;
  trowel::detail::distributed::all_or_none(
      space().communicator(), "trowel::fem::Assembler::set_dirichlet", [&] {
        for (int node : nodes) {
          Real3 x;
          for (int d = 0; d < dimension; ++d) x[d] = coordinates[std::size_t{1} * node * dimension + d];
          for (int c = 0; c < components; ++c) {
            if (component != all_components && c != component) continue;
            double const given = dirichlet[space().unknown(node, c)] = value(x, c);
            if (!std::isfinite(given))
              detail::refuse_call("set_dirichlet",
                                  fmt::format("the Dirichlet value at node {} is {}", node, given));
          }
        }
      });
  detail::fix_unknowns(queue, checked_state(), std::move(dirichlet));
}

void AssemblerBase::set_dirichlet(Queue const& queue, Region const& region, int component, double value) {
  set_dirichlet(queue, region, component, [value](Real3 const&, int) { return value; });
}

int detail::whole_component(double component) {
  if (std::trunc(component) == component && component >= 0 && component <= std::numeric_limits<int>::max())
    return static_cast<int>(component);
  refuse_call(
      "set_dirichlet",
      fmt::format("got the component {0}; to fix all components to it, pass all_components, {0}", component));
}

Span<int const> AssemblerBase::fixed_unknowns() const { return checked_state().fixed; }

void AssemblerBase::apply_dirichlet(Queue const& queue, Span<double> const& u) const {
  detail::check_extent("apply_dirichlet", "u", u, space().size());
  detail::AssemblerState const& state = checked_state();
  detail::launch(
      queue, state.fixed.extent(0),
      detail::FixedEntriesKernel{state.fixed.data(), state.fixed_values.data(), u.data(), nullptr, 1});
}

void AssemblerBase::set_parameters(Queue const& queue, std::vector<double> const& values) {
  std::vector<double> padded = values;
  padded.push_back(std::numeric_limits<double>::quiet_NaN());
  checked_state().parameters = to_device(queue, "trowel::fem::parameters", padded);
}

int AssemblerBase::add_auxiliary(Queue const& queue, SpaceBase const& space,
                                 Span<double const> const& values) {
  detail::AssemblerState& state = checked_state();
  if (&space.mesh().cells() != &state.space.mesh().cells() ||
      space.communicator().size() != state.space.communicator().size()) {
    detail::refuse_call("add_auxiliary",
                        fmt::format("the auxiliary field '{}' is on another Mesh", values.label()));
  }
  detail::check_extent("add_auxiliary", "the auxiliary field", values, space.size());
  std::vector<detail::Block> blocks = state.blocks;
  for (detail::Block& block : blocks) block.fields.push_back(detail::restrict_space(queue, block, space));
  state.auxiliaries.push_back(
      {space, {values, allocate<double>(queue, "trowel::fem::ghosts", space.ghost_count())}});
  state.blocks = std::move(blocks);
  return static_cast<int>(state.auxiliaries.size()) - 1;
}

void AssemblerBase::set_auxiliary(int field, Span<double const> const& values) {
  detail::AssemblerState& state = checked_state();
  if (field < 0 || field >= static_cast<int>(state.auxiliaries.size())) {
    detail::refuse_call("set_auxiliary", fmt::format("got the auxiliary field {}, outside [0, {})", field,
                                                     state.auxiliaries.size()));
  }
  detail::check_extent("set_auxiliary", "the auxiliary field", values, state.auxiliaries[field].space.size());
  state.auxiliaries[field].input.values = values;
}

void AssemblerBase::add_facets(Queue const& queue, Region const& region, std::shared_ptr<void const> function,
                               detail::Kernels::Launch launch) {
  detail::AssemblerState& state = checked_state();
  Mesh const& mesh = space().mesh();
  std::vector<Facet> const facets = detail::facets_of(space().state(), region);
  int const tag = region.is_whole_boundary ? 0 : detail::group_of(mesh, region).tag;
  std::vector<double> const measures = signed_cell_measures(mesh);
  std::vector<detail::Block> blocks = state.blocks;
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
    for (auto const& field : state.auxiliaries)
      block.fields.push_back(detail::restrict_space(queue, block, field.space));
    detail::arrange(queue, space().state(), block);
    blocks.push_back(std::move(block));
  }
  state.boundary_functions.push_back(std::move(function));
  queue.fence("trowel::fem::add_boundary_flux");
  state.vector_plan.reset();
  state.matrix_plan.reset();
  state.binding.reset();
  state.blocks = std::move(blocks);
}
}  // namespace trowel::fem
