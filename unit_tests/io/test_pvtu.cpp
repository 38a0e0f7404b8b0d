#include <io/surroundings.hpp>
#include <support/ranks.hpp>
#include <support/support.hpp>
#include <trowel/io.hpp>
#include <trowel/mesh.hpp>

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <optional>

namespace trowel::test {
namespace {
/// Each rank but the second has one line.
class Pvtu : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directory(folder); }
  void TearDown() override {
    ranks.sum(0);
    if (ranks.rank() == 0) std::filesystem::remove_all(folder);
    ranks.sum(0);
  }

  void write(std::string const& field_name, double value, int last_point = 1) const {
    if (ranks.rank() == 1) {
      write_pvtu(ranks, folder + "a&b.pvtu", 1, {}, {}, {}, {{field_name, std::vector<double>{}}});
    } else {
      write_pvtu(ranks, folder + "a&b.pvtu", 1, {0, 1}, {{VtkType::line, 2, {0, last_point}}}, {},
                 {{field_name, std::vector{value}}});
    }
  }
  std::string text_of(std::string const& name) const {
    std::ifstream file(folder + name);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  Communicator const ranks = all_ranks();
  std::string const folder = testing::TempDir() + "trowel-pvtu-" + std::to_string(ranks.max(getpid())) + "/";
  std::string const own_piece = "a&b_" + std::to_string(ranks.rank()) + ".vtu";
};

TEST_F(Pvtu, lists_the_piece_of_every_rank) {
  CommaLocale const locale;
  write("p<q", 2);
  std::string const index = text_of("a&b.pvtu");
  for (std::string const& part :
       {"<Piece Source=\"a&amp;b_" + std::to_string(ranks.rank()) + ".vtu\"/>",
        std::string("<PCellData>\n<PDataArray type=\"Float64\" Name=\"p&lt;q\"/>\n</PCellData>")}) {
    EXPECT_NE(index.find(part), std::string::npos) << index;
  }
  EXPECT_NE(text_of(own_piece).find(ranks.rank() == 1 ? "NumberOfCells=\"0\"" : "NumberOfCells=\"1\""),
            std::string::npos);
}

TEST_F(Pvtu, a_distributed_mesh_is_written_without_its_ghosts) {
  int const sharers = std::min(ranks.size(), 3);
  DistributedMesh const mesh =
      distribute(ranks, box_mesh(CellType::quad4, {3, 1, 1}), {2 % sharers, 1 % sharers, 0});
  write_pvtu(folder + "mesh.pvtu", mesh, {{"x", mesh.local().coordinates(), 2}},
             {{"owner", mesh.cell_owners()}});

  Mesh const owned = owned_part(mesh).mesh;
  write_vtu(folder + own_piece, owned, {{"x", owned.coordinates(), 2}},
            {{"owner", std::vector<int>(mesh.owned_cell_count(), ranks.rank())}});
  EXPECT_EQ(text_of("mesh_" + std::to_string(ranks.rank()) + ".vtu"), text_of(own_piece));
  expect_refusal(
      [&] {
        write_pvtu(folder + "mesh.pvtu", mesh, {}, {{"short", std::vector<int>()}});
      },
      {"short", "0 values"});
}

TEST_F(Pvtu, keeps_all_old_files_if_one_rank_fails) {
  write("p", 2);
  std::string const before = text_of(own_piece);
  expect_refusal([&] { write("p", 3, ranks.rank() == 0 ? 9 : 1); }, {"the point 9"});
  if (ranks.size() > 1)
    expect_refusal([&] { write(ranks.rank() == 1 ? "q" : "p", 3); }, {"rank 1", "differ"});
  expect_refusal([&] { write_pvtu(ranks, folder + "a&b.vtu", 1, {}, {}); }, {"end its name in .pvtu"});
  ranks.sum(0);
  EXPECT_EQ(text_of(own_piece), before);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), ranks.size() + 1);
}

TEST_F(Pvtu, keeps_all_old_files_if_one_ranks_disk_is_full) {
  write("p", 2);
  std::string const piece = text_of(own_piece), index = text_of("a&b.pvtu");
  for (int full : {0, ranks.size() - 1}) {
    expect_refusal<Error>(
        [&] {
          std::optional<FileSizeLimit> limit;
          if (ranks.rank() == full) limit.emplace(100);
          write("q", 3);
        },
        {"cannot be written"});
  }
  ranks.sum(0);
  EXPECT_EQ(text_of(own_piece), piece);
  EXPECT_EQ(text_of("a&b.pvtu"), index);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), ranks.size() + 1);
}
}  // namespace
}  // namespace trowel::test
