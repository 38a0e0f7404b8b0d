#include <qr/detail/engine.hpp>

#include <utility>

namespace trowel::detail::qr {
namespace {
/// From this size on, a CPU saves memory: it factorizes a root in the factors' own, and returns idle pages.
constexpr std::size_t large_front_bytes = 1 << 20;

Vector values_in_front_order(HostMatrix const& a, FrontTree const& tree) {
  Vector values;
  values.reserve(a.values.size());
  for (int row : tree.rows)
    values.insert(values.end(), a.values.begin() + a.offsets[row], a.values.begin() + a.offsets[row + 1]);
  return values;
}

void take_singletons(Analysis const& analysis, HostMatrix const& a, Factors& factors) {
  HostMatrix& rows = factors.singleton_rows = {0, a.cols};
  for (auto const [row, column] : analysis.singletons) {
    std::size_t const first = rows.columns.size();
    for (auto k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
      rows.columns.push_back(a.columns[k]);
      rows.values.push_back(a.values[k]);
      if (a.columns[k] != column) continue;
      std::swap(rows.columns[first], rows.columns.back());
      std::swap(rows.values[first], rows.values.back());
    }
    rows.end_row();
    factors.live_columns.push_back(column);
    factors.row_of_pivot[column] = row;
  }
}
}  // namespace

Engine::Engine(Queue const& queue, Analysis const& analysis, Machine const& machine,
               Scheduler const& scheduler, HostMatrix const& a, double tolerance, Factors& factors)
    : analysis_(analysis),
      tree_(analysis.tree),
      machine_(machine),
      scheduler_(scheduler),
      tolerance_(tolerance),
      factors_(factors),
      work_(tree_.fronts.size()),
      values_(values_in_front_order(a, tree_)),
      fronts_(allocate_on_device, analysis.forecast.working_bytes),
      crossing_blocks_(allocate_on_host, 0),
      device_(queue),
      matrix_{nullptr,
              0,
              device_.share(analysis.row_offsets),
              device_.share(analysis.local_columns),
              device_.share(values_),
              0,
              0} {
  std::int64_t largest_later = 0;
  for (std::size_t f = work_.size(); f-- > 0;) {
    Front const& front = tree_.fronts[f];
    work_[f].height = front.own_rows;
    std::int64_t const values = front.parent == -1 ? 0 : std::int64_t{front.height} * front.width;
    work_[f].is_last_of_its_size = values > 2 * largest_later && values * sizeof(double) >= large_front_bytes;
    largest_later = std::max(largest_later, values);
  }
}

std::int64_t Engine::column_start(int f, int j) const {
  std::int64_t start = 0;
  for (int first = 0; first < j; first += group_width)
    start += stride(f, first) * std::min(group_width, j - first);
  return start;
}

bool Engine::reserve(int f, bool must) {
  Work& work = work_[f];
  FactoredFront& factored = factors_.fronts[f];
  if (!std::exchange(work.has_stair, true)) find_staircase(f);
  std::int64_t const values = column_start(f, factored.width());
  std::size_t const bytes = block_bytes(values + factored.width());
  std::size_t const workspace_bytes = block_bytes(Workspace(machine_, work.height, factored.width()).size);
  factored.is_packed = machine_.is_gpu || tree_.fronts[f].parent != -1 || bytes < large_front_bytes;
  std::size_t const borrowed = workspace_bytes + (factored.is_packed ? bytes : 0);
  if (!must && (bytes_at_work_ + borrowed > analysis_.allowance || !fronts_.has_room(borrowed))) return false;

  work.workspace = fronts_.take(borrowed);
  bytes_at_work_ += borrowed;
  work.memory = {work.workspace.start + workspace_bytes, bytes};
  if (!factored.is_packed) {
    work.memory = factors_.store.take(bytes);
    // The peak of memory comes now, and no later front needs what the others have left.
    if (f + 1 == static_cast<int>(work_.size())) fronts_.for_each_gap(give_pages_back);
  }
  work.taus = work.memory.values() + values;
  return true;
}

void Engine::run(Batch const& batch, std::vector<int>& factorized) {
  round_.clear();
  for (int f : batch.load) plan_assembly(f);
  for (int f : batch.assemble) plan_assembly(f);
  for (int f : batch.push) plan_push(f, fronts_);
  for (int f : batch.push_only) plan_push(f, crossing_blocks_);
  for (int f : batch.factorize) plan_panel(f);
  device_.run(round_);
  for (std::size_t k = 0; k < batch.factorize.size(); ++k)
    if (note_panel(batch.factorize[k], round_.live_columns[k])) factorized.push_back(batch.factorize[k]);
}

int Engine::pull(std::vector<int> const& fronts) {
  shipment_.clear();
  for (int f : fronts) plan_packing(f);
  return device_.ship(shipment_);
}

void Engine::release(int f) {
  bytes_at_work_ -= work_[f].workspace.bytes;
  fronts_.give_back(std::exchange(work_[f].workspace, {}));
}

void factorize_fronts(Queue const& queue, Analysis const& analysis, AnalysisRequest const& request,
                      HostMatrix const& a, double tolerance, Trace* trace, Factors& factors) {
  FrontTree const& tree = analysis.tree;
  factors.store.reset(analysis.forecast.factor_bytes + tree.fronts.size() * block_alignment +
                      tree.columns.size() * sizeof(double));
  factors.fronts.resize(tree.fronts.size());
  factors.live_columns.clear();
  factors.row_of_pivot.assign(a.cols, -1);
  factors.flops = 0;
  take_singletons(analysis, a, factors);

  std::vector<ScheduledFront> scheduled;
  scheduled.reserve(tree.fronts.size());
  for (std::size_t f = 0; f < tree.fronts.size(); ++f)
    scheduled.push_back({tree.fronts[f].parent, analysis.stages[f], request.is_dense});
  Scheduler scheduler(std::move(scheduled), trace);
  Engine engine(queue, analysis, request.machine, scheduler, a, tolerance, factors);
  scheduler.run(engine);

  for (std::size_t f = 0; f < tree.fronts.size(); ++f) {
    FactoredFront const& factored = factors.fronts[f];
    for (int j = 0; j < tree.fronts[f].pivots; ++j) {
      if (!factored.is_live(j)) continue;
      factors.live_columns.push_back(tree.columns[tree.fronts[f].first_column + j]);
      factors.row_of_pivot[factors.live_columns.back()] = factored.rows[factored.taken[j]];
    }
  }
}
}  // namespace trowel::detail::qr
