#pragma once
#include <trowel/core/error.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <limits>

namespace trowel::dg_program {
using Names = std::vector<std::string>;

inline std::string listed(Names const& names) {
  std::string text;
  for (std::string const& name : names) text += (text.empty() ? "" : ", ") + name;
  return text;
}

/// The members of a JSON object, each checked as it is read. A null counts as absent.
class Members {
 public:
  /// `place` starts every message.
  Members(nlohmann::json const& object, std::string place, Names const& keys)
      : object_(object), place_(std::move(place)) {
    if (!object.is_object()) throw fault("need an object with the keys " + listed(keys));
    for (auto const& member : object.items()) {
      if (std::find(keys.begin(), keys.end(), member.key()) == keys.end()) {
        throw fault(fmt::format("unknown key '{}'; valid: {}", member.key(), listed(keys)));
      }
    }
  }

  Error fault(std::string const& cause) const { return Error(place_ + ": " + cause); }

  bool has(char const* key) const { return object_.contains(key) && !object_[key].is_null(); }

  void require(bool is_met, char const* key, std::string const& need) const {
    if (is_met) return;
    bool const is_short = has(key) && !object_[key].is_structured();
    std::string const found = is_short ? object_[key].dump() : has(key) ? "not valid" : "missing";
    throw fault(fmt::format("'{}' is {}; need {}", key, found, need));
  }

  double real(char const* key) const {
    require(has(key) && object_[key].is_number(), key, "a number");
    return object_[key].get<double>();
  }

  int integer(char const* key, int low, int high = std::numeric_limits<int>::max()) const {
    double const value = has(key) && object_[key].is_number() ? object_[key].get<double>() : low - 1;
    require(low <= value && value <= high && value == static_cast<int>(value), key,
            fmt::format("an integer from {} to {}", low, high));
    return static_cast<int>(value);
  }

  bool flag(char const* key) const {
    require(has(key) && object_[key].is_boolean(), key, "true or false");
    return object_[key].get<bool>();
  }

  /// The position of the key's value among `names`.
  template <class Enum = int>
  Enum choice(char const* key, Names const& names) const {
    auto const found = std::find(names.begin(), names.end(),
                                 has(key) && object_[key].is_string() ? object_[key].get<std::string>() : "");
    require(found != names.end(), key, "one of " + listed(names));
    return static_cast<Enum>(found - names.begin());
  }

  /// A list of `count` numbers or strings.
  template <class T>
  std::vector<T> list(char const* key, std::size_t count) const {
    auto const fits = [](nlohmann::json const& x) {
      return std::is_arithmetic_v<T> ? x.is_number() : x.is_string();
    };
    require(has(key) && object_[key].is_array() && object_[key].size() == count &&
                std::all_of(object_[key].begin(), object_[key].end(), fits),
            key, fmt::format("a list of {} {}", count, std::is_arithmetic_v<T> ? "numbers" : "names"));
    return object_[key].get<std::vector<T>>();
  }

  Members object(char const* key, Names const& keys) const {
    return {object_[key], place_ + ": " + key, keys};
  }

  /// A list of objects; empty if absent.
  std::vector<Members> objects(char const* key, Names const& keys) const {
    std::vector<Members> all;
    if (!has(key)) return all;
    require(object_[key].is_array(), key, "a list");
    for (auto const& object : object_[key])
      all.emplace_back(object, fmt::format("{}: {}[{}]", place_, key, all.size()), keys);
    return all;
  }

 private:
  nlohmann::json const& object_;
  std::string place_;
};
}  // namespace trowel::dg_program
