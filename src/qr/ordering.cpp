#include <qr/detail/ordering.hpp>
#include <trowel/core/error.hpp>

#include <amd.h>
#include <colamd.h>
#include <fmt/format.h>
#include <metis.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>

namespace trowel::detail::qr {
namespace {
/// COLAMD's own rule.
double dense_row_length(Pattern const& pattern) {
  return std::max(16.0, 10 * std::sqrt(pattern.by_row.cols));
}

/// Both libraries come for 32 bits, which is faster, and for 64.
bool fits_32_bits(double count) { return count < std::numeric_limits<int>::max(); }

template <class Index, class Colamd>
std::vector<int> order_by_colamd(HostMatrix const& columns, std::size_t room, Colamd colamd) {
  std::vector<Index> work(room), order(columns.offsets.begin(), columns.offsets.end());
  std::copy(columns.columns.begin(), columns.columns.end(), work.begin());
  Index statistics[COLAMD_STATS];
  if (!colamd(columns.cols, columns.rows, static_cast<Index>(room), work.data(), order.data(), nullptr,
              statistics)) {
    throw Error(fmt::format("trowel::SparseQr: COLAMD failed with status {}", statistics[COLAMD_STATUS]));
  }
  return {order.begin(), order.end() - 1};
}

template <class Index, class Amd>
std::vector<int> order_by_amd(HostMatrix const& graph, Amd amd) {
  std::vector<Index> const offsets(graph.offsets.begin(), graph.offsets.end());
  std::vector<Index> const neighbours(graph.columns.begin(), graph.columns.end());
  std::vector<Index> order(graph.rows);
  auto const status = amd(graph.rows, offsets.data(), neighbours.data(), order.data(), nullptr, nullptr);
  if (status < AMD_OK) throw Error(fmt::format("trowel::SparseQr: AMD failed with status {}", status));
  return {order.begin(), order.end()};
}
}  // namespace

std::vector<int> colamd_order(Pattern const& pattern) {
  HostMatrix const& columns = pattern.by_column;
  if (columns.columns.empty()) return identity_order(columns.rows);
  std::size_t const room = colamd_l_recommended(columns.offsets.back(), columns.cols, columns.rows);
  return fits_32_bits(static_cast<double>(room)) ? order_by_colamd<int>(columns, room, colamd)
                                                 : order_by_colamd<std::int64_t>(columns, room, colamd_l);
}

double column_graph_cost(Pattern const& pattern) {
  double const dense = dense_row_length(pattern);
  double cost = 0;
  for (int i = 0; i < pattern.by_row.rows; ++i) {
    auto const length = static_cast<double>(pattern.by_row.length(i));
    if (length <= dense) cost += length * length;
  }
  return cost;
}

HostMatrix column_graph(Pattern const& pattern) {
  double const dense = dense_row_length(pattern);
  HostMatrix graph{0, pattern.by_row.cols};
  std::vector<int> seen_from(graph.cols, -1);
  for (int j = 0; j < graph.cols; ++j) {
    seen_from[j] = j;
    for (int i : row_of(pattern.by_column, j)) {
      if (pattern.by_row.length(i) > dense) continue;
      for (int other : row_of(pattern.by_row, i)) {
        if (seen_from[other] != j) graph.columns.push_back(other);
        seen_from[other] = j;
      }
    }
    graph.end_row();
  }
  // The graph is symmetric, so this only sorts it.
  return transposed(graph);
}

std::vector<int> amd_order(HostMatrix const& graph) {
  if (graph.columns.empty()) return identity_order(graph.rows);
  // With room to spare.
  double const workspace_bytes = sizeof(int) * (1.2 * graph.offsets.back() + 9.0 * graph.rows);
  return fits_32_bits(workspace_bytes) ? order_by_amd<int>(graph, ::amd_order)
                                       : order_by_amd<std::int64_t>(graph, amd_l_order);
}

std::vector<int> metis_order(HostMatrix const& graph) {
  if (graph.columns.empty()) return identity_order(graph.rows);
  if (graph.offsets.back() > std::numeric_limits<idx_t>::max()) {
    throw InvalidArgument(
        fmt::format("trowel::SparseQr: the {} entries of AᵀA are too many for METIS", graph.offsets.back()));
  }
  idx_t count = graph.rows;
  std::vector<idx_t> offsets(graph.offsets.begin(), graph.offsets.end());
  std::vector<idx_t> neighbours(graph.columns.begin(), graph.columns.end()), order(count), inverse(count);
  // METIS keeps its random numbers in global state.
  static std::mutex one_at_a_time;
  std::lock_guard<std::mutex> const lock(one_at_a_time);
  int const status =
      METIS_NodeND(&count, offsets.data(), neighbours.data(), nullptr, nullptr, order.data(), inverse.data());
  if (status != METIS_OK) throw Error(fmt::format("trowel::SparseQr: METIS failed with status {}", status));
  return {order.begin(), order.end()};
}
}  // namespace trowel::detail::qr
