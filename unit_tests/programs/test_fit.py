import unittest

from program_test import ProgramTest


class FitTest(ProgramTest):
    def test_finds_the_stations_with_quadratic_convergence(self):
        report = self.report("--side", 12)
        self.assertEqual((report["unknowns"], report["converged"]), (288, True))
        self.assertLess(report["max_error"], 1e-12)
        steps = report["step_norms"]
        self.assertLessEqual(len(steps), 7)
        self.assertLess(steps[-2], 10 * steps[-3] ** 2)

    def test_refuses_a_field_without_area(self):
        self.assert_refused(["--side", 1], "--side", "got 1")


if __name__ == "__main__":
    unittest.main()
