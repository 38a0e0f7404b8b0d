#include <qr/detail/ordering.hpp>
#include <trowel/core/error.hpp>

#include <amd.h>
#include <colamd.h>
#include <fmt/core.h>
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
}  // namespace

std::vector<int> colamd_order(Pattern const& pattern) {
  HostMatrix const& columns = pattern.by_column;
  if (columns.columns.empty()) return identity_order(columns.rows);
  std::vector<std::int64_t> work(colamd_l_recommended(columns.offsets.back(), columns.cols, columns.rows));
  std::copy(columns.columns.begin(), columns.columns.end(), work.begin());
  std::vector<std::int64_t> order = columns.offsets;
  std::int64_t statistics[COLAMD_STATS];
  if (!colamd_l(columns.cols, columns.rows, static_cast<std::int64_t>(work.size()), work.data(), order.data(),
                nullptr, statistics)) {
    throw Error(fmt::format("trowel::SparseQr: COLAMD failed with status {}", statistics[COLAMD_STATUS]));
  }
  return {order.begin(), order.end() - 1};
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
  std::vector<std::int64_t> const neighbours(graph.columns.begin(), graph.columns.end());
  std::vector<std::int64_t> order(graph.rows);
  auto const status =
      amd_l_order(graph.rows, graph.offsets.data(), neighbours.data(), order.data(), nullptr, nullptr);
  if (status < AMD_OK) throw Error(fmt::format("trowel::SparseQr: AMD failed with status {}", status));
  return {order.begin(), order.end()};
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
