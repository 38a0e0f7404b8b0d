#include <mesh/detail/metis.hpp>

namespace trowel::detail::mesh {
std::vector<int> metis_parts(Mesh const&, int) {
  throw Error(
      "trowel::partition: several ranks need METIS, and Trowel was built without it (Debian: libmetis-dev)");
}
}  // namespace trowel::detail::mesh
