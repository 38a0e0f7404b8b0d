// Analysis, factorization and one solve. An iteration takes up to minutes, so there is one, and the result
// that is checked and the counters are its own. TROWEL_BENCH_QR=all adds the long problems.
#include <harness/harness.hpp>
#include <qr/contender.hpp>
#include <qr/detail/trace.hpp>
#include <trowel/io/matrix_market.hpp>
#include <trowel/qr.hpp>

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#ifdef __GLIBC__
#include <malloc.h>
#endif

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
                      {"rank", qr.rank()}},
                     name_of(qr.forecast().ordering)};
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

/// Returns what was freed to the system, and has Linux measure the process's peak of memory anew.
void reset_peak_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
  std::ofstream("/proc/self/clear_refs") << "5";
}

double peak_megabytes() {
  std::ifstream status("/proc/self/status");
  double kibibytes = 0;
  for (std::string word; status >> word;)
    if (word == "VmHWM:") status >> kibibytes;
  return kibibytes * 1024e-6;
}

/// SuiteSparseQR is timed also where it misses the least residual, which needs a deficient rank.
void time_contender(benchmark::State& state, QrContender const& contender, SparseRows const& a,
                    bool is_peer) {
  QrOutcome outcome;
  reset_peak_memory();
  while (state.KeepRunning()) outcome = contender();
  auto& counters = outcome.counters;
  counters["peak_MB"] = peak_megabytes();
  counters["factorization_GFLOP_per_s"] = counters.at("flops") / counters.at("factorization_s") * 1e-9;
  counters["gradient"] = relative_gradient(a, outcome.x);
  if (!is_peer || counters.at("rank") == std::min(a.rows(), a.cols))
    require_error_within(counters["gradient"], 1e-7);
  for (auto const& [name, value] : counters) state.counters[name] = value;
  state.SetLabel(outcome.ordering);
}

void add_qr_problem(std::string const& name, std::int64_t size, std::function<SparseRows()> const& make) {
  auto const add_contender = [&](char const* implementation, auto const& body) {
    benchmark::RegisterBenchmark(fmt::format("qr/{}/{}/{}", name, implementation, size).c_str(), body)
        ->Iterations(1)
        ->UseRealTime()
        ->Unit(benchmark::kMicrosecond);
  };
  add_contender("trowel", [=](benchmark::State& state) {
    Queue const queue;
    // Threads start, and a GPU's kernels and BLAS are loaded, on first use.
    [[maybe_unused]] static QrOutcome const first =
        trowel_contender(queue, reference::grid_convection(detail::on_gpu ? 24 : 6))();
    SparseRows const a = make();
    time_contender(state, trowel_contender(queue, a), a, false);
  });
#ifdef TROWEL_HAS_SPQR
  add_contender("spqr", [=](benchmark::State& state) {
    [[maybe_unused]] static QrOutcome const first = spqr_contender(reference::grid_convection(6))();
    SparseRows const a = make();
    time_contender(state, spqr_contender(a), a, true);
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
  for (int side : {40, 60, 80}) add_grid("gradient", reference::grid_gradient, side);
  for (int side : {30, 48, 64, 78}) add_grid("convection", reference::grid_convection, side);
});
}  // namespace
}  // namespace trowel::bench
