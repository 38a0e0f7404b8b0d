// The scheduler's executor: it gives fronts their memory and their staircase, and turns batches into tasks.
#include <qr/detail/engine.hpp>
#include <qr/detail/scheduler.hpp>

#include <numeric>
#include <utility>

namespace trowel::detail::qr {
namespace {
/// About how many values one task of assembly or packing moves.
constexpr int values_per_task = 4096;

std::int64_t append(std::vector<int>& indices, std::vector<int> const& list) {
  indices.insert(indices.end(), list.begin(), list.end());
  return static_cast<std::int64_t>(indices.size() - list.size());
}

Vector values_in_front_order(HostMatrix const& a, FrontTree const& tree) {
  Vector values;
  values.reserve(a.values.size());
  for (int row : tree.rows)
    values.insert(values.end(), a.values.begin() + a.offsets[row], a.values.begin() + a.offsets[row + 1]);
  return values;
}

class Engine : public Executor {
 public:
  Engine(Queue const& queue, Analysis const& analysis, Machine const& machine, Scheduler const& scheduler,
         HostMatrix const& a, double tolerance, Factors& factors)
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
    for (std::size_t f = 0; f < work_.size(); ++f) work_[f].height = tree_.fronts[f].own_rows;
  }

  bool reserve(int f, bool must) override {
    std::size_t const bytes = block_bytes(layout(f).size);
    if (!must && (bytes_at_work_ + bytes > analysis_.allowance || !fronts_.has_room(bytes))) return false;
    work_[f].memory = fronts_.take(bytes);
    bytes_at_work_ += bytes;
    return true;
  }

  void run(Batch const& batch, std::vector<int>& factorized) override {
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

  int pull(std::vector<int> const& fronts) override {
    shipment_.clear();
    for (int f : fronts) plan_packing(f);
    return device_.ship(shipment_);
  }

  bool has_arrived(int ticket) override { return device_.has_arrived(ticket); }
  void wait_for(int ticket) override { device_.wait_for(ticket); }

  void release(int f) override {
    bytes_at_work_ -= work_[f].memory.bytes;
    fronts_.give_back(std::exchange(work_[f].memory, {}));
  }

 private:
  struct Work {
    int height = 0;  ///< final once the children are factorized
    Block memory, block;
    std::int64_t rows_at = 0;  ///< where the block's rows go in the parent, among this round's indices
  };

  FrontLayout layout(int f) const { return {machine_, work_[f].height, tree_.fronts[f].width}; }

  /// Calls `visit(column in the parent, row of A)` for each row of the contribution block of `f`.
  template <class Visit>
  void for_block_rows(int f, Visit const& visit) const {
    Front const& front = tree_.fronts[f];
    FactoredFront const& factored = factors_.fronts[f];
    for (int j = front.pivots; j < front.width; ++j)
      if (factored.is_live(j))
        visit(tree_.in_parent[front.first_column + j], factored.rows[factored.taken[j]]);
  }

  /// Sorts the rows by their first column. Of equal ones the front's own come first, then each child's in
  /// turn.
  void plan_assembly(int f) {
    Front const& front = tree_.fronts[f];
    FactoredFront& factored = factors_.fronts[f];
    std::vector<int>& next_row = factored.stair;  // ends as the staircase
    next_row.assign(front.width, 0);
    for (int k = 0; k < front.own_rows; ++k) ++next_row[tree_.leftmost[front.first_row + k]];
    for (int child : scheduler_.children(f))
      for_block_rows(child, [&](int column, int) { ++next_row[column]; });
    std::exclusive_scan(next_row.begin(), next_row.end(), next_row.begin(), 0);

    factored.rows.resize(work_[f].height);
    factored.taken.reserve(front.width + 1);
    factored.taken.assign(1, 0);
    auto const place = [&](int column, int row) {
      round_.indices.push_back(next_row[column]);
      factored.rows[next_row[column]++] = row;
    };
    RowsTask rows = matrix_;
    rows.front = work_[f].memory.values();
    rows.stride = layout(f).stride;
    for (int k = front.first_row, end = k + front.own_rows; k < end;) {
      rows.offsets = matrix_.offsets + k;
      rows.rows_at = static_cast<std::int64_t>(round_.indices.size());
      rows.count = std::min(end - k, machine_.is_gpu ? 32 : 256);
      round_.rows.push_back(rows);
      for (int i = 0; i < rows.count; ++i, ++k) place(tree_.leftmost[k], tree_.rows[k]);
    }
    for (int child : scheduler_.children(f)) {
      work_[child].rows_at = static_cast<std::int64_t>(round_.indices.size());
      for_block_rows(child, place);
    }
    plan_clearing(f);
  }

  /// Nothing ever reads a column below the staircase of its panel.
  void plan_clearing(int f) {
    std::vector<int> const& stair = factors_.fronts[f].stair;
    std::int64_t const stride = layout(f).stride;
    for (int j = 0, width = tree_.fronts[f].width; j < width;) {
      int const panel_end = std::min(width, (j / panel_width + 1) * panel_width),
                height = stair[panel_end - 1];
      int const count = std::min(panel_end - j, 1 + 4 * values_per_task / (height + 1));
      round_.clears.push_back({work_[f].memory.values() + j * stride, stride, height, count});
      j += count;
    }
  }

  void plan_push(int f, Arena& home) {
    Front const& front = tree_.fronts[f];
    PushTask task{work_[f].block.values(),
                  work_[front.parent].memory.values(),
                  layout(front.parent).stride,
                  work_[f].rows_at,
                  0,
                  0};
    for (int j = front.pivots; j < front.width && factors_.fronts[f].block_length(front.width - 1) > 0;) {
      task.columns_at = static_cast<std::int64_t>(round_.indices.size());
      int values = 0;
      for (task.count = 0; j < front.width && values + 32 * task.count < values_per_task; ++task.count, ++j) {
        int const length = factors_.fronts[f].block_length(j);
        round_.indices.push_back(length);
        round_.indices.push_back(tree_.in_parent[front.first_column + j]);
        values += length;
      }
      round_.pushes.push_back(task);
      task.source += values;
    }
    // Whatever takes this memory next is enqueued after the round.
    home.give_back(std::exchange(work_[f].block, {}));
  }

  void plan_panel(int f) {
    Front const& front = tree_.fronts[f];
    FactoredFront const& factored = factors_.fronts[f];
    FrontLayout const at = layout(f);
    double* const memory = work_[f].memory.values();
    int const first = static_cast<int>(factored.taken.size()) - 1, top = factored.taken.back();
    int const width = std::min(panel_width, front.width - first), trailing = front.width - first - width;
    int const height = factored.stair[first + width - 1] - top;
    int const result = static_cast<int>(round_.live_columns.size());
    round_.live_columns.push_back(0);

    PanelTask panel{memory + first * at.stride + top,
                    at.stride,
                    memory + at.taus + first,
                    reinterpret_cast<unsigned*>(memory + at.masks),
                    memory + at.sums,
                    trailing > 0 ? memory + at.triangle : nullptr,
                    memory + at.reflectors,
                    tolerance_,
                    height,
                    width,
                    front.pivots - first,
                    0,
                    machine_.slabs(height),
                    result,
                    {}};
    for (int j = 0; j < width; ++j) panel.stair[j] = factored.stair[first + j] - top;
    for (; panel.slab < panel.slabs; ++panel.slab)
      (panel.slabs == 1 ? round_.whole_panels : round_.panel_slabs).push_back(panel);
    if (trailing == 0 || height == 0) return;

    auto& updates = machine_.updates_by_blas(height, trailing) ? round_.large_updates : round_.small_updates;
    int const tile = machine_.update_tile(height, trailing);
    for (int j = 0; j < trailing; j += tile) {
      updates.push_back({panel.panel + (width + j) * at.stride, at.stride, panel.panel, panel.triangle,
                         panel.reflectors, panel.masks,
                         memory + at.products + std::int64_t{2} * panel_width * j, height,
                         std::min(tile, trailing - j)});
    }
  }

  /// Returns whether the front is factorized, which it also is once no row is left.
  bool note_panel(int f, unsigned live_columns) {
    std::vector<int>& taken = factors_.fronts[f].taken;
    std::size_t const end = tree_.fronts[f].width + 1;
    for (int j = 0; j < panel_width && taken.size() < end; ++j)
      taken.push_back(taken.back() + (live_columns >> j & 1));
    if (taken.back() == work_[f].height) taken.resize(end, work_[f].height);
    return taken.size() == end;
  }

  void plan_packing(int f) {
    Front const& front = tree_.fronts[f];
    FactoredFront& factored = factors_.fronts[f];
    factored.rank = factored.taken[front.pivots];
    std::int64_t r_size = 0, householder_size = 0, block_size = 0;
    for (int j = 0; j < front.width; ++j) {
      r_size += factored.r_length(j);
      householder_size += factored.householder_length(j);
      block_size += factored.block_length(j);
      factors_.flops += reflector_flops(factored.householder_length(j), front.width - j - 1);
    }
    factored.r =
        factors_.blocks.emplace_back(factors_.store->take(block_bytes(r_size + householder_size))).values();
    factored.householder = factored.r + r_size;
    bool const crosses = block_size > 0 && analysis_.stages[front.parent] != analysis_.stages[f];
    if (block_size > 0) {
      work_[f].block = (crosses ? crossing_blocks_ : fronts_).take(block_bytes(block_size));
      work_[front.parent].height += factored.taken.back() - factored.rank;
    }

    FrontLayout const at = layout(f);
    double const* const memory = work_[f].memory.values();
    std::int64_t const taken_at = append(shipment_.indices, factored.taken);
    std::int64_t const stair_at = append(shipment_.indices, factored.stair);
    double *r = factored.r, *householder = factored.householder, *block = work_[f].block.values();
    for (int j = 0; j < front.width;) {
      PackTask task{memory + j * at.stride, at.stride,    memory + at.taus + j, r, householder, block,
                    taken_at + j,           stair_at + j, factored.rank,        0};
      for (std::int64_t values = 0; j < front.width && values < values_per_task; ++task.count, ++j) {
        r += factored.r_length(j);
        householder += factored.householder_length(j);
        block += factored.block_length(j);
        values += factored.stair[j] + 32;
      }
      if (machine_.is_gpu && !crosses) {
        // The parent needs the block sooner than the bus could deliver R.
        PackTask block_alone = task;
        block_alone.r = block_alone.householder = task.block = nullptr;
        if (block != block_alone.block) shipment_.on_device.push_back(block_alone);
      }
      shipment_.to_host.push_back(task);
    }
  }

  Analysis const& analysis_;
  FrontTree const& tree_;
  Machine machine_;
  Scheduler const& scheduler_;
  double tolerance_;
  Factors& factors_;
  std::vector<Work> work_;
  Vector values_;
  Arena fronts_, crossing_blocks_;
  std::size_t bytes_at_work_ = 0;
  Round round_;
  Shipment shipment_;
  Device device_;  ///< after the memory, so that it waits before that is freed
  RowsTask matrix_;
};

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

void factorize_fronts(Queue const& queue, Analysis const& analysis, AnalysisRequest const& request,
                      HostMatrix const& a, double tolerance, Trace* trace, Factors& factors) {
  FrontTree const& tree = analysis.tree;
  if (!factors.store)
    factors.store.emplace(allocate_on_host,
                          analysis.forecast.factor_bytes + tree.fronts.size() * block_alignment);
  for (Block block : std::exchange(factors.blocks, {})) factors.store->give_back(block);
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
