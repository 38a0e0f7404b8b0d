#pragma once
#include <trowel/core/error.hpp>
#include <trowel/core/queue.hpp>

#include <initializer_list>
#include <string>
#include <type_traits>
#include <vector>

namespace trowel {
namespace detail {
/// The product of `factors`. \throws InvalidArgument if one was negative; OutOfMemory if no machine has that
/// much.
std::size_t allocation_bytes(std::string const& label, std::initializer_list<std::size_t> factors);

// These enqueue a copy and do not wait for it.
void copy_bytes_to_device(Queue const& queue, void const* host, void* device, std::size_t bytes);
void copy_bytes_to_host(Queue const& queue, void const* device, void* host, std::size_t bytes);
void copy_bytes_on_device(Queue const& queue, void const* source, void* destination, std::size_t bytes);

// A std::vector<bool> packs its values into bits, so they travel as chars.
template <class T>
std::vector<T> const& unpacked(std::vector<T> const& values) {
  return values;
}
inline std::vector<char> unpacked(std::vector<bool> const& values) { return {values.begin(), values.end()}; }
}  // namespace detail

/// A View of the given extents whose values are not initialised. \throws OutOfMemory
template <class View, class... Extents>
View allocate_view(Queue const& queue, std::string const& label, Extents... extents) {
  std::size_t const bytes = detail::allocation_bytes(
      label, {sizeof(typename View::value_type), static_cast<std::size_t>(extents)...});
  try {
    return View(Kokkos::view_alloc(queue.space(), Kokkos::WithoutInitializing, label),
                static_cast<std::size_t>(extents)...);
  } catch (std::exception const&) {
    // Which type Kokkos throws depends on its version and back end.
    throw OutOfMemory(label, bytes);
  }
}

/// `size` values that are not initialised. \throws OutOfMemory
template <class T>
Span<T> allocate(Queue const& queue, std::string const& label, std::size_t size) {
  return allocate_view<Span<T>>(queue, label, size);
}

/// A copy of `values` that kernels can read. Waits for `queue`.
template <class T>
Span<T> to_device(Queue const& queue, std::string const& label, std::vector<T> const& values) {
  auto copy = allocate<T>(queue, label, values.size());
  auto const& host = detail::unpacked(values);
  detail::copy_bytes_to_device(queue, host.data(), copy.data(), host.size() * sizeof(T));
  queue.fence("trowel::core::to_device");
  return copy;
}

/// The values of a contiguous View of any rank, in their order in memory. Waits for `queue`.
/// \throws InvalidArgument if the View has gaps.
template <class View>
std::vector<typename View::non_const_value_type> to_host(Queue const& queue, View const& view) {
  static_assert(detail::is_reachable<View>, "trowel::to_host: the queue cannot reach this View's memory");
  if (view.size() > 0 && !view.span_is_contiguous()) {
    throw InvalidArgument("trowel::to_host: the View '" + view.label() + "' is not contiguous");
  }
  constexpr bool is_packed = std::is_same_v<typename View::non_const_value_type, bool>;
  std::vector<std::conditional_t<is_packed, char, typename View::non_const_value_type>> values(view.size());
  detail::copy_bytes_to_host(queue, view.data(), values.data(), values.size() * sizeof(values[0]));
  queue.fence("trowel::core::to_host");
  if constexpr (is_packed) {
    return std::vector<bool>(values.begin(), values.end());
  } else {
    return values;
  }
}
}  // namespace trowel
