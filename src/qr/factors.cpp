#include <qr/detail/factors.hpp>

#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace trowel::detail::qr {
namespace {
void apply_reflector(FactoredFront const& front, int j, double const* column, Vector& local) {
  if (!front.is_live(j)) return;
  double const* const tail = column + front.r_length(j);
  double* const x = &local[front.taken[j]];
  int const length = front.tail_length(j);
  double const step = front.taus[j] * (x[0] + dot(tail, x + 1, length));
  x[0] -= step;
  for (int i = 0; i < length; ++i) x[i + 1] -= step * tail[i];
}

void apply_reflectors(FactoredFront const& front, bool is_forward, Vector& by_row, Vector& local) {
  local.resize(front.rows.size());
  for (std::size_t i = 0; i < local.size(); ++i) local[i] = by_row[front.rows[i]];
  double const* column = front.values;
  for (int j = 0; j < front.width(); column += front.step(j++))
    if (is_forward) apply_reflector(front, j, column, local);
  for (int j = front.width() - 1; !is_forward && j >= 0; --j)
    apply_reflector(front, j, column -= front.step(j), local);
  for (std::size_t i = 0; i < local.size(); ++i) by_row[front.rows[i]] = local[i];
}

/// The values that `Width` interleaved vectors have at one index.
template <int Width>
struct Lanes {
  double values[Width];

  static Lanes at(Vector const& vectors, int index) {
    Lanes lanes;
    std::copy_n(vectors.data() + std::int64_t{index} * Width, Width, lanes.values);
    return lanes;
  }
  void store(Vector& vectors, int index) const {
    std::copy_n(values, Width, vectors.data() + std::int64_t{index} * Width);
  }
  void subtract(double factor, Lanes const& other) {
#pragma omp simd
    for (int k = 0; k < Width; ++k) values[k] -= factor * other.values[k];
  }
  void divide(double divisor) {
    for (double& value : values) value /= divisor;
  }
  bool is_zero() const {
    return std::all_of(values, values + Width, [](double value) { return value == 0; });
  }
};

template <int Width>
void subtract_four(double const* const* r, Lanes<Width> const* x, int length, Lanes<Width>* target) {
  Lanes<Width> const x0 = x[0], x1 = x[1], x2 = x[2], x3 = x[3];
  for (int i = 0; i < length; ++i) {
    double const r0 = r[0][i], r1 = r[1][i], r2 = r[2][i], r3 = r[3][i];
#pragma omp simd
    for (int k = 0; k < Width; ++k)
      target[i].values[k] -= r0 * x0.values[k] + r1 * x1.values[k] + r2 * x2.values[k] + r3 * x3.values[k];
  }
}

template <int Width>
void solve_front(FactoredFront const& front, int const* columns, int pivots, Vector& by_column,
                 std::vector<Lanes<Width>>& local) {
  local.clear();
  double const* r = front.values;
  for (int j = 0; j < front.width(); ++j) {
    if (j < pivots && front.is_live(j)) local.push_back(Lanes<Width>::at(by_column, columns[j]));
    r += front.step(j);
  }
  // Several columns are subtracted in one pass over the unsolved rows.
  constexpr int group = 4;
  double const* pending_r[group];
  Lanes<Width> pending_x[group];
  int pending = 0;
  auto const reduced = [&](int i) {
    Lanes<Width> y = local[i];
    for (int k = 0; k < pending; ++k) y.subtract(pending_r[k][i], pending_x[k]);
    return y;
  };
  for (int j = front.width() - 1; j >= 0; --j) {
    int length = front.r_length(j);
    r -= front.step(j);
    bool const is_pivot = j < pivots && front.is_live(j);
    Lanes<Width> x = is_pivot ? reduced(--length) : Lanes<Width>::at(by_column, columns[j]);
    if (is_pivot) {
      x.divide(r[length]);
      x.store(by_column, columns[j]);
    }
    if (x.is_zero()) continue;
    pending_r[pending] = r;
    pending_x[pending] = x;
    if (++pending < group) continue;
    subtract_four(pending_r, pending_x, length, local.data());
    pending = 0;
  }
}

template <int Width>
void solve_front_transposed(FactoredFront const& front, int const* columns, int pivots, Vector& by_column,
                            std::vector<Lanes<Width>>& local) {
  local.clear();
  double const* r = front.values;
  for (int j = 0; j < front.width(); r += front.step(j++)) {
    Lanes<Width> y = Lanes<Width>::at(by_column, columns[j]);
    std::size_t const known = local.size();
    if constexpr (Width == 1) {
      if (known > 0) y.values[0] -= dot(r, local[0].values, known);
    } else {
      for (std::size_t i = 0; i < known; ++i) y.subtract(r[i], local[i]);
    }
    if (j < pivots && front.is_live(j)) {
      y.divide(r[known]);
      local.push_back(y);
    } else if (j < pivots) {
      y = {};
    }
    y.store(by_column, columns[j]);
  }
}

std::string listed(char const* name, int const* values, std::size_t count) {
  std::string text = name;
  for (std::size_t k = 0; k < count; ++k) text += fmt::format(" {}", values[k]);
  return text + '\n';
}
}  // namespace

void apply_qt(Factors const& factors, Vector& by_row) {
  Vector local;
  for (FactoredFront const& front : factors.fronts) apply_reflectors(front, true, by_row, local);
}

void apply_q(Factors const& factors, Vector& by_row) {
  Vector local;
  for (auto front = factors.fronts.rbegin(); front != factors.fronts.rend(); ++front)
    apply_reflectors(*front, false, by_row, local);
}

template <int Width>
void solve_r(FrontTree const& tree, Factors const& factors, Vector& by_column) {
  std::vector<Lanes<Width>> local;
  for (auto f = tree.fronts.size(); f-- > 0;) {
    Front const& front = tree.fronts[f];
    solve_front(factors.fronts[f], &tree.columns[front.first_column], front.pivots, by_column, local);
  }
  HostMatrix const& rows = factors.singleton_rows;
  for (int i = rows.rows - 1; i >= 0; --i) {
    auto const pivot = rows.offsets[i];
    auto x = Lanes<Width>::at(by_column, rows.columns[pivot]);
    for (auto k = pivot + 1; k < rows.offsets[i + 1]; ++k)
      x.subtract(rows.values[k], Lanes<Width>::at(by_column, rows.columns[k]));
    x.divide(rows.values[pivot]);
    x.store(by_column, rows.columns[pivot]);
  }
}

template <int Width>
void solve_rt(FrontTree const& tree, Factors const& factors, Vector& by_column) {
  HostMatrix const& rows = factors.singleton_rows;
  for (int i = 0; i < rows.rows; ++i) {
    auto const pivot = rows.offsets[i];
    auto y = Lanes<Width>::at(by_column, rows.columns[pivot]);
    y.divide(rows.values[pivot]);
    y.store(by_column, rows.columns[pivot]);
    for (auto k = pivot + 1; k < rows.offsets[i + 1]; ++k) {
      auto x = Lanes<Width>::at(by_column, rows.columns[k]);
      x.subtract(rows.values[k], y);
      x.store(by_column, rows.columns[k]);
    }
  }
  std::vector<Lanes<Width>> local;
  for (std::size_t f = 0; f < tree.fronts.size(); ++f) {
    Front const& front = tree.fronts[f];
    solve_front_transposed(factors.fronts[f], &tree.columns[front.first_column], front.pivots, by_column,
                           local);
  }
}

template void solve_r<1>(FrontTree const&, Factors const&, Vector&);
template void solve_r<solve_width>(FrontTree const&, Factors const&, Vector&);
template void solve_rt<1>(FrontTree const&, Factors const&, Vector&);
template void solve_rt<solve_width>(FrontTree const&, Factors const&, Vector&);

HostMatrix rows_of_r(FrontTree const& tree, Factors const& factors) {
  HostMatrix r = factors.singleton_rows;
  std::vector<double const*> starts;
  for (std::size_t f = 0; f < tree.fronts.size(); ++f) {
    FactoredFront const& front = factors.fronts[f];
    starts.assign(1, front.values);
    for (int j = 0; j < front.width(); ++j) starts.push_back(starts.back() + front.step(j));
    for (int i = 0; i < front.rank; ++i) {
      for (int j = i; j < front.width(); ++j) {
        if (i >= front.r_length(j) || starts[j][i] == 0) continue;
        r.columns.push_back(tree.columns[tree.fronts[f].first_column + j]);
        r.values.push_back(starts[j][i]);
      }
      r.end_row();
    }
  }
  return r;
}

std::string describe_front(Analysis const& analysis, Factors const& factors, int front, int exponent) {
  Front const& shape = analysis.tree.fronts[front];
  FactoredFront const& factored = factors.fronts[front];
  int const* const columns = &analysis.tree.columns[shape.first_column];
  std::string text =
      fmt::format("front {}: {} x {}, {} pivots, rank {}, {} contribution rows, parent {}, stage {}\n", front,
                  factored.rows.size(), shape.width, shape.pivots, factored.rank,
                  factored.taken.back() - factored.rank, shape.parent, analysis.stages[front]);
  text += listed("rows:", factored.rows.data(), factored.rows.size()) +
          listed("columns:", columns, shape.width) + listed("staircase:", factored.stair.data(), shape.width);
  double const* column = factored.values;
  for (int j = 0; j < shape.width; column += factored.step(j++)) {
    text += fmt::format("column {}{}\n  R:", columns[j],
                        j < shape.pivots && !factored.is_live(j) ? " (dependent)" : "");
    int const in_r = factored.r_length(j);
    for (int i = 0; i < in_r; ++i) text += fmt::format(" {}", std::ldexp(column[i], exponent));
    text += "\n  tau, v:";
    if (factored.is_live(j)) text += fmt::format(" {}", factored.taus[j]);
    for (int i = 0; i < factored.tail_length(j); ++i) text += fmt::format(" {}", column[in_r + i]);
    text += '\n';
  }
  return text;
}
}  // namespace trowel::detail::qr
