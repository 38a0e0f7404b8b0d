#pragma once
#include <qr/detail/device.hpp>
#include <qr/detail/factors.hpp>

namespace trowel::detail::qr {
class Trace;

/// Fills `factors`, reusing their memory. The singletons must hold, and `trace` may be null.
void factorize_fronts(Queue const& queue, Analysis const& analysis, AnalysisRequest const& request,
                      HostMatrix const& a, double tolerance, Trace* trace, Factors& factors);
}  // namespace trowel::detail::qr
