// Analysis, factorization and one solve. The counters come from the call that is checked. With
// TROWEL_BENCH_QR=all in the environment, the problems that take minutes together are there too.
#include <harness/harness.hpp>
#include <qr/contender.hpp>
#include <qr/detail/trace.hpp>
#include <trowel/io/matrix_market.hpp>
#include <trowel/qr.hpp>

#include <cstdlib>
#include <filesystem>
#include <mutex>

namespace trowel::bench {
namespace {
using reference::SparseRows;
using QrMatrix = KokkosSparse::CrsMatrix<double, int, ExecutionSpace, void, std::size_t>;

QrContender trowel_contender(Queue const& queue, SparseRows const& a) {
  auto const matrix = make_crs_matrix<QrMatrix>(queue, a.cols, a.offsets, a.columns, a.values);
  auto const b = to_device(queue, "trowel::bench::b", reference::standard_right_hand_side(a.rows()));
  auto const x = allocate<double>(queue, "trowel::bench::x", a.cols);
  return [=] {
    SparseQr qr(queue, matrix);
    detail::qr::Stopwatch const clock;
    qr.solve(queue, b, x);
    QrStatistics const& statistics = qr.statistics();
    return QrOutcome{to_host(queue, x),
                     {{"analysis_s", statistics.analysis_seconds},
                      {"factorization_s", statistics.factorization_seconds},
                      {"check_s", statistics.check_seconds},
                      {"solve_s", clock.seconds()},
                      {"flops", statistics.flops},
                      {"rank", qr.rank()}}};
  };
}

/// ||Aᵀ(b - A x)|| over ||Aᵀb||, which is 0 for a least-squares solution.
double relative_gradient(SparseRows const& a, std::vector<double> const& x) {
  std::vector<double> const b = reference::standard_right_hand_side(a.rows());
  std::vector<double> residual = a.times(x);
  for (std::size_t i = 0; i < b.size(); ++i) residual[i] -= b[i];
  SparseRows const transpose = a.transposed();
  return reference::euclidean_norm(transpose.times(residual)) / reference::euclidean_norm(transpose.times(b));
}

void add_qr_problem(std::string const& name, std::int64_t size, std::function<SparseRows()> const& make) {
  add("qr/" + name + "/trowel", size, [=](Queue const& queue, std::int64_t) {
    // The BLAS and the kernels are loaded on first use.
    static std::once_flag once;
    std::call_once(once, [&] { trowel_contender(queue, reference::grid_gradient(16))(); });
    SparseRows const a = make();
    QrContender const contender = trowel_contender(queue, a);
    QrOutcome const outcome = contender();
    require_error_within(relative_gradient(a, outcome.x), 1e-7);
    return Job{contender, 0, 0, outcome.counters.at("flops"), outcome.counters};
  });
#ifdef TROWEL_HAS_SPQR
  add("qr/" + name + "/spqr", size, [=](Queue const&, std::int64_t) {
    SparseRows const a = make();
    QrContender const contender = spqr_contender(a);
    QrOutcome outcome = contender();
    // It is timed also where it does not reach the least residual, which needs a deficient rank.
    double const gradient = outcome.counters["gradient"] = relative_gradient(a, outcome.x);
    if (outcome.counters.at("rank") == std::min(a.rows(), a.cols)) require_error_within(gradient, 1e-7);
    return Job{contender, 0, 0, outcome.counters.at("flops"), outcome.counters};
  });
#endif
}

void add_qr_file(std::string const& name, int rows) {
  char const* const folder = std::getenv("TROWEL_SHARED_DIR");
  std::string const path =
      std::string(folder ? folder : TROWEL_SHARED_DIR) + "/reference/matrices/large/" + name + ".mtx";
  if (!std::filesystem::exists(path)) return;
  add_qr_problem(name, rows, [=] {
    MarketMatrix const a = read_matrix_market(path);
    return SparseRows{a.cols, a.offsets, a.columns, a.values};
  });
}

Registration const qr_benchmarks([] {
  auto const add_grid = [](char const* name, SparseRows (*make)(int), int side) {
    add_qr_problem(name, side, [=] { return make(side); });
  };
  using File = std::pair<char const*, int>;
  for (auto const& [name, rows] :
       {File{"cage9", 3534}, {"flower_5_4", 5226}, {"lp_dfl001", 6071}, {"rel7", 21924}})
    add_qr_file(name, rows);
  add_grid("gradient", reference::grid_gradient, 30);

  char const* const choice = std::getenv("TROWEL_BENCH_QR");
  if (!choice || std::string_view(choice) != "all") return;
  for (auto const& [name, rows] : {File{"abtaha2", 37932},
                                   {"cage10", 11397},
                                   {"flower_4_4", 1837},
                                   {"lp_fit2p", 3000},
                                   {"lp_pds_20", 33874},
                                   {"lp_qap12", 3192},
                                   {"lp_qap15", 6330},
                                   {"Maragal_5", 4654}})
    add_qr_file(name, rows);
  for (int side : {40, 60}) add_grid("gradient", reference::grid_gradient, side);
  for (int side : {30, 48, 70}) add_grid("convection", reference::grid_convection, side);
});
}  // namespace
}  // namespace trowel::bench
