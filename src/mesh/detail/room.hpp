#pragma once
#include <mesh/detail/elements.hpp>
#include <trowel/distributed/communicator.hpp>

#include <functional>
#include <string>

namespace trowel::detail::mesh {
/// Collective. Throws on all ranks unless each can make a part of its `size()`, beside the others on its
/// machine.
void check_parts_fit(Communicator const& communicator, char const* place, std::string const& what,
                     std::function<MeshSize()> const& size);
}  // namespace trowel::detail::mesh
