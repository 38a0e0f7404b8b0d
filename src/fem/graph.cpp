// A node's neighbours are the merge of the sorted node lists of its cells, so no row needs a table of its
// own.
#include <fem/detail/space_state.hpp>
#include <trowel/core/csr_arrays.hpp>
#include <trowel/fem/detail/batch.hpp>

#include <algorithm>
#include <limits>
#include <numeric>

namespace trowel::fem {
namespace detail {
constexpr int end_of_list = std::numeric_limits<int>::max();

/// Counts the neighbours of each node; or, given `offsets`, writes the rows of its unknowns.
struct NeighboursKernel {
  static constexpr char const* label = "trowel::fem::graph";
  int const* lists;
  std::int64_t const *first_list, *list_starts;
  std::int64_t* cursors;
  int *counts, *owned_counts;
  Unknowns unknowns;
  std::int64_t const* offsets = nullptr;
  int* columns = nullptr;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    auto const node = static_cast<int>(index);
    std::int64_t const begin = first_list[node], end = first_list[node + 1];
    int next = node, count = 0, owned = 0;
    for (auto k = begin; k < end; ++k) next = math::min(next, lists[cursors[k] = list_starts[k]]);
    while (next != end_of_list) {
      int const neighbour = next;
      if (offsets) write(node, count, neighbour);
      ++count;
      owned += neighbour < unknowns.owned_nodes;
      next = end_of_list;
      for (auto k = begin; k < end; ++k) {
        if (lists[cursors[k]] == neighbour) ++cursors[k];
        next = math::min(next, lists[cursors[k]]);
      }
    }
    if (offsets) return;
    counts[node] = count;
    owned_counts[node] = owned;
  }

  KOKKOS_FUNCTION void write(int node, int rank, int neighbour) const {
    bool const is_by_component = unknowns.node_stride == 1 && neighbour < unknowns.owned_nodes;
    for (int c = 0; c < unknowns.components; ++c) {
      int* const row = columns + offsets[unknowns(node, c)];
      for (int e = 0; e < unknowns.components; ++e) {
        row[is_by_component ? e * owned_counts[node] + rank : rank * unknowns.components + e] =
            unknowns(neighbour, e);
      }
    }
  }
};
}  // namespace detail

CsrArrays make_graph(Queue const& queue, SpaceBase const& space) {
  std::vector<int> lists;
  std::vector<std::int64_t> first_list(space.state().local_nodes() + std::size_t{2});
  for (detail::SpaceBlock const& block : space.state().blocks) {
    std::vector<int> const nodes = to_host(queue, block.nodes);
    auto const stride = static_cast<std::ptrdiff_t>(nodes.size() / block.count);
    for (auto cell = nodes.begin(); cell != nodes.end(); cell += stride) {
      lists.insert(lists.end(), cell, cell + stride);
      std::sort(lists.end() - stride, lists.end());
      lists.push_back(detail::end_of_list);
    }
    for (int node : nodes) ++first_list[node + std::size_t{2}];
  }
  std::partial_sum(first_list.begin(), first_list.end(), first_list.begin());
  std::vector<std::int64_t> list_starts(first_list.back());
  for (std::int64_t k = 0, start = 0; k < static_cast<std::int64_t>(lists.size()); ++k) {
    if (lists[k] == detail::end_of_list) {
      start = k + 1;
    } else {
      list_starts[first_list[lists[k] + 1]++] = start;
    }
  }

  char const* const label = "trowel::fem::graph";
  auto const sorted = to_device(queue, label, lists);
  auto const firsts = to_device(queue, label, first_list), starts = to_device(queue, label, list_starts);
  auto const cursors = allocate<std::int64_t>(queue, label, list_starts.size());
  auto const counts = allocate<int>(queue, label, space.node_count()),
             owned_counts = allocate<int>(queue, label, space.node_count());
  detail::NeighboursKernel kernel{sorted.data(), firsts.data(),       starts.data(),         cursors.data(),
                                  counts.data(), owned_counts.data(), space.state().unknowns};
  detail::launch(queue, space.node_count(), kernel);

  std::vector<int> const neighbours = to_host(queue, counts);
  std::vector<std::int64_t> ends(space.size() + std::size_t{1});
  for (int node = 0; node < space.node_count(); ++node) {
    for (int c = 0; c < space.components(); ++c)
      ends[space.unknown(node, c) + 1] = std::int64_t{neighbours[node]} * space.components();
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  auto const offsets = to_device(queue, "trowel::fem::offsets", ends);
  auto const columns = allocate<int>(queue, "trowel::fem::columns", ends.back());
  kernel.offsets = offsets.data();
  kernel.columns = columns.data();
  detail::launch(queue, space.node_count(), kernel);
  queue.fence(label);
  return {offsets, columns};
}
}  // namespace trowel::fem
