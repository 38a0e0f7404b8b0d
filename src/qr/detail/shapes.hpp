// How fronts are laid out and cut into tasks. Whatever affects rounding depends only on a front's own shape
// and on the Machine.
#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace trowel::detail::qr {
/// Columns that are factorized together, and whose reflectors are applied as one block.
inline constexpr int panel_width = 32;

/// A norm below this, in a matrix whose largest entry is about 1, is zero: its square could underflow.
inline constexpr double negligible_norm = 1e-100;

/// Every block of memory starts at a multiple of this, since a BLAS may round by the alignment.
inline constexpr std::size_t block_alignment = 256;

constexpr std::int64_t round_up(std::int64_t count, std::int64_t step) {
  return (count + step - 1) / step * step;
}

constexpr std::size_t block_bytes(std::int64_t values) {
  return round_up(std::max<std::int64_t>(values, 1) * sizeof(double), block_alignment);
}

struct Machine {
  bool is_gpu = false;
  int threads = 1;  ///< of a CPU
  bool has_blas = false;

  /// The teams that share a panel, each with a slab of its rows. Several need a launch for each column.
  int slabs(int height) const {
    if (is_gpu) return height <= 384 ? 1 : std::min((height + 127) / 128, 128);
    return height < 768 ? 1 : std::min(height / 256, threads);
  }

  bool updates_by_blas(int height, int columns) const {
    // Kokkos Kernels sums a GPU's product of under 1600 entries with atomics, in no fixed order.
    std::int64_t const entries = std::int64_t{height} * columns;
    return has_blas && (!is_gpu || entries > 400'000 || (height > 768 && entries >= 1600));
  }

  /// The columns of an update that make one task.
  int update_tile(int height, int columns) const {
    if (!updates_by_blas(height, columns)) return panel_width;
    if (is_gpu) return columns;
    int const tiles = threads * (1 + (columns - 1) / (threads * 256));
    return static_cast<int>(round_up(std::max({1 + (columns - 1) / tiles, 8192 / height, 16}), 8));
  }

  /// The bytes of fronts that are worked on at once, given the largest.
  std::size_t allowance(std::size_t largest_front) const {
    if (is_gpu) return 4 * largest_front + (std::size_t{256} << 20);
    return threads == 1 ? 0 : largest_front + (std::size_t{4} << 20);
  }
};

/// Where the parts of a front start in its block, counted in values. The matrix comes first, by columns.
struct FrontLayout {
  FrontLayout(Machine const& machine, int height, int width) : stride(round_up(height, 8)) {
    // Columns a multiple of 2 KiB apart would meet in the same cache sets.
    if (stride % 256 == 0) stride += 8;
    bool const has_updates = width > panel_width;
    int const slabs = machine.slabs(height);
    taus = stride * width;
    masks = taus + round_up(width, 8);
    sums = masks + panel_width;
    triangle = sums + (slabs > 1 ? 2 * (slabs + 1) * panel_width : 0);
    reflectors = triangle + (has_updates ? panel_width * panel_width : 0);
    products = reflectors + (has_updates ? std::int64_t{panel_width} * height : 0);
    size = products + (has_updates ? std::int64_t{2} * panel_width * width : 0);
  }

  std::int64_t stride, taus, masks, sums, triangle, reflectors, products, size;
};
}  // namespace trowel::detail::qr
