import csv
import itertools
import math
import unittest
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

from program_test import ProgramTest

TWO_SQUARES = """$MeshFormat
2.2 0 8
$EndMeshFormat
$Nodes
6
1 0 0 0
2 1 0 0
3 2 0 0
4 0 1 0
5 1 1 0
6 2 1 0
$EndNodes
$Elements
2
1 3 2 1 1 1 2 5 4
2 3 2 1 1 2 3 6 5
$EndElements
"""

ONE_CUBE = """$MeshFormat
2.2 0 8
$EndMeshFormat
$Nodes
8
1 0 0 0
2 1 0 0
3 1 1 0
4 0 1 0
5 0 0 1
6 1 0 1
7 1 1 1
8 0 1 1
$EndNodes
$Elements
1
1 5 2 1 1 1 2 3 4 5 6 7 8
$EndElements
"""


def energy_of_the_sagging_cube(sag, load):
    """In proportion to that of a neo-Hookean cube of 8 cells, whose free node sinks by `sag`, by the Gauss rule."""
    line = [(0.5 + side / math.sqrt(12), slope) for side in (-1, 1) for slope in (-2, 2)]
    total = 0
    for (x, dx), (y, dy), (z, dz) in itertools.product(line, repeat=3):
        volume = 1 - sag * x * y * dz
        stretch = (sag * dx * y * z) ** 2 + (sag * x * dy * z) ** 2 + volume**2 - 1
        total += stretch / 2 - math.log(volume) + math.log(volume) ** 2 - 2 * load * sag * x * y * z
    return total


class Fem(ProgramTest):
    def assert_expected(self, folder, row, problem, ranks=None):
        points = row["quadrature"].removeprefix("gauss").replace("exact", "0")
        arguments = folder / row["file"], "--problem", problem, "--order", row["order"], "--quadrature", points
        report = self.report(*arguments, ranks=ranks)
        self.assertEqual([report[key] for key in ("unknowns", "free_unknowns", "nonzeros")],
                         [int(row[key]) for key in ("dofs", "free_dofs", "nnz")], arguments)
        for key, column in ("max_u", "_max"), ("integral_u", "_integral"):
            expected = float(row[problem + column])
            self.assertAlmostEqual(report[key], expected, delta=1e-9 * expected, msg=arguments)
        steps = 1 if problem == "poisson" else int(row["newton_iterations"])
        self.assertIn(report["newton_iterations"], (steps, steps + 1), arguments)

    def test_the_output_does_not_take_the_place_of_the_mesh(self):
        self.assert_input_is_kept("squares.msh", TWO_SQUARES, "--output")

    def test_reference_meshes_give_the_expected_solutions(self):
        folder = self.reference_folder("meshes")
        with open(folder / "expected.csv", newline="") as table:
            rows = [row for row in csv.DictReader(table) if row["order"]]
        self.assertGreater(len(rows), 0)
        cases = [(row, problem) for row in rows for problem in ("poisson", "nonlinear")]
        # Starting a GPU takes far longer than solving one of these, so there they run side by side.
        with ThreadPoolExecutor(8 if self.report()["backend"] == "cuda" else 1) as pool:
            list(pool.map(lambda case: self.assert_expected(folder, *case), cases))

    def test_any_number_of_ranks_gives_the_expected_solutions(self):
        folder = self.reference_folder("meshes")
        with open(folder / "expected.csv", newline="") as table:
            rows = {row["file"]: row for row in csv.DictReader(table) if row["order"] == "2"}
        self.assert_expected(folder, rows["annulus.msh"], "nonlinear", ranks=1)
        self.assert_expected(folder, rows["nested_cubes.msh"], "nonlinear", ranks=2)
        self.assert_expected(folder, rows["unstructured-hex-cube.msh"], "poisson", ranks=3)
        self.assert_expected(folder, rows["oriented_squares.msh"], "poisson", ranks=4)

    def assert_as_on_one_rank(self, ranks, *arguments):
        one, many = self.report(*arguments), self.report(*arguments, "--output", "u.vtu", ranks=ranks)
        self.assertEqual(many["ranks"], ranks)
        for key in "cells", "unknowns", "free_unknowns", "nonzeros":
            self.assertEqual(many[key], one[key])
        for key in "max_u", "integral_u":
            self.assert_close(many[key], one[key], 1e-10)
        sources = [piece.get("Source") for piece in ElementTree.parse(self.folder / "u.pvtu").iter("Piece")]
        self.assertEqual(len(sources), ranks)
        return one["cells"], [int(ElementTree.parse(self.folder / source).find(".//Piece").get("NumberOfCells"))
                              for source in sources]

    def test_ranks_refine_a_mixed_mesh_and_write_each_cell_once(self):
        mesh = self.reference_folder("meshes") / "mixedtriquad.msh"
        cells, pieces = self.assert_as_on_one_rank(3, mesh, "--problem", "hyperelastic", "--refine", 2)
        self.assertEqual((cells, sum(pieces)), (52 * 16, 52 * 16))
        self.assertLess(max(pieces), 1.2 * cells / 3)

    def test_there_may_be_more_ranks_than_cells(self):
        (self.folder / "two.msh").write_text(TWO_SQUARES)
        _, pieces = self.assert_as_on_one_rank(4, "two.msh", "--problem", "nonlinear", "--order", 3)
        self.assertEqual(sorted(pieces), [0, 0, 9, 9])

    def test_ranks_report_and_fail_once(self):
        result = self.run_program("--problem", "nonlinear", "--max-iterations", 2, ranks=2)
        self.assertEqual((result.returncode, result.stdout.count("Newton step")), (1, 1))
        self.assertEqual(result.stderr.count("did not converge"), 1)
        self.assert_refused(["absent.msh"], "absent.msh", ranks=3)
        self.assert_refused(["--output", "no/u.vtu"], "no/u.pvtu", ranks=2)

    def test_curved_cells_give_the_solution_on_the_disc_and_the_ball(self):
        # u = (R^2 - r^2) / (2 d), with R = 1/2.
        folder = self.reference_folder("meshes")
        disc = self.report(folder / "quadratic_quad.msh", "--order", 3, "--output", "disc.vtu")
        self.assert_close(disc["integral_u"], math.pi / 128, 1e-5)
        piece = ElementTree.parse(self.folder / "disc.vtu").find(".//Piece")
        self.assertEqual(int(piece.get("NumberOfPoints")), disc["unknowns"])
        self.assertEqual(int(piece.get("NumberOfCells")), 237 * 9)
        ball = self.report(folder / "quadratic_sphere_tet.msh", "--order", 2)
        self.assert_close(ball["integral_u"], math.pi / 360, 1e-3)

    def test_the_solid_converges_quadratically_and_is_linear_under_a_small_load(self):
        report = self.report("--problem", "hyperelastic", "--output", "solid.vtu")
        self.assertEqual(report["unknowns"], 3 * 9**3)
        residuals = [value for value in report["residuals"] if value > 1e-11]
        self.assertGreaterEqual(len(residuals), 2)
        self.assertLess(residuals[-1], 10 * residuals[-2] ** 2)
        field = ElementTree.parse(self.folder / "solid.vtu").find(".//PointData/*")
        self.assertEqual(field.get("NumberOfComponents"), "3")
        small, double = (self.report("--problem", "hyperelastic", "--load", load) for load in (1e-4, 2e-4))
        self.assert_close(double["max_u"], 2 * small["max_u"], 1e-3)
        for load in (1e-6, 1e-30):
            self.assert_close(self.report("--problem", "hyperelastic", "--load", load)["max_u"] / load,
                              small["max_u"] / 1e-4, 1e-3)

    def test_the_solid_comes_to_rest_where_its_energy_is_least(self):
        (self.folder / "cube.msh").write_text(ONE_CUBE)
        low, high = 0.0, 0.8
        while high - low > 1e-8:
            left, right = (2 * low + high) / 3, (low + 2 * high) / 3
            is_left_lower = energy_of_the_sagging_cube(left, 5) < energy_of_the_sagging_cube(right, 5)
            low, high = (low, right) if is_left_lower else (left, high)
        report = self.report("cube.msh", "--refine", 1, "--problem", "hyperelastic", "--load", 5)
        self.assert_close(report["max_u"], low, 1e-6)

    def test_the_line_search_carries_a_heavy_load(self):
        self.assertTrue(self.report("--problem", "nonlinear", "--load", 100)["converged"])

    def test_a_failure_is_said_plainly_and_writes_nothing(self):
        result = self.run_program("--problem", "nonlinear", "--max-iterations", 2, "--output", "u.vtu")
        self.assertEqual(result.returncode, 1)
        self.assertIn("did not converge", result.stderr)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_full_disk_is_an_error(self):
        self.assert_full_disk_is_refused([], "--output")

    def test_output_may_be_a_named_pipe(self):
        self.assert_vtu_passes_through_a_pipe()

    def test_bad_input_is_refused(self):
        self.assert_refused(["absent.msh"], "absent.msh")
        self.assert_refused(["--problem", "heat"], "heat", "hyperelastic")
        self.assert_refused(["--load", 1e-200], "--load", "1e-200")
        self.assert_refused(["--order", 5], "order 5")
        self.assert_refused(["--refine", 12], "12 levels")
        self.assert_refused(["--output", "no/u.vtu"], "no/u.vtu")


if __name__ == "__main__":
    unittest.main()
