#include <io/detail/vtu_writer.hpp>
#include <trowel/distributed/detail/collectives.hpp>
#include <trowel/io/pvtu.hpp>

#include <fmt/format.h>

#include <filesystem>

namespace trowel {
namespace {
using detail::VtuWriter;
constexpr char const* pvtu_call = "trowel::write_pvtu";
}  // namespace

void write_pvtu(Communicator const& communicator, std::string const& path, int dimension,
                std::vector<double> const& coordinates, std::vector<VtkCells> const& cells,
                std::vector<VtkField> const& point_data, std::vector<VtkField> const& cell_data) {
  VtuWriter const writer(pvtu_call);
  auto const together = [&](auto const& work) {
    detail::distributed::all_or_none(communicator, pvtu_call, work);
  };
  std::filesystem::path const index_path = path;
  auto const piece_name = [&](int rank) {
    return fmt::format("{}_{}.vtu", index_path.stem().string(), rank);
  };
  std::string const arrays = VtuWriter::declaration("Points", {{"Points", coordinates, 3}}) +
                             VtuWriter::declaration("PointData", point_data) +
                             VtuWriter::declaration("CellData", cell_data);
  bool const fields_agree = arrays == detail::distributed::first_text(communicator, arrays);

  std::optional<OutputFile> piece, index;
  together([&] {
    if (!fields_agree)
      writer.refuse("the names, types or components of the fields differ from those of rank 0");
    if (index_path.extension() == ".vtu")
      writer.refuse(fmt::format("{} would not open as a list of pieces; end its name in .pvtu", path));
    if (!detail::is_xml_text(piece_name(0)))
      writer.refuse("the file's name is not UTF-8 or has a control character");
    if (communicator.rank() == 0) {
      index.emplace(path).write(detail::vtk_heading("PUnstructuredGrid", "1.0") +
                                "<PUnstructuredGrid GhostLevel=\"0\">\n" + arrays);
      for (int rank = 0; rank < communicator.size(); ++rank)
        index->write(fmt::format("<Piece Source=\"{}\"/>\n", detail::xml_escaped(piece_name(rank))));
      index->write("</PUnstructuredGrid>\n</VTKFile>\n");
      index->flush();
    }
    writer.stage(piece, (index_path.parent_path() / piece_name(communicator.rank())).string(), dimension,
                 coordinates, cells, point_data, cell_data);
    piece->flush();
  });
  together([&] { piece->commit(); });
  together([&] {
    if (index) index->commit();
  });
}

void write_pvtu(std::string const& path, DistributedMesh const& mesh, std::vector<VtkField> const& point_data,
                std::vector<VtkField> const& cell_data) {
  VtuWriter const writer(pvtu_call);
  detail::distributed::all_or_none(mesh.communicator(), pvtu_call, [&] {
    writer.check(point_data, mesh.local().node_count(), "points");
    writer.check(cell_data, mesh.local().cell_count(), "cells");
  });
  Submesh const owned = owned_part(mesh);
  std::vector<std::vector<char>> storage;
  write_pvtu(mesh.communicator(), path, owned.mesh.dimension(), owned.mesh.coordinates(),
             detail::vtk_blocks(owned.mesh), VtuWriter::restricted(point_data, owned.nodes, storage),
             VtuWriter::restricted(cell_data, owned.cells, storage));
}
}  // namespace trowel
