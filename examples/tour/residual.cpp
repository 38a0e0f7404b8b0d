#include <reference/ad.hpp>
#include <reference/data.hpp>
#include <timing/timing.hpp>
#include <tour/residual_inputs.hpp>
#include <tour/tour.hpp>

#include <fmt/format.h>

#include <cmath>

namespace trowel::tour {
/// Copies the results of a workset's sampled cells, in the order of ad::download.
struct SampleKernel {
  DualArray<double const, 2> residual;
  Span<double> sample;
  std::int64_t first_cell, step;

  KOKKOS_FUNCTION void operator()(int c) const {
    if ((first_cell + c) % step != 0) return;
    int const functions = residual.extent(1);
    std::int64_t next = (first_cell + c) / step * functions * (functions + 1);
    for (int b = 0; b < functions; ++b) {
      for (int k = 0; k < functions; ++k) sample(next++) = residual.derivatives(c, b)[k];
      sample(next++) = residual.value(c, b);
    }
  }
};

namespace {
/// A large mesh goes through in worksets of this size, which no cache holds.
constexpr double workset_bytes = 1 << 30;

/// The reference takes every array with derivatives.
template <int Rank>
std::vector<double> with_zero_derivatives(Queue const& queue, DualArray<double, Rank> const& constants,
                                          int count) {
  std::vector<double> const values = ad::download(queue, constants);
  std::vector<double> numbers(values.size() * (count + 1));
  for (std::size_t i = 0; i < values.size(); ++i) numbers[i * (count + 1) + count] = values[i];
  return numbers;
}

std::vector<double> reference_residual(Queue const& queue, Workset const& set) {
  DeviceBlock const& b = set.block;
  return reference::advection_residual(
      {set.src.extent(0), b.functions, b.points, b.dimension, b.functions, ad::download(queue, set.flux),
       with_zero_derivatives(queue, set.wgb, b.functions), ad::download(queue, set.src),
       with_zero_derivatives(queue, set.wbs, b.functions)});
}

void compute_block(Queue const& queue, DeviceBlock const& block, LinearState const& state, int cells,
                   Span<double> at_corners, KernelReport& report) {
  // The reference holds some hundred times more numbers for a second-order cell, so it gets fewer of those.
  int const step = sample_step(cells) * (block.functions > 8 ? 16 : 1);
  Workset sampled(queue, block, state, (cells + step - 1) / step);
  sampled.step = step;
  sampled.compute_inputs(queue);
  auto const sample =
      allocate<double>(queue, "trowel::tour::sample", sampled.residual.size() * (block.functions + 1));

  int const sets = 1 + static_cast<int>(cells * Workset::bytes_per_cell(block) / workset_bytes);
  int const set_size = (cells + sets - 1) / sets;
  Workset set(queue, block, state, set_size);
  auto const run = [&] { ad::advection_residual(queue, set.flux, set.wgb, set.src, set.wbs, set.residual); };
  for (int index = 0; index < sets; ++index) {
    // The last set overlaps the one before it, so that one set of arrays serves all.
    set.first = std::min(index * set_size, cells - set_size);
    set.compute_inputs(queue);
    if (index == 0) run();
    queue.fence();
    report.seconds += sets == 1 ? timing::seconds_per_call(queue, run) : timing::seconds_for(queue, 1, run);
    report.bytes += set_size * Workset::bytes_per_cell(block);

    ad::copy_values(queue, set.residual,
                    Span<double>(at_corners.data() + set.first * block.functions, set.residual.size()));
    Kokkos::parallel_for("trowel::tour::sample", Kokkos::RangePolicy<>(queue.space(), 0, set_size),
                         SampleKernel{set.residual, sample, set.first, step});
  }
  report.max_error =
      std::max(report.max_error,
               reference::relative_error(to_host(queue, sample), reference_residual(queue, sampled)));
}
}  // namespace

KernelReport compute_residual(Queue const& queue, Mesh const& mesh, Span<double>& at_corners) {
  std::size_t corners = 0;
  for (ElementBlock const& block : mesh.cells()) corners += block.nodes.size();
  at_corners = allocate<double>(queue, "trowel::tour::at_corners", corners);

  KernelReport report{"ad_residual", ""};
  LinearState const state(mesh);
  auto const coordinates = to_device(queue, "trowel::tour::coordinates", mesh.coordinates());
  double* block_values = at_corners.data();
  for (ElementBlock const& block : mesh.cells()) {
    DeviceBlock const on_device(queue, block, coordinates);
    compute_block(queue, on_device, state, block.size(), Span<double>(block_values, block.nodes.size()),
                  report);
    block_values += block.nodes.size();
    report.workload +=
        fmt::format("{}{}: {} points, {} derivatives", report.workload.empty() ? "" : "; ",
                    basis::reference_cell(block.type).name, on_device.points, on_device.functions);
  }

  // The basis functions sum to 1, so this checks every cell, and the geometry too.
  // The flux's terms cancel in the sum, and in a thin cell they dwarf it, so they set the scale.
  long double sum = 0, scale = 0;
  for (double value : to_host(queue, at_corners)) sum += value, scale += std::abs(value);
  auto const miss = static_cast<double>(std::abs(sum - state.source() * measure(mesh)) / scale);
  report.max_error = std::isnan(miss) ? INFINITY : std::max(report.max_error, miss);
  return report;
}
}  // namespace trowel::tour
