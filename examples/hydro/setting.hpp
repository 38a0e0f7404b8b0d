#pragma once
#include <trowel/core/real3.hpp>

#include <nlohmann/json_fwd.hpp>

#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

namespace trowel::hydro {
/// A value in a JSON file that knows its place. Whatever is wrong with it is thrown as a ParseError that
/// reads "file: regions[1].density: cause".
class Setting {
 public:
  /// The whole of `text`, which may hold comments. A key that an object has twice is refused.
  static Setting parse(std::string const& file, std::string const& text);

  [[noreturn]] void fail(std::string const& cause) const;
  /// Fails with "must be <what>, not <this value>".
  void require(bool condition, std::string const& what) const;

  /// Requires an object with no other keys than these, so that a misspelt one cannot pass unseen.
  void allow_keys(std::initializer_list<char const*> keys) const;
  bool has(std::string const& key) const;
  Setting operator[](std::string const& key) const;

  bool is_text() const;
  std::string text() const;
  double number() const;
  double number_above(double bound) const;
  /// The entries of a list that is not empty. A value that is no list counts as a list of one.
  std::vector<Setting> list() const;
  /// One number for each axis; the other components are 0.
  Real3 vector(int dimension) const;

 private:
  Setting(std::string file, std::string key, std::shared_ptr<nlohmann::json const> value);

  std::string file_, key_;
  std::shared_ptr<nlohmann::json const> value_;
};
}  // namespace trowel::hydro
