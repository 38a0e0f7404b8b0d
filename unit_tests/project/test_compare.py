"""scripts/compare on saved runs."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

SCRIPT = Path(__file__).parents[2] / "scripts" / "compare"


def result(name, time, unit="us", **more):
    return {"run_name": f"{name}/real_time", "run_type": "iteration", "real_time": time, "time_unit": unit, **more}


class Compare(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def save(self, name, backend, *results, **context):
        (self.folder / name).write_text(json.dumps({"context": {"backend": backend, **context}, "benchmarks": results}))
        return name

    def compare(self, *arguments, status=0):
        done = subprocess.run([SCRIPT, *arguments], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stderr)
        return [line.split() for line in done.stdout.splitlines()] if status < 2 else done.stderr

    def test_shows_medians_in_one_unit_with_each_peer_after_trowel(self):
        serial = self.save("a.json", "serial", result("m/add/atomic/8", 0.06, "ms"),
                           *(result("m/add/trowel/8", time, of_copy=10 / time) for time in (10, 20, 90)))
        cuda = self.save("b.json", "cuda", result("m/add/trowel/8", 500, "ns"),
                         result("m/add/atomic/8", 0, error_occurred=True))
        self.assertEqual(self.compare("show", serial, cuda)[1:], [["m/add/trowel/8", "20.0", "0.50", "0.5"],
                                                                  ["m/add/atomic/8", "60.0", "3.00x", "failed"]])

    def test_charts_the_worst_size_on_a_logarithmic_scale_and_keeps_names_as_text(self):
        run = self.save("a.json", "openmp", result("m/<a>&/trowel/1", 1), result("m/<a>&/peer/1", 9),
                        result("m/<a>&/trowel/2", 1), result("m/<a>&/peer/2", 4),
                        result("m/loss/trowel/1", 2), result("m/loss/peer/1", 1))
        self.compare("show", run, "--chart", "chart.svg")
        svg = ElementTree.parse(self.folder / "chart.svg")
        self.assertIn("m/<a>& vs peer", [text.text for text in svg.iterfind("{*}text")])
        (win_x, win_width), (loss_x, loss_width) = (
            (int(bar.get("x")), int(bar.get("width"))) for bar in svg.iterfind("{*}rect[@x]"))
        self.assertEqual(loss_x + loss_width, win_x)
        self.assertAlmostEqual(win_width, 2 * loss_width, delta=2)

    def test_a_regression_is_a_slower_or_failed_benchmark_of_trowel(self):
        names = ("m/a/trowel/1", "m/a/peer/1", "m/b/trowel/1", "m/c/trowel/1")
        old = self.save("old.json", "cuda", *(result(name, 100) for name in names))
        new = self.save("new.json", "cuda", *(result(name, time) for name, time in zip(names, (125, 300, 105))))
        rows = self.compare("diff", old, new, status=1)
        self.assertEqual([row for row in rows if "regression" in row],
                         [["m/a/trowel/1", "100.0", "125.0", "+25%", "regression"]])
        self.compare("diff", old, new, "--noise", "30")
        self.compare("diff", old, self.save("bad.json", "cuda", result(names[0], 0, error_occurred=True)), status=1)

    def test_holders_is_trowel_and_no_peer(self):
        old, new = (self.save(f"{time}.json", "cuda", result("m/a/trowel/1", 1), result("m/a/holders/1", time))
                    for time in (1, 2))
        self.assertIn(["m/a/holders/1", "1.0", "2.0", "+100%", "regression"], self.compare("diff", old, new, status=1))
        self.compare("show", new, "--chart", "chart.svg")
        self.assertNotIn("holders", (self.folder / "chart.svg").read_text())

    def test_says_if_the_threads_differ(self):
        runs = (self.save(f"{count}.json", "openmp", result("m/a/trowel/1", 1), concurrency=count) for count in "21")
        self.assertEqual(self.compare("diff", *runs)[-1][-4:], ["threads:", "2", "and", "1"])

    def test_a_chart_overwrites_no_run(self):
        run = self.folder / self.save("a.json", "cuda", result("m/a/trowel/1", 1))
        before = run.read_text()
        for shown in (run, self.save("b.json", "cuda", result("m/a/trowel/1", 2))):
            self.assertIn("would overwrite", self.compare("show", shown, "--chart", "a.json", status=2))
            self.assertEqual(run.read_text(), before)
        for _ in range(2):
            self.compare("show", run, "--chart", "chart.svg")

    def test_the_sequential_reference_is_charted_against_serial_alone(self):
        for backend, is_charted in (("serial", True), ("openmp", False)):
            run = self.save("a.json", backend, result("m/a/trowel/1", 1), result("m/a/scalar/1", 9))
            self.compare("show", run, "--chart", "chart.svg")
            self.assertEqual("scalar" in (self.folder / "chart.svg").read_text(), is_charted)

    def test_only_a_whole_new_run_replaces_the_saved_one(self):
        scripts = shutil.copytree(SCRIPT.parent, self.folder / "scripts")
        with open(scripts / "lib/build.sh", "a") as library:
            library.write("install_packages() { :; }; build() { :; }; can_run_cuda() { false; }\n")
        for backend in ("serial", "openmp"):
            bench = self.folder / "build" / backend / "bin/trowel-bench"
            bench.parent.mkdir(parents=True)
            bench.write_text('#!/bin/sh\nprintf %s "$REPORT" >"${1#*=}"\nexit "$STATUS"\n')
            bench.chmod(0o755)
        saved = self.folder / "build/serial/bench.json"
        saved.write_text("old")
        whole = (self.folder / self.save("a.json", "serial", result("m/a/trowel/1", 1))).read_text()
        for report, status, expected in (("", 1, "old"), ("", 0, "old"), (whole[:-9], 2, "old"), (whole, 0, whole)):
            done = subprocess.run([scripts / "compare"], env={**os.environ, "REPORT": report, "STATUS": str(status)},
                                  capture_output=True, text=True)
            self.assertEqual((done.returncode, saved.read_text()), (status, expected), done.stderr)

        subprocess.run([scripts / "compare", "--backend", "openmp"], check=True, capture_output=True,
                       env={**os.environ, "REPORT": whole + " ", "STATUS": "0"})
        self.assertEqual([saved.read_text(), (self.folder / "build/openmp/bench.json").read_text()],
                         [whole, whole + " "])

    def test_help_and_a_build_without_benchmarks_are_answered_before_any_build(self):
        self.assertIn("has no benchmarks", self.compare("--backend", "sanitize", status=2))
        self.assertEqual(self.compare("--backend", "openmp", "--help")[-1][:2], ["scripts/compare", "diff"])

    def test_names_what_the_new_run_lacks(self):
        old = self.save("old.json", "cuda", result("m/a/trowel/1", 1), result("m/b/trowel/1", 2))
        rows = self.compare("diff", old, self.save("new.json", "cuda", result("m/a/trowel/1", 1)))
        self.assertIn(["m/b/trowel/1", "2.0", "missing"], rows)
        self.assertEqual(rows[-1], "Missing from the new run: 1".split())

    def test_tells_runs_of_one_back_end_apart_also_if_they_hold_only_aggregates(self):
        def aggregates(median):
            return (result(f"m/a/{who}/1", time, run_type="aggregate", aggregate_name=name)
                    for who in ("trowel", "peer") for name, time in (("mean", 9), ("median", median), ("stddev", 0)))

        runs = self.save("a.json", "cuda", *aggregates(3)), self.save("b.json", "cuda", *aggregates(4))
        heads, ours, _ = self.compare("show", *runs, "--chart", "chart.svg")
        self.assertEqual(([head for head in heads if head in runs], ours), (list(runs), ["m/a/trowel/1", "3.0", "4.0"]))
        bars = ElementTree.parse(self.folder / "chart.svg").iterfind("{*}rect[@x]")
        self.assertEqual(len({bar.get("fill") for bar in bars}), 2)

    def test_refuses_what_cannot_be_compared(self):
        run = self.save("a.json", "cuda", result("m/a/trowel/1", 1))
        (self.folder / "cut.json").write_text('{"context": ')
        (self.folder / "empty.json").touch()
        for other, cause in ((self.save("b.json", "serial", result("m/a/trowel/1", 1)), "different back ends"),
                             (self.save("c.json", "cuda", result("m/b/trowel/1", 1)), "no benchmark in common"),
                             (self.save("d.json", "cuda", result("m/a/trowel/1", 0)), "took the time 0"),
                             ("empty.json", "no benchmark in common"),
                             ("cut.json", "cut.json is no run of trowel-bench"), ("absent.json", "absent.json")):
            self.assertIn(cause, self.compare("diff", run, other, status=2))
        self.assertIn("got nan", self.compare("diff", run, run, "--noise", "nan", status=2))
        self.assertIn("'shwo'", self.compare("shwo", run, status=2))


if __name__ == "__main__":
    unittest.main()
