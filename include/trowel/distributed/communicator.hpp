#pragma once
#if TROWEL_HAS_MPI
#include <mpi.h>
#endif

namespace trowel {
/// The ranks that take part in a distributed call. Trowel never initialises or finalises MPI.
class Communicator {
 public:
  /// This process alone. It needs no MPI.
  Communicator() = default;

  /// All ranks of the program; in a build without MPI, this process alone.
  /// \throws Error if Trowel has MPI and it is not running.
  static Communicator world();

  int rank() const { return rank_; }
  int size() const { return size_; }

#if TROWEL_HAS_MPI
  /// Refers to `comm`. Plans make their own duplicate of it.
  /// \throws Error if MPI is not running, InvalidArgument for MPI_COMM_NULL or an intercommunicator.
  Communicator(MPI_Comm comm);

  MPI_Comm mpi() const { return comm_; }
#endif

 private:
  int rank_ = 0, size_ = 1;
#if TROWEL_HAS_MPI
  MPI_Comm comm_ = MPI_COMM_SELF;
#endif
};
}  // namespace trowel
