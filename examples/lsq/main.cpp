// Solves min ||b - A x|| for matrices in Matrix Market files.
#include <common/outputs.hpp>
#include <common/program.hpp>
#include <common/report.hpp>
#include <reference/qr.hpp>
#include <trowel/core/output_file.hpp>
#include <trowel/io/matrix_market.hpp>
#include <trowel/qr.hpp>

#include <fmt/format.h>
#include <strings.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace trowel::lsq {
namespace {
using Matrix = KokkosSparse::CrsMatrix<double, int, ExecutionSpace, void, std::size_t>;
using Columns = Kokkos::View<double**, Kokkos::LayoutLeft>;

struct Options {
  std::string matrix, right_hand_sides, output, memory, tolerance, trace, ordering = "best";
  int front = -1;
};

std::size_t parse_bytes(std::string const& text) {
  char* unit = nullptr;
  double const count = std::strtod(text.c_str(), &unit);
  std::pair<char const*, double> const units[] = {
      {"", 1},         {"B", 1},        {"K", 0x1p10}, {"M", 0x1p20}, {"G", 0x1p30}, {"KiB", 0x1p10},
      {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"kB", 1e3},   {"MB", 1e6},   {"GB", 1e9}};
  while (*unit == ' ') ++unit;
  for (auto const& [name, bytes] : units)
    if (strcasecmp(unit, name) == 0 && count * bytes >= 1 && count * bytes < 1e19) return count * bytes;
  throw InvalidArgument(fmt::format("--memory: expected bytes, such as 500000, 64M or 2GB; got '{}'", text));
}

double parse_tolerance(std::string const& text) {
  char* end = nullptr;
  double const tolerance = std::strtod(text.c_str(), &end);
  if (*end == 0 && tolerance >= 0 && std::isfinite(tolerance)) return tolerance;
  throw InvalidArgument(
      fmt::format("--tolerance: expected a number from 0 on, such as 1e-8; got '{}'", text));
}

QrOptions solver_options(Options const& options) {
  QrOptions chosen;
  if (!options.memory.empty()) chosen.memory_budget = parse_bytes(options.memory);
  if (!options.tolerance.empty()) chosen.tolerance = parse_tolerance(options.tolerance);
  chosen.trace = !options.trace.empty();
  using Order = QrOrdering;
  for (Order ordering : {Order::best, Order::colamd, Order::amd, Order::metis, Order::natural}) {
    chosen.ordering = ordering;
    if (options.ordering == name_of(ordering)) return chosen;
  }
  throw InvalidArgument(
      fmt::format("--ordering: expected best, colamd, amd, metis or natural; got '{}'", options.ordering));
}

Matrix load_matrix(Queue const& queue, std::string const& path) {
  auto const on_device = [&](auto const& a) {
    return make_crs_matrix<Matrix>(queue, a.cols, a.offsets, a.columns, a.values);
  };
  return path.empty() ? on_device(reference::grid_gradient(16)) : on_device(read_matrix_market(path));
}

/// Column after column. A single one may also be stored as a row.
std::vector<double> load_right_hand_sides(std::string const& path, int rows, int& count) {
  count = 1;
  if (path.empty()) return reference::standard_right_hand_side(rows);
  MarketMatrix const b = read_matrix_market(path);
  if (b.rows == rows && b.cols > 0) {
    count = b.cols;
  } else if (b.rows != 1 || b.cols != rows) {
    throw InvalidArgument(fmt::format("{}: b is {} x {}, but A has {} rows", path, b.rows, b.cols, rows));
  }
  return b.dense();
}

double combined(std::vector<double> const& norms) {
  double total = 0;
  for (double norm : norms) total = std::hypot(total, norm);
  return total;
}

void print_text(Options const& options, std::size_t entries, SparseQr const& qr,
                QrSolveReport const& solved) {
  QrForecast const& forecast = qr.forecast();
  QrStatistics const& statistics = qr.statistics();
  fmt::print("{}: {} x {}, {} entries, on {}\n",
             options.matrix.empty() ? "Differences on a grid" : options.matrix, qr.rows(), qr.cols(), entries,
             backend_name());
  fmt::print("analysis       {:.3f} s: order {}, {} singletons, {} fronts, {} entries of R\n",
             statistics.analysis_seconds, name_of(forecast.ordering), forecast.singletons, forecast.fronts,
             forecast.r_entries);
  fmt::print("factorization  {:.3f} s: {:.3g} flops, {} stage(s), {} repair(s)\n",
             statistics.factorization_seconds, statistics.flops, forecast.stages, statistics.repairs);
  fmt::print("memory         {:.1f} MB of factors, {:.1f} MB of fronts; --memory takes {} or more\n",
             forecast.factor_bytes * 1e-6, forecast.working_bytes * 1e-6, forecast.least_budget);
  fmt::print("rank           {} at tolerance {:.3g}; condition {:.2g} or more\n", qr.rank(),
             statistics.tolerance, statistics.condition);
  for (std::size_t j = 0; j < solved.residual_norms.size(); ++j)
    fmt::print("||b - A x|| = {:.13g}, ||x|| = {:.13g}\n", solved.residual_norms[j],
               solved.solution_norms[j]);
  fmt::print("{}\n",
             solved.reliable
                 ? "The solution is reliable."
                 : "NOT RELIABLE: R is nearly singular, or x is not optimal. Try a larger --tolerance.");
}

void print_object(std::size_t entries, SparseQr const& qr, QrSolveReport const& solved) {
  QrForecast const& forecast = qr.forecast();
  QrStatistics const& statistics = qr.statistics();
  examples::print_json({{"backend", backend_name()},
                        {"rows", qr.rows()},
                        {"cols", qr.cols()},
                        {"entries", entries},
                        {"rank", qr.rank()},
                        {"reliable", solved.reliable},
                        {"residual_norm", combined(solved.residual_norms)},
                        {"solution_norm", combined(solved.solution_norms)},
                        {"stages", forecast.stages},
                        {"ordering", name_of(forecast.ordering)},
                        {"fronts", forecast.fronts},
                        {"flops", statistics.flops},
                        {"factor_bytes", forecast.factor_bytes},
                        {"working_bytes", forecast.working_bytes},
                        {"least_memory", forecast.least_budget},
                        {"tolerance", statistics.tolerance},
                        {"condition", statistics.condition},
                        {"repairs", statistics.repairs},
                        {"analysis_seconds", statistics.analysis_seconds},
                        {"factorization_seconds", statistics.factorization_seconds},
                        {"check_seconds", statistics.check_seconds}});
}

void run(Options const& options, bool as_json) {
  Queue const queue;
  QrOptions const chosen = solver_options(options);
  examples::check_outputs({options.matrix, options.right_hand_sides},
                          {{"--output", options.output}, {"--trace", options.trace}});
  examples::Progress progress;
  progress.show("reading");
  Matrix const a = load_matrix(queue, options.matrix);
  int count = 0;
  auto const b =
      to_device(queue, "trowel::lsq::b", load_right_hand_sides(options.right_hand_sides, a.numRows(), count));

  progress.show("analysing");
  SparseQr qr = SparseQr::analyse(queue, a, chosen);
  progress.show(fmt::format("factorizing: {:.2g} flops, {:.0f} MB", qr.forecast().flops,
                            qr.forecast().factor_bytes * 1e-6));
  qr.factorize(queue, a);
  std::string const dump = options.front == -1 ? "" : qr.dump_front(options.front);
  progress.show("solving");
  auto const x = allocate_view<Columns>(queue, "trowel::lsq::x", qr.cols(), count);
  QrSolveReport const solved = qr.solve(queue, Columns(b.data(), qr.rows(), count), x);

  if (!options.output.empty()) write_matrix_market(options.output, qr.cols(), count, to_host(queue, x));
  if (!options.trace.empty()) {
    OutputFile file(options.trace);
    file.write(qr.trace());
    file.commit();
  }
  progress.show("");
  fmt::print(stderr, "{}", dump);
  as_json ? print_object(a.nnz(), qr, solved) : print_text(options, a.nnz(), qr, solved);
}
}  // namespace
}  // namespace trowel::lsq

int main(int argc, char** argv) {
  trowel::lsq::Options options;
  trowel::examples::CommandLine command_line("trowel-lsq",
                                             "Minimizes ||b - A x|| by sparse QR; for a wide A, also ||x||.");
  command_line.add("A", &options.matrix, "A Matrix Market file; without one, differences on a grid");
  command_line.add("b", &options.right_hand_sides,
                   "A file of right-hand sides; without one, b(i) = 1 + i mod 7");
  command_line.add("--output", &options.output, "Write x to this Matrix Market file");
  command_line.add("--memory", &options.memory, "The most bytes for fronts, such as 500000, 64M or 2GB");
  command_line.add("--ordering", &options.ordering, "best (the default), colamd, amd, metis or natural");
  command_line.add("--tolerance", &options.tolerance, "The norm up to which a column counts as dependent");
  command_line.add("--trace", &options.trace, "Write the schedule to this file, for Perfetto");
  command_line.add("--dump-front", &options.front, "Print this front, counted from 0, on standard error");

  return trowel::examples::run_program(command_line, argc, argv, [&] {
    trowel::lsq::run(options, command_line.json());
    return 0;
  });
}
