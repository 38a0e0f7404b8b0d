// The Engine's plans for one step of a front: a panel, and the update of the columns that follow.
//
// In a large front a panel updates only its own group. That includes the earlier panels' columns of Z, so
// that the group ends with one I + Z Vᵀ for all its panels, which the BLAS applies to the rest.
#include <qr/detail/engine.hpp>

namespace trowel::detail::qr {
void Engine::plan_panel(int f) {
  Front const& front = tree_.fronts[f];
  FactoredFront const& factored = factors_.fronts[f];
  Work& work = work_[f];
  auto const end_row = [&](int end_column) {
    return static_cast<int>(round_up(factored.stair[end_column - 1], row_alignment));
  };
  int const first = static_cast<int>(factored.taken.size()) - 1,
            end = std::min(first + panel_width, front.width);
  int const top = factored.taken.back() / row_alignment * row_alignment, height = end_row(end) - top;
  int const in_group = first % group_width, group_end = std::min(first - in_group + group_width, front.width);
  if (in_group == 0)
    work.group_top = machine_.updates_by_blas(end_row(group_end) - top, front.width - group_end) ? top : -1;
  bool const is_grouped = work.group_top != -1;
  int const all_rows = is_grouped ? end_row(group_end) - work.group_top : height;

  Workspace const at(machine_, work.height, front.width);
  double* const workspace = work.workspace.values();
  Reflections const all{workspace + at.reflectors, workspace + at.responses,
                        row_stride_for(is_grouped ? group_width : end - first),
                        static_cast<int>(stride_for(all_rows))};
  if (is_grouped && in_group == 0) {
    plan_clearing(all.reflectors, all.row_stride, group_width, all_rows);
    plan_clearing(all.responses, all.stride, all_rows, group_width);
  }

  PanelTask panel{};
  panel.panel = work.memory.values() + column_start(f, first) + top;
  panel.stride = stride(f, first);
  panel.taus = work.taus + first;
  panel.live = reinterpret_cast<unsigned*>(workspace + at.live);
  panel.mail = workspace + at.mail;
  panel.result = is_grouped ? all.from(top - work.group_top, in_group) : all;
  panel.tolerance = tolerance_;
  panel.first_free_row = factored.taken.back() - top;
  panel.first_column = first;
  panel.width = end - first;
  panel.pivots = front.pivots - first;
  panel.is_last = end == front.width;
  panel.slabs = machine_.slabs(height);
  panel.report = static_cast<int>(round_.live_columns.size());
  round_.live_columns.push_back(0);
  for (int j = first; j < end; ++j) panel.stair[j - first] = factored.stair[j] - top;
  for (; panel.slab < panel.slabs; ++panel.slab) {
    panel.notes = workspace + at.notes + std::int64_t{2} * panel_width * panel.slab;
    panel.first_row = first_row_of_part(height, panel.slab, panel.slabs);
    panel.end_row = first_row_of_part(height, panel.slab + 1, panel.slabs);
    (panel.slabs == 1 && !machine_.is_gpu ? round_.whole_panels : round_.panel_slabs).push_back(panel);
  }

  int const parts = machine_.update_parts(height), last = is_grouped ? group_end : front.width;
  int const columns = is_grouped ? group_width - panel_width : last - end;
  UpdateTask update{nullptr, 0, panel.result, panel.live, workspace + at.products, height, 0, 0, parts};
  auto const plan_columns = [&](double* target, std::int64_t step, int width) {
    update.target = target;
    update.stride = step;
    update.width = width;
    plan_update(update, columns);
    update.products += std::int64_t{width} * parts * panel_width;
  };
  if (is_grouped) plan_columns(all.from(top - work.group_top, 0).responses, all.stride, in_group);
  double* target = panel.panel + panel.width * panel.stride;
  for (int j = end; j < last; j += update.width, target += update.width * update.stride)
    plan_columns(target, stride(f, j), std::min(last, (j / group_width + 1) * group_width) - j);
  if (!is_grouped || end < group_end || all_rows == 0) return;

  // A GPU's BLAS takes all columns in one call; a CPU's threads share them.
  int const tile = machine_.is_gpu ? front.width : group_width / (machine_.processors > 1 ? 2 : 1);
  target -= top - work.group_top;
  for (int j = end; j < front.width; j += tile) {
    int const width = std::min(tile, front.width - j);
    round_.group_updates.push_back({target, stride(f, j), all, nullptr,
                                    workspace + at.products + std::int64_t{group_width} * j, all_rows, width,
                                    0, 1});
    target += width * stride(f, j);
  }
}

/// Cuts an update of columns with one stride into tasks; `all_columns` counts those of the whole step.
void Engine::plan_update(UpdateTask task, int all_columns) {
  UpdateTask const whole = task;
  int const tile = machine_.update_tile(whole.parts, all_columns);
  auto& list = whole.parts == 1 ? round_.whole_updates : round_.split_updates;
  for (task.part = 0; task.part < whole.parts && whole.height > 0; ++task.part) {
    int const first_row = first_row_of_part(whole.height, task.part, whole.parts);
    task.height = first_row_of_part(whole.height, task.part + 1, whole.parts) - first_row;
    task.reflections = whole.reflections.from(first_row, 0);
    for (int j = 0; j < whole.width; j += tile) {
      task.target = whole.target + j * whole.stride + first_row;
      task.products = whole.products + std::int64_t{j} * whole.parts * panel_width;
      task.width = std::min(tile, whole.width - j);
      list.push_back(task);
    }
  }
}

/// Returns whether the front is factorized, which it also is once no row is left and no update is owed.
bool Engine::note_panel(int f, unsigned live_columns) {
  std::vector<int>& taken = factors_.fronts[f].taken;
  std::size_t const end = tree_.fronts[f].width + 1;
  for (int j = 0; j < panel_width && taken.size() < end; ++j)
    taken.push_back(taken.back() + static_cast<int>(live_columns >> j & 1));
  bool const owes_update = work_[f].group_top != -1 && (taken.size() - 1) % group_width != 0;
  if (taken.back() == work_[f].height && !owes_update) taken.resize(end, work_[f].height);
  return taken.size() == end;
}
}  // namespace trowel::detail::qr
