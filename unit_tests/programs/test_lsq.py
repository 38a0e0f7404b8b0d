"""TROWEL_LSQ_MATRICES, a regular expression, chooses the reference matrices; "." takes them all."""

import csv
import json
import math
import os
import re
import unittest
from collections import Counter

from program_test import ProgramTest

CHOSEN = os.environ.get("TROWEL_LSQ_MATRICES", "small/")
ARRAY = "%%MatrixMarket matrix array real general\n"

# The largest front needs more memory than all others together.
MOSTLY_ONE_FRONT = {"large/Maragal_5.mtx"}

# The rank, the residual's norm and, where it is unique, the solution's.
FORMATS = {
    "nist_ex1": (5, 0, 200.0007676812),
    "nist_ex1_freeformat": (5, 0, 200.0007676812),
    "windows_lineendings_nist_ex1_more_freeformat": (5, 0, 200.0007676812),
    "permissive_lines_indented": (1, 0, 1),
    "2col_array": (2, 0, 2.102379604163),
    "array_symmetric": (3, 0, 0.06606346371579),
    "array_skew-symmetric": (2, 0.7427813527082, None),
    "coordinate_skew_symmetric_row": (2, 0, None),
    "coordinate_symmetric_row_general_dup": (2, 0, None),
    "row_3by4": (1, 3.605551275464, None),
}


class LsqTest(ProgramTest):
    def write(self, name, text):
        (self.folder / name).write_text(text)
        return name

    def check(self, report, expected):
        for key in "rows", "cols", "entries":
            self.assertEqual(report[key], int(expected[key]))
        b_norm = math.sqrt(sum((1 + i % 7) ** 2 for i in range(report["rows"])))
        if expected["rank_is_clear"] == "no":
            self.assertLessEqual(report["residual_norm"], b_norm)
            self.assertIsNotNone(report["solution_norm"])
            return
        tolerance = max(1e-9, 100 * 2**-52 * float(expected["cond"] or 0))
        self.assertEqual((report["rank"], report["reliable"]), (int(expected["rank"]), True))
        self.assertAlmostEqual(report["residual_norm"], float(expected["residual_norm"]), delta=tolerance * b_norm)
        if expected["solution_norm"]:
            self.assert_close(report["solution_norm"], float(expected["solution_norm"]), tolerance)

    def test_reference_matrices_whole_and_in_the_least_memory(self):
        folder = self.reference_folder("matrices")
        with open(folder / "expected.csv") as file:
            chosen = [row for row in csv.DictReader(file) if re.search(CHOSEN, row["file"])]
        self.assertTrue(chosen)
        for expected in chosen:
            with self.subTest(expected["file"]):
                whole = self.report(folder / expected["file"])
                self.check(whole, expected)
                if whole["flops"] < 2e7 or whole["fronts"] < 20:
                    continue
                staged = self.report(folder / expected["file"], "--memory", whole["least_memory"])
                self.assertGreaterEqual(staged["stages"], 2 if expected["file"] in MOSTLY_ONE_FRONT else 3)
                for key in "rank", "residual_norm", "solution_norm":
                    self.assertEqual(staged[key], whole[key])

    def test_files_as_people_have_them(self):
        folder = self.reference_folder("matrices") / "format"
        for name, (rank, residual, solution) in FORMATS.items():
            with self.subTest(name):
                report = self.report(folder / f"{name}.mtx")
                self.assertEqual(report["rank"], rank)
                self.assertAlmostEqual(report["residual_norm"], residual, delta=1e-9)
                if solution:
                    self.assert_close(report["solution_norm"], solution, 1e-9)
        self.assert_refused([folder / "eye3_complex.mtx"], '"complex"')

    def test_writes_a_solution_for_each_right_hand_side(self):
        a = self.write("a.mtx", ARRAY + "3 2\n1\n0\n1\n0\n1\n1\n")
        b = self.write("b.mtx", ARRAY + "3 2\n1\n2\n3\n0\n1\n4\n")
        self.assert_close(self.report(a, b, "--output", "x.mtx")["residual_norm"], math.sqrt(3), 1e-14)
        _, sizes, *values = (self.folder / "x.mtx").read_text().splitlines()
        self.assertEqual((sizes, [round(float(x), 13) for x in values]), ("2 2", [1, 2, 1, 2]))

    def test_the_built_in_problem_leaves_a_trace_of_closed_spans(self):
        self.assertEqual(self.report("--memory", "12m", "--trace", "trace.json")["rank"], 16**3)
        events = json.loads((self.folder / "trace.json").read_text())["traceEvents"]
        spans = {phase: Counter((e["cat"], e["id"], e["name"]) for e in events if e["ph"] == phase) for phase in "be"}
        self.assertEqual(spans["b"], spans["e"])
        self.assertLessEqual({"stage", "factorize", "push", "push only", "pull"}, {e["name"] for e in events})

    def test_refuses_bad_input(self):
        a = self.write("a.mtx", ARRAY + "3 1\n1\n2\n3\n")
        self.assert_refused(["absent.mtx"], "absent.mtx")
        self.assert_refused([a, self.write("b.mtx", ARRAY + "2 1\n1\n2\n")], "b is 2 x 1", "3 rows")
        self.assert_refused([self.write("nan.mtx", ARRAY + "2 1\n1\nnan\n")], "nan.mtx:4")
        self.assert_refused([a, "--memory", 100], "budget is 100 bytes", "needs")
        self.assert_refused([a, "--memory", "lots"], "--memory", "lots")
        self.assert_refused([a, "--output", a], "--output would overwrite the input")
        self.assert_refused([a, "--tolerance", "nan"], "--tolerance", "nan")

    def test_a_trillion_entries_are_refused_at_once(self):
        for text in ARRAY + "1000000 1000000\n1\n", ARRAY.replace("array", "coordinate") + f"9 9 {10**12}\n1 1 1\n":
            self.assert_refused_in_a_gibibyte([self.write("a.mtx", text)], "a.mtx:2", f"too short for {10**12}")

    def test_a_full_disk_is_an_error(self):
        # 200 blocks [3; 4], each of which is a front.
        entries = "".join(f"{2 * j - 1} {j} 3\n{2 * j} {j} 4\n" for j in range(1, 201))
        a = self.write("a.mtx", ARRAY.replace("array", "coordinate") + "400 200 400\n" + entries)
        b = self.write("b.mtx", ARRAY + "400 1\n" + f"{math.pi}\n" * 400)
        self.assert_full_disk_is_refused([a, b], "--output", "--trace")
        with open("/dev/full", "w") as full:
            self.assertEqual(self.run_program(a, "--dump-front", 0, stderr=full).returncode, 2)

    def test_refuses_bad_outputs_before_it_writes_any(self):
        self.assert_refused(["--output", "x.mtx", "--trace", "./x.mtx"], "--output and --trace name one file")
        self.assert_refused(["--output", "x.mtx", "--trace", "absent/trace.json"], "absent/trace.json")
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
