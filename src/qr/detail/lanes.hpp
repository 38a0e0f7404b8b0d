// One team thread and its vector lanes: a warp on a GPU, SIMD instructions on a CPU.
#pragma once
#include <trowel/core/detail/launch.hpp>
#include <trowel/core/detail/vector_hints.hpp>

#include <cstring>

namespace trowel::detail::qr {
inline constexpr int warp_lanes = 32;

/// One of the `Count` threads that a team has on a GPU. On a CPU a team is one thread.
template <int Count>
class Thread {
 public:
  static constexpr int count = on_gpu ? Count : 1;

  KOKKOS_FORCEINLINE_FUNCTION explicit Thread(Team const& team) : team_(team) {
    // Each of a GPU's lanes runs the thread's code, with variables of its own.
    if constexpr (on_gpu)
      Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, warp_lanes), [&](int i) { lane_ = i; });
  }

  KOKKOS_FORCEINLINE_FUNCTION int rank() const { return on_gpu ? team_.team_rank() : 0; }
  KOKKOS_FORCEINLINE_FUNCTION int lane() const { return lane_; }
  KOKKOS_FORCEINLINE_FUNCTION bool is_first() const { return rank() == 0 && lane_ == 0; }

  KOKKOS_FORCEINLINE_FUNCTION void wait_for_team() const {
    if constexpr (on_gpu) team_.team_barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION void wait_for_lanes() const {
    if constexpr (on_gpu) Kokkos::single(Kokkos::PerThread(team_), [] {});
  }

  /// Calls `store(i, load(i))` for each i in [begin, end). No store may change another i's load.
  template <class Load, class Store>
  KOKKOS_FORCEINLINE_FUNCTION void map(int begin, int end, Load const& load, Store const& store) const {
    if constexpr (on_gpu) {
      constexpr int in_flight = 4;
      for (int i = begin + lane_; i < end; i += in_flight * warp_lanes) {
        double values[in_flight];
        TROWEL_UNROLL
        for (int k = 0; k < in_flight; ++k)
          values[k] = i + k * warp_lanes < end ? load(i + k * warp_lanes) : 0;
        TROWEL_UNROLL
        for (int k = 0; k < in_flight; ++k)
          if (i + k * warp_lanes < end) store(i + k * warp_lanes, values[k]);
      }
    } else {
      TROWEL_SIMD
      for (int i = begin; i < end; ++i) store(i, load(i));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void copy(double const* source, double* target, int size) const {
    map(
        0, size, [=](int i) { return source[i]; }, [=](int i, double x) { target[i] = x; });
  }

 private:
  Team const& team_;
  int lane_ = 0;
};

#if TROWEL_VECTOR_BYTES > 0
using Register = double __attribute__((vector_size(TROWEL_VECTOR_BYTES)));
#else
using Register = double;
#endif
inline constexpr int register_lanes = sizeof(Register) / sizeof(double);

/// `Width` consecutive values in a thread's registers. A GPU has one in each lane, and there `size` leaves
/// the later lanes out; a CPU always takes them all.
template <int Width>
struct Strip {
  static constexpr int registers = on_gpu ? 1 : Width / register_lanes;
  Register parts[registers];

  KOKKOS_FORCEINLINE_FUNCTION static Strip load(int lane, double const* values, int size = Width) {
    Strip strip{};
    if constexpr (on_gpu) {
      if (lane < size) strip.parts[0] = Register{values[lane]};
    } else {
      TROWEL_UNROLL
      for (int r = 0; r < registers; ++r)
        std::memcpy(&strip.parts[r], values + r * register_lanes, sizeof(Register));
    }
    return strip;
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(int lane, double* values, int size = Width) const {
    if constexpr (on_gpu) {
      if (lane < size) values[lane] = in_lane();
    } else {
      TROWEL_UNROLL
      for (int r = 0; r < registers; ++r)
        std::memcpy(values + r * register_lanes, &parts[r], sizeof(Register));
    }
  }

  /// The strip of `value(i)`.
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static Strip of(int lane, Value const& value) {
    if constexpr (on_gpu) {
      return {{value(lane)}};
    } else {
      alignas(sizeof(Register)) double values[Width];
      for (int i = 0; i < Width; ++i) values[i] = value(i);
      return load(lane, values);
    }
  }

  /// Calls `visit(i, value)` for each value.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(int lane, Visit const& visit) const {
    if constexpr (on_gpu) {
      visit(lane, in_lane());
    } else {
      alignas(sizeof(Register)) double values[Width];
      store(lane, values);
      for (int i = 0; i < Width; ++i) visit(i, values[i]);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(double factor, Strip const& other) {
    TROWEL_UNROLL
    for (int r = 0; r < registers; ++r) parts[r] += factor * other.parts[r];
  }

  KOKKOS_FORCEINLINE_FUNCTION double in_lane() const { return reinterpret_cast<double const&>(parts[0]); }
};
}  // namespace trowel::detail::qr
