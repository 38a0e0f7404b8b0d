// A plain View cannot check itself. So when a field leaves a buffer that the caller still holds a View of,
// every bit of that buffer is set, and a debug build watches it for writes.
#pragma once
#include <materials/detail/map_state.hpp>

namespace trowel::detail {
void retire_buffer(Queue const& queue, FieldStorage& field, FieldBuffer const& buffer);

/// Waits for `queue` only if a buffer is watched. \throws InvalidArgument, once for each written buffer.
void require_outdated_views_unwritten(Queue const& queue, MapState const& map);
}  // namespace trowel::detail
