#pragma once
#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

namespace trowel::detail {
/// Numbers the distinct edges (N = 2), triangles (3) or quadrilaterals (4) among many, whatever the order of
/// their vertices. They are bucketed by their lowest vertex, so near entities have near numbers, and building
/// the table takes linear time and no hashing.
template <int N>
class EntityTable {
 public:
  using Vertices = std::array<int, N>;

  /// `for_each(add)` calls `add(vertices)` for each occurrence of an entity. It is called twice.
  template <class ForEach>
  EntityTable(int node_count, ForEach const& for_each) : first_(static_cast<std::size_t>(node_count) + 2) {
    for_each([&](Vertices const& v) { ++first_[*std::min_element(v.begin(), v.end()) + std::size_t{2}]; });
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    others_.resize(first_.back());
    for_each([&](Vertices v) {
      Others const others = split(v);
      others_[first_[v[0] + std::size_t{1}]++] = others;
    });
    merge_repeats();
  }

  std::int64_t size() const { return static_cast<std::int64_t>(others_.size()); }

  /// The entity's number, or -1.
  std::int64_t find(Vertices v) const {
    Others const others = split(v);
    auto const end = others_.begin() + first_[v[0] + std::size_t{1}];
    auto const found = std::lower_bound(others_.begin() + first_[v[0]], end, others, less);
    return found == end || less(others, *found) ? -1 : found - others_.begin();
  }

  bool occurs_once(std::int64_t entity) const { return once_[entity]; }

 private:
  using Others = std::array<int, N - 1>;

  static constexpr auto less = [](Others const& a, Others const& b) {
    for (int i = 0; i < N - 2; ++i) {
      if (a[i] != b[i]) return a[i] < b[i];
    }
    return a[N - 2] < b[N - 2];
  };

  /// Sorts `v`, and returns all but its lowest.
  static Others split(Vertices& v) {
    for (int end = N - 1; end > 0; --end) {
      for (int i = 0; i < end; ++i) {
        int const low = std::min(v[i], v[i + 1]), high = std::max(v[i], v[i + 1]);
        v[i] = low;
        v[i + 1] = high;
      }
    }
    Others others;
    std::copy(v.begin() + 1, v.end(), others.begin());
    return others;
  }

  void merge_repeats() {
    std::int64_t kept = 0;
    for (std::size_t node = 0; node + 2 < first_.size(); ++node) {
      std::int64_t const begin = first_[node], end = first_[node + 1];
      std::sort(others_.begin() + begin, others_.begin() + end, less);
      first_[node] = kept;
      for (std::int64_t k = begin; k < end; ++k) {
        if (k > begin && !less(others_[kept - 1], others_[k])) {
          once_.back() = false;
        } else {
          others_[kept++] = others_[k];
          once_.push_back(true);
        }
      }
    }
    first_.pop_back();
    first_.back() = kept;
    others_.resize(kept);
    others_.shrink_to_fit();
  }

  std::vector<std::int64_t> first_;
  std::vector<Others> others_;
  std::vector<bool> once_;
};

/// The mesh's numbers of the first N of an element's nodes `local`.
template <int N>
std::array<int, N> pick_vertices(int const* element, std::vector<int> const& local) {
  std::array<int, N> vertices;
  for (int i = 0; i < N; ++i) vertices[i] = element[local[i]];
  return vertices;
}
}  // namespace trowel::detail
