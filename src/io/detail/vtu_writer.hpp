// What VTU and PVTU files share.
#pragma once
#include <trowel/core/output_file.hpp>
#include <trowel/io/vtu.hpp>

#include <optional>

namespace trowel::detail {
/// Whether `text` is UTF-8 that XML can hold, without control characters.
bool is_xml_text(std::string_view text);
std::string xml_escaped(std::string_view text);

std::string vtk_heading(char const* type, char const* version);
std::vector<VtkCells> vtk_blocks(Mesh const& mesh);

/// Writes arrays in base 64, which unlike raw appended data leaves the file valid XML.
class VtuWriter {
 public:
  /// `call` names the public function in refusals.
  explicit VtuWriter(char const* call) : call_(call) {}

  [[noreturn]] void refuse(std::string const& cause) const;
  void check(std::vector<VtkField> const& fields, std::size_t count, char const* entities) const;

  /// Checks the grid, then opens `staged` at `path` and writes all of it, but does not commit it.
  void stage(std::optional<OutputFile>& staged, std::string const& path, int dimension,
             std::vector<double> const& coordinates, std::vector<VtkCells> const& cells,
             std::vector<VtkField> const& point_data, std::vector<VtkField> const& cell_data) const;

  /// What a PVTU file says of a section of its pieces.
  static std::string declaration(char const* section, std::vector<VtkField> const& fields);

  /// `fields`, which have been checked, on some of their entities. `storage` gets the values.
  static std::vector<VtkField> restricted(std::vector<VtkField> fields, std::vector<int> const& entities,
                                          std::vector<std::vector<char>>& storage);

 private:
  /// Returns the number of all cells.
  std::size_t check(std::vector<VtkCells> const& cells, std::size_t point_count) const;
  static void write(OutputFile& file, char const* section, std::vector<VtkField> const& fields);
  static std::string attributes(VtkField const& field);

  char const* call_;
};
}  // namespace trowel::detail
