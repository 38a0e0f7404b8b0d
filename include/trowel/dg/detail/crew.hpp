// How a kernel that works element by element is spread over the machine.
//
// A group of workers shares one block of memory and takes one element in each lane. On a GPU it has a thread
// for each line of nodes, and a team has several groups. On a CPU a team, a group and a worker are the same
// thread.
#pragma once
#include <trowel/dg/detail/lanes.hpp>
#include <trowel/dg/detail/team_loops.hpp>

namespace trowel::dg::detail {
struct Crew {
  static constexpr int alignment = 64;  ///< of a team's memory: a cache line, and the widest T

  int element_count = 0;
  int teams = 0, groups = 1, workers = 1;
  int rounds = 0;  ///< A team takes this many sets of elements in turn.
  std::size_t group_bytes = 0;
  char* workspace = nullptr;  ///< of `teams * team_bytes()`, if one group is too large for team scratch

  KOKKOS_FUNCTION std::size_t team_bytes() const { return groups * group_bytes + alignment; }
};

template <class T>
struct Worker {
  Team const& team;
  int first_element, element_count;
  int rank, step;  ///< The worker's share of a loop starts at `rank`.
  T* memory;       ///< of its group

  /// Lanes and groups beyond the end repeat the last element. Such a group must not store.
  KOKKOS_FORCEINLINE_FUNCTION int element(int which_lane) const {
    return math::min(first_element + which_lane, element_count - 1);
  }
  KOKKOS_FORCEINLINE_FUNCTION bool stores() const { return first_element < element_count; }
};

template <class T, class Task>
struct CrewKernel {
  Crew crew;
  Task task;

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    char* memory = crew.workspace != nullptr ? crew.workspace + team.league_rank() * crew.team_bytes()
                                             : team_scratch<char>(team, crew.team_bytes());
    memory += -reinterpret_cast<std::uintptr_t>(memory) % Crew::alignment;
    int const step = on_gpu ? crew.workers : 1, group = on_gpu ? team.team_rank() / step : 0;
    int const rank = on_gpu ? team.team_rank() - group * step : 0;
    for (int round = 0; round < crew.rounds; ++round) {
      int const first = (team.league_rank() * crew.rounds + round) * crew.groups * lane_count<T>;
      if (first >= crew.element_count) break;
      if (round > 0) synchronize(team);
      task(Worker<T>{team, first + group * lane_count<T>, crew.element_count, rank, step,
                     reinterpret_cast<T*>(memory + group * crew.group_bytes)});
    }
  }
};

template <class T, class Task>
void launch_crew(Queue const& queue, Crew const& crew, Task const& task) {
  // Teams are smaller than this bound, which serves to cap a thread at 128 registers.
  launch_teams<512>(
      queue, Task::label,
      {crew.teams, crew.groups * crew.workers, 1, crew.workspace != nullptr ? 0 : crew.team_bytes()},
      CrewKernel<T, Task>{crew, task});
}

/// Where a group keeps the nodes of its element.
struct NodeSlots {
  int n, row;  ///< nodes to a direction, and slots from one row of them to the next

  KOKKOS_FORCEINLINE_FUNCTION int lines(int dimension) const {
    return dimension == 1 ? 1 : dimension == 2 ? n : n * n;
  }
  KOKKOS_FORCEINLINE_FUNCTION int count(int dimension) const { return row * lines(dimension); }

  KOKKOS_FORCEINLINE_FUNCTION int of(int node) const {
    return on_gpu ? node + static_cast<int>(static_cast<unsigned>(node) / n) * (row - n) : node;
  }

  /// From a node to the next along `axis`.
  KOKKOS_FORCEINLINE_FUNCTION int stride(int axis) const { return axis == 0 ? 1 : axis == 1 ? row : row * n; }

  /// The first node of the line along `axis` that passes through node (i, j) of a face.
  KOKKOS_FORCEINLINE_FUNCTION int line_start(int axis, int i, int j) const {
    return i * stride(axis == 0 ? 1 : 0) + j * stride(axis == 2 ? 1 : 2);
  }
};
}  // namespace trowel::dg::detail
