#include <fem/detail/contract.hpp>
#include <fem/detail/dirichlet.hpp>
#include <fem/detail/gather.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace trowel::fem {
namespace detail {
void refuse_call(std::string const& cause) { throw InvalidArgument("trowel::fem::Assembler: " + cause); }

/// The rows and columns of a block's element matrices, or with a `width` of 1 those of a diagonal.
struct TripletIndicesKernel {
  static constexpr char const* label = "trowel::fem::triplet_indices";
  int const* nodes;
  Unknowns unknowns;
  int width;
  int *rows, *columns;

  KOKKOS_FUNCTION int unknown(std::int64_t k) const {
    return unknowns(nodes[k / unknowns.components], static_cast<int>(k % unknowns.components));
  }
  KOKKOS_FUNCTION void operator()(std::int64_t k) const {
    rows[k] = unknown(k / width);
    columns[k] = unknown(k / width / width * width + k % width);
  }
};

namespace {
bool makes_matrices(Operation operation) {
  return operation == Operation::matrix || operation == Operation::elements ||
         operation == Operation::triplets;
}

Mode mode_of(Operation operation) {
  if (operation == Operation::residual) return Mode::value;
  if (operation == Operation::product || operation == Operation::parameter) return Mode::directional;
  return operation == Operation::integral || operation == Operation::visit ? Mode::functional : Mode::linear;
}

Integrand integrand_of(Operation operation) {
  if (makes_matrices(operation)) return Integrand::matrix;
  if (operation == Operation::diagonal) return Integrand::diagonal;
  return operation == Operation::transposed ? Integrand::transposed : Integrand::terms;
}

std::size_t matrix_entries(AssemblerState const& state, Block const& block) {
  std::size_t const width = state.element_unknowns(block);
  return block.count * width * width;
}

template <class View>
void check_extent(char const* name, View const& view, std::size_t size) {
  if (view.extent(0) != size)
    refuse_call(fmt::format("{} '{}' has {} values, need {}", name, view.label(), view.extent(0), size));
}

void check_call(AssemblerState const& state, Call const& call, std::size_t result_size) {
  check_extent("u", call.u, state.space.size());
  check_extent("the result", call.result, result_size);
  if (call.operation == Operation::product || call.operation == Operation::transposed)
    check_extent("v", call.direction, state.space.size());
  if (call.operation == Operation::parameter &&
      (call.parameter < 0 || call.parameter >= state.parameters.extent_int(0))) {
    refuse_call(
        fmt::format("got the parameter {}, outside [0, {})", call.parameter, state.parameters.extent(0)));
  }
  auto const check_apart = [&](Span<double const> const& input) {
    std::less<double const*> const before;
    if (before(input.data(), call.result.data() + result_size) &&
        before(call.result.data(), input.data() + input.extent(0))) {
      refuse_call(fmt::format("the result '{}' overlaps the input '{}'", call.result.label(), input.label()));
    }
  };
  check_apart(call.u);
  check_apart(call.direction);
  for (Auxiliary const& field : state.auxiliaries) check_apart(field.values);
}

/// Leaves the element vectors or matrices of a batch, or only its terms, in the workspace.
Batch evaluate_batch(Queue const& queue, AssemblerState const& state, Call const& call,
                     Plan::Run const& run) {
  Block const& block = state.blocks[run.block];
  SpaceState const& space = state.space.state();
  bool const is_fused = call.kernels.fused && block.can_fuse;
  Mode const mode = mode_of(call.operation);
  Records records = record_layout(state, block, is_fused, mode);
  records.data = reinterpret_cast<Pack*>(state.workspace.data());
  auto const from_first = [&](Span<int const> const& values) {
    return values.data() + values.extent(0) / block.count * run.first;
  };
  Batch const batch{mode,
                    run.count,
                    space.blocks[block.space_block].first_cell + run.first,
                    from_first(block.groups),
                    from_first(block.cells),
                    from_first(block.sides),
                    block.weights.data(),
                    state.parameters.data(),
                    call.parameter,
                    records,
                    space.order,
                    from_first(block.unknown().nodes),
                    from_first(block.geometry().nodes),
                    space.coordinates.data(),
                    call.u.data(),
                    call.direction.data(),
                    reinterpret_cast<double*>(records.plane(ceil_div(run.count, pack_size), 0))};

  auto const spread = [&](Restriction const& restriction, NodalField const& field, int plane) {
    interpolate(queue, restriction, run.first, run.count, field, records, plane);
  };
  int plane = records.auxiliary;
  for (std::size_t f = 0; f < state.auxiliaries.size(); ++f) {
    Auxiliary const& field = state.auxiliaries[f];
    spread(block.fields[2 + f], {field.values.data(), field.space.state().unknowns}, plane);
    plane += field.space.components() * records.slots;
  }
  if (is_fused) {
    call.kernels.fused(queue, call.kernels.function, batch);
    return batch;
  }

  int const dimension = space.mesh.dimension();
  spread(block.geometry(), {batch.coordinates, {dimension, dimension, 1}}, records.geometry);
  spread(block.unknown(), {batch.u, space.unknowns}, records.u);
  if (batch.direction) {
    auto const* const is_zero = call.operation == Operation::transposed ? state.is_fixed.data() : nullptr;
    spread(block.unknown(), {batch.direction, space.unknowns, is_zero}, records.direction);
  }
  block.is_facets() ? block.launch(queue, block.function, batch)
                    : call.kernels.points(queue, call.kernels.function, batch);
  if (mode != Mode::functional) {
    integrate(queue, block.unknown().basis, run.count, space.unknowns.components, block.term_slots(),
              integrand_of(call.operation), records, batch.elements);
  }
  return batch;
}

double compensated_sum(std::vector<double> const& terms) {
  double sum = 0, lost = 0;
  for (double term : terms) {
    double const next = sum + term;
    lost += std::abs(sum) >= std::abs(term) ? (sum - next) + term : (term - next) + sum;
    sum = next;
  }
  return std::isfinite(sum) ? sum + lost : sum;
}
}  // namespace
}  // namespace detail

AssemblerBase::AssemblerBase(Queue const& queue, SpaceBase const& space, Quadrature quadrature)
    : state_(std::make_unique<detail::AssemblerState>(detail::AssemblerState{space})) {
  if (quadrature.points < 0 || quadrature.points > detail::max_line_points || quadrature.degree < 0 ||
      quadrature.degree > detail::max_simplex_degree) {
    detail::refuse_call(fmt::format("got a quadrature of {} points and degree {}, need 0 to {} and 0 to {}",
                                    quadrature.points, quadrature.degree, detail::max_line_points,
                                    detail::max_simplex_degree));
  }
  int const order = space.order(), points = quadrature.points > 0 ? quadrature.points : order + 1;
  int const simplex_degree = quadrature.degree > 0 ? quadrature.degree : order == 1 ? 2 : 6;
  std::vector<bool> is_used(space.node_count());
  for (int b = 0; b < static_cast<int>(space.state().blocks.size()); ++b) {
    detail::SpaceBlock const& cells = space.state().blocks[b];
    int const degree = basis::is_simplex(cells.element.shape) ? simplex_degree : 2 * points - 1;
    state_->blocks.push_back(
        {b,
         cells.count,
         degree,
         cells.groups,
         to_device(queue, "trowel::fem::weights", basis::cell_rule(cells.element.shape, degree).weights),
         {{queue, cells.geometry, degree, cells.geometry_nodes}, {queue, cells.element, degree, cells.nodes}},
         space.mesh().cells()[b].type == CellType::hex8 && order <= 2 && points == order + 1});
    for (int node : to_host(queue, cells.nodes)) is_used[node] = true;
  }
  std::map<int, double> unused;
  for (int node = 0; node < space.node_count(); ++node) {
    for (int c = 0; !is_used[node] && c < space.components(); ++c) unused[space.unknown(node, c)] = 0;
  }
  detail::fix_unknowns(queue, *state_, std::move(unused));
  state_->unused = state_->fixed;
}

AssemblerBase::AssemblerBase(AssemblerBase&&) noexcept = default;
AssemblerBase& AssemblerBase::operator=(AssemblerBase&&) noexcept = default;
AssemblerBase::~AssemblerBase() = default;

SpaceBase const& AssemblerBase::space() const { return state_->space; }

int AssemblerBase::points_per_cell() const {
  int most = 0;
  for (detail::Block const& block : state_->blocks) most = std::max(most, block.unknown().basis.points);
  return most;
}

std::size_t AssemblerBase::element_matrix_entries() const {
  std::size_t count = 0;
  for (detail::Block const& block : state_->blocks)
    count += block.is_facets() ? 0 : detail::matrix_entries(*state_, block);
  return count;
}

std::size_t AssemblerBase::triplet_count() const {
  std::size_t count = state_->fixed.extent(0);
  for (detail::Block const& block : state_->blocks) count += detail::matrix_entries(*state_, block);
  return count;
}

void AssemblerBase::triplet_indices(Queue const& queue, Span<int> const& rows,
                                    Span<int> const& columns) const {
  detail::check_extent("rows", rows, triplet_count());
  detail::check_extent("columns", columns, triplet_count());
  std::size_t first = 0;
  auto const list = [&](Span<int const> const& nodes, detail::Unknowns unknowns, int width,
                        std::size_t count) {
    detail::launch(queue, count,
                   detail::TripletIndicesKernel{nodes.data(), unknowns, width, rows.data() + first,
                                                columns.data() + first});
    first += count;
  };
  for (detail::Block const& block : state_->blocks) {
    list(block.unknown().nodes, state_->unknowns(), state_->element_unknowns(block),
         detail::matrix_entries(*state_, block));
  }
  list(state_->fixed, {1, 1, 1}, 1, state_->fixed.extent(0));
}

std::size_t AssemblerBase::workspace_bytes() const {
  detail::AssemblerState const& state = *state_;
  auto const bytes = [](auto const&... views) { return ((views.extent(0) * sizeof(*views.data())) + ...); };
  std::size_t total =
      bytes(state.workspace, state.partial_sums, state.fixed, state.fixed_values, state.is_fixed);
  for (detail::Block const& block : state.blocks) {
    for (auto const& field : block.fields)
      total += bytes(field.storage) + (block.is_facets() ? bytes(field.nodes) : 0);
    if (block.is_facets()) total += bytes(block.cells, block.sides, block.groups);
  }
  for (auto const& plans : state.plans) {
    for (auto const& plan : plans) total += plan ? bytes(plan->storage) : 0;
  }
  if (!state.binding) return total;
  for (auto const& places : state.binding->places) total += bytes(places);
  return total + bytes(state.binding->offsets);
}

bool AssemblerBase::is_bound(detail::GraphKey const& key) const {
  auto const& bound = state_->binding;
  return bound && bound->key.offsets == key.offsets && bound->key.columns == key.columns &&
         bound->key.rows == key.rows && bound->key.entries == key.entries;
}

void AssemblerBase::bind(Queue const& queue, detail::GraphKey const& key,
                         Span<std::int64_t const> const& offsets, std::shared_ptr<void const> owner) {
  std::vector<std::int64_t> const starts = to_host(queue, offsets);
  if (starts.size() != space().size() + std::size_t{1}) {
    detail::refuse_call(fmt::format("the matrix has {} rows, need {}", key.rows, space().size()));
  }
  detail::Binding binding{key, std::move(owner), offsets, 0, {}};
  for (std::size_t row = 0; row + 1 < starts.size(); ++row) {
    std::int64_t const begin = starts[row], end = starts[row + 1];
    if (begin < 0 || end < begin || end > static_cast<std::int64_t>(key.entries) || end - begin > 65536) {
      detail::refuse_call(
          fmt::format("row {} of the matrix has the entries [{}, {}), need at most 65536 of its {}", row,
                      begin, end, key.entries));
    }
    binding.longest_row = std::max(binding.longest_row, static_cast<int>(end - begin));
  }
  for (detail::Block const& block : state_->blocks)
    binding.places.push_back(find_places(queue, *state_, block, binding));
  state_->binding = std::move(binding);
}

double AssemblerBase::run(Queue const& queue, detail::Call const& call) {
  using detail::Operation;
  detail::AssemblerState& state = *state_;
  Operation const operation = call.operation;
  bool const is_functional = detail::mode_of(operation) == detail::Mode::functional;
  detail::check_call(state, call,
                     operation == Operation::matrix     ? state.binding->key.entries
                     : operation == Operation::elements ? element_matrix_entries()
                     : operation == Operation::triplets ? triplet_count()
                     : is_functional                    ? 0
                                                        : space().size());
  bool const is_fused = call.kernels.fused && std::any_of(state.blocks.begin(), state.blocks.end(),
                                                          [](auto const& block) { return block.can_fuse; });
  detail::Plan const& plan = plan_for(queue, state, is_fused, detail::makes_matrices(operation));
  if (operation == Operation::integral) {
    std::size_t const most = space().mesh().cell_count() / detail::cells_per_sum + plan.runs.size();
    if (state.partial_sums.extent(0) < most)
      state.partial_sums = allocate<double>(queue, "trowel::fem::sums", most);
  }

  std::size_t written = 0;
  for (detail::Plan::Run const& part : plan.runs) {
    detail::Block const& block = state.blocks[part.block];
    if (block.is_facets() && (is_functional || operation == Operation::elements)) break;
    detail::Batch const batch = detail::evaluate_batch(queue, state, call, part);
    if (operation == Operation::matrix) {
      gather_matrix(queue, state, part, batch.elements, call.result.data());
    } else if (detail::makes_matrices(operation)) {
      copy_matrices(queue, state, part, operation == Operation::triplets, batch.elements,
                    call.result.data() + written);
      written += detail::matrix_entries(state, block) / block.count * part.count;
    } else if (operation == Operation::integral) {
      sum_terms(queue, batch.records, part.count, state.partial_sums.data() + written);
      written += detail::ceil_div(part.count, detail::cells_per_sum);
    } else if (!is_functional) {
      gather_vector(queue, part.rows, state.unknowns(), batch.elements, call.result.data());
    }
  }
  finish_fixed_rows(queue, state, call);
  if (operation != Operation::integral) return 0;
  return detail::compensated_sum(to_host(queue, Span<double>(state.partial_sums.data(), written)));
}
}  // namespace trowel::fem
