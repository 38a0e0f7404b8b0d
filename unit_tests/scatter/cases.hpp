// Index lists of every shape that a plan treats differently, and a check of a plan against the reference.
#pragma once
#include <reference/scatter.hpp>
#include <support/support.hpp>
#include <trowel/scatter.hpp>

#include <algorithm>
#include <numeric>

namespace trowel::test {
using List = std::vector<int>;

template <class T>
Span<T> upload(std::vector<T> const& values, char const* label = "test::values") {
  return to_device(Queue(), label, values);
}

template <class View>
auto download(View const& view) {
  return to_host(Queue(), view);
}

inline List spelled_out(Stride const& stride) {
  List list(stride.count);
  for (std::int64_t i = 0; i < stride.count; ++i) list[i] = static_cast<int>(stride.first + i * stride.step);
  return list;
}

inline List spelled_out(int block_size, List const& blocks) {
  List list;
  for (int block : blocks)
    for (int i = 0; i < block_size; ++i) list.push_back(block * block_size + i);
  return list;
}

inline List shuffled(reference::Random& random, List list) {
  for (std::size_t i = 1; i < list.size(); ++i)
    std::swap(list[i], list[random.below(static_cast<int>(i) + 1)]);
  return list;
}

/// Whole numbers, whose sums are exact in any order.
template <class T>
std::vector<T> whole_numbers(reference::Random& random, std::size_t count) {
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(random.below(2001) - 1000);
  return values;
}

inline constexpr Combine every_combine[] = {Combine::insert, Combine::add, Combine::max, Combine::min};

template <class T>
std::vector<T> expected_scatter(List const& from, List const& to, std::vector<T> const& x,
                                std::vector<T> const& y, Combine combine, std::size_t width = 1) {
  auto const operation = [combine](T old, T value) {
    if (combine == Combine::insert) return value;
    return combine == Combine::add   ? static_cast<T>(old + value)
           : combine == Combine::max ? std::max(old, value)
                                     : std::min(old, value);
  };
  return reference::scatter(from, to, x, y, operation, width);
}

/// Expects `plan` to act as the pairs (from, to) do, in both directions and with every operation.
template <class T = double>
void expect_pairs(ScatterPlan& plan, std::size_t from_extent, List const& from, std::size_t to_extent,
                  List const& to) {
  Queue const queue;
  reference::Random random(from.size());
  auto const x = whole_numbers<T>(random, from_extent), y = whole_numbers<T>(random, to_extent);
  for (Combine combine : every_combine) {
    SCOPED_TRACE("operation " + std::to_string(static_cast<int>(combine)));
    auto const x_source = upload(x), y_source = upload(y), x_result = upload(x), y_result = upload(y);
    plan.forward(queue, x_source, y_result, combine);
    plan.reverse(queue, y_source, x_result, combine);
    EXPECT_TRUE(download(y_result) == expected_scatter(from, to, x, y, combine)) << "forward";
    EXPECT_TRUE(download(x_result) == expected_scatter(to, from, y, x, combine)) << "reverse";
  }
}

template <class T = double>
void expect_lists(std::size_t from_extent, List const& from, std::size_t to_extent, List const& to) {
  ScatterPlan plan(Queue(), IndexSet(from_extent, upload(from)), IndexSet(to_extent, upload(to)));
  EXPECT_LE(plan.index_bytes(), 12 * from.size());
  expect_pairs<T>(plan, from_extent, from, to_extent, to);
  EXPECT_LE(plan.index_bytes(), 24 * from.size());
}
}  // namespace trowel::test
