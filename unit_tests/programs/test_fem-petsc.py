import csv
import unittest

from program_test import ProgramTest


class FemPetsc(ProgramTest):
    def test_petsc_reaches_the_expected_solutions_on_any_number_of_ranks(self):
        folder = self.reference_folder("meshes")
        with open(folder / "expected.csv", newline="") as table:
            rows = {row["file"]: row for row in csv.DictReader(table) if row["order"] == "2"}
        for name, ranks in ("annulus.msh", None), ("nested_cubes.msh", 2), ("unstructured-hex-cube.msh", 3):
            with self.subTest(name, ranks=ranks):
                report, row = self.report(folder / name, "--order", 2, ranks=ranks), rows[name]
                self.assertEqual(report["unknowns"], int(row["dofs"]))
                self.assert_close(report["max_u"], float(row["nonlinear_max"]), 1e-9)
                self.assert_close(report["integral_u"], float(row["nonlinear_integral"]), 1e-9)
                self.assertLessEqual(report["newton_iterations"], int(row["newton_iterations"]) + 1)

    def test_options_reach_petsc(self):
        direct = self.report("--petsc=-ksp_type preonly -pc_type lu")
        self.assertEqual(direct["linear_iterations"], direct["newton_iterations"])
        stopped = self.run_program("--petsc=-snes_max_it 1")
        self.assertEqual(stopped.returncode, 1)
        self.assertIn("DIVERGED_MAX_IT", stopped.stderr)
        self.assert_refused(["--petsc=-pc_type nothing"], "nothing")


if __name__ == "__main__":
    unittest.main()
