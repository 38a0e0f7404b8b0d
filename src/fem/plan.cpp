#include <fem/detail/assembler_state.hpp>
#include <fem/detail/gather.hpp>

#include <algorithm>
#include <cmath>

namespace trowel::fem::detail {
namespace {
// A batch is large enough to hide its launches, and on a CPU small enough to stay in the caches. Between
// these bounds it takes a quarter of the matrix's size.
constexpr double least_workspace_bytes = on_gpu ? 16 << 20 : 4 << 20;
constexpr double most_workspace_bytes = on_gpu ? 256 << 20 : 32 << 20;

double estimated_matrix_bytes(AssemblerState const& state) {
  double entries = 0;
  for (SpaceBlock const& block : state.space.state().blocks) {
    int const p = block.element.order;
    auto const nodes = static_cast<double>(block.element.nodes().size());
    entries += block.count * (basis::is_simplex(block.element.shape)
                                  ? nodes * nodes / 4
                                  : std::pow(p * (p + 2), block.element.corners().dimension));
  }
  return entries * std::pow(state.space.components(), 2) * (sizeof(double) + sizeof(int));
}

/// The doubles that an element needs.
std::size_t element_room(AssemblerState const& state, Block const& block, bool is_fused, bool is_matrix) {
  Records const records = record_layout(state, block, is_fused && block.can_fuse, Mode::linear);
  std::size_t const unknowns = state.element_unknowns(block);
  return std::size_t{1} * records.planes * records.points + (is_matrix ? unknowns * unknowns : unknowns);
}

/// Lists the nodes of a batch with a counting sort, and appends the three arrays of its Rows to `storage`.
class RowLister {
 public:
  explicit RowLister(int node_count) : uses_(node_count), was_touched_(node_count) {}

  int append(int const* nodes, int slot_count, std::vector<int>& storage) {
    touched_.clear();
    for (int slot = 0; slot < slot_count; ++slot) {
      if (uses_[nodes[slot]]++ == 0) touched_.push_back(nodes[slot]);
    }
    std::sort(touched_.begin(), touched_.end());
    for (int node : touched_) {
      storage.push_back(was_touched_[node] ? node : ~node);
      was_touched_[node] = true;
    }
    storage.push_back(0);
    for (int node : touched_) {
      int const begin = storage.back();
      storage.push_back(begin + std::exchange(uses_[node], begin));
    }
    std::size_t const first_slot = storage.size();
    storage.resize(first_slot + slot_count);
    for (int slot = 0; slot < slot_count; ++slot) storage[first_slot + uses_[nodes[slot]]++] = slot;
    for (int node : touched_) uses_[node] = 0;
    return static_cast<int>(touched_.size());
  }

 private:
  std::vector<int> uses_, touched_;
  std::vector<bool> was_touched_;
};

Plan make_plan(Queue const& queue, AssemblerState const& state, bool is_fused, bool is_matrix) {
  double const budget =
      std::clamp(estimated_matrix_bytes(state) / 4, least_workspace_bytes, most_workspace_bytes);
  Plan plan{{}, {}, 0};
  std::vector<int> storage;
  std::vector<std::size_t> starts;
  RowLister lister(state.space.node_count());
  for (int b = 0; b < static_cast<int>(state.blocks.size()); ++b) {
    Block const& block = state.blocks[b];
    std::size_t const room = element_room(state, block, is_fused, is_matrix);
    int const most = std::max(static_cast<int>(budget / sizeof(double) / static_cast<double>(room)), 1);
    int const size = ceil_div(ceil_div(block.count, ceil_div(block.count, most)), pack_size) * pack_size;
    plan.workspace_size = std::max(plan.workspace_size, room * (size + (is_fused ? max_team_cells : 0)));

    std::vector<int> const nodes = to_host(queue, block.unknown().nodes);
    int const stride = block.unknown().basis.functions;
    for (std::int64_t first = 0; first < block.count; first += size) {
      auto const count = static_cast<int>(std::min<std::int64_t>(size, block.count - first));
      starts.push_back(storage.size());
      plan.runs.push_back({b,
                           static_cast<int>(first),
                           count,
                           {lister.append(&nodes[first * stride], count * stride, storage), {}, {}, {}}});
    }
  }
  plan.storage = to_device(queue, "trowel::fem::rows", storage);
  for (std::size_t r = 0; r < plan.runs.size(); ++r) {
    Rows& rows = plan.runs[r].rows;
    rows.nodes = plan.storage.data() + starts[r];
    rows.offsets = rows.nodes + rows.count;
    rows.slots = rows.offsets + rows.count + 1;
  }
  return plan;
}
}  // namespace

Records record_layout(AssemblerState const& state, Block const& block, bool is_fused, Mode mode) {
  BasisTables const& tables = block.unknown().basis;
  Records records{nullptr, tables.points, 1 + tables.dimension, 0, 0, 0, 0, 0, 0};
  for (Auxiliary const& field : state.auxiliaries) records.planes += field.space.components() * records.slots;
  if (is_fused) return records;
  int const components = state.space.components(), terms = components * block.term_slots();
  auto const take = [&](int planes) { return std::exchange(records.planes, records.planes + planes); };
  records.geometry = take(state.space.mesh().dimension() * records.slots);
  records.u = take(components * records.slots);
  records.direction =
      take(mode == Mode::directional || mode == Mode::linear ? components * records.slots : 0);
  records.terms = take(mode == Mode::linear ? terms * terms : terms);
  return records;
}

Plan const& plan_for(Queue const& queue, AssemblerState& state, bool is_fused, bool is_matrix) {
  // Where the matrices add little to the records, vectors share their plan.
  is_matrix =
      is_matrix || std::all_of(state.blocks.begin(), state.blocks.end(), [&](Block const& block) {
        return element_room(state, block, is_fused, true) < 2 * element_room(state, block, is_fused, false);
      });
  auto& plan = state.plans[is_fused][is_matrix];
  if (!plan) plan = std::make_shared<Plan>(make_plan(queue, state, is_fused, is_matrix));
  if (state.workspace.extent(0) < plan->workspace_size) {
    queue.fence("trowel::fem::workspace");
    state.workspace = {};
    state.workspace = allocate<double>(queue, "trowel::fem::workspace", plan->workspace_size);
    // The spare lanes of a pack are computed too, and arbitrary bits could be slow or raise flags.
    set_to(queue, state.workspace.data(), plan->workspace_size, 0);
  }
  return *plan;
}
}  // namespace trowel::fem::detail
