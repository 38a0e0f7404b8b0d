#pragma once
#include <cstddef>
#include <vector>

namespace trowel::reference {
/// `y[to[i]] = combine(y[to[i]], x[from[i]])` for one pair after the other, on entries of `width` values.
template <class T, class Index, class Operation>
std::vector<T> scatter(std::vector<Index> const& from, std::vector<Index> const& to, std::vector<T> const& x,
                       std::vector<T> y, Operation combine, std::size_t width = 1) {
  for (std::size_t i = 0; i < from.size(); ++i) {
    for (std::size_t j = 0; j < width; ++j)
      y[to[i] * width + j] = combine(y[to[i] * width + j], x[from[i] * width + j]);
  }
  return y;
}

template <class T, class Index>
std::vector<T> scatter_add(std::vector<Index> const& from, std::vector<Index> const& to,
                           std::vector<T> const& x, std::vector<T> const& y, std::size_t width = 1) {
  return scatter(
      from, to, x, y, [](T const& old, T const& value) { return old + value; }, width);
}
}  // namespace trowel::reference
