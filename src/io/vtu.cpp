#include <io/detail/scanner.hpp>
#include <io/detail/vtu_writer.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace trowel::detail {
namespace {
void write_base64(OutputFile& file, void const* data, std::size_t size) {
  constexpr char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  auto const* const bytes = static_cast<unsigned char const*>(data);
  char text[4096];
  for (std::size_t i = 0; i < size;) {
    std::size_t length = 0;
    for (; i < size && length < sizeof text; i += 3) {
      bool const has_second = i + 1 < size, has_third = i + 2 < size;
      int const bits = bytes[i] << 16 | (has_second ? bytes[i + 1] << 8 : 0) | (has_third ? bytes[i + 2] : 0);
      text[length++] = digits[bits >> 18];
      text[length++] = digits[bits >> 12 & 63];
      text[length++] = has_second ? digits[bits >> 6 & 63] : '=';
      text[length++] = has_third ? digits[bits & 63] : '=';
    }
    file.write(text, length);
  }
}
}  // namespace

bool is_xml_text(std::string_view text) {
  constexpr char32_t least[] = {' ', 0x80, 0x800, 0x10000};
  for (std::size_t i = 0; i < text.size();) {
    char32_t code = static_cast<unsigned char>(text[i++]);
    if ((code >= 0x80 && code < 0xC0) || code >= 0xF8) return false;
    int const more = (code >= 0xC0) + (code >= 0xE0) + (code >= 0xF0);
    if (more > 0) code &= 0x3FU >> more;
    for (int k = 0; k < more; ++k) {
      if (i == text.size() || (text[i] & 0xC0) != 0x80) return false;
      code = code << 6 | (text[i++] & 0x3F);
    }
    if (code < least[more] || (code >= 0xD800 && code < 0xE000) || code >> 1 == 0x7FFF || code > 0x10FFFF)
      return false;
  }
  return true;
}

std::string xml_escaped(std::string_view text) {
  std::string escaped;
  for (char c : text) {
    escaped += c == '&'   ? "&amp;"
               : c == '<' ? "&lt;"
               : c == '>' ? "&gt;"
               : c == '"' ? "&quot;"
                          : std::string(1, c);
  }
  return escaped;
}

std::string vtk_heading(char const* type, char const* version) {
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<VTKFile type=\"{}\" version=\"{}\" byte_order=\"{}Endian\" header_type=\"UInt64\">\n",
      type, version, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "Big" : "Little");
}

std::vector<VtkCells> vtk_blocks(Mesh const& mesh) {
  std::vector<VtkCells> cells;
  for (ElementBlock const& block : mesh.cells()) cells.push_back(vtk_cells(block));
  return cells;
}

void VtuWriter::refuse(std::string const& cause) const {
  throw InvalidArgument(fmt::format("{}: {}", call_, cause));
}

std::size_t VtuWriter::check(std::vector<VtkCells> const& cells, std::size_t point_count) const {
  std::size_t count = 0;
  for (std::size_t b = 0; b < cells.size(); ++b) {
    auto const& [type, stride, points] = cells[b];
    if (stride < 1 || points.size() % stride != 0) {
      refuse(fmt::format("block {} has {} point numbers, for cells of {}", b, points.size(), stride));
    }
    for (int point : points) {
      if (point >= 0 && static_cast<std::size_t>(point) < point_count) continue;
      refuse(fmt::format("block {} has the point {}, outside [0, {})", b, point, point_count));
    }
    count += points.size() / stride;
  }
  return count;
}

void VtuWriter::check(std::vector<VtkField> const& fields, std::size_t count, char const* entities) const {
  std::set<std::string_view> names;
  for (VtkField const& field : fields) {
    std::string const name = quote_excerpt(field.name_);
    if (field.name_.empty() || !is_xml_text(field.name_)) {
      refuse(fmt::format("the name {} is empty, is not UTF-8 or has a control character", name));
    }
    if (!names.insert(field.name_).second)
      refuse(fmt::format("two fields on the {} are named {}", entities, name));
    if (field.components_ < 1 || field.size_ != count * field.components_) {
      refuse(fmt::format("the field {} has {} values, need {} for each of {} {}", name, field.size_,
                         field.components_, count, entities));
    }
  }
}

void VtuWriter::write(OutputFile& file, char const* section, std::vector<VtkField> const& fields) {
  file.write(fmt::format("<{}>\n", section));
  for (VtkField const& field : fields) {
    file.write(fmt::format("<DataArray {} format=\"binary\">\n", attributes(field)));
    std::uint64_t const bytes = field.size_ * field.value_bytes_;
    write_base64(file, &bytes, sizeof bytes);
    write_base64(file, field.values_, bytes);
    file.write("\n</DataArray>\n");
  }
  file.write(fmt::format("</{}>\n", section));
}

std::string VtuWriter::declaration(char const* section, std::vector<VtkField> const& fields) {
  std::string arrays;
  for (VtkField const& field : fields) arrays += fmt::format("<PDataArray {}/>\n", attributes(field));
  return fmt::format("<P{0}>\n{1}</P{0}>\n", section, arrays);
}

std::vector<VtkField> VtuWriter::restricted(std::vector<VtkField> fields, std::vector<int> const& entities,
                                            std::vector<std::vector<char>>& storage) {
  for (VtkField& field : fields) {
    std::size_t const bytes = field.components_ * field.value_bytes_;
    std::vector<char>& values = storage.emplace_back(entities.size() * bytes);
    for (std::size_t i = 0; i < entities.size(); ++i)
      std::copy_n(static_cast<char const*>(field.values_) + entities[i] * bytes, bytes, &values[i * bytes]);
    field.values_ = values.data();
    field.size_ = entities.size() * field.components_;
  }
  return fields;
}

std::string VtuWriter::attributes(VtkField const& field) {
  std::string text =
      fmt::format(R"(type="{}{}" Name="{}")", field.kind_, 8 * field.value_bytes_, xml_escaped(field.name_));
  if (field.components_ > 1) text += fmt::format(R"( NumberOfComponents="{}")", field.components_);
  return text;
}

void VtuWriter::stage(std::optional<OutputFile>& staged, std::string const& path, int dimension,
                      std::vector<double> const& coordinates, std::vector<VtkCells> const& cells,
                      std::vector<VtkField> const& point_data, std::vector<VtkField> const& cell_data) const {
  if (dimension < 1 || dimension > 3 || coordinates.size() % dimension != 0) {
    refuse(fmt::format("got {} coordinates in dimension {}, need 1, 2 or 3 for each point",
                       coordinates.size(), dimension));
  }
  std::size_t const point_count = coordinates.size() / dimension, cell_count = check(cells, point_count);
  check(point_data, point_count, "points");
  check(cell_data, cell_count, "cells");

  std::vector<double> points(3 * point_count);
  for (std::size_t p = 0; p < point_count; ++p)
    std::copy_n(&coordinates[p * dimension], dimension, &points[3 * p]);
  std::vector<int> connectivity;
  std::vector<std::int64_t> ends;
  std::vector<std::uint8_t> types;
  for (VtkCells const& block : cells) {
    auto end = static_cast<std::int64_t>(connectivity.size());
    connectivity.insert(connectivity.end(), block.points.begin(), block.points.end());
    while (end < static_cast<std::int64_t>(connectivity.size())) ends.push_back(end += block.points_per_cell);
    types.resize(ends.size(), static_cast<std::uint8_t>(block.type));
  }

  // Readers renumber the points of Lagrange hexahedra in files older than version 2.1, and meshio takes 1.0
  // at most.
  bool const has_lagrange_hexahedra = std::any_of(cells.begin(), cells.end(), [](VtkCells const& block) {
    return block.type == VtkType::lagrange_hexahedron;
  });
  OutputFile& file = staged.emplace(path);
  file.write(vtk_heading("UnstructuredGrid", has_lagrange_hexahedra ? "2.2" : "1.0"));
  file.write(fmt::format("<UnstructuredGrid>\n<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{}\">\n",
                         point_count, cell_count));
  write(file, "Points", {{"Points", points, 3}});
  write(file, "Cells", {{"connectivity", connectivity}, {"offsets", ends}, {"types", types}});
  write(file, "PointData", point_data);
  write(file, "CellData", cell_data);
  file.write("</Piece>\n</UnstructuredGrid>\n</VTKFile>\n");
}
}  // namespace trowel::detail

namespace trowel {
void write_vtu(std::string const& path, int dimension, std::vector<double> const& coordinates,
               std::vector<VtkCells> const& cells, std::vector<VtkField> const& point_data,
               std::vector<VtkField> const& cell_data) {
  std::optional<OutputFile> file;
  detail::VtuWriter("trowel::write_vtu")
      .stage(file, path, dimension, coordinates, cells, point_data, cell_data);
  file->commit();
}

void write_vtu(std::string const& path, Mesh const& mesh, std::vector<VtkField> const& point_data,
               std::vector<VtkField> const& cell_data) {
  write_vtu(path, mesh.dimension(), mesh.coordinates(), detail::vtk_blocks(mesh), point_data, cell_data);
}
}  // namespace trowel
