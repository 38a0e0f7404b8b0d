#include <ad/detail/array_footprint.hpp>
#include <trowel/ad/detail/schedule.hpp>
#include <trowel/core/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace trowel::ad::detail {
namespace {
constexpr int warp = 32;
constexpr std::int64_t int_limit = std::numeric_limits<int>::max();

struct Operands {
  Operand *first, *last;

  Operand* begin() const { return first; }
  Operand* end() const { return last; }
  std::string name(Operand const& operand) const {
    return fmt::format("argument {} {}", &operand - first + 1,
                       operand.role == Role::other ? "(a View)" : describe(operand.array));
  }
};

/// Lanes read values that other lanes write, so no array can be updated in place.
void refuse_overlap(char const* label, Operand const& output, Operands const& operands) {
  ArrayFootprint const written(output.array, output.scalar_bytes);
  if (written.overlaps_itself()) {
    throw InvalidArgument(fmt::format("{}: the strides of the output, {}, put several numbers in one place",
                                      label, operands.name(output)));
  }
  for (Operand const& other : operands) {
    if (&other == &output) continue;
    bool const meets = other.role == Role::other
                           ? written.overlaps(trowel::detail::Footprint(other.view))
                           : written.overlaps(ArrayFootprint(other.array, other.scalar_bytes));
    if (!meets) continue;
    throw InvalidArgument(
        fmt::format("{}: the output, {}, overlaps {}", label, operands.name(output), operands.name(other)));
  }
}

/// Returns the derivative count that all arrays share.
int check_operands(char const* label, std::int64_t cells, Operands const& operands) {
  Operand const& longest = *std::max_element(
      operands.begin(), operands.end(),
      [](auto const& a, auto const& b) { return a.array.layout.derivatives < b.array.layout.derivatives; });
  int const derivatives = longest.array.layout.derivatives;
  for (Operand const& operand : operands) {
    Layout const& layout = operand.array.layout;
    if (layout.derivatives != derivatives && (layout.derivatives > 0 || operand.role == Role::output)) {
      throw InvalidArgument(fmt::format("{}: the derivative counts of {} and {} differ", label,
                                        operands.name(longest), operands.name(operand)));
    }
    if ((operand.role == Role::scratch_input || operand.role == Role::output) && layout.extents[0] < cells) {
      throw InvalidArgument(
          fmt::format("{}: {} lacks some of the {} cells", label, operands.name(operand), cells));
    }
    if (operand.role == Role::output) refuse_overlap(label, operand, operands);
  }
  return derivatives;
}

/// Whether the largest array has its cells closer together than its derivatives or its other indices.
bool lies_cells_fastest(Operands const& operands) {
  Layout const& largest =
      std::max_element(operands.begin(), operands.end(), [](auto const& a, auto const& b) {
        auto const numbers = [](Layout const& layout) { return layout.rank == 0 ? 0 : layout.numbers(); };
        return numbers(a.array.layout) < numbers(b.array.layout);
      })->array.layout;
  return largest.strides[0] == 1;
}

int chunk_width(int derivatives, Operands const& operands) {
  bool const vectors_fit = std::all_of(operands.begin(), operands.end(), [](Operand const& operand) {
    return operand.array.layout.derivatives == 0 || operand.array.layout.derivative_stride == 1;
  });
  std::size_t largest_scalar = 0;
  for (Operand const& operand : operands) largest_scalar = std::max(largest_scalar, operand.scalar_bytes);
  int width = vectors_fit ? widest_chunk(largest_scalar) : 1;
  // With few lanes to an element, a warp's loads would fall on too many cache lines.
  if (on_gpu && width == 4 && derivatives < 16) width = 2;
  while (width > 1 && width > derivatives) width = narrower(width);
  return width;
}

/// Gives each input that is marked for scratch its place there, and returns the bytes that they need.
std::size_t place_in_scratch(Operands const& operands, int cells, int slab) {
  using trowel::detail::scratch_alignment;
  std::size_t bytes = 0;
  for (Operand& operand : operands) {
    if (operand.role != Role::scratch_input) continue;
    Layout& layout = operand.scratch_layout = operand.array.layout;
    layout.derivatives = std::min(layout.derivatives, slab);
    layout = packed(layout);
    layout.strides[0] |= 1;  // Lanes that take neighbouring cells then meet different banks.
    operand.scratch_offset = static_cast<int>(bytes + layout.derivatives * operand.scalar_bytes);
    bytes +=
        ceil_div(layout.strides[0] * cells * operand.scalar_bytes, scratch_alignment) * scratch_alignment;
  }
  return bytes;
}

/// Shrinks the tile until its inputs fit in scratch: first its cells, then its slab. Returns their bytes,
/// or 0 if even the smallest tile is too large.
std::size_t fit_to_scratch(Schedule& schedule, Operands const& operands) {
  Schedule fitted = schedule;
  int const most_slabs = std::max(1, schedule.derivatives / schedule.width);
  for (;;) {
    std::size_t const bytes =
        place_in_scratch(operands, fitted.cells_per_team, ceil_div(fitted.derivatives, fitted.slabs));
    if (bytes <= trowel::detail::max_scratch_bytes) {
      schedule = fitted;
      return bytes;
    }
    if (fitted.cells_per_team > 1) {
      fitted.cells_per_team /= 2;
    } else if (fitted.slabs < most_slabs) {
      fitted.slabs = std::min(most_slabs, fitted.slabs + ceil_div(fitted.slabs, 4));
    } else {
      return 0;
    }
  }
}
}  // namespace

Schedule make_schedule(char const* label, std::int64_t cells, std::int64_t rows, Operand* operands,
                       int count) {
  constexpr std::int64_t row_limit = 1 << 20;
  if (cells < 0 || cells > int_limit || rows < 0 || rows > row_limit) {
    throw InvalidArgument(fmt::format("{}: got {} cells of {} rows, need 0 to {} cells of 0 to {} rows",
                                      label, cells, rows, int_limit, row_limit));
  }
  Operands const all{operands, operands + count};
  Schedule schedule{};
  schedule.cells = static_cast<int>(cells);
  schedule.rows = static_cast<int>(rows);
  schedule.derivatives = check_operands(label, cells, all);
  schedule.width = chunk_width(schedule.derivatives, all);
  schedule.has_constants = std::any_of(all.begin(), all.end(), [](Operand const& operand) {
    return operand.role != Role::other && operand.role != Role::plain_input &&
           operand.array.layout.derivatives == 0;
  });
  if (cells == 0 || rows == 0) return schedule;

  constexpr int block = trowel::detail::block_size;
  schedule.cells_fastest = on_gpu && lies_cells_fastest(all);
  // Once a row's chunks exceed a warp, short slabs fill the blocks best.
  bool const is_cut = on_gpu && schedule.derivatives > warp * schedule.width;
  schedule.slabs = is_cut ? ceil_div(schedule.derivatives, warp / 2 * schedule.width) : 1;
  schedule.cells_per_team = 1;
  auto const lanes_per_cell = [&] { return schedule.rows * schedule.tile(0).chunks; };
  // A GPU team fills a block; a CPU team takes enough rows to pay for its start.
  schedule.cells_per_team = on_gpu ? std::max(schedule.cells_fastest ? warp : 1, block / lanes_per_cell())
                                   : std::max(1, 16 / schedule.rows);
  schedule.shape.scratch_bytes = fit_to_scratch(schedule, all);

  schedule.shape.teams = ceil_div(cells, schedule.cells_per_team) * schedule.slabs;
  if (schedule.shape.teams > int_limit) {
    throw InvalidArgument(fmt::format("{}: {} cells with {} derivatives are too many for one call", label,
                                      cells, schedule.derivatives));
  }
  if (on_gpu) {
    // The fewest warps that need no more rounds than a full block does.
    int const lanes = schedule.cells_per_team * lanes_per_cell();
    schedule.shape.threads = ceil_div(ceil_div(lanes, ceil_div(lanes, block)), warp);
    schedule.shape.lanes = warp;
  }
  return schedule;
}
}  // namespace trowel::ad::detail
