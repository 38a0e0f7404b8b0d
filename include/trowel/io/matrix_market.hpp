// NIST's Matrix Market files, to and from plain arrays on the host.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace trowel {
/// Compressed rows: row i holds `values[k]` in column `columns[k]` for k in [offsets[i], offsets[i + 1]).
struct MarketMatrix {
  int rows = 0, cols = 0;
  std::vector<std::int64_t> offsets = {0};
  std::vector<int> columns = {};
  std::vector<double> values = {};

  /// All rows × cols values, column after column.
  /// \throws InvalidArgument for arrays that do not fit together.
  std::vector<double> dense() const;
};

/// Reads a real, integer or pattern matrix, in coordinate or array format. Symmetric and skew-symmetric ones
/// are expanded. Rows come sorted, repeated entries are summed, and stored zeros are kept. \throws ParseError
/// with the file, the line and the cause.
MarketMatrix read_matrix_market(std::string const& path);

/// The same from memory; `name` stands for the file in messages.
MarketMatrix parse_matrix_market(std::string_view content, std::string const& name);

/// Writes coordinate format, each value to the last bit. The file appears whole or not at all.
/// \throws InvalidArgument for arrays that do not fit together, NaN or infinity; Error if the writing fails.
void write_matrix_market(std::string const& path, MarketMatrix const& matrix);

/// Likewise writes array format, from values that come column after column.
void write_matrix_market(std::string const& path, int rows, int cols, std::vector<double> const& values);
}  // namespace trowel
