#pragma once
#include <trowel/core.hpp>

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

namespace trowel {
/// The indices `first + i * step` for i in [0, count). The step may be negative or zero.
struct Stride {
  std::int64_t first, step, count;

  constexpr explicit Stride(std::int64_t first_index, std::int64_t index_step, std::int64_t index_count)
      : first(first_index), step(index_step), count(index_count) {}
};

/// The entries [first, first + span) of an array.
struct IndexWindow {
  std::int64_t first = 0, span = 0;
};

namespace detail::scatter {
/// A list of integers as the caller holds it.
struct RawIndices {
  void const* data = nullptr;
  std::int64_t stride = 1;
  int bytes = 0;  ///< of an index; 0 where there is no list
  bool is_signed = true;

  KOKKOS_FUNCTION std::int64_t operator()(std::int64_t i) const {
    if (bytes == 8) return static_cast<std::int64_t const*>(data)[i * stride];
    if (is_signed) return static_cast<std::int32_t const*>(data)[i * stride];
    return static_cast<std::uint32_t const*>(data)[i * stride];
  }
};

struct IndexDescription {
  std::size_t extent;
  Stride stride;  ///< With a list, only its count is used.
  RawIndices list = {};
  int block_size = 1;
  bool on_host = false;
  std::string label = {};
  std::shared_ptr<void const> owner = {};
};
}  // namespace detail::scatter

/// A sequence of indices into arrays of `extent` entries; they may repeat. It only describes them: a plan
/// checks them when it is made, and keeps its own copy.
class IndexSet {
 public:
  /// The whole array, in order.
  explicit IndexSet(std::size_t extent) : IndexSet(extent, Stride(0, 1, static_cast<std::int64_t>(extent))) {}

  IndexSet(std::size_t extent, Stride const& stride) : description_{extent, stride} {}

  /// Shares a rank-1 View of 32- or 64-bit integers, of any layout, in host or device memory.
  template <class Data, class... Properties>
  IndexSet(std::size_t extent, Kokkos::View<Data, Properties...> const& indices)
      : IndexSet(extent, Stride(0, 0, indices.extent(0))) {
    using View = Kokkos::View<Data, Properties...>;
    static_assert(unsigned{View::rank} == 1, "trowel::IndexSet: the indices must be a View of rank 1");
    share(std::make_shared<View>(indices), indices.stride(0));
    description_.on_host = !detail::is_reachable<View>;
    description_.label = indices.label();
  }

  /// Takes a vector of 32- or 64-bit integers.
  template <class Index>
  IndexSet(std::size_t extent, std::vector<Index> indices) : IndexSet(extent, Stride(0, 0, indices.size())) {
    share(std::make_shared<std::vector<Index>>(std::move(indices)), 1);
    description_.on_host = detail::on_gpu;
  }

  IndexSet(std::size_t extent, std::initializer_list<std::int64_t> indices)
      : IndexSet(extent, std::vector<std::int64_t>(indices)) {}

  /// Each b of `blocks`, a View or a vector, stands for the `block_size` indices from `b * block_size` on.
  template <class List = std::vector<std::int64_t>>
  static IndexSet blocked(std::size_t extent, int block_size, List blocks) {
    static_assert(!std::is_same_v<List, Stride>, "trowel::IndexSet::blocked: the blocks must be a list");
    IndexSet set(extent, std::move(blocks));
    set.description_.block_size = block_size;
    return set;
  }

  /// The length of the arrays that the indices refer to.
  std::size_t extent() const { return description_.extent; }

  /// The number of indices, with blocks spelled out.
  std::int64_t size() const { return description_.stride.count * description_.block_size; }

  /// For Trowel's own use.
  detail::scatter::IndexDescription const& description() const { return description_; }

 private:
  template <class List>
  void share(std::shared_ptr<List> const& list, std::int64_t stride) {
    using Index = typename List::value_type;
    static_assert(std::is_integral_v<Index> && (sizeof(Index) == 4 || sizeof(Index) == 8),
                  "trowel::IndexSet: the indices must be integers of 32 or 64 bits");
    description_.list = {list->data(), stride, sizeof(Index), std::is_signed_v<Index>};
    description_.owner = list;
  }

  detail::scatter::IndexDescription description_;
};
}  // namespace trowel
