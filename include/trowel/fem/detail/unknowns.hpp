#pragma once
#include <trowel/core/spaces.hpp>

namespace trowel::fem::detail {
/// The index of component c of a node. The ghost nodes follow the owned ones, with their components adjacent.
struct Unknowns {
  int components, node_stride, component_stride, owned_nodes;

  KOKKOS_FORCEINLINE_FUNCTION int operator()(int node, int c) const {
    return node < owned_nodes ? node * node_stride + c * component_stride : node * components + c;
  }
};

/// The caller's vector, followed by the assembler's copy of its ghosts.
struct NodalValues {
  double const *owned, *ghosts;
  int size;  ///< of `owned`

  KOKKOS_FORCEINLINE_FUNCTION double operator[](int unknown) const {
    return *(unknown < size ? owned + unknown : ghosts + (unknown - size));
  }
};
}  // namespace trowel::fem::detail
