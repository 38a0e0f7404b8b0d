#pragma once
#include <reference/qr.hpp>

#include <functional>
#include <map>
#include <string>

namespace trowel::bench {
struct QrOutcome {
  std::vector<double> x;
  std::map<std::string, double> counters;
};

/// Analyses, factorizes with Q kept, and solves once for the standard right-hand side.
using QrContender = std::function<QrOutcome()>;

/// SuiteSparseQR, under the ordering whose analysis and flops promise the least time.
QrContender spqr_contender(reference::SparseRows const& a);
}  // namespace trowel::bench
