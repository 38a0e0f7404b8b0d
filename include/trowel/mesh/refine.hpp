#pragma once
#include <trowel/mesh/mesh.hpp>

namespace trowel {
/// Cuts every cell into 4 (2D) or 8 (3D) of its own type, `levels` times over.
///
/// The children cover their parent exactly, curved or not, and have its orientation and groups. With n
/// children each, those of cell c are c n to c n + n - 1. Markers are cut alike. Nodes are numbered anew, in
/// the order in which the cells use them, and unused ones are dropped. With 0 levels nothing changes.
///
/// \throws InvalidArgument at once, if `levels` is negative or the counts would pass 32 bits.
/// \throws OutOfMemory at once, if the machine cannot hold the result.
Mesh refine(Mesh const& mesh, int levels = 1);
}  // namespace trowel
