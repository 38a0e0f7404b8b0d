import csv
import math
import unittest
from xml.etree import ElementTree

from program_test import ProgramTest


class Fem(ProgramTest):
    def test_reference_meshes_give_the_expected_solutions(self):
        folder = self.reference_folder("meshes")
        with open(folder / "expected.csv", newline="") as table:
            rows = [row for row in csv.DictReader(table) if row["order"]]
        self.assertGreater(len(rows), 0)
        for row in rows:
            points = row["quadrature"].removeprefix("gauss").replace("exact", "0")
            for problem, steps in ("poisson", 1), ("nonlinear", int(row["newton_iterations"])):
                with self.subTest(row["file"], order=row["order"], points=points, problem=problem):
                    report = self.report(folder / row["file"], "--problem", problem, "--order", row["order"],
                                         "--quadrature", points)
                    self.assertEqual([report[key] for key in ("unknowns", "free_unknowns", "nonzeros")],
                                     [int(row[key]) for key in ("dofs", "free_dofs", "nnz")])
                    self.assert_close(report["max_u"], float(row[problem + "_max"]), 1e-9)
                    self.assert_close(report["integral_u"], float(row[problem + "_integral"]), 1e-9)
                    self.assertIn(report["newton_iterations"], (steps, steps + 1))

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

    def test_the_line_search_carries_a_heavy_load(self):
        self.assertTrue(self.report("--problem", "nonlinear", "--load", 100)["converged"])

    def test_a_failure_is_said_plainly_and_writes_nothing(self):
        result = self.run_program("--problem", "nonlinear", "--max-iterations", 2, "--output", "u.vtu")
        self.assertEqual(result.returncode, 1)
        self.assertIn("did not converge", result.stderr)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_bad_input_is_refused(self):
        self.assert_refused(["absent.msh"], "absent.msh")
        self.assert_refused(["--problem", "heat"], "heat", "hyperelastic")
        self.assert_refused(["--order", 5], "order 5")
        self.assert_refused(["--refine", 12], "12 levels")
        self.assert_refused(["--output", "no/u.vtu"], "no/u.vtu")


if __name__ == "__main__":
    unittest.main()
