// One launch for a list of tasks. A `Work` does one task, with `threads` threads and `scratch_values`.
#pragma once
#include <qr/detail/lanes.hpp>

#include <limits>

namespace trowel::detail::qr {
/// Shares a list of tasks among the teams. With a counter, each takes the next task when it is free, so that
/// a task never runs unless all earlier ones have started. Without one they take turns.
template <class Task, class Work>
struct TaskListKernel {
  static constexpr char const* label = Work::label;
  static constexpr std::size_t scratch_bytes = Work::scratch_values * sizeof(double);
  Task const* tasks;
  int count;
  int* next;
  Work work;

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    Thread<Work::threads> const thread(team);
    double* const scratch = scratch_bytes > 0 ? team_scratch<double>(team, scratch_bytes) : nullptr;
    for (int i = team.league_rank();; i += team.league_size()) {
      if (next)
        Kokkos::single(
            Kokkos::PerTeam(team), [&](int& ticket) { ticket = Kokkos::atomic_fetch_add(next, 1); }, i);
      if (i >= count) return;
      work(thread, tasks[i], scratch);
      if (team.league_size() == count) return;
    }
  }
};

template <class Task, class Work>
void launch_tasks(Queue const& queue, Task const* tasks, std::size_t count, Work const& work,
                  std::size_t teams, int* next) {
  using Kernel = TaskListKernel<Task, Work>;
  launch_teams<Work::threads * warp_lanes>(
      queue,
      {static_cast<std::int64_t>(std::min(count, teams)), Work::threads, warp_lanes, Kernel::scratch_bytes},
      Kernel{tasks, static_cast<int>(count), next, work});
}

/// A GPU has a team for each task, up to `most_gpu_teams`; a CPU's threads take the next one when they are
/// free.
template <class Task, class Work>
void share_tasks(Queue const& queue, Task const* tasks, std::size_t count, Work const& work,
                 int most_gpu_teams = std::numeric_limits<int>::max()) {
  int next = 0;
  int const teams = on_gpu ? most_gpu_teams : queue.space().concurrency();
  launch_tasks(queue, tasks, count, work, teams, on_gpu || teams == 1 ? nullptr : &next);
}
}  // namespace trowel::detail::qr
