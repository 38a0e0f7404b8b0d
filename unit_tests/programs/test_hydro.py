import base64
import csv
import json
import math
import os
import struct
import unittest
from unittest import mock
from xml.etree import ElementTree

from exact_riemann import State, density_at, plateau
from program_test import SOURCE, ProgramTest, untidy_json

PROBLEMS = SOURCE / "examples" / "hydro" / "problems"
GAMMAS = {"a": 1.4, "b": 5 / 3, "c": 1.2}


def region(material, density, pressure, **more):
    return {"material": material, "density": density, "pressure": pressure, **more}


def read_arrays(path):
    arrays = {}
    for array in ElementTree.parse(path).iter("DataArray"):
        code = {"Float64": "d", "Int64": "q", "Int32": "i", "UInt8": "B"}[array.get("type")]
        data = base64.b64decode((array.text or "").strip()[12:])  # The length comes first.
        arrays[array.get("Name")] = [value for (value,) in struct.iter_unpack(code, data)]
    return arrays


class HydroTest(ProgramTest):
    def problem(self, cells, boundaries, end_time, *regions):
        """Writes a problem in the unit box, and returns the file's name."""
        content = {
            "domain": {"max": [1] * len(cells), "cells": cells},
            "boundaries": boundaries,
            "end_time": end_time,
            "materials": [{"name": name, "gamma": gamma} for name, gamma in GAMMAS.items()],
            "regions": regions,
        }
        (self.folder / "problem.json").write_text(json.dumps(content))
        return "problem.json"

    def profile(self, *arguments):
        """The report, and the rows of x, density, velocity and pressure."""
        report = self.report(*arguments, "--profile", "line.csv")
        with open(self.folder / "line.csv", newline="") as file:
            header, *rows = csv.reader(file)
        self.assertEqual(header, ["x", "density", "velocity", "pressure"])
        return report, [tuple(map(float, row)) for row in rows]

    def fields(self, *arguments):
        """The report, and the arrays of the VTU file by name."""
        report = self.report(*arguments, "--output", "fields.vtu")
        return report, read_arrays(self.folder / "fields.vtu")

    def assert_conserved(self, report):
        for drift in [report["mass_drift"], report["energy_drift"], *(m["mass_drift"] for m in report["materials"])]:
            self.assertLess(drift, 1e-13)


class ShockTubes(HydroTest):
    def density_error(self, rows, left, right, time):
        star = plateau(left, right)
        return sum(abs(row[1] - density_at(left, right, star, (row[0] - 0.5) / time)) for row in rows) / len(rows)

    def test_the_shipped_tubes_converge_to_the_exact_solution(self):
        for name, gamma, pressure, velocity in [("sod", 1.4, 0.30313, 0.92745), ("two_gamma", 5 / 3, 0.31438, 0.90141)]:
            with self.subTest(name):
                left, right = State(1, 0, 1, 1.4), State(0.125, 0, 0.1, gamma)
                _, coarse = self.profile(PROBLEMS / f"{name}.json", "--cells", 200)
                report, fine = self.profile(PROBLEMS / f"{name}.json", "--cells", 800)
                for _, _, u, p in fine[416:664]:  # 0.52 < x < 0.83
                    self.assert_close(p, pressure, 0.002)
                    self.assert_close(u, velocity, 0.002)
                errors = [self.density_error(rows, left, right, 0.2) for rows in (coarse, fine)]
                self.assertLess(errors[1], min(errors[0] / 3, 1e-3))
                self.assertEqual(report["mixed_cells"], 1)
                self.assert_close(report["materials"][0]["volume"], 0.5 + 0.2 * velocity, 1e-3)
                self.assert_close(report["mass"], 0.5625, 1e-13)
                self.assert_close(report["energy"], 1.25 + 0.05 / (gamma - 1), 1e-13)
                self.assert_conserved(report)

    def test_hard_tubes_with_open_ends(self):
        for name, left, right, time in [
            ("pressure ratio 1e5", (1, 0, 1000), (1, 0, 0.01), 0.012),
            ("density ratio 1000", (1000, 0, 1000), (1, 0, 1), 0.05),
            ("near vacuum", (1, -2, 0.4), (1, 2, 0.4), 0.15),
            ("Mach 1000", (1, 1, 1e-6), (1, -1, 1e-6), 0.8),
        ]:
            with self.subTest(name):
                regions = [region("a", left[0], left[2], velocity=[left[1]])]
                regions.append(region("b", right[0], right[2], velocity=[right[1]], box={"min": [0.5]}))
                _, rows = self.profile(self.problem([200], "open", time, *regions))
                error = self.density_error(rows, State(*left, GAMMAS["a"]), State(*right, GAMMAS["b"]), time)
                self.assertLess(error, 0.05 * max(left[0], right[0]))

    def test_hot_gas_recedes_from_cold_gas(self):
        # Extrapolated to the cold side, the pressure of the one cell in between is negative.
        hot, cold = region("a", 300, 700, velocity=[-9]), region("c", 0.01, 1e-6, box={"min": [0.6]})
        between = region("b", 25, 100, velocity=[-6], box={"min": [0.5], "max": [0.6]})
        self.assert_conserved(self.report(self.problem([10], "wall", 0.02, hot, between, cold)))

    def test_an_extruded_tube_is_the_same_tube(self):
        _, line = self.profile(PROBLEMS / "sod.json", "--cells", 50)
        report, block = self.profile(PROBLEMS / "sod.json", "--cells", "50,2,3")
        self.assertEqual((report["dimension"], report["cells"], report["mixed_cells"]), (3, 300, 6))
        self.assertLess(max(math.dist(a, b) for a, b in zip(line, block)), 1e-12)

    def test_the_triple_point_starts_as_two_tubes(self):
        content = json.loads((PROBLEMS / "triple_point.json").read_text()) | {"end_time": 0.6}
        (self.folder / "early.json").write_text(json.dumps(content))
        _, arrays = self.fields("early.json", "--cells", "210,12")
        for row, pressure, velocity in [(0, 0.511969, 0.517244), (11, 0.299296, 0.892259)]:
            cell = 210 * row + 36
            self.assert_close(arrays["pressure"][cell], pressure, 0.02)
            self.assert_close(arrays["velocity"][3 * cell], velocity, 0.02)


class SmoothFlow(HydroTest):
    def test_sound_and_entropy_waves_converge_at_second_order(self):
        # The sound speed is 1, so by time 1 sound has gone 1.5 times around and the gas half way.
        for column, wave in [(1, {"density": 0.5}), (3, {"density": 1.4e-6, "velocity": [1e-6], "pressure": 1.4e-6})]:
            gas = region("a", 1.4, 1, velocity=[0.5], wave={"cycles": [1], **wave})
            mean, amplitude = (1.4, 0.5) if column == 1 else (1, 1.4e-6)
            errors = []
            for cells in (50, 100):
                _, rows = self.profile(self.problem([cells], "periodic", 1, gas))
                exact = [mean - amplitude * math.sin(2 * math.pi * row[0]) for row in rows]
                errors.append(sum(abs(row[column] - value) for row, value in zip(rows, exact)) / cells)
            self.assertGreater(math.log2(errors[0] / errors[1]), 1.85, wave)

    def test_a_nonlinear_oblique_wave_converges_at_second_order(self):
        wave = {"cycles": [1, 1], "density": 0.2, "velocity": [0.1, -0.2], "pressure": 0.1}
        gas = region("a", 1, 1, velocity=[0.3, -0.2], wave=wave)
        grids = {n: self.fields(self.problem([n, n], "periodic", 0.1, gas))[1]["pressure"] for n in (24, 48, 96)}

        def difference(n):
            total = 0
            for cell, coarse in enumerate(grids[n]):
                first = cell // n * 4 * n + cell % n * 2
                total += abs(coarse - sum(grids[2 * n][first + k] for k in (0, 1, 2 * n, 2 * n + 1)) / 4)
            return total / n**2

        self.assertGreater(math.log2(difference(24) / difference(48)), 1.85)


class Interfaces(HydroTest):
    def test_the_moving_contact(self):
        report, rows = self.profile(PROBLEMS / "moving_contact.json")
        self.assertEqual(len(rows), 200)
        for x, *state in rows:
            self.assertLess(math.dist(state, [1 if 0.25 < x < 0.75 else 0.125, 1, 1]), 1e-10)
        self.assertLessEqual(report["mixed_cells"], 2)
        self.assert_conserved(report)

    def test_a_heavy_ball_moves_obliquely_and_stays_sharp(self):
        for n, velocity, dimension in [(32, [2, -1], 2), (12, [2, -1, 1], 3)]:
            with self.subTest(dimension):
                def ball_at(time, center):
                    ball = region("b", 1000, 1, velocity=velocity, ball={"center": center, "radius": 0.3})
                    air = region("a", 1, 1, velocity=velocity)
                    return self.fields(self.problem([n] * dimension, "periodic", time, air, ball))

                start = [0.5 - 0.1 * u * (dimension - 2) for u in velocity]
                report, moved = ball_at(1 if dimension == 2 else 0.1, start)
                exact_report, exact = ball_at(0, [0.5] * dimension)
                self.assertLess(max(abs(p - 1) for p in moved["pressure"]), 1e-8)
                self.assertLess(max(abs(v + 1) for v in moved["velocity"][1::3]), 1e-8)
                misplaced = sum(abs(a - b) for a, b in zip(moved["fraction_b"], exact["fraction_b"]))
                self.assertLess(misplaced, 0.03 * sum(exact["fraction_b"]))
                self.assertLess(report["mixed_cells"], 1.5 * exact_report["mixed_cells"])
                self.assert_conserved(report)

    def test_three_materials_meet_in_a_closed_box(self):
        for cells, time in [([40], 1), ([24, 20], 0.4), ([10, 8, 9], 0.2)]:
            with self.subTest(cells):
                d = len(cells)
                name = self.problem(
                    cells, "wall", time, region("a", 1, 1, velocity=[0.5, -0.3, 0.2][:d]),
                    region("b", 50, 0.1, box={"min": [0.31] + [0] * (d - 1)}),
                    region("c", 0.05, 3, ball={"center": [0.32] * d, "radius": 0.01 if d == 1 else 0.25}))
                report, arrays = self.fields(name)
                self.assert_conserved(report)
                fractions = list(zip(*(arrays[f"fraction_{name}"] for name in GAMMAS)))
                self.assertLess(max(abs(sum(f) - 1) for f in fractions), 1e-14)
                self.assertGreaterEqual(min(map(min, fractions)), 0)
                self.assertEqual(report["mixed_cells"], sum(f.count(0) < 2 for f in fractions))
                self.assertTrue(d == 1 or any(min(f) > 0 for f in fractions))

    def test_the_triple_point_keeps_its_totals_and_its_bits_on_any_number_of_threads(self):
        results = []
        for threads in ("1", "2"):
            with mock.patch.dict(os.environ, OMP_NUM_THREADS=threads):
                report, arrays = self.fields(PROBLEMS / "triple_point.json", "--cells", 42)
            results.append((report | {"seconds": 0}, arrays))
        self.assertTrue(results[0] == results[1])
        self.assertEqual(report["cells"], 42 * 18)
        self.assert_close(report["energy"], 10.05, 1e-13)
        for material, mass in zip(report["materials"], [3, 1.125, 9]):
            self.assert_close(material["mass"], mass, 1e-13)
        self.assertTrue(0 < report["mixed_cells"] < report["cells"] / 5)

    def test_a_sweep_that_uncovers_a_far_faster_wave(self):
        # Where the heavy gas leaves a mixed cell, the light one stays at its pressure, with a far faster sound.
        heavy = region("b", 500, 2000, velocity=[-1, 0])
        bubble = region("a", 0.04, 0.001, ball={"center": [0.5, 0.5], "radius": 0.3})
        self.assert_conserved(self.report(self.problem([16, 16], "wall", 0.01, heavy, bubble)))

    def test_a_slab_leaves_through_an_open_end(self):
        slab = region("b", 5, 1, velocity=[-2], box={"min": [0.25], "max": [0.5]})
        report = self.report(self.problem([32], {"x": ["open", "open"]}, 0.3, region("a", 1, 1, velocity=[-2]), slab))
        self.assertEqual([m["cells"] for m in report["materials"]], [32, 0, 0])
        self.assertEqual(report["materials"][1]["mass_drift"], 1)
        self.assert_close(report["mass_drift"], 1 / 2, 1e-12)
        self.assert_close(report["energy_drift"], (6.25 - 4.5) / 6.25, 1e-12)


class Ranks(HydroTest):
    def cells(self, *arguments, ranks):
        """The report, the profile's text, and each cell's corners and values, sorted by the corners."""
        report = self.report(*arguments, "--output", f"on{ranks}.vtu", "--profile", "line.csv", ranks=ranks)
        pieces = [f"on{ranks}.vtu"]
        if report["ranks"] > 1:
            self.assertFalse((self.folder / pieces[0]).exists())
            pieces = [piece.get("Source") for piece in ElementTree.parse(self.folder / f"on{ranks}.pvtu").iter("Piece")]
        cells = []
        for arrays in (read_arrays(self.folder / piece) for piece in pieces):
            count, corners = len(arrays["types"]), 2 ** report["dimension"]
            self.assertTrue(count < report["cells"] or report["ranks"] == 1 or count == 1)
            scalars = [name for name in arrays if name in ("density", "pressure") or name.startswith("fraction_")]
            for c in range(count):
                nodes = arrays["connectivity"][corners * c:corners * (c + 1)]
                points = [arrays["Points"][3 * p:3 * p + 3] for p in nodes]
                values = arrays["velocity"][3 * c:3 * c + 3] + [arrays[name][c] for name in scalars]
                cells.append((points, [value.hex() for value in values]))
        return report, (self.folder / "line.csv").read_text(), sorted(cells)

    def assert_same_bits(self, arguments, *rank_counts):
        alone, profile, cells = self.cells(*arguments, ranks=None)
        for ranks in rank_counts:
            with self.subTest(ranks=ranks):
                report, its_profile, its_cells = self.cells(*arguments, ranks=ranks)
                self.assertEqual(report["ranks"], ranks)
                self.assertEqual(its_profile, profile)
                self.assertTrue(its_cells == cells)
                for key in ("cells", "steps", "mixed_cells"):
                    self.assertEqual(report[key], alone[key])
                self.assertEqual([m["cells"] for m in report["materials"]], [m["cells"] for m in alone["materials"]])
                for key in ("mass", "energy"):
                    self.assert_close(report[key], alone[key], 1e-14)

    def test_the_triple_point(self):
        self.assert_same_bits([PROBLEMS / "triple_point.json", "--cells", "21,18"], 1, 2, 3, 4)

    def test_balls_cross_periodic_open_and_closed_sides(self):
        for cells, boundaries, rank_counts in [
            ([9], "periodic", (2, 3)),
            ([10, 9], "periodic", (2, 4)),
            ([5, 6, 7], {"x": ["open", "wall"], "y": "periodic", "z": "periodic"}, (3, 4)),
        ]:
            d = len(cells)
            name = self.problem(
                cells, boundaries, 0.3, region("a", 1, 1, velocity=[2, -1.5, 1][:d]),
                region("b", 5, 2, velocity=[1, -2, 3][:d], ball={"center": [0.6] * d, "radius": 0.3}),
                region("c", 0.3, 1, ball={"center": [0.3] * d, "radius": 0.25}))
            self.assert_same_bits([name], *rank_counts)

    def test_more_ranks_than_cells(self):
        self.assert_same_bits([PROBLEMS / "moving_contact.json", "--cells", 3], 4)
        self.assert_same_bits(["--cells", "1,1"], 3)

    def test_the_report_and_an_error_are_printed_once(self):
        self.assertEqual(self.run_program("--cells", 8, ranks=3).stdout.count("8 cells"), 1)
        self.assert_refused(["--output", "absent/f.vtu"], "absent/f.pvtu", ranks=2)
        wild = region("b", 1, 1, velocity=[1e200], box={"min": [0.9]})
        name = self.problem([30], "wall", 1, region("a", 1, 1), wild)
        self.assert_refused([name, "--profile", "line.csv"], "no longer positive", ranks=3)
        self.assertEqual(os.listdir(self.folder), [name])


class Files(HydroTest):
    def test_the_cells_of_the_vtu_file_lie_where_their_values_belong(self):
        box = {"min": [0.5, 0, 0.75], "max": [1, 1 / 3, 1]}
        _, arrays = self.fields(self.problem([2, 3, 4], "wall", 0, region("a", 1, 1), region("c", 7, 2, box=box)))
        cell = arrays["density"].index(7)
        self.assertEqual((arrays["fraction_c"][cell], sum(arrays["fraction_c"]), arrays["types"][cell]), (1, 1, 12))
        corners = [arrays["Points"][3 * point:][:3] for point in arrays["connectivity"][8 * cell:][:8]]
        square = [[0.5, 0], [1, 0], [1, 1 / 3], [0.5, 1 / 3]]
        self.assertEqual(corners, [[*point, z] for z in (0.75, 1) for point in square])

    def test_a_file_from_windows_with_comments_reads_like_a_clean_one(self):
        text = (PROBLEMS / "sod.json").read_text().replace("[400]", "4e1 /* cells */")
        (self.folder / "sod.json").write_text("// Sod\n" + text, encoding="utf-8-sig", newline="\r\n")
        self.assertEqual(self.profile("sod.json")[1], self.profile(PROBLEMS / "sod.json", "--cells", 40)[1])

    def test_a_null_counts_as_absent(self):
        content = json.loads((PROBLEMS / "sod.json").read_text())
        (self.folder / "sod.json").write_text(json.dumps({**content, "cfl": None}))
        self.assertEqual(*(self.profile(path, "--cells", 40)[1] for path in ("sod.json", PROBLEMS / "sod.json")))

    def test_an_untidy_file_reads_like_a_clean_one_and_its_names_stay_text(self):
        name = 'béton "armé", <a&b> \\ 1e5'
        text = (PROBLEMS / "sod.json").read_text().replace('"right"', json.dumps(name))
        (self.folder / "a tube.json").write_bytes(untidy_json(json.loads(text)))
        report, arrays = self.fields("a tube.json", "--cells", 40)
        self.assertEqual([material["name"] for material in report["materials"]], ["left", name])
        arrays["fraction_right"] = arrays.pop("fraction_" + name)
        self.assertEqual(arrays, self.fields(PROBLEMS / "sod.json", "--cells", 40)[1])

    def test_a_trillion_cells_are_refused_at_once(self):
        name = self.problem([10**6, 10**6], "wall", 1, region("a", 1, 1))
        self.assert_refused_in_a_gibibyte([name], "domain.cells: more than 2147483647")

    def test_a_full_disk_is_an_error(self):
        self.assert_full_disk_is_refused([self.problem([400], "wall", 0, region("a", 1, 1))], "--profile", "--output")

    def test_a_bad_problem_is_refused_with_its_file_key_and_cause(self):
        text = (PROBLEMS / "sod.json").read_text()
        for old, new, *parts in [
            ('"end_time": 0.2,', '"end_time": 0.2', "line 6"),
            ('"end_time": 0.2,', "", '"end_time" is missing'),
            ("0.2,", '0.2, "end_time": 1,', '"end_time" occurs twice'),
            ("0.2,", "1e300,", "end_time: ", "steps"),
            ("0.2,", '0.2, "cfl": 2,', "cfl: must be at most 0.9, not 2"),
            ('"density": 0.125', '"densty": 0.125', 'regions[1]: unknown key "densty"'),
            ("0.125", "-1", "regions[1].density: must be greater than 0, not -1"),
            ("0.125", '"0,125"', "regions[1].density: must be a number without quotes"),
            ("0.125", '1, "velocity": [1, 2]', "regions[1].velocity: must be a list of 1"),
            ("0.125", '1, "velocity": [1e200]', "no longer positive and finite at time 0"),
            ("0.125", '1, "wave": {"cycles": 1, "pressure": 1}', "regions[1].wave.pressure: must be smaller"),
            ('"material": "right"', '"material": "rite"', "regions[1].material: ", '"rite"'),
            ('"name": "right"', '"name": "left"', "materials[1].name: ", "no other"),
            ("1.4}\n", "1}\n", "materials[1].gamma: must be greater than 1"),
            ('"pressure": 1}', '"pressure": 1, "box": {"max": [0.4]}}', "regions: part of the domain lies in none"),
            ("[0.5]", "[5]", "regions[1]: does not show"),
            ('"max": [1]', '"max": [0]', "domain: along x"),
            ("[400]", "[40.5]", "domain.cells[0]: must be a whole number"),
            ("[400]", "[4e9]", "domain.cells: more than 2147483647"),
            ('"wall"', '"solid"', "boundaries: ", '"solid"'),
            ('"wall"', '{"x": ["wall", "periodic"]}', "boundaries.x: one end is periodic"),
            ('"wall"', '{"x": "wall", "y": "wall"}', "boundaries.y: the domain has no such axis"),
        ]:
            with self.subTest(new):
                (self.folder / "bad.json").write_text(text.replace(old, new))
                self.assert_refused(["bad.json", "--profile", "line.csv"], "bad.json: ", *parts)
                self.assertEqual(os.listdir(self.folder), ["bad.json"])

    def test_bad_arguments_are_refused(self):
        self.assert_refused(["absent.json"], "absent.json: No such file")
        self.assert_refused(["."], "Is a directory")
        for cells in ["0", "4,-1", "2,2,2,2", "2000,2000,2000", "many"]:
            self.assert_refused(["--cells", cells], "--cells")
        self.assert_refused(["--cells", 1000000, "--output", "absent/f.vtu"], "absent/f.vtu")
        self.assert_refused(["--profile", "f", "--output", "./f"], "--profile and --output", "one file")
        self.assert_refused(["--profile", "/dev/stdout", "--output", "/dev/stdout"], "one file")
        (self.folder / "ahead").symlink_to("f")
        self.assert_refused(["--profile", "f", "--output", "ahead"], "one file")
        self.assert_refused(["--profile", "f_0.vtu", "--output", "f.pvtu"], "one file, f_0.vtu")

    def test_leading_zeros_in_a_list_are_not_octal(self):
        self.assertIn("10 x 8 cells", self.run_program("--cells", "010,08").stdout)

    def test_no_output_takes_the_place_of_the_problem(self):
        text = (SOURCE / "examples/hydro/problems/two_gamma.json").read_text()
        self.assert_input_is_kept("tube.json", text, "--profile", "--output")

    def test_without_arguments_it_solves_the_built_in_problem(self):
        result = self.run_program()
        self.assertEqual(result.returncode, 0, result.stderr)
        for part in ["400 cells, 1 of them mixed", "left", "right", "mass 0.5625", "energy 1.325"]:
            self.assertIn(part, result.stdout)
        self.assertIn("--profile", self.run_program("--help").stdout)
        self.assertRegex(self.run_program("--version").stdout, r"^trowel-hydro \d+\.\d+\.\d+\n$")

    def test_a_log_behind_standard_output_keeps_its_lines_and_gets_the_report(self):
        report = self.run_program("--cells", 4, "--profile", "line.csv").stdout
        log = self.folder / "job.log"
        log.write_text("old\n")
        with log.open("a") as stream:
            self.assertEqual(self.run_program("--cells", 4, "--profile", "/dev/stdout", stdout=stream).returncode, 0)
        text = log.read_text()
        self.assertTrue(text.startswith("old\n"))
        self.assertIn((self.folder / "line.csv").read_text(), text)
        self.assertIn(report.splitlines()[-1], text)


if __name__ == "__main__":
    unittest.main()
