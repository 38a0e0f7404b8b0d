import json
import math
import os
import resource
import signal
import subprocess
import unittest
import xml.etree.ElementTree as xml

from program_test import ProgramTest

BLAST = {
    "id": "blast", "dim": 2, "equations": "euler", "gamma": 1.4, "initial_condition": "blast_wave",
    "domain_min": [-1, -1], "domain_max": [1, 1], "boundary": "wall", "initial_level": 3, "degree": 3,
    "surface_flux": "hll", "volume_integral": "shock_capturing", "volume_flux": "chandrashekar", "fv_flux": "llf",
    "cfl": 0.5, "end_time": 0.1,
}
ADAPTATION = {"interval": 2, "min_level": 2, "max_level": 4, "refine_above": 0.3, "coarsen_below": 0.3}
CUBE = {"dim": 3, "domain_min": [-2] * 3, "domain_max": [2] * 3, "initial_level": 2, "boundary": "periodic"}

# A build with sanitizers sets this, and leaves the long published cases to the other builds.
MOST_NODE_STEPS = int(os.environ.get("TROWEL_DG_MOST_NODE_STEPS", 10**9))


class Dg(ProgramTest):
    def case(self, **changes):
        (self.folder / "case.json").write_text(json.dumps({"cases": [{**BLAST, **changes}]}))
        return "case.json"

    def assert_conserved(self, report, *variables):
        for v in variables:
            self.assert_close(report["integrals"][v], report["initial_integrals"][v], 1e-13)

    def test_published_cases_are_reproduced(self):
        path = self.reference_folder("dg") / "cases.json"
        cases = json.loads(path.read_text())["cases"]
        cases = [c for c in cases if c["n_elements"] * (c["degree"] + 1) ** c["dim"] * c["n_steps"] <= MOST_NODE_STEPS]
        self.assertGreater(len(cases), 0)
        for case in cases:
            with self.subTest(case["id"]):
                report = self.report(path, "--case", case["id"])
                for count in ["elements", "mortars", "steps"]:
                    self.assertEqual(report[count], case["n_" + count])
                for found, expected in zip(report["l2"] + report["linf"], case["expected_l2"] + case["expected_linf"]):
                    self.assertAlmostEqual(found, expected, delta=case["atol"] + case["rtol"] * abs(expected))
                self.assertIs(report["as_expected"], True)

    def test_the_error_falls_with_the_order_beside_mortars(self):
        def error(level):
            return self.report(self.case(
                initial_condition="manufactured", source_term="manufactured", boundary="dirichlet", end_time=0.02,
                initial_level=level, refinement_boxes=[{"min": [0, 0], "max": [1, 1]}]))["l2"][0]

        self.assertGreater(math.log2(error(3) / error(4)), 3.3)

    def test_a_blast_in_3d_crosses_mortars(self):
        box = [{"min": [0] * 3, "max": [1] * 3}]
        fluxes = {"surface_flux": "llf_naive", "volume_flux": "ranocha", "fv_flux": "llf_naive"}
        case = self.case(**CUBE, **fluxes, initial_condition="weak_blast_wave", refinement_boxes=box, end_time=0.4)
        report = self.report(case)
        self.assertEqual([report[key] for key in ["elements", "mortars", "steps", "time"]], [71, 6, 26, 0.4])
        self.assert_conserved(report, 0, 4)
        self.assertLess(report["integrals"][5], report["initial_integrals"][5])

    def test_an_adaptive_blast_in_3d_conserves(self):
        report = self.report(self.case(**CUBE, adaptation={**ADAPTATION, "max_level": 3}, max_steps=5))
        self.assertGreater(report["mortars"], 0)
        self.assert_conserved(report, 0, 4)

    def test_a_restart_gives_the_same_bits_with_other_threads(self):
        case = self.case(adaptation=ADAPTATION)
        whole = self.report(case, "--checkpoint", "whole")
        self.assert_conserved(whole, 0, 3)
        self.assertEqual(self.report(case, "--checkpoint", "parts", "--stop-after", 7)["steps"], 7)
        rest = self.report(case, "--restart", "parts", "--checkpoint", "parts", "--kokkos-num-threads=1")
        self.assertEqual((rest["steps"], rest["l2"]), (whole["steps"], whole["l2"]))
        self.assertEqual((self.folder / "parts").read_bytes(), (self.folder / "whole").read_bytes())
        self.assert_refused([self.case(degree=2), "--restart", "whole"], "whole", "not of the case")

    def test_an_interrupted_write_leaves_the_last_checkpoint(self):
        self.report(self.case(max_steps=1), "--checkpoint", "saved")
        before = (self.folder / "saved").read_bytes()

        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (10000, 10000))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

        command = [os.environ["TROWEL_PROGRAM"], self.case(), "--checkpoint", "saved", "--checkpoint-interval", "2"]
        result = subprocess.run(command, cwd=self.folder, capture_output=True, preexec_fn=limit_files)
        self.assertEqual(result.returncode, -signal.SIGXFSZ)
        self.assertEqual((self.folder / "saved").read_bytes(), before)

    def test_the_output_has_the_blending_factor_and_the_level(self):
        report = self.report(self.case(adaptation=ADAPTATION, max_steps=1), "--output", "out.vtu")
        head = (self.folder / "out.vtu").read_bytes().split(b"<AppendedData")[0]
        piece = xml.fromstring(head if b"</VTKFile>" in head else head + b"</VTKFile>").find(".//Piece")
        self.assertEqual(int(piece.get("NumberOfCells")), 9 * report["elements"])
        self.assertEqual([array.get("Name") for array in piece.find("CellData")], ["alpha", "level", "element"])
        self.assertEqual([array.get("Name") for array in piece.find("PointData")],
                         ["rho", "rho_v1", "rho_v2", "rho_e", "pressure"])

    def test_an_unstable_run_stops_and_writes_nothing(self):
        self.assert_refused([self.case(cfl=20, end_time=1), "--output", "out.vtu"], "physical at time", "in element")
        self.assertFalse((self.folder / "out.vtu").exists())

    def test_wrong_errors_fail_the_run(self):
        result = self.run_program(self.case(max_steps=0, expected_l2=[1, 1, 1, 1]))
        self.assertEqual(result.returncode, 1)
        self.assertIn("WRONG", result.stdout)

    def test_the_built_in_problem_starts(self):
        self.assertGreater(self.report("--stop-after", 1)["mortars"], 0)

    def test_bad_input_is_refused(self):
        for changes, *parts in [
            ({"colour": 1}, "'colour'", "surface_flux"),
            ({"surface_flux": "roe"}, '"roe"', "central, llf, llf_naive, hll, ranocha"),
            ({"volume_flux": "hll"}, '"hll"', "central, ranocha, shima"),
            ({"fv_flux": None}, "'fv_flux' is missing"),
            ({"degree": 2.5}, "'degree' is 2.5", "1 to 7"),
            ({"initial_level": 1e30}, "'initial_level'"),
            ({"domain_max": [1, 2]}, "'domain_max'", "same length"),
            ({"domain_min": [0]}, "'domain_min'", "2 numbers"),
            ({"initial_condition": "taylor_green"}, "taylor_green", "vortex"),
            ({"refinement_boxes": [{"min": [0, 0], "top": 1}]}, "refinement_boxes[0]", "'top'", "min, max"),
            ({"adaptation": {**ADAPTATION, "interval": 0}}, "adaptation", "'interval' is 0"),
        ]:
            with self.subTest(changes):
                self.assert_refused([self.case(**changes)], "case.json", "'blast'", *parts)
        self.assert_refused([self.case(), "--case", "other"], "'other'", "valid: blast")
        self.assert_refused([self.case(), "--output", "absent/out.vtu"], "absent/out.vtu")
        self.assert_refused(["absent.json"], "absent.json")
        (self.folder / "cut.json").write_text('{"cases":\n[{"id"')
        self.assert_refused(["cut.json"], "cut.json", "line 2")


if __name__ == "__main__":
    unittest.main()
