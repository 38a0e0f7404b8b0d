#include <trowel/dg/detail/equation_kernels.hpp>

namespace trowel::dg::detail {
TROWEL_DG_KERNELS(, Euler<1>);
TROWEL_DG_KERNELS(, Euler<2>);
TROWEL_DG_KERNELS(, Euler<3>);
}  // namespace trowel::dg::detail
