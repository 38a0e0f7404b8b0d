#pragma once
#if TROWEL_HAS_MPI
#include <mpi.h>
#endif

#include <cstdint>
#include <type_traits>
#include <vector>

namespace trowel {
/// The ranks that take part in a distributed call. Trowel never initialises or finalises MPI.
class Communicator {
  template <class Number>
  using Wide = std::conditional_t<std::is_integral_v<Number>, std::int64_t, double>;

 public:
  /// This process alone. It needs no MPI.
  Communicator() = default;

  /// All ranks of the program; in a build without MPI, this process alone.
  /// \throws Error if Trowel has MPI and it is not running.
  static Communicator world();

  int rank() const { return rank_; }
  int size() const { return size_; }

  /// Collective, on host values; integers are summed in 64 bits. A NaN on any rank gives NaN on all. The
  /// rounding of a sum depends on the number of ranks.
  template <class Number>
  Wide<Number> sum(Number value) const {
    return sum_of(static_cast<Wide<Number>>(value));
  }
  std::vector<double> sum(std::vector<double> values) const;
  template <class Number>
  Number min(Number value) const {
    return static_cast<Number>(in_order<Number>(min_of(in_order<Number>(static_cast<Wide<Number>>(value)))));
  }
  template <class Number>
  Number max(Number value) const {
    return static_cast<Number>(in_order<Number>(max_of(in_order<Number>(static_cast<Wide<Number>>(value)))));
  }

#if TROWEL_HAS_MPI
  /// Refers to `comm`. Plans make their own duplicate of it.
  /// \throws Error if MPI is not running, InvalidArgument for MPI_COMM_NULL or an intercommunicator.
  Communicator(MPI_Comm comm);

  MPI_Comm mpi() const { return comm_; }
#endif

 private:
  /// Flips the top bit of an unsigned number, there and back, so that it keeps its order as a signed one.
  template <class Number>
  static Wide<Number> in_order(Wide<Number> value) {
    if constexpr (std::is_unsigned_v<Number>) value ^= INT64_MIN;
    return value;
  }

  double sum_of(double value) const;
  double min_of(double value) const;
  double max_of(double value) const;
  std::int64_t sum_of(std::int64_t value) const;
  std::int64_t min_of(std::int64_t value) const;
  std::int64_t max_of(std::int64_t value) const;

  int rank_ = 0, size_ = 1;
#if TROWEL_HAS_MPI
  MPI_Comm comm_ = MPI_COMM_SELF;
#endif
};
}  // namespace trowel
