// What this process may use of its machine. Both calls work before Kokkos is initialised.
#pragma once

namespace trowel {
/// 0 on a CPU back end.
int visible_gpu_count();

namespace detail {
/// The bytes of the host's memory, or less where the process or its container is limited.
double host_memory_limit();
}  // namespace detail
}  // namespace trowel
