// How a kernel that works element by element is spread over the machine.
//
// A group of workers shares one block of memory and takes one element in each lane. On a GPU it has a thread
// for each line of nodes, and a team has several groups. On a CPU a team, a group and a worker are the same
// thread. The elements that a team takes at once are a set.
#pragma once
#include <trowel/dg/detail/lanes.hpp>
#include <trowel/dg/detail/team_loops.hpp>

namespace trowel::dg::detail {
/// How many of one CPU team's sets have been asked for, and how many of those by other teams.
struct alignas(64) Claims {
  int asked, by_others;
};

struct Crew {
  static constexpr int alignment = 64;  ///< of a team's memory: a cache line, and the widest T

  int element_count = 0;
  /// The first set starts so many elements early. Each element then has the lane that it has on one rank: a
  /// compiler may round a user's function differently in each.
  int shift = 0;
  int set_size = 1, set_count = 0;
  int const* sets = nullptr;  ///< those to take, or null for the first `set_count`
  int teams = 0, groups = 1, workers = 1;
  int rounds = 0;  ///< A team is dealt this many consecutive sets.
  /// One for each team of a CPU, or null. With them, a team that has finished helps the others: sets differ
  /// in cost, and cores in speed.
  Claims* claims = nullptr;
  std::size_t group_bytes = 0;
  char* workspace = nullptr;       ///< if one group is too large for team scratch
  std::size_t workspace_step = 0;  ///< from one team's part to the next

  KOKKOS_FUNCTION std::size_t team_bytes() const { return groups * group_bytes + alignment; }

  /// Deals `count` sets to at most `most_teams`.
  void deal(int count, int most_teams) {
    set_count = count;
    rounds = math::max(1, ceil_div(count, math::max(1, most_teams)));
    teams = ceil_div(count, rounds);
  }

  /// The same crew, for some of its sets.
  Crew for_sets(Span<int const> const& some) const {
    Crew part = *this;
    part.sets = some.data();
    part.deal(some.extent_int(0), teams);
    return part;
  }
};

template <class T>
struct Worker {
  Team const& team;
  int first_element, element_count;
  int next_element;  ///< the first of the set that the team is likely to take next
  int rank, step;    ///< The worker's share of a loop starts at `rank`.
  T* memory;         ///< of its group

  /// Lanes and groups beyond either end repeat the element there. Such a group must not store.
  KOKKOS_FORCEINLINE_FUNCTION int element(int which_lane) const {
    int const wanted = first_element + which_lane;
    return math::min(on_gpu ? wanted : math::max(wanted, 0), element_count - 1);
  }
  /// The lane that holds the element of `which_lane` in its own right.
  KOKKOS_FORCEINLINE_FUNCTION int true_lane(int which_lane) const {
    return element(which_lane) - first_element;
  }
  KOKKOS_FORCEINLINE_FUNCTION bool repeats() const {
    return first_element < 0 || first_element + lane_count<T> > element_count;
  }
  KOKKOS_FORCEINLINE_FUNCTION bool stores() const { return first_element < element_count; }
};

template <class T, class Task>
struct CrewKernel {
  Crew crew;
  Task task;

  KOKKOS_FORCEINLINE_FUNCTION int first_element(int turn) const {
    return (crew.sets == nullptr ? turn : crew.sets[turn]) * crew.set_size - crew.shift;
  }

  /// A team takes its own sets from the front, and another's from the back. Negative once all are taken.
  KOKKOS_FORCEINLINE_FUNCTION int claim(int owner, bool is_own, int round) const {
    int const first = owner * crew.rounds, count = math::min(crew.rounds, crew.set_count - first);
    if (on_gpu || crew.claims == nullptr) return round < count ? first + round : -1;
    Claims& claims = crew.claims[owner];
    if (Kokkos::atomic_fetch_add(&claims.asked, 1) >= count) return -1;
    return first + (is_own ? round : count - 1 - Kokkos::atomic_fetch_add(&claims.by_others, 1));
  }

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    char* memory = crew.workspace != nullptr ? crew.workspace + team.league_rank() * crew.workspace_step
                                             : team_scratch<char>(team, crew.team_bytes());
    memory += -reinterpret_cast<std::uintptr_t>(memory) % Crew::alignment;
    int const step = on_gpu ? crew.workers : 1, group = on_gpu ? team.team_rank() / step : 0;
    int const rank = on_gpu ? team.team_rank() - group * step : 0;
    int const visits = on_gpu || crew.claims == nullptr ? 1 : crew.teams;
    for (int visit = 0; visit < visits; ++visit) {
      int const owner = on_gpu ? team.league_rank() : (team.league_rank() + visit) % crew.teams;
      for (int round = 0;; ++round) {
        int const turn = claim(owner, visit == 0, round);
        if (turn < 0) break;
        if (round > 0) synchronize(team);
        int const next = math::clamp(visit == 0 ? turn + 1 : turn - 1, 0, crew.set_count - 1);
        task(Worker<T>{team, first_element(turn) + group * lane_count<T>, crew.element_count,
                       first_element(next), rank, step,
                       reinterpret_cast<T*>(memory + group * crew.group_bytes)});
      }
    }
  }
};

template <class T, class Task>
void launch_crew(Queue const& queue, Crew crew, Task const& task) {
  // With few sets, help costs more than it saves.
  if (crew.teams == 1 || crew.rounds < 8) crew.claims = nullptr;
  // A CPU's earlier launches have ended.
  for (int team = 0; crew.claims != nullptr && team < crew.teams; ++team) crew.claims[team] = {};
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
