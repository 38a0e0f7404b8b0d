// The tour stops at each of Trowel's kernels, runs it on the mesh, checks it and times it.
#pragma once
#include <tour/composition.hpp>
#include <trowel/core.hpp>
#include <trowel/materials/material_map.hpp>
#include <trowel/mesh/mesh.hpp>

#include <string>
#include <vector>

namespace trowel::tour {
struct KernelReport {
  std::string name;
  std::string workload;  ///< in words
  double seconds = 0;
  double bytes = 0;      ///< that the kernel must move
  double max_error = 0;  ///< relative
};

/// A reference that is too slow for all cells or mortars checks about this many, evenly spaced.
inline constexpr int sample_size = 4096;

inline int sample_step(int count) { return (count + sample_size - 1) / sample_size; }

MaterialMap make_material_map(Queue const& queue, Composition const& composition);

KernelReport fill_eleven_variables(Queue const& queue, MaterialMap& map, int nodes);

KernelReport average_over_environments(Queue const& queue, MaterialMap& map, Composition const& composition);

/// Sets `at_corners` to the residual's value for each node of each cell, block after block.
KernelReport compute_residual(Queue const& queue, Mesh const& mesh, Span<double>& at_corners);

KernelReport scatter_to_nodes(Queue const& queue, Mesh const& mesh, Span<double const> at_corners);

KernelReport prolong_mortars(Queue const& queue, int dimension, int elements);
}  // namespace trowel::tour
