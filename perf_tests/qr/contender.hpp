#pragma once
#include <reference/qr.hpp>

#include <functional>
#include <map>
#include <string>

namespace trowel::bench {
struct QrOutcome {
  std::vector<double> x;
  std::map<std::string, double> counters;
  std::string ordering;
};

/// Analyses, factorizes with Q kept, and solves once for the standard right-hand side.
using QrContender = std::function<QrOutcome()>;

/// SuiteSparseQR, under the ordering of the least flops. With OPENBLAS_NUM_THREADS=1, where the whole time is
/// compared, the time of the analysis counts too. TROWEL_BENCH_SPQR_ORDERING=colamd, amd or metis spares the
/// search.
QrContender spqr_contender(reference::SparseRows const& a);
}  // namespace trowel::bench
