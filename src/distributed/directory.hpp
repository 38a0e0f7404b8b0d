#pragma once
#include <distributed/transport.hpp>

namespace trowel::detail::distributed {
/// An entry of one rank's array.
struct Place {
  int rank;
  std::int64_t index;
};

/// Collective. The owners of global indices, which are in [0, total).
///
/// No rank learns every rank's range. The global indices are cut into equal parts, and one rank keeps the
/// list of each part's owners: the assumed partition of Baker, Falgout and Yang (2006).
std::vector<Place> find_owners(Transport& transport, std::int64_t owned, std::int64_t total,
                               std::vector<std::int64_t> const& indices);
}  // namespace trowel::detail::distributed
