#include <common/json_input.hpp>
#include <hydro/setting.hpp>
#include <trowel/core/error.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace trowel::hydro {
using nlohmann::json;

Setting::Setting(std::string file, std::string key, std::shared_ptr<json const> value)
    : file_(std::move(file)), key_(std::move(key)), value_(std::move(value)) {}

Setting Setting::parse(std::string const& file, std::string const& text) {
  return {file, "", std::make_shared<json>(examples::parse_json(file, text))};
}

void Setting::fail(std::string const& cause) const {
  throw ParseError(file_, 0, key_.empty() ? cause : key_ + ": " + cause);
}

void Setting::require(bool condition, std::string const& what) const {
  if (condition) return;
  std::string const found = value_->is_object()  ? "an object"
                            : value_->is_array() ? fmt::format("a list of {}", value_->size())
                                                 : value_->dump();
  fail(fmt::format("must be {}, not {}", what, found));
}

void Setting::allow_keys(std::initializer_list<char const*> keys) const {
  std::string known;
  for (char const* key : keys) known += (known.empty() ? "" : ", ") + std::string(key);
  require(value_->is_object(), "an object with keys among " + known);
  for (auto const& member : value_->items()) {
    if (std::find(keys.begin(), keys.end(), member.key()) == keys.end()) {
      fail(fmt::format("unknown key {}; the keys here are {}", json(member.key()).dump(), known));
    }
  }
}

bool Setting::has(std::string const& key) const {
  return value_->contains(key) && !value_->at(key).is_null();
}

Setting Setting::operator[](std::string const& key) const {
  if (!has(key)) fail(fmt::format("the key \"{}\" is missing", key));
  return {file_, key_.empty() ? key : key_ + "." + key, {value_, &value_->at(key)}};
}

bool Setting::is_text() const { return value_->is_string(); }

std::string Setting::text() const {
  require(is_text(), "a text in quotes");
  return value_->get<std::string>();
}

double Setting::number() const {
  require(value_->is_number(), is_text() ? "a number without quotes" : "a number");
  return value_->get<double>();
}

double Setting::number_above(double bound) const {
  require(number() > bound, fmt::format("greater than {}", bound));
  return number();
}

std::vector<Setting> Setting::list() const {
  if (!value_->is_array()) return {*this};
  if (value_->empty()) fail("the list is empty");
  std::vector<Setting> entries;
  for (json const& entry : *value_) {
    entries.push_back({file_, fmt::format("{}[{}]", key_, entries.size()), {value_, &entry}});
  }
  return entries;
}

Real3 Setting::vector(int dimension) const {
  std::vector<Setting> const entries = list();
  require(static_cast<int>(entries.size()) == dimension,
          fmt::format("a list of {}, one number for each axis", dimension));
  Real3 result;
  for (int d = 0; d < dimension; ++d) result[d] = entries[d].number();
  return result;
}
}  // namespace trowel::hydro
