#include <qr/detail/front_tree.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

namespace trowel::detail::qr {
namespace {
/// The elimination tree of AᵀA. Its nodes are places in `order`.
struct ColumnTree {
  std::vector<int> order, parent;
  std::vector<int> counts;  ///< the entries of each row of R

  int size() const { return static_cast<int>(order.size()); }
};

/// Liu's algorithm. A row's columns form a clique, for which a path through them stands.
ColumnTree column_tree(Pattern const& pattern, std::vector<int> const& order) {
  ColumnTree tree{order, std::vector<int>(order.size(), -1), std::vector<int>(order.size())};
  std::vector<int> ancestor(order.size(), -1), last_column(pattern.by_row.rows, -1);
  for (int k = 0; k < tree.size(); ++k) {
    for (int row : row_of(pattern.by_column, order[k])) {
      for (int node = std::exchange(last_column[row], k); node != -1 && node != k;) {
        int const next = std::exchange(ancestor[node], k);
        if (next == -1) tree.parent[node] = k;
        node = next;
      }
    }
  }
  return tree;
}

/// Renumbers in postorder. The child with the longest row comes last, where it can merge with its parent.
ColumnTree in_postorder(ColumnTree const& tree) {
  int const n = tree.size();
  std::vector<int> sizes(n, 1), last_child(n, -1), place(n), free_end(n);
  for (int k = 0; k < n; ++k) {
    int const parent = tree.parent[k];
    if (parent == -1) continue;
    sizes[parent] += sizes[k];
    if (last_child[parent] == -1 || tree.counts[k] >= tree.counts[last_child[parent]]) last_child[parent] = k;
  }
  ColumnTree sorted = tree;
  for (int k = n - 1, roots_end = n; k >= 0; --k) {
    int const parent = tree.parent[k];
    if (parent != -1 && last_child[parent] == k) {
      place[k] = place[parent] - 1;
    } else {
      int& end = parent == -1 ? roots_end : free_end[parent];
      place[k] = end - 1;
      end -= sizes[k];
    }
    free_end[k] = place[k] - (last_child[k] == -1 ? 0 : sizes[last_child[k]]);
    sorted.order[place[k]] = tree.order[k];
    sorted.counts[place[k]] = tree.counts[k];
    sorted.parent[place[k]] = parent == -1 ? -1 : place[parent];
  }
  return sorted;
}

/// For each place in `order`, the rows whose first column stands there.
HostMatrix rows_by_first_column(Pattern const& pattern, std::vector<int> const& order) {
  HostMatrix starting{0, pattern.by_row.rows};
  std::vector<char> seen(pattern.by_row.rows);
  for (int column : order) {
    for (int row : row_of(pattern.by_column, column))
      if (!std::exchange(seen[row], 1)) starting.columns.push_back(row);
    starting.end_row();
  }
  return starting;
}

/// Gilbert, Li, Ng and Peyton (BIT 41, 2001). Column j of R is a subtree. Weights of +1 on its generating
/// nodes, and -1 where two successive ones meet and above j, sum to 1 exactly under its nodes.
void count_rows_of_r(Pattern const& pattern, ColumnTree& tree) {
  std::vector<int> const place = inverse_order(tree.order);
  HostMatrix const starting = rows_by_first_column(pattern, tree.order);
  std::vector<int> previous(tree.size(), -1), merged_into = identity_order(tree.size());
  auto const generate = [&](int node, int column) {
    int meeting = std::exchange(previous[column], node);
    ++tree.counts[node];
    if (meeting == -1) return;
    while (merged_into[meeting] != meeting)
      meeting = merged_into[meeting] = merged_into[merged_into[meeting]];
    --tree.counts[meeting];
  };
  for (int k = 0; k < tree.size(); ++k) {
    generate(k, k);
    for (int row : row_of(starting, k))
      for (int column : row_of(pattern.by_row, row)) generate(k, place[column]);
    if (tree.parent[k] == -1) continue;
    merged_into[k] = tree.parent[k];
    tree.counts[tree.parent[k]] += tree.counts[k] - 1;
  }
}

double trapezoid(double rows, double width) { return rows * width - rows * (rows - 1) / 2; }

/// Whether a front of that many pivots, with that share of zeros in its rows of R, beats two smaller ones.
bool is_worth_merging(int pivots, double zero_share) {
  return zero_share <= (pivots <= 4 ? 1 : pivots <= 16 ? 0.6 : pivots <= 48 ? 0.15 : 0.05);
}

/// Runs of columns whose rows of R nest, each merged with its last child where that adds few zeros.
std::vector<Front> supernodes(ColumnTree const& tree) {
  std::vector<Front> fronts;
  double entries = 0;  // those of the last front that are not mere padding
  for (int first = 0, end = 1; first < tree.size(); first = end++) {
    while (end < tree.size() && tree.parent[end - 1] == end && tree.counts[end - 1] == tree.counts[end] + 1)
      ++end;
    Front front;
    front.first_pivot = first;
    front.pivots = end - first;
    front.width = tree.counts[first];
    double own_entries = trapezoid(front.pivots, front.width);
    if (first > 0 && tree.parent[first - 1] == first) {
      int const more = fronts.back().pivots;
      double const padded = trapezoid(front.pivots + more, front.width + more);
      if (is_worth_merging(front.pivots + more, 1 - (entries + own_entries) / padded)) {
        fronts.pop_back();
        front.first_pivot -= more;
        front.pivots += more;
        front.width += more;
        own_entries += entries;
      }
    }
    entries = own_entries;
    fronts.push_back(front);
  }
  return fronts;
}

/// Gives each front its parent, its own rows and its bounds. Returns the front of each place in the order.
std::vector<int> link_fronts(ColumnTree const& columns, HostMatrix const& starting, FrontTree& tree) {
  std::vector<int> front_of;
  for (std::size_t f = 0; f < tree.fronts.size(); ++f)
    front_of.insert(front_of.end(), tree.fronts[f].pivots, static_cast<int>(f));
  std::int64_t first_column = 0;
  for (Front& front : tree.fronts) {
    int const end = front.first_pivot + front.pivots, passed_on = front.width - front.pivots;
    front.first_column = std::exchange(first_column, first_column + front.width);
    front.first_row = static_cast<int>(starting.offsets[front.first_pivot]);
    front.own_rows = static_cast<int>(starting.offsets[end]) - front.first_row;
    for (int j = 0; j < front.pivots; ++j)
      tree.leftmost.insert(tree.leftmost.end(), starting.length(front.first_pivot + j), j);
    front.height += front.own_rows;
    front.most_height += front.own_rows;
    tree.r_entries += trapezoid(std::min(front.height, front.pivots), front.width);
    if (columns.parent[end - 1] == -1) continue;
    front.parent = front_of[columns.parent[end - 1]];
    tree.fronts[front.parent].height += std::clamp(front.height - front.pivots, 0, passed_on);
    tree.fronts[front.parent].most_height += std::min(front.most_height, passed_on);
  }
  return front_of;
}

/// A column belongs to every front from one that owns a row with it up to the one that eliminates it.
void list_columns(Pattern const& pattern, std::vector<int> const& front_of, FrontTree& tree) {
  std::vector<int> owner(pattern.by_row.rows), listed(tree.fronts.size()), last(tree.fronts.size(), -1);
  for (std::size_t f = 0; f < tree.fronts.size(); ++f) {
    Front const& front = tree.fronts[f];
    for (int k = 0; k < front.own_rows; ++k) owner[tree.rows[front.first_row + k]] = static_cast<int>(f);
  }
  tree.columns.resize(tree.fronts.empty() ? 0 : tree.fronts.back().first_column + tree.fronts.back().width);
  tree.in_parent.resize(tree.columns.size());
  for (std::size_t k = 0; k < tree.order.size(); ++k) {
    int const column = tree.order[k];
    auto const append = [&](int f) {
      last[f] = column;
      std::int64_t const at = tree.fronts[f].first_column + listed[f]++;
      tree.columns[at] = column;
      return at;
    };
    append(front_of[k]);
    for (int row : row_of(pattern.by_column, column)) {
      for (int f = owner[row]; last[f] != column; f = tree.fronts[f].parent) {
        int const parent = tree.fronts[f].parent;
        tree.in_parent[append(f)] = listed[parent] - (last[parent] == column);
      }
    }
  }
}

/// Walks down each front's staircase as if no column were dependent by its values.
void predict_work(FrontTree& tree) {
  std::vector<int> starting(tree.columns.size());
  tree.r_entries = 0;
  for (Front& front : tree.fronts) {
    int* const steps = starting.data() + front.first_column;
    for (int k = 0; k < front.own_rows; ++k) ++steps[tree.leftmost[front.first_row + k]];
    int stair = 0, taken = 0, rank = 0;
    for (int j = 0; j < front.width; ++j) {
      stair += steps[j];
      if (stair > taken) {
        tree.flops += reflector_flops(stair - taken, front.width - j - 1);
        tree.householder_entries += stair - taken++;
        if (j < front.pivots) {
          ++rank;
        } else {
          ++starting[tree.fronts[front.parent].first_column + tree.in_parent[front.first_column + j]];
        }
      }
      tree.r_entries += rank;
      front.block_entries += taken - rank;
    }
    front.height = stair;
  }
}
}  // namespace

FrontTree grow_tree(Pattern const& pattern, std::vector<int> const& order, double most_r_entries) {
  ColumnTree columns = in_postorder(column_tree(pattern, order));
  count_rows_of_r(pattern, columns);
  columns = in_postorder(columns);

  FrontTree tree;
  tree.fronts = supernodes(columns);
  HostMatrix starting = rows_by_first_column(pattern, columns.order);
  std::vector<int> const front_of = link_fronts(columns, starting, tree);
  if (tree.r_entries > most_r_entries) return tree;
  tree.order = std::move(columns.order);
  tree.rows = std::move(starting.columns);
  list_columns(pattern, front_of, tree);
  predict_work(tree);
  tree.is_complete = true;
  return tree;
}
}  // namespace trowel::detail::qr
