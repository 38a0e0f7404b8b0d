// The workspace holds the results of a whole run, and after them the records of one batch of it at a time.
#include <fem/detail/contract.hpp>
#include <fem/detail/evaluation.hpp>
#include <fem/detail/gather.hpp>
#include <fem/detail/plan.hpp>
#include <trowel/fem/detail/dense_tile.hpp>

#include <algorithm>

namespace trowel::fem::detail {
namespace {
Integrand integrand_of(Operation operation) {
  if (makes_matrices(operation)) return Integrand::matrix;
  if (operation == Operation::diagonal) return Integrand::diagonal;
  return operation == Operation::transposed ? Integrand::transposed : Integrand::terms;
}

int results_per_element(Mode mode, Integrand integrand, int unknowns) {
  return mode == Mode::functional ? 1 : integrand == Integrand::matrix ? unknowns * unknowns : unknowns;
}

/// The kernel that goes from nodes to results, or null.
Kernels::Launch fused_kernel(Block const& block, Kernels const& kernels) {
  if (block.fits_hexahedra && kernels.hexahedra) return kernels.hexahedra;
  return block.fits_dense ? kernels.dense : nullptr;
}

int auxiliary_components(AssemblerState const& state) {
  int count = 0;
  for (Auxiliary const& field : state.auxiliaries) count += field.space.components();
  return count;
}

/// The records of `block`, without their memory. A fused kernel needs the auxiliary fields alone.
Records record_layout(AssemblerState const& state, Block const& block, Call const& call) {
  BasisTables const& tables = block.unknown().basis;
  int const slots = 1 + tables.dimension, components = state.space.components();
  Records records{nullptr, tables.points, slots, auxiliary_components(state) * slots, 0, 0, 0, 0};
  if (fused_kernel(block, call.kernels)) return records;
  Mode const mode = mode_of(call.operation);
  int const terms = components * block.term_slots();
  auto const take = [&](int planes) { return std::exchange(records.planes, records.planes + planes); };
  records.geometry = take(state.space.mesh().dimension() * slots);
  records.u = take(components * slots);
  records.direction = take(has_direction(call.operation) ? components * slots : 0);
  records.terms = take(mode == Mode::functional ? 1 : mode == Mode::linear ? terms * terms : terms);
  return records;
}

/// How a run uses the workspace. Sizes are in Packs.
struct RunLayout {
  Records records;
  int results_each, batch_size;
  std::size_t results_size, records_size;

  RunLayout(AssemblerState const& state, Call const& call, Run const& run, std::size_t budget)
      : records(record_layout(state, state.blocks[run.block], call)),
        results_each(results_per_element(mode_of(call.operation), integrand_of(call.operation),
                                         state.element_unknowns(state.blocks[run.block]))) {
    Block const& block = state.blocks[run.block];
    std::size_t const packs = ceil_div(run.elements.count, pack_size);
    std::size_t const spare = block.fits_hexahedra && on_gpu ? max_team_cells : 0;
    std::size_t const record = std::size_t{1} * records.planes * records.points;
    results_size = (packs + spare) * results_each;
    std::size_t const left = budget - std::min(budget, results_size);
    std::size_t const most = record == 0 ? packs : std::max<std::size_t>(left / record, 1);
    std::size_t const batch_packs = ceil_div(packs, ceil_div(packs, most));
    batch_size = static_cast<int>(batch_packs) * pack_size;
    records_size = batch_packs * record;
  }
};

Field field_on(Restriction const& restriction, Unknowns unknowns, NodalValues values) {
  return {restriction.basis, restriction.nodes.data(), unknowns, values};
}

Batch whole_batch(AssemblerState const& state, Call const& call, Run const& run, RunLayout const& layout) {
  Block const& block = state.blocks[run.block];
  SpaceState const& space = state.space.state();
  int const dimension = space.mesh.dimension(), plane = layout.records.points * pack_size;
  Records records = layout.records;
  records.data = state.workspace.data() + layout.results_size;
  return {mode_of(call.operation),
          integrand_of(call.operation),
          run.elements,
          space.blocks[block.space_block].first_cell,
          block.groups.data(),
          block.cells.data(),
          block.sides.data(),
          block.weights.data(),
          {state.parameters.data(), state.parameters.extent_int(0) - 1, call.parameter, nullptr,
           auxiliary_components(state), plane, records.slots * plane},
          records,
          field_on(block.geometry(), {dimension, dimension, 1, 0}, Input{space.coordinates}.nodal()),
          field_on(block.unknown(), space.unknowns, Input{call.u, state.u_ghosts}.nodal()),
          has_direction(call.operation),
          Input{call.direction, state.direction_ghosts}.nodal(),
          call.operation == Operation::transposed ? state.is_fixed.data() : nullptr,
          reinterpret_cast<double*>(state.workspace.data())};
}

void evaluate_batch(Queue const& queue, AssemblerState const& state, Kernels const& kernels,
                    Block const& block, Batch const& batch) {
  Records const& records = batch.records;
  int plane = 0;
  for (std::size_t f = 0; f < state.auxiliaries.size(); ++f) {
    auto const& [space, input] = state.auxiliaries[f];
    interpolate(queue, field_on(block.fields[2 + f], space.state().unknowns, input.nodal()), batch.elements,
                records, plane);
    plane += space.components() * records.slots;
  }
  if (auto const fused = fused_kernel(block, kernels)) return fused(queue, kernels.function, batch);

  interpolate(queue, batch.geometry, batch.elements, records, records.geometry);
  interpolate(queue, batch.u, batch.elements, records, records.u);
  if (batch.has_direction) {
    interpolate(queue, field_on(block.unknown(), batch.u.unknowns, batch.direction), batch.elements, records,
                records.direction, batch.is_zero);
  }
  block.is_facets() ? block.launch(queue, block.function, batch)
                    : kernels.points(queue, kernels.function, batch);
  integrate(queue, batch, block.term_slots());
}
}  // namespace

DenseShape::DenseShape(Batch const& batch) {
  int const components = batch.u.unknowns.components, functions = batch.u.basis.functions;
  u = batch.geometry.basis.functions * batch.geometry.basis.dimension;
  direction = u + functions * components;
  results = direction + (batch.has_direction ? functions * components : 0);
  result_count = results_per_element(batch.mode, batch.integrand, functions * components);
  stride = (results + result_count) | 1;
  trials = batch.mode == Mode::linear ? components : 1;
  auto const fitting = static_cast<int>(trowel::detail::max_scratch_bytes / sizeof(double)) / stride;
  cells = on_gpu ? std::min(most_threads / trials, fitting > 32 ? fitting / 32 * 32 : fitting) : pack_size;
  // Where few matrices fit the scratch, threads that would idle repeat the point function for other rows.
  int const most_shares =
      on_gpu && batch.integrand == Integrand::matrix ? most_threads / (cells * trials) : 1;
  shares = ceil_div(functions, ceil_div(functions, most_shares));
}

bool makes_matrices(Operation operation) {
  return operation == Operation::matrix || operation == Operation::elements ||
         operation == Operation::triplets;
}

bool has_direction(Operation operation) {
  return operation == Operation::product || operation == Operation::transposed;
}

Mode mode_of(Operation operation) {
  if (operation == Operation::residual) return Mode::value;
  if (operation == Operation::product || operation == Operation::parameter) return Mode::directional;
  return operation == Operation::integral || operation == Operation::visit ? Mode::functional : Mode::linear;
}

void reserve_workspace(Queue const& queue, AssemblerState& state, Call const& call, Plan const& plan) {
  state.workspace_budget = workspace_budget(state) / sizeof(Pack);
  std::size_t size = 0;
  for (Run const& run : plan.runs) {
    RunLayout const layout(state, call, run, state.workspace_budget);
    size = std::max(size, layout.results_size + layout.records_size);
  }
  if (state.workspace.extent(0) >= size) return;
  queue.fence("trowel::fem::workspace");
  state.workspace = {};
  state.workspace = allocate<Pack>(queue, "trowel::fem::workspace", size);
  // The spare lanes of a pack are computed too, and arbitrary bits could be slow or raise flags.
  set_to(queue, reinterpret_cast<double*>(state.workspace.data()), size * pack_size, 0);
}

double const* evaluate_run(Queue const& queue, AssemblerState const& state, Call const& call,
                           Run const& run) {
  RunLayout const layout(state, call, run, state.workspace_budget);
  Batch batch = whole_batch(state, call, run, layout);
  double* const results = batch.results;
  for (int done = 0; done < run.elements.count; done += layout.batch_size) {
    batch.elements = {run.elements.order, run.elements.first + done,
                      std::min(layout.batch_size, run.elements.count - done)};
    batch.results = results + std::ptrdiff_t{done} * layout.results_each;
    evaluate_batch(queue, state, call.kernels, state.blocks[run.block], batch);
  }
  return results;
}
}  // namespace trowel::fem::detail
