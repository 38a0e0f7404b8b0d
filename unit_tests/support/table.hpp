// Tables of expected values: comma-separated, with a header line and no quoted field.
#pragma once
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace trowel::test {
using Row = std::map<std::string, std::string>;

inline std::vector<std::string> split(std::string const& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

inline std::vector<Row> read_table(std::string const& path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  std::vector<std::string> const columns = split(line, ',');
  std::vector<Row> rows;
  while (std::getline(file, line)) {
    std::vector<std::string> fields = split(line, ',');
    fields.resize(columns.size());
    Row& row = rows.emplace_back();
    for (std::size_t i = 0; i < columns.size(); ++i) row[columns[i]] = fields[i];
  }
  return rows;
}
}  // namespace trowel::test
