#include <trowel/dg/detail/equation_kernels.hpp>

namespace trowel::dg::detail {
TROWEL_DG_KERNELS(, Advection<1>);
TROWEL_DG_KERNELS(, Advection<2>);
TROWEL_DG_KERNELS(, Advection<3>);
}  // namespace trowel::dg::detail
