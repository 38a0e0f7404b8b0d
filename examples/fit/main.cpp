// Gauss-Newton on a sparse model: a surveyor's network. Finds the stations of a square field from the
// distances between neighbours and the known positions of its corners. Dual gives the Jacobian, and one
// analysis serves all steps.
#include <common/program.hpp>
#include <common/report.hpp>
#include <trowel/ad.hpp>
#include <trowel/qr.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace trowel::fit {
using Matrix = KokkosSparse::CrsMatrix<double, int, ExecutionSpace, void, int>;

/// A row of the Jacobian has the unknowns (x, y) of two stations, or one known coordinate.
struct Survey {
  std::vector<std::int64_t> offsets = {0};
  std::vector<int> unknowns;
  std::vector<double> measured, truth, guess;

  void add(std::initializer_list<int> involved, double value) {
    unknowns.insert(unknowns.end(), involved);
    offsets.push_back(static_cast<std::int64_t>(unknowns.size()));
    measured.push_back(value);
  }
};

Survey make_survey(int side) {
  Survey survey;
  auto& at = survey.truth;
  for (int station = 0; station < side * side; ++station) {
    int const i = station % side, j = station / side;
    survey.guess.insert(survey.guess.end(), {1.0 * i, 1.0 * j});
    at.insert(at.end(), {i + 0.2 * std::sin(3.0 * station), j + 0.2 * std::cos(5.0 * station)});
  }
  for (int station = 0; station < side * side; ++station) {
    for (auto [right, up] : {std::pair{1, 0}, {0, 1}, {1, 1}, {-1, 1}}) {
      int const i = station % side + right, j = station / side + up, a = 2 * station, b = 2 * (i + side * j);
      if (i >= 0 && i < side && j < side)
        survey.add({a, a + 1, b, b + 1}, std::hypot(at[b] - at[a], at[b + 1] - at[a + 1]));
    }
  }
  for (int corner : {0, side - 1, side * (side - 1), side * side - 1})
    for (int unknown : {2 * corner, 2 * corner + 1}) survey.add({unknown}, at[unknown]);
  return survey;
}

void linearize(Queue const& queue, Span<double const> measured, Span<double const> x, Matrix const& jacobian,
               Span<double> residual) {
  Kokkos::parallel_for(
      "trowel::fit::linearize", Kokkos::RangePolicy<>(queue.space(), 0, jacobian.numRows()),
      KOKKOS_LAMBDA(int i) {
        auto const row = jacobian.row(i);
        Dual<double, 4> p[4];
        for (int k = 0; k < row.length; ++k) p[k] = Dual<double, 4>::variable(x(row.colidx(k)), k);
        Dual<double, 4> const model = row.length == 1 ? p[0] : math::hypot(p[2] - p[0], p[3] - p[1]);
        residual(i) = measured(i) - model.value();
        for (int k = 0; k < row.length; ++k) row.value(k) = model.derivative(k);
      });
}

void advance(Queue const& queue, Span<double const> step, Span<double> x) {
  Kokkos::parallel_for(
      "trowel::fit::advance", Kokkos::RangePolicy<>(queue.space(), 0, x.size()),
      KOKKOS_LAMBDA(int i) { x(i) += step(i); });
}

int run(int side, bool as_json) {
  if (side < 2 || side > 2000)
    throw InvalidArgument(fmt::format("--side must be from 2 to 2000; got {}", side));
  Queue const queue;
  Survey const survey = make_survey(side);
  auto const measured = to_device(queue, "trowel::fit::measured", survey.measured),
             x = to_device(queue, "trowel::fit::x", survey.guess);
  auto const residual = allocate<double>(queue, "trowel::fit::residual", measured.size());
  auto const step = allocate<double>(queue, "trowel::fit::step", x.size());
  auto const jacobian =
      make_crs_matrix<Matrix>(queue, static_cast<int>(x.size()), survey.offsets, survey.unknowns,
                              std::vector<double>(survey.unknowns.size(), 1));

  SparseQr qr = SparseQr::analyse(queue, jacobian);
  std::vector<double> step_norms;
  bool has_converged = false;
  while (!has_converged && step_norms.size() < 30) {
    linearize(queue, measured, x, jacobian, residual);
    qr.factorize(queue, jacobian);
    QrSolveReport const solved = qr.solve(queue, residual, step);
    advance(queue, step, x);
    step_norms.push_back(solved.solution_norms[0]);
    has_converged = solved.reliable && step_norms.back() < 1e-9 * side;
    if (!as_json) fmt::print("step {}: length {:.3e}\n", step_norms.size(), step_norms.back());
  }

  double error = 0;
  std::vector<double> const found = to_host(queue, x);
  for (std::size_t i = 0; i < found.size(); ++i)
    error = std::max(error, std::abs(found[i] - survey.truth[i]));
  if (as_json) {
    examples::print_json({{"unknowns", qr.cols()},
                          {"converged", has_converged},
                          {"step_norms", step_norms},
                          {"max_error", error}});
  } else {
    fmt::print("{} unknowns from {} measurements: {}, with a largest error of {:.1e}\n", qr.cols(), qr.rows(),
               has_converged ? "converged" : "NOT CONVERGED", error);
  }
  return has_converged ? 0 : 1;
}
}  // namespace trowel::fit

int main(int argc, char** argv) {
  int side = 40;
  trowel::examples::CommandLine command_line("trowel-fit",
                                             "Locates stations from their distances, by Gauss-Newton.");
  command_line.add("--side", &side, "Stations along each side of the field");
  return trowel::examples::run_program(command_line, argc, argv,
                                       [&] { return trowel::fit::run(side, command_line.json()); });
}
