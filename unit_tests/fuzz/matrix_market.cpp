#include "fuzzing.hpp"

#include <trowel/io/matrix_market.hpp>

#include <cmath>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  using trowel::fuzz::require;
  return trowel::fuzz::read_or_refuse(data, size, [](std::string_view content) {
    trowel::MarketMatrix const a = trowel::parse_matrix_market(content, "input");
    require(a.offsets.size() == a.rows + std::size_t{1}, "each row has an offset");
    require(static_cast<std::size_t>(a.offsets.back()) == a.values.size(), "each value lies in a row");
    for (int row = 0; row < a.rows; ++row) {
      int previous = -1;
      for (std::int64_t k = a.offsets[row]; k < a.offsets[row + 1]; previous = a.columns[k++]) {
        require(previous < a.columns.at(k) && a.columns[k] < a.cols, "columns ascend, within the matrix");
        require(std::isfinite(a.values[k]), "values are finite");
      }
    }
  });
}
