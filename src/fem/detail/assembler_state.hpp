// An assembler works through its cells and facets in batches that fit a bounded workspace. A batch leaves
// element vectors or matrices there, and each row that it touches then gathers its own, in a fixed order.
#pragma once
#include <fem/detail/space_state.hpp>
#include <trowel/fem/assembler_base.hpp>

#include <map>
#include <optional>

namespace trowel::fem::detail {
inline constexpr int max_line_points = 9, max_simplex_degree = 16;

/// Elements of one type under one point function: cells, or the facets of a boundary flux.
struct Block {
  int space_block, count;
  int degree;  ///< of the quadrature rule
  Span<int const> groups;
  Span<double const> weights;
  std::vector<Restriction> fields;  ///< the geometry, the unknown, and then the auxiliary fields
  bool can_fuse = false;

  // For facets.
  struct Side {
    int cell, side;
    bool is_mirrored;
  };
  std::vector<Side> facets{};
  Span<int const> cells{}, sides{};
  void const* function = nullptr;
  Kernels::Launch launch = nullptr;

  Restriction const& geometry() const { return fields[0]; }
  Restriction const& unknown() const { return fields[1]; }
  bool is_facets() const { return launch != nullptr; }
  /// The slots of a test function that the terms multiply.
  int term_slots() const { return is_facets() ? 1 : 1 + unknown().basis.dimension; }
};

/// The nodes that one batch touches. Row r is the node `nodes[r]`, or its complement `~nodes[r]` where no
/// earlier batch touches it. It adds the batch's element nodes `slots[k]`, for k in [offsets[r], offsets[r +
/// 1]).
struct Rows {
  int count;
  int const *nodes, *offsets, *slots;
};

struct Plan {
  struct Run {
    int block, first, count;
    Rows rows;
  };
  std::vector<Run> runs;
  Span<int const> storage;
  std::size_t workspace_size;  ///< in doubles
};

/// Where the entries of the element matrices go in the rows of a graph.
struct Binding {
  GraphKey key;
  std::shared_ptr<void const> owner;
  Span<std::int64_t const> offsets;
  int longest_row;
  /// For each block, one byte for each entry, or two if a row is longer than 256.
  std::vector<Span<unsigned char>> places;

  bool is_wide() const { return longest_row > 256; }
};

struct Auxiliary {
  SpaceBase space;
  Span<double const> values;
};

struct AssemblerState {
  SpaceBase space;
  std::vector<Block> blocks{};
  std::vector<Auxiliary> auxiliaries{};
  Span<double> parameters{};
  std::vector<std::shared_ptr<void const>> boundary_functions{};

  std::map<int, double> dirichlet{};
  Span<int const> fixed{};
  Span<double const> fixed_values{};
  Span<unsigned char const> is_fixed{};
  Span<int const> unused{};  ///< the unknowns that no cell has, and so no batch writes

  /// By whether the kernels are fused, and whether they make matrices.
  std::shared_ptr<Plan const> plans[2][2]{};
  std::optional<Binding> binding{};
  Span<double> workspace{}, partial_sums{};

  Unknowns unknowns() const { return space.state().unknowns; }
  int element_unknowns(Block const& block) const {
    return block.unknown().basis.functions * space.components();
  }
};

[[noreturn]] void refuse_call(std::string const& cause);

/// `nodes` has the nodes of `element` for each cell of the block's space block.
Restriction restrict_to(Queue const& queue, Block const& block, Element const& element,
                        Span<int const> const& nodes);

/// The records of `block`, without their memory. A fused kernel needs the auxiliary fields alone.
Records record_layout(AssemblerState const& state, Block const& block, bool is_fused, Mode mode);

/// Made on the first call.
Plan const& plan_for(Queue const& queue, AssemblerState& state, bool is_fused, bool is_matrix);
}  // namespace trowel::fem::detail
