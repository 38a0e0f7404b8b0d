import json
import re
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

    def test_a_leading_zero_is_not_octal_and_an_unknown_flag_of_kokkos_is_named(self):
        result = self.run_program("--side", "010", "--kokkos-bogus", "--json")
        self.assertEqual((result.returncode, json.loads(result.stdout)["unknowns"]), (0, 200))
        self.assertEqual(re.findall(r"Kokkos ignores (\S+);", result.stderr), ["--kokkos-bogus"])

    def test_refuses_a_field_without_area(self):
        self.assert_refused(["--side", 1], "--side", "got 1")


if __name__ == "__main__":
    unittest.main()
