// Collective calls on host values, for set-up and for a step's few scalars. On one rank they call no MPI.
#pragma once
#include <trowel/distributed/communicator.hpp>

#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <type_traits>
#include <vector>

namespace trowel::detail::distributed {
enum class Reduction { sum, min, max };

/// In place. A NaN on any rank gives NaN on all.
void all_reduce(Communicator const& ranks, Reduction how, double* values, std::size_t count);
void all_reduce(Communicator const& ranks, Reduction how, std::int64_t* values, std::size_t count);
void all_gather_bytes(Communicator const& ranks, void const* mine, void* all, int bytes_each);
/// The sum over the lower ranks.
std::int64_t sum_before(Communicator const& ranks, std::int64_t value);
/// The text of the lowest rank that has one.
std::string first_text(Communicator const& ranks, std::string text);

/// Words by the rank that they go to, or came from.
using Mail = std::map<int, std::vector<std::int64_t>>;
Mail deliver_words(Communicator const& ranks, Mail mail);

/// Runs `work`, which does not communicate, and throws on all ranks if it throws on any: the error of the
/// lowest such rank, behind `place` and its number. With one rank, the error passes unchanged.
void all_or_none(Communicator const& ranks, std::string const& place, std::function<void()> const& work);

template <class T>
T reduced(Communicator const& ranks, Reduction how, T value) {
  std::conditional_t<std::is_integral_v<T>, std::int64_t, double> wide = value;
  all_reduce(ranks, how, &wide, 1);
  return static_cast<T>(wide);
}
template <class T>
std::vector<T> reduced(Communicator const& ranks, Reduction how, std::vector<T> values) {
  all_reduce(ranks, how, values.data(), values.size());
  return values;
}

/// Of a number, or entry by entry of a vector of double or int64_t.
template <class T>
T sum(Communicator const& ranks, T value) {
  return reduced(ranks, Reduction::sum, std::move(value));
}
template <class T>
T min(Communicator const& ranks, T value) {
  return reduced(ranks, Reduction::min, std::move(value));
}
template <class T>
T max(Communicator const& ranks, T value) {
  return reduced(ranks, Reduction::max, std::move(value));
}

inline void barrier(Communicator const& ranks) { sum(ranks, 0); }

/// Each rank's `value`, by rank.
template <class T>
std::vector<T> all_gather(Communicator const& ranks, T const& value) {
  static_assert(std::is_trivially_copyable_v<T>);
  std::vector<T> all(ranks.size());
  all_gather_bytes(ranks, &value, all.data(), sizeof(T));
  return all;
}

/// Sends each list to the rank that is its key, and returns what arrived, by sender. No rank need know who
/// writes to it. Empty lists are dropped.
template <class T>
std::map<int, std::vector<T>> deliver(Communicator const& ranks, std::map<int, std::vector<T>> lists) {
  static_assert(std::is_trivially_copyable_v<T>);
  std::map<int, std::vector<T>> received;
  Mail mail;
  for (auto& [to, list] : lists) {
    if (list.empty()) continue;
    if (to == ranks.rank()) {
      received[to] = std::move(list);
      continue;
    }
    std::size_t const bytes = list.size() * sizeof(T);
    std::vector<std::int64_t>& words = mail[to];
    words.resize(1 + (bytes + 7) / 8);
    words[0] = static_cast<std::int64_t>(list.size());
    std::memcpy(&words[1], list.data(), bytes);
    list = std::vector<T>();
  }
  for (auto& [from, words] : deliver_words(ranks, std::move(mail))) {
    std::vector<T>& list = received[from];
    list.resize(words[0]);
    std::memcpy(static_cast<void*>(list.data()), &words[1], list.size() * sizeof(T));
    words = std::vector<std::int64_t>();
  }
  return received;
}
}  // namespace trowel::detail::distributed
