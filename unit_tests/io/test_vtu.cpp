#include <io/surroundings.hpp>
#include <support/support.hpp>
#include <trowel/core/output_file.hpp>
#include <trowel/io.hpp>
#include <trowel/mesh.hpp>

#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace {
using namespace trowel;
namespace fs = std::filesystem;

class Vtu : public testing::Test {
 protected:
  void SetUp() override { fs::create_directory(folder); }
  void TearDown() override { fs::remove_all(folder); }

  std::string content() const {
    std::ifstream file(path);
    return {std::istreambuf_iterator<char>(file), {}};
  }
  auto file_count() const { return std::distance(fs::directory_iterator(folder), {}); }

  std::string const folder = testing::TempDir() + "trowel-vtu-" + std::to_string(getpid());
  std::string const path = folder + "/a.vtu";
};

TEST_F(Vtu, holds_the_arrays_in_base_64_and_names_as_text) {
  write_vtu(path, 1, {1, 2, -2}, {{VtkType::line, 2, {0, 1}}, {VtkType::vertex, 1, {2}}},
            {{"a<b> & \"ρ\"", std::vector<float>{1, 2, 3}}}, {{"pair", std::vector{1, 2, 3, -1}, 2}});
  // Each array is its size in bytes and then its values, little-endian, as Python's base64 and struct give
  // them.
  for (char const* part : {"NumberOfPoints=\"3\" NumberOfCells=\"2\"",
                           "\"Float32\" Name=\"a&lt;b&gt; &amp; &quot;ρ&quot;\" "
                           "format=\"binary\">\nDAAAAAAAAAA=AACAPwAAAEAAAEBA\n",
                           "\"Int32\" Name=\"pair\" NumberOfComponents=\"2\" "
                           "format=\"binary\">\nEAAAAAAAAAA=AQAAAAIAAAADAAAA/////w==\n",
                           "\"offsets\" format=\"binary\">\nEAAAAAAAAAA=AgAAAAAAAAADAAAAAAAAAA==\n",
                           "\"types\" format=\"binary\">\nAgAAAAAAAAA=AwE=\n",
                           "SAAAAAAAAAA=AAAAAAAA8D8AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAEAA"}) {
    EXPECT_NE(content().find(part), std::string::npos) << part;
  }
  EXPECT_EQ(file_count(), 1);
}

TEST_F(Vtu, the_locale_has_no_effect) {
  test::CommaLocale const locale;
  write_vtu(path, box_mesh(CellType::quad4, {40, 30}));
  EXPECT_NE(content().find("NumberOfPoints=\"1271\" NumberOfCells=\"1200\""), std::string::npos);
  EXPECT_NE(content().find("type=\"Float64\""), std::string::npos);
}

TEST_F(Vtu, second_order_cells_get_the_node_order_of_vtk) {
  // The box numbers its 27 nodes with x fastest. VTK has the lower, the upper and then the upright edges, and
  // the faces by axis.
  EXPECT_EQ(vtk_cells(box_mesh(CellType::hex27, {1, 1, 1}).cells()[0]).points,
            (std::vector{0,  2,  8, 6,  18, 20, 26, 24, 1,  5,  7, 3,  19, 23,
                         25, 21, 9, 11, 17, 15, 12, 14, 10, 16, 4, 22, 13}));
}

TEST_F(Vtu, wrong_arrays_are_refused_before_anything_is_written) {
  Mesh const mesh = box_mesh(CellType::quad4, {1, 1});
  std::vector<double> const u(4);
  test::expect_refusal([&] { write_vtu(path, mesh, {}, {{"u", u}}); }, {"\"u\" has 4 values", "1 cells"});
  test::expect_refusal([&] { write_vtu(path, mesh, {{"u", u}, {"u", u}}); }, {"two fields"});
  for (char const* name : {"", "a\nb", "caf\xE9", "\xC0\x80"}) {
    test::expect_refusal([&] { write_vtu(path, mesh, {{name, u}}); }, {"the name"});
  }
  test::expect_refusal([&] { write_vtu(path, 3, u, {}); }, {"4 coordinates"});
  test::expect_refusal([&] { write_vtu(path, 2, u, {{VtkType::line, 2, {0, 2}}}); }, {"point 2", "[0, 2)"});
  test::expect_refusal([&] { write_vtu(path, 2, u, {{VtkType::line, 2, {0}}}); }, {"1 point numbers"});
  test::expect_refusal<Error>([&] { write_vtu(folder + "/no/a.vtu", mesh); },
                              {"no/a.vtu: cannot be written"});
  test::expect_refusal<Error>([&] { write_vtu(folder, mesh); }, {"cannot be written"});
  EXPECT_EQ(file_count(), 0);
}

TEST_F(Vtu, a_write_that_runs_out_of_room_leaves_the_old_file) {
  std::ofstream(path) << "old";
  // The small file fails only when it is flushed.
  for (int cells : {1, 50}) {
    test::expect_refusal<Error>(
        [&] {
          test::FileSizeLimit const limit(500);
          write_vtu(path, box_mesh(CellType::quad4, {cells, cells}));
        },
        {"a.vtu: cannot be written"});
    EXPECT_EQ(content(), "old");
    EXPECT_EQ(file_count(), 1);
  }
}

TEST_F(Vtu, an_output_file_follows_links_to_a_new_file_and_refuses_a_loop) {
  fs::create_symlink("a.vtu", folder + "/second");
  fs::create_symlink("second", folder + "/first");
  OutputFile file(folder + "/first");
  file.write("new");
  file.commit();
  EXPECT_EQ(content(), "new");
  EXPECT_TRUE(fs::is_symlink(folder + "/first"));
  fs::create_symlink("loop", folder + "/loop");
  EXPECT_THROW(OutputFile(folder + "/loop"), Error);
}

TEST_F(Vtu, an_output_file_follows_what_an_open_descriptor_holds) {
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> const log(std::fopen(path.c_str(), "w"), std::fclose);
  std::fputs("before ", log.get());
  std::fflush(log.get());
  OutputFile file("/dev/fd/" + std::to_string(fileno(log.get())));
  file.write("new");
  file.commit();
  std::fputs(" after", log.get());
  std::fflush(log.get());
  EXPECT_EQ(content(), "before new after");
  EXPECT_THROW(OutputFile("/dev/fd/."), Error);
}

TEST_F(Vtu, an_output_file_appears_on_commit_and_keeps_links_and_permissions) {
  std::ofstream(path) << "old";
  fs::permissions(path, fs::perms::owner_all);
  fs::create_symlink("a.vtu", folder + "/link");
  OutputFile(path).write("dropped");
  OutputFile file(folder + "/link");
  file.write("new");
  EXPECT_EQ(content(), "old");
  file.commit();
  EXPECT_EQ(content(), "new");
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_all);
  EXPECT_EQ(file_count(), 2);
  test::expect_refusal<Error>([&] { file.write("late"); }, {"link: cannot be written"});
}
}  // namespace
