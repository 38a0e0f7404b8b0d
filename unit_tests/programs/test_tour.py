import csv
import unittest

from program_test import ProgramTest

KERNELS = ["fill", "cell_average", "ad_residual", "scatter_add", "prolong_mortars"]

# One clockwise triangle of area 3, far from the origin.
TRIANGLE = """$MeshFormat
2.2 0 8
$EndMeshFormat
$Nodes
3
1 1000000 0 0
2 1000000 2 0
3 1000003 0 0
$EndNodes
$Elements
1
1 2 2 7 1 1 2 3
$EndElements
"""


class Tour(ProgramTest):
    def check_kernels(self, report):
        self.assertEqual([kernel["name"] for kernel in report["kernels"]], KERNELS)
        self.assertGreater(report["mixed_cells"], 0)
        for kernel in report["kernels"]:
            self.assertLess(kernel["max_error"], 1e-11, kernel)
            self.assertGreater(kernel["of_copy"], 0, kernel)

    def test_reference_meshes_give_their_counts_and_measures(self):
        folder = self.reference_folder("meshes")
        with open(folder / "expected.csv", newline="") as table:
            rows = {row["file"]: row for row in csv.DictReader(table)}
        self.assertGreater(len(rows), 0)
        for name, row in rows.items():
            with self.subTest(name):
                report = self.report(folder / name)
                self.assertEqual(report["nodes"], int(row["nodes_used"]))
                self.assertEqual(report["cells"], sum(int(part.split("=")[1]) for part in row["cells"].split(";")))
                self.assert_close(report["measure"], float(row["measure"]), 1e-11)
                self.check_kernels(report)

    def test_refining_one_triangle(self):
        (self.folder / "one.msh").write_text(TRIANGLE)
        report = self.report("one.msh", "--refine", 7)
        self.assertEqual((report["cells"], report["nodes"]), (128 * 128, 129 * 130 // 2))
        self.assert_close(report["measure"], 3, 1e-11)
        self.check_kernels(report)

    def test_a_thin_cell_is_no_error(self):
        (self.folder / "thin.msh").write_text(TRIANGLE.replace("1000000 2 0", "1000000 1e-9 0"))
        self.check_kernels(self.report("thin.msh", "--refine", 2))

    def test_the_table_names_every_kernel(self):
        (self.folder / "one.msh").write_text(TRIANGLE)
        result = self.run_program("one.msh")
        self.assertEqual(result.returncode, 0, result.stderr)
        for part in [*KERNELS, "3 nodes, 1 cells, area 3", "agrees"]:
            self.assertIn(part, result.stdout)

    def test_bad_input_is_refused(self):
        (self.folder / "one.msh").write_text(TRIANGLE)
        (self.folder / "cut.msh").write_text(TRIANGLE[: TRIANGLE.index("3 1000003")])
        self.assert_refused(["cut.msh"], "cut.msh:")
        self.assert_refused(["absent.msh"], "absent.msh")
        self.assert_refused(["one.msh", "--refine", "-1"], "-1")
        self.assert_refused(["one.msh", "--refine", "40"], "40")
        self.assert_refused(["--refine", "much"], "--refine")
        self.assert_refused([""], "empty")
        self.assert_refused(["--unknown"], "--unknown")

    def test_a_trillion_nodes_or_elements_are_refused_at_once(self):
        for things, count in ("Nodes", 3), ("Elements", 1):
            (self.folder / "huge.msh").write_text(TRIANGLE.replace(f"${things}\n{count}\n", f"${things}\n{10**12}\n"))
            self.assert_refused_in_a_gibibyte(["huge.msh"], "huge.msh:", f"{10**12} {things.lower()}")

    def test_help(self):
        result = self.run_program("--help")
        self.assertEqual(result.returncode, 0)
        self.assertIn("--refine", result.stdout)


if __name__ == "__main__":
    unittest.main()
