import json
import math
import os
import resource
import signal
import struct
import subprocess
import unittest
import xml.etree.ElementTree as xml

from program_test import ProgramTest, untidy_json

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


def piece_of(path):
    return xml.parse(path).find(".//Piece")


def each_case(report):
    """Only a run of several cases lists them."""
    return report.get("cases", [report])


def untimed(report):
    return {key: value for key, value in report.items() if key != "seconds"}


class Dg(ProgramTest):
    def case(self, **changes):
        (self.folder / "case.json").write_text(json.dumps({"cases": [{**BLAST, **changes}]}))
        return "case.json"

    def assert_conserved(self, report, *variables):
        for v in variables:
            self.assert_close(report["integrals"][v], report["initial_integrals"][v], 1e-13)

    def test_published_cases_are_reproduced_on_one_rank_and_on_three(self):
        path = self.reference_folder("dg") / "cases.json"
        cases = json.loads(path.read_text())["cases"]
        cases = [c for c in cases if c["n_elements"] * (c["degree"] + 1) ** c["dim"] * c["n_steps"] <= MOST_NODE_STEPS]
        self.assertGreater(len(cases), 0)
        (self.folder / "cases.json").write_text(json.dumps({"cases": cases}))
        reports = each_case(self.report("cases.json"))
        self.assertEqual(len(reports), len(cases))
        for case, report in zip(cases, reports):
            with self.subTest(case["id"]):
                for count in ["elements", "mortars", "steps"]:
                    self.assertEqual(report[count], case["n_" + count])
                for found, expected in zip(report["l2"] + report["linf"], case["expected_l2"] + case["expected_linf"]):
                    self.assertAlmostEqual(found, expected, delta=case["atol"] + case["rtol"] * abs(expected))
                self.assertIs(report["as_expected"], True)
        self.assertEqual([*map(untimed, each_case(self.report("cases.json", ranks=3)))], [*map(untimed, reports)])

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

    @unittest.skipIf(MOST_NODE_STEPS < 10**7, "too long for this build")
    def test_a_strong_blast_in_3d_runs_to_its_end(self):
        """Pressure falls by 1245 at the front. Each stage and the end check that it is positive."""
        octant = {**CUBE, "domain_min": [0] * 3, "boundary": "wall", "end_time": 1.5, "surface_flux": "llf"}
        patch = {"refinement_boxes": [{"min": [0] * 3, "max": [1] * 3}]}
        following = {"adaptation": {**ADAPTATION, "min_level": 1, "max_level": 3, "refine_above": 0.01,
                                    "coarsen_below": 0.001}}
        # The shock reaches the mortars around the patch, and needs the limiter there.
        self.assert_refused([self.case(**octant, **patch)], "no longer physical")
        for mesh in [{**patch, "keep_physical": True}, following]:
            with self.subTest(mesh):
                report = self.report(self.case(**octant, **mesh))
                self.assertEqual(report["time"], 1.5)
                self.assertGreater(report["mortars"], 0)
                self.assert_conserved(report, 0, 4)
                self.assertLess(report["integrals"][5], report["initial_integrals"][5])

    def test_a_strong_blast_in_3d_may_start_on_a_mortar(self):
        box = [{"min": [0] * 3, "max": [1] * 3}]
        report = self.report(self.case(**CUBE, refinement_boxes=box, keep_physical=True, end_time=0.2))
        self.assertEqual((report["mortars"], report["time"]), (6, 0.2))
        self.assert_conserved(report, 0, 4)

    def test_an_adaptive_blast_in_3d_conserves(self):
        report = self.report(self.case(**CUBE, adaptation={**ADAPTATION, "max_level": 3}, max_steps=5))
        self.assertGreater(report["mortars"], 0)
        self.assert_conserved(report, 0, 4)

    def test_a_restart_gives_the_same_bits_with_other_threads(self):
        case = self.case(adaptation=ADAPTATION)
        whole = self.report(case, "--checkpoint", "whole")
        self.assert_conserved(whole, 0, 3)
        self.assertEqual(self.report(case, "--checkpoint", "parts", "--stop-after", 7)["steps"], 7)
        rest = self.report(case, "--restart", "parts", "--checkpoint", "parts",
                           env={**os.environ, "OMP_NUM_THREADS": "1"})
        self.assertEqual((rest["steps"], rest["l2"]), (whole["steps"], whole["l2"]))
        self.assertEqual((self.folder / "parts").read_bytes(), (self.folder / "whole").read_bytes())
        other = self.case(adaptation=ADAPTATION, degree=2)
        self.assert_refused([other, "--restart", "whole"], "whole", "'degree' is 3, not 2")

    def test_an_adaptive_run_has_the_same_bits_on_changing_ranks(self):
        case = self.case(adaptation=ADAPTATION, keep_physical=True, max_steps=9)
        whole = self.report(case, "--checkpoint", "whole")
        self.report(case, "--checkpoint", "parts", "--stop-after", 3, ranks=4)
        for ranks in [2, 3]:
            last = self.report(case, "--restart", "parts", "--checkpoint", "parts", "--stop-after", 3, ranks=ranks)
        for key in ["elements", "mortars", "steps", "l2", "linf", "integrals"]:
            self.assertEqual(last[key], whole[key])
        self.assertEqual((self.folder / "parts").read_bytes(), (self.folder / "whole").read_bytes())

    def test_ranks_write_pvtu_also_if_some_have_no_element(self):
        for level, ranks in [(0, 3), (3, 2)]:
            report = self.report(self.case(initial_level=level, max_steps=1), "--output", "out.vtu", ranks=ranks)
            pieces = xml.parse(self.folder / "out.pvtu").findall(".//Piece")
            cells = [int(piece_of(self.folder / piece.get("Source")).get("NumberOfCells")) for piece in pieces]
            self.assertEqual((report["elements"], sum(cells)), (4**level, 9 * 4**level))

    def test_a_restart_takes_the_case_in_another_spelling(self):
        self.report(self.case(max_steps=1), "--checkpoint", "saved")
        self.assertEqual(self.report(self.case(max_steps=2, degree=3.0), "--restart", "saved")["steps"], 2)
        defaults = {"alpha_max": 0.5, "alpha_min": 0.001, "alpha_smooth": True, "refinement_boxes": [],
                    "indicator_variable": "density_pressure", "time_integrator": "carpenter_kennedy_2n54"}
        self.assertEqual(self.report(self.case(max_steps=2, **defaults), "--restart", "saved")["steps"], 2)
        self.assert_refused([self.case(alpha_max=0.4), "--restart", "saved"], "'alpha_max' is 0.5, not 0.4")

    def test_a_square_may_lie_far_from_the_origin(self):
        far = {"domain_min": [100000.1, 0], "max_steps": 1}
        self.assertEqual(self.report(self.case(**far, domain_max=[100001.2, 1.1]))["elements"], 64)
        self.assert_refused([self.case(**far, domain_max=[100001.2, 1.1000001])], "domain_max")

    def test_a_checkpoint_spares_a_log_behind_standard_output(self):
        log = self.folder / "job.log"
        log.write_text("old")
        with log.open("a") as stream:
            result = self.run_program(self.case(max_steps=1), "--checkpoint", "/dev/stdout", stdout=stream)
        self.assertEqual((result.returncode, log.read_text()), (2, "old"))
        self.assertIn("cannot follow other data", result.stderr)

    def test_a_run_that_stopped_goes_on_from_its_checkpoint_with_the_limiter(self):
        patch = {"refinement_boxes": [{"min": [-0.75] * 2, "max": [0.75] * 2}], "end_time": 0.4}
        self.assert_refused([self.case(**patch), "--checkpoint", "saved", "--checkpoint-interval", 10],
                            "case 'blast'", "no longer physical", "keep_physical")
        report = self.report(self.case(**patch, keep_physical=True, cfl=0.4), "--restart", "saved")
        self.assertEqual(report["time"], 0.4)
        self.assert_conserved(report, 0, 3)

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

    def test_output_may_be_a_named_pipe(self):
        self.assert_vtu_passes_through_a_pipe(self.case(max_steps=1))

    def test_a_full_disk_is_an_error(self):
        self.assert_full_disk_is_refused([self.case(max_steps=1)], "--checkpoint", "--output")

    def test_more_ranks_take_a_finer_tree(self):
        self.assert_refused([self.case(initial_level=20)], "'initial_level' is 20", "15", ranks=4)

    def test_a_state_beyond_the_hosts_memory_is_refused_before_its_tree_is_made(self):
        if self.report(self.case(max_steps=0))["backend"] == "cuda":
            self.skipTest("a GPU holds the state")
        self.assert_refused_in_a_gibibyte([self.case(initial_level=14, degree=7)], "memory", "initial_level 14")

    def test_a_trillion_elements_are_refused_at_once(self):
        self.assert_refused_in_a_gibibyte([self.case(initial_level=20)], "'initial_level' is 20", "14")
        self.report(self.case(max_steps=0), "--checkpoint", "saved")
        whole = (self.folder / "saved").read_bytes()
        # The header's bytes of the note, elements, nodes and variables.
        for offset in 80, 88, 96, 104:
            (self.folder / "saved").write_bytes(whole[:offset] + struct.pack("=Q", 10**12) + whole[offset + 8:])
            self.assert_refused_in_a_gibibyte(["case.json", "--restart", "saved"], "saved: ", "its header announces")

    def test_an_untidy_file_reads_like_a_clean_one_and_its_names_stay_text(self):
        name, variables = 'onde "déjà" \\ 1', ["densité ρ", "<a&b>", '"1,5"', "1e5"]
        case = {**BLAST, "id": name, "variables": variables, "max_steps": 1}
        (self.folder / "a case.json").write_bytes(untidy_json({"cases": [case]}))
        report = self.report("a case.json", "--output", "out.vtu", "--checkpoint", "the end")
        self.assertEqual(untimed(report), {**untimed(self.report(self.case(max_steps=1))), "id": name})
        arrays = piece_of(self.folder / "out.vtu").find("PointData")
        self.assertEqual([array.get("Name") for array in arrays], [*variables, "pressure"])
        self.assertEqual(self.report("case.json", "--restart", "the end")["l2"], report["l2"])

    def test_the_output_has_the_blending_factor_and_the_level(self):
        report = self.report(self.case(adaptation=ADAPTATION, max_steps=1), "--output", "out.vtu")
        piece = piece_of(self.folder / "out.vtu")
        self.assertEqual(int(piece.get("NumberOfCells")), 9 * report["elements"])
        self.assertEqual([array.get("Name") for array in piece.find("CellData")], ["alpha", "level", "element"])
        self.assertEqual([array.get("Name") for array in piece.find("PointData")],
                         ["rho", "rho_v1", "rho_v2", "rho_e", "pressure"])

    def test_an_unstable_run_stops_and_writes_nothing(self):
        self.assert_refused([self.case(cfl=20, end_time=1), "--output", "out.vtu"], "physical at time", "in element")
        self.assertFalse((self.folder / "out.vtu").exists())
        line = self.run_program("case.json").stderr.strip()
        self.assert_refused(["case.json", "--output", "out.vtu", "--checkpoint", "saved"], line, ranks=3)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["case.json"])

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
            ({"refinement_boxes": [{"min": [0, 1], "max": [1, 0]}]}, "refinement_boxes[0]", "above min"),
            ({"variables": ["a", "b", "a", "c"]}, "'variables'", "distinct"),
            ({"variables": ["a", "b", "c", "pressure"]}, "'variables'", "pressure"),
            ({"atol": -1}, "'atol' is -1"),
        ]:
            with self.subTest(changes):
                self.assert_refused([self.case(**changes)], "case.json", "'blast'", *parts)
        self.assert_refused([self.case(), "--case", "other"], "'other'", "valid: blast")
        self.assert_refused([self.case(), "--output", "absent/out.vtu"], "absent/out.vtu")
        self.assert_refused([self.case(), "--output", "./case.json"], "--output", "overwrite", "case.json")
        self.assert_refused([self.case(), "--output", "a", "--checkpoint", "a"], "--output and --checkpoint")
        self.assert_refused(["--restart", self.case(), "--output", "case.json"], "--output", "overwrite")
        self.assert_refused([self.case(id=5)], "'id' is 5")
        self.assert_refused(["absent.json"], "absent.json")
        (self.folder / "cut.json").write_text('{"cases":\n[{"id"')
        self.assert_refused(["cut.json"], "cut.json: not JSON", "at line 2")
        (self.folder / "wide.json").write_text("{}", encoding="utf-16")
        self.assert_refused(["wide.json"], "not in UTF-8", "'?'")
        (self.folder / "twice.json").write_text('{"cases": [{"degree": 2, "adaptation": {"degree": 3}, "degree": 4}]}')
        self.assert_refused(["twice.json"], "twice.json", '"degree" occurs twice')

    def test_no_piece_of_the_output_takes_the_place_of_a_checkpoint(self):
        case = self.case(max_steps=1)
        self.report(case, "--checkpoint", "f_0.vtu")
        saved = (self.folder / "f_0.vtu").read_bytes()
        self.assert_refused([case, "--restart", "f_0.vtu", "--output", "f.pvtu"], "overwrite the input f_0.vtu")
        self.assertEqual((self.folder / "f_0.vtu").read_bytes(), saved)
        self.assert_refused([case, "--checkpoint", "f_1.vtu", "--output", "f.vtu"], "one file, f_1.vtu", ranks=2)


if __name__ == "__main__":
    unittest.main()
