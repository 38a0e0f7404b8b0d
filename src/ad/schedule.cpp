#include <trowel/ad/detail/schedule.hpp>
#include <trowel/core/error.hpp>

#include <fmt/core.h>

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
    return fmt::format("argument {} {}", &operand - first + 1, describe(operand.array));
  }
};

/// The derivative count that all arrays share.
int checked_derivatives(char const* label, std::int64_t cells, Operands const& operands) {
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
    if (operand.role == Role::scratch_input && layout.extents[0] < cells)
      throw InvalidArgument(
          fmt::format("{}: {} lacks some of the {} cells", label, operands.name(operand), cells));
    if (operand.role != Role::output || layout.elements() == 0) continue;
    for (Operand const& input : operands) {
      if (input.role != Role::output && input.array.values == operand.array.values) {
        throw InvalidArgument(fmt::format("{}: the output, {}, is also the input {}", label,
                                          operands.name(operand), operands.name(input)));
      }
    }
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
  if (on_gpu) return vectors_fit && derivatives >= 2 ? 2 : 1;
  return !vectors_fit ? 1 : derivatives >= 8 ? 8 : derivatives >= 4 ? 4 : 1;
}

/// Gives each input that is marked for scratch its place there, and returns the bytes that they need.
std::size_t place_in_scratch(Operands const& operands, int cells, int slab) {
  using trowel::detail::scratch_alignment;
  std::size_t bytes = 0;
  for (Operand& operand : operands) {
    if (operand.role != Role::scratch_input) continue;
    Layout const& layout = operand.array.layout;
    std::size_t const numbers = layout.elements(1) * cells * (layout.derivatives == 0 ? 1 : slab + 1);
    operand.scratch_offset = static_cast<int>(bytes);
    bytes += ceil_div(numbers * operand.scalar_bytes, scratch_alignment) * scratch_alignment;
  }
  return bytes;
}

/// Shrinks the tile until its inputs fit in scratch: first its cells, then its slab.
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
      for (Operand& operand : operands) operand.scratch_offset = -1;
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
  schedule.derivatives = checked_derivatives(label, cells, all);
  schedule.width = chunk_width(schedule.derivatives, all);
  if (cells == 0 || rows == 0) return schedule;

  constexpr int block = trowel::detail::block_size;
  schedule.cells_fastest = on_gpu && lies_cells_fastest(all);
  schedule.slabs = on_gpu ? std::max(1, ceil_div(schedule.derivatives, warp * schedule.width)) : 1;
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
