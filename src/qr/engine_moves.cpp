// The Engine's plans for moving values into a front and out of it.
#include <qr/detail/engine.hpp>

#include <numeric>
#include <utility>

namespace trowel::detail::qr {
namespace {
/// About how many values one task moves, and as how many the start of a column counts.
constexpr int values_per_task = 16384, values_per_column = 256;

std::int64_t end_of(std::vector<int> const& indices) { return static_cast<std::int64_t>(indices.size()); }

std::int64_t append(std::vector<int>& indices, std::vector<int> const& list) {
  indices.insert(indices.end(), list.begin(), list.end());
  return end_of(indices) - end_of(list);
}

/// Whether a task has room for another column. A GPU's team takes eight at once.
bool has_room(int columns, std::int64_t values) {
  return columns % 8 != 0 || values + values_per_column * columns < values_per_task;
}
}  // namespace

/// Calls `visit(column in the parent, row of A)` for each row of the contribution block of `f`.
template <class Visit>
void Engine::for_block_rows(int f, Visit const& visit) const {
  Front const& front = tree_.fronts[f];
  FactoredFront const& factored = factors_.fronts[f];
  for (int j = front.pivots; j < front.width; ++j)
    if (factored.is_live(j)) visit(tree_.in_parent[front.first_column + j], factored.rows[factored.taken[j]]);
}

void Engine::find_staircase(int f) {
  Front const& front = tree_.fronts[f];
  std::vector<int>& stair = factors_.fronts[f].stair;
  stair.assign(front.width, 0);
  for (int k = 0; k < front.own_rows; ++k) ++stair[tree_.leftmost[front.first_row + k]];
  for (int child : scheduler_.children(f)) for_block_rows(child, [&](int column, int) { ++stair[column]; });
  std::partial_sum(stair.begin(), stair.end(), stair.begin());
}

/// Sorts the rows by their first column. Of equal ones the front's own come first, then each child's in turn.
void Engine::plan_assembly(int f) {
  Front const& front = tree_.fronts[f];
  FactoredFront& factored = factors_.fronts[f];
  Work& work = work_[f];
  factored.rows.resize(work.height);
  factored.taken.reserve(front.width + 1);
  factored.taken.assign(1, 0);

  work.starts_at = end_of(round_.indices);
  std::int64_t start = 0;
  for (int first = 0; first < front.width; first += panel_width) {
    int const width = std::min(panel_width, front.width - first);
    std::int64_t const step = stride(f, first);
    // Nothing ever reads a column below the staircase of its panel.
    plan_clearing(work.memory.values() + start, step,
                  static_cast<int>(round_up(factored.stair[first + width - 1], row_alignment)), width);
    for (int j = 0; j < width; ++j, start += step)
      round_.indices.push_back(static_cast<int>(start / row_alignment));
  }
  Workspace const at(machine_, work.height, front.width);
  if (at.notes > at.mail)
    plan_clearing(work.workspace.values() + at.mail, 0, static_cast<int>(at.notes - at.mail), 1);

  next_row_.assign(1, 0);
  next_row_.insert(next_row_.end(), factored.stair.begin(), factored.stair.end());
  auto const place = [&](int column, int row) {
    round_.indices.push_back(next_row_[column]);
    factored.rows[next_row_[column]++] = row;
  };
  RowsTask rows = matrix_;
  rows.front = work.memory.values();
  rows.starts_at = work.starts_at;
  for (int k = front.first_row, end = k + front.own_rows; k < end;) {
    rows.offsets = matrix_.offsets + k;
    rows.rows_at = end_of(round_.indices);
    rows.count = std::min(end - k, machine_.is_gpu ? 32 : 256);
    round_.rows.push_back(rows);
    for (int i = 0; i < rows.count; ++i, ++k) place(tree_.leftmost[k], tree_.rows[k]);
  }
  for (int child : scheduler_.children(f)) {
    work_[child].rows_at = end_of(round_.indices);
    for_block_rows(child, place);
  }
}

void Engine::plan_clearing(double* target, std::int64_t stride, int height, int width) {
  int const step = static_cast<int>(round_up(1 + values_per_task / (height + 1), 8));
  for (int j = 0; j < width && height > 0; j += step)
    round_.clears.push_back({target + j * stride, stride, height, std::min(step, width - j)});
}

void Engine::plan_push(int f, Arena& home) {
  Front const& front = tree_.fronts[f];
  FactoredFront const& factored = factors_.fronts[f];
  Work const& parent = work_[front.parent];
  std::vector<int>& indices = round_.indices;
  PushTask task{work_[f].block.values(), parent.memory.values(), work_[f].rows_at, 0, 0};
  for (int j = front.pivots; j < front.width && work_[f].block.bytes > 0;) {
    task.columns_at = end_of(indices);
    std::int64_t values = 0;
    for (task.count = 0; j < front.width && has_room(task.count, values); ++task.count, ++j) {
      int const start = indices[parent.starts_at + tree_.in_parent[front.first_column + j]];
      values += indices.emplace_back(factored.block_length(j));
      indices.push_back(start);
    }
    round_.pushes.push_back(task);
    task.source += values;
  }
  // Whatever takes this memory next is enqueued after the round.
  home.give_back(std::exchange(work_[f].block, {}));
}

void Engine::plan_packing(int f) {
  Front const& front = tree_.fronts[f];
  FactoredFront& factored = factors_.fronts[f];
  Work& work = work_[f];
  factored.rank = factored.taken[front.pivots];
  std::int64_t factor_size = 0, block_size = 0;
  for (int j = 0; j < front.width; ++j) {
    factor_size += factored.r_length(j) + factored.tail_length(j);
    block_size += factored.block_length(j);
    factors_.flops += reflector_flops(factored.tail_length(j) + 1, front.width - j - 1);
  }
  factored.values = work.memory.values();
  factored.taus = work.taus;
  if (!factored.is_packed) return;

  factored.values = factors_.store.take(block_bytes(factor_size + front.width)).values();
  factored.taus = factored.values + factor_size;
  bool const crosses = block_size > 0 && analysis_.stages[front.parent] != analysis_.stages[f];
  if (block_size > 0) {
    work.block = (crosses ? crossing_blocks_ : fronts_).take(block_bytes(block_size));
    work_[front.parent].height += factored.taken.back() - factored.rank;
  }

  // The factors grow now, and what earlier fronts have left is more than later ones need.
  if (work.is_last_of_its_size && !machine_.is_gpu) fronts_.for_each_gap(give_pages_back);

  std::int64_t const taken_at = append(shipment_.indices, factored.taken);
  std::int64_t const stair_at = append(shipment_.indices, factored.stair);
  double const* source = work.memory.values();
  double *factor = factored.values, *block = work.block.values();
  for (int j = 0; j < front.width;) {
    PackTask task{source, stride(f, j), work.taus + j, factor,        factored.taus + j,
                  block,  taken_at + j, stair_at + j,  factored.rank, 0};
    int const end = std::min(front.width, (j / group_width + 1) * group_width);
    for (std::int64_t values = 0; j < end && has_room(task.count, values); ++task.count, ++j) {
      factor += factored.r_length(j) + factored.tail_length(j);
      block += factored.block_length(j);
      values += factored.stair[j];
    }
    source += task.count * task.stride;
    if (machine_.is_gpu && !crosses) {
      // The parent needs the block sooner than the bus could deliver R.
      PackTask block_alone = task;
      block_alone.factor = task.block = nullptr;
      if (block != block_alone.block) shipment_.on_device.push_back(block_alone);
    }
    shipment_.to_host.push_back(task);
  }
}
}  // namespace trowel::detail::qr
