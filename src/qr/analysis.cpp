#include <qr/detail/analysis.hpp>
#include <trowel/core/error.hpp>
#include <trowel/core/machine.hpp>

#include <fmt/format.h>

#include <cmath>
#include <utility>

namespace trowel {
char const* name_of(QrOrdering ordering) {
  constexpr char const* names[] = {"best", "colamd", "amd", "metis", "natural", "given"};
  return names[static_cast<int>(ordering)];
}
}  // namespace trowel

namespace trowel::detail::qr {
namespace {
bool exceeds(HostMatrix const& a, Singleton entry, double tolerance) {
  Indices const row = row_of(a, entry.row);
  return std::abs(a.values[std::find(row.first, row.last, entry.column) - a.columns.data()]) > tolerance;
}

void check_order(std::vector<int> const& order, int count, char const* what) {
  if (order.size() != static_cast<std::size_t>(count)) {
    throw InvalidArgument(
        fmt::format("trowel::SparseQr: the order has {} entries for {} {}s", order.size(), count, what));
  }
  std::vector<char> seen(count);
  for (int k = 0; k < count; ++k) {
    if (order[k] < 0 || order[k] >= count || std::exchange(seen[order[k]], 1)) {
      throw InvalidArgument(fmt::format("trowel::SparseQr: order[{}] = {} is repeated, or no {} in [0, {})",
                                        k, order[k], what, count));
    }
  }
}

std::vector<Singleton> find_singletons(HostMatrix const& a, double tolerance) {
  // The exclusive or of a column's remaining rows names the last one.
  std::vector<int> remaining(a.cols), rows_xor(a.cols), candidates;
  for (int i = 0; i < a.rows; ++i) {
    for (int j : row_of(a, i)) {
      ++remaining[j];
      rows_xor[j] ^= i;
    }
  }
  for (int j = 0; j < a.cols; ++j)
    if (remaining[j] == 1) candidates.push_back(j);
  std::vector<Singleton> singletons;
  for (std::size_t k = 0; k < candidates.size(); ++k) {
    Singleton const entry{rows_xor[candidates[k]], candidates[k]};
    if (remaining[entry.column] != 1 || !exceeds(a, entry, tolerance)) continue;
    singletons.push_back(entry);
    for (int j : row_of(a, entry.row)) {
      rows_xor[j] ^= entry.row;
      if (--remaining[j] == 1) candidates.push_back(j);
    }
  }
  return singletons;
}

/// The singletons' rows become empty, and their columns vanish. `kept` gets the numbers of the others.
Pattern without_singletons(HostMatrix const& a, std::vector<Singleton> const& singletons,
                           std::vector<int>& kept) {
  std::vector<char> row_is_gone(a.rows);
  std::vector<int> number(a.cols);
  for (Singleton entry : singletons) {
    row_is_gone[entry.row] = 1;
    number[entry.column] = -1;
  }
  for (int j = 0; j < a.cols; ++j) {
    if (number[j] == -1) continue;
    number[j] = static_cast<int>(kept.size());
    kept.push_back(j);
  }
  HostMatrix rest{0, static_cast<int>(kept.size())};
  rest.columns.reserve(a.columns.size());
  for (int i = 0; i < a.rows; ++i) {
    if (!row_is_gone[i])
      for (int j : row_of(a, i)) rest.columns.push_back(number[j]);
    rest.end_row();
  }
  HostMatrix by_column = transposed(rest);
  return {std::move(rest), std::move(by_column)};
}

int longest_row(HostMatrix const& a) {
  int longest = 0;
  for (int i = 1; i < a.rows; ++i)
    if (a.length(i) > a.length(longest)) longest = i;
  return longest;
}

/// The entries of R that `row` causes under any order.
double fill_from(HostMatrix const& a, int row) { return 0.5 * a.length(row) * a.length(row); }

FrontTree choose_tree(Pattern const& pattern, QrOptions const& options, QrOrdering& chosen) {
  double const most_entries = host_memory_limit() / sizeof(double);
  auto const grow = [&](std::vector<int> const& order) { return grow_tree(pattern, order, most_entries); };
  chosen = options.ordering;
  switch (options.ordering) {
    case QrOrdering::given:
      return grow(options.order);
    case QrOrdering::natural:
      return grow(identity_order(pattern.by_row.cols));
    case QrOrdering::amd:
      return grow(amd_order(column_graph(pattern)));
    case QrOrdering::metis:
      return grow(metis_order(column_graph(pattern)));
    default:
      chosen = QrOrdering::colamd;
  }
  FrontTree best = grow(colamd_order(pattern));
  bool const is_hopeless =
      !best.is_complete && fill_from(pattern.by_row, longest_row(pattern.by_row)) > most_entries;
  if (options.ordering == QrOrdering::colamd || is_hopeless) return best;

  // An order costs as much time as so many flops for each entry of the graph; a small graph costs nothing.
  auto const may_pay = [&](double entries, double flops_per_entry) {
    return entries < 2e9 && (entries < 5e4 || !best.is_complete || best.flops > entries * flops_per_entry);
  };
  auto const consider = [&](QrOrdering ordering, std::vector<int> const& order) {
    FrontTree tree = grow(order);
    if (!tree.is_complete || (best.is_complete && tree.flops >= best.flops)) return;
    best = std::move(tree);
    chosen = ordering;
  };
  if (!may_pay(column_graph_cost(pattern), 500)) return best;
  HostMatrix const graph = column_graph(pattern);
  auto const entries = static_cast<double>(graph.columns.size());
  if (may_pay(entries, 3e3)) consider(QrOrdering::amd, amd_order(graph));
  if (may_pay(entries, 2e4)) consider(QrOrdering::metis, metis_order(graph));
  return best;
}

void refuse_unless_factors_fit(FrontTree const& tree, HostMatrix const& a, bool is_transposed) {
  double const bytes = (tree.r_entries + tree.householder_entries) * sizeof(double);
  if (bytes <= host_memory_limit()) return;
  int const row = longest_row(a);
  std::string const cause = fill_from(a, row) > tree.r_entries / 4
                                ? fmt::format("{} {} is dense, and its {} entries fill R",
                                              is_transposed ? "column" : "row", row, a.length(row))
                                : fmt::format("R fills in to {:.3g} entries", tree.r_entries);
  throw OutOfMemory(fmt::format("trowel::SparseQr: {}; on a host with {:.0f} bytes the factorization", cause,
                                host_memory_limit()),
                    static_cast<std::size_t>(std::min(bytes, 1e19)));
}

void locate_entries(HostMatrix const& a, Analysis& analysis) {
  FrontTree const& tree = analysis.tree;
  std::vector<int> place(a.cols);
  analysis.row_offsets = {0};
  analysis.local_columns.reserve(a.columns.size());
  for (Front const& front : tree.fronts) {
    for (int j = 0; j < front.width; ++j) place[tree.columns[front.first_column + j]] = j;
    for (int k = 0; k < front.own_rows; ++k) {
      for (int column : row_of(a, tree.rows[front.first_row + k]))
        analysis.local_columns.push_back(place[column]);
      analysis.row_offsets.push_back(static_cast<std::int64_t>(analysis.local_columns.size()));
    }
  }
}

/// The bytes of a front and its contribution block, whichever columns turn out to be dependent.
std::size_t most_bytes(Front const& front, Machine const& machine) {
  std::int64_t const columns = front.width - front.pivots,
                     rows = std::min<std::int64_t>(front.most_height, columns);
  return front_bytes(machine, front.most_height, front.width) +
         block_bytes(rows * columns - rows * (rows - 1) / 2);
}

/// A stage is a run of fronts that fit the budget all at once, so that no order of events can exceed it.
void plan_stages(Machine const& machine, std::size_t budget, Analysis& analysis) {
  QrForecast& forecast = analysis.forecast;
  std::size_t in_stage = 0;
  for (Front const& front : analysis.tree.fronts) {
    std::size_t const bytes = most_bytes(front, machine);
    forecast.least_budget = std::max(forecast.least_budget, bytes);
    if (budget > 0 && in_stage + bytes > budget) {
      ++forecast.stages;
      in_stage = 0;
    }
    in_stage += bytes;
    forecast.working_bytes = std::max(forecast.working_bytes, in_stage);
    analysis.stages.push_back(forecast.stages - 1);
  }
  if (budget > 0 && budget < forecast.least_budget) {
    throw OutOfMemory(
        fmt::format("trowel::SparseQr: the memory budget is {} bytes, but the largest front", budget),
        forecast.least_budget);
  }
}

/// Without a budget, memory is reused: room for the fronts at work, and for the blocks that wait.
void plan_working_memory(Machine const& machine, std::size_t budget, Analysis& analysis) {
  std::vector<Front> const& fronts = analysis.tree.fronts;
  std::vector<std::size_t> incoming(fronts.size());
  std::size_t largest = 0, waiting = 0, most_waiting = 0;
  for (std::size_t f = 0; f < fronts.size(); ++f) {
    largest = std::max(largest, front_bytes(machine, fronts[f].height, fronts[f].width));
    if (fronts[f].parent == -1) continue;
    incoming[fronts[f].parent] += block_bytes(fronts[f].block_entries);
    waiting += block_bytes(fronts[f].block_entries) - incoming[f];
    most_waiting = std::max(most_waiting, waiting);
  }
  analysis.allowance = machine.allowance(largest);
  std::size_t& bytes = analysis.forecast.working_bytes;
  if (budget == 0) bytes = std::min(bytes, std::max(analysis.allowance, largest) + 2 * most_waiting);
}
}  // namespace

Analysis analyse(HostMatrix const& a, double tolerance, AnalysisRequest const& request) {
  QrOptions const& options = request.options;
  Analysis analysis;
  if (options.ordering == QrOrdering::given) {
    check_order(options.order, a.cols, request.is_transposed ? "row" : "column");
  } else if (!options.order.empty()) {
    throw InvalidArgument("trowel::SparseQr: an order of one's own needs QrOrdering::given");
  } else if (options.ordering != QrOrdering::natural) {
    analysis.singletons = find_singletons(a, tolerance);
  }
  QrForecast& forecast = analysis.forecast;
  FrontTree& tree = analysis.tree;
  {
    std::vector<int> kept;
    Pattern const rest = without_singletons(a, analysis.singletons, kept);
    tree = choose_tree(rest, options, forecast.ordering);
    refuse_unless_factors_fit(tree, rest.by_row, request.is_transposed);
    for (int& column : tree.order) column = kept[column];
    for (int& column : tree.columns) column = kept[column];
  }
  plan_stages(request.machine, options.memory_budget, analysis);
  plan_working_memory(request.machine, options.memory_budget, analysis);
  locate_entries(a, analysis);

  forecast.singletons = static_cast<int>(analysis.singletons.size());
  forecast.fronts = static_cast<int>(tree.fronts.size());
  forecast.flops = tree.flops;
  forecast.r_entries = static_cast<std::int64_t>(tree.r_entries);
  for (Singleton entry : analysis.singletons) forecast.r_entries += a.length(entry.row);
  forecast.factor_bytes =
      (forecast.r_entries + static_cast<std::size_t>(tree.householder_entries)) * sizeof(double);
  return analysis;
}

bool singletons_hold(Analysis const& analysis, HostMatrix const& a, double tolerance) {
  return std::all_of(analysis.singletons.begin(), analysis.singletons.end(),
                     [&](Singleton entry) { return exceeds(a, entry, tolerance); });
}
}  // namespace trowel::detail::qr
