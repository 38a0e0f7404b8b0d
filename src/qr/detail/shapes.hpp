// How fronts are laid out and cut into tasks. Whatever affects rounding depends only on a front's own shape
// and on the Machine.
#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace trowel::detail::qr {
/// Columns that are factorized together, and whose reflectors are applied at once.
inline constexpr int panel_width = 32;

/// In a large front the BLAS applies the reflectors of this many columns, a group of panels, at once.
inline constexpr int group_width = 128;

/// Kernels work on runs of rows that start and end at multiples of this: whole cache lines.
inline constexpr int row_alignment = 8;

/// A GPU keeps a slab of up to this many rows of a panel in scratch.
inline constexpr int cached_slab_rows = 128;

/// The columns of an update that one team of a GPU takes.
inline constexpr int gpu_update_tile = 32;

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

/// The distance between columns of `height` rows. A multiple of 2 KiB would put them in the same cache sets.
constexpr std::int64_t stride_for(std::int64_t height) {
  std::int64_t const stride = round_up(height, row_alignment);
  return stride > 0 && stride % 256 == 0 ? stride + row_alignment : stride;
}

/// The distance between the rows of a panel's reflectors, or of a group's.
constexpr int row_stride_for(int width) {
  return width <= 8 ? 8 : width <= 16 ? 16 : width <= panel_width ? panel_width : group_width + 8;
}

/// Where part `k` starts, of `parts` of an aligned `height`.
constexpr int first_row_of_part(int height, int k, int parts) {
  return static_cast<int>(std::int64_t{height / row_alignment} * k / parts) * row_alignment;
}

struct Machine {
  bool is_gpu = false;
  int processors = 1;  ///< a CPU's threads, or a GPU's multiprocessors
  bool has_blas = false;
  /// A GPU's slabs hold about so many rows; a CPU splits a panel from four times as many on.
  int slab_rows = is_gpu ? cached_slab_rows : 256;
  /// The most rows in a part of an update. A CPU's reflectors then fit its L2 cache.
  int part_rows = is_gpu ? 128 : processors > 1 ? 768 : 2048;
  /// Where the BLAS takes over: the entries of a GPU's update, the rows of a CPU's.
  int least_for_blas = is_gpu ? 300'000 : 3000;

  /// The teams that share a panel, each with a slab of its rows. They must all be able to run at once.
  int slabs(int height) const {
    // The first slab holds all rows that become R.
    int const most = std::clamp(height / (panel_width + row_alignment), 1, processors);
    if (is_gpu) return std::min({1 + (height - 1) / slab_rows, 96, most});
    return height < 4 * slab_rows ? 1 : std::min(height / slab_rows, most);
  }

  /// The runs of rows that an update is cut into.
  int update_parts(int height) const {
    int const parts = 1 + (height - 1) / part_rows;
    return !is_gpu ? parts : parts <= 2 ? 1 : std::min(parts, 32);
  }

  /// Whether the BLAS applies a group's reflectors of `height` rows to the `columns` that follow the group.
  bool updates_by_blas(int height, int columns) const {
    if (!has_blas) return false;
    if (is_gpu) return columns >= group_width && std::int64_t{height} * columns >= least_for_blas;
    return columns >= 3 * group_width && height >= least_for_blas;
  }

  /// The columns of an update that make one task.
  int update_tile(int parts, int columns) const {
    if (is_gpu) return gpu_update_tile;
    if (processors == 1) return group_width;
    std::int64_t const share = std::int64_t{parts} * columns / (4 * processors);
    return share >= group_width ? group_width : share >= 48 ? 48 : 24;
  }

  /// The bytes of fronts that are worked on at once, given the largest.
  std::size_t allowance(std::size_t largest_front) const {
    if (is_gpu) return 4 * largest_front + (std::size_t{1} << 30);
    return processors == 1 ? 256 << 10 : largest_front / 2 + (std::size_t{4} << 20);
  }
};

/// Where the parts of a front's workspace start, counted in values. No part shrinks as the front grows.
struct Workspace {
  Workspace(Machine const& machine, int height, int width) {
    int const rows = static_cast<int>(round_up(height, row_alignment));
    int const slabs = machine.slabs(rows), parts = machine.update_parts(rows);
    bool const has_groups = machine.updates_by_blas(rows, width - group_width);
    bool const has_updates = width > panel_width;
    int const depth = has_groups ? group_width : std::min(width, panel_width);
    mail = panel_width;
    notes = mail + (slabs > 1 ? 4 * (slabs + 1) * panel_width : 0);
    reflectors = notes + (slabs > 1 ? 2 * slabs * panel_width : 0);
    responses = reflectors + std::int64_t{row_stride_for(depth)} * rows;
    products = responses + (has_updates ? depth * std::int64_t{rows + row_alignment} : 0);
    int const split_depth = has_updates && parts > 1 ? parts * panel_width : 0;
    size = products + std::int64_t{std::max(has_groups ? group_width : 0, split_depth)} * width;
  }

  std::int64_t live = 0, mail, notes, reflectors, responses, products, size;
};

/// The most bytes of a front's values, its τ and its workspace.
inline std::size_t front_bytes(Machine const& machine, int height, int width) {
  return block_bytes((stride_for(height) + 1) * width) + block_bytes(Workspace(machine, height, width).size);
}
}  // namespace trowel::detail::qr
