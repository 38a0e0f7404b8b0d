"""What the tests of the programs share. CTest names the program in TROWEL_PROGRAM."""

import json
import os
import resource
import shlex
import signal
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]


def fill_the_disk():
    """A write fails once its file has 2000 bytes."""
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))


def cap_the_memory():
    """To 1 GiB of addresses. CUDA and the sanitizers cannot start with that."""
    if "TROWEL_RESERVES_ADDRESSES" not in os.environ:
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))


def untidy_json(content):
    """With a byte-order mark, CRLF, blank lines, tabs, trailing spaces, no last newline, and accents as UTF-8."""
    return json.dumps(content, indent="\t", ensure_ascii=False).replace("\n", "  \r\n\r\n").encode("utf-8-sig")


class ProgramTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_program(self, *arguments, ranks=None, **options):
        """With `ranks`, through the launcher TROWEL_MPIEXEC; in a build without MPI the test then skips."""
        command = [os.environ["TROWEL_PROGRAM"], *map(str, arguments)]
        if ranks:
            if "TROWEL_MPIEXEC" not in os.environ:
                self.skipTest("the build has no MPI")
            command = [*shlex.split(os.environ["TROWEL_MPIEXEC"]), str(ranks), *command]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.run(command, cwd=self.folder, encoding="utf-8", errors="replace", **options)

    def report(self, *arguments, **options):
        """The JSON object that a successful run prints."""
        result = self.run_program(*arguments, "--json", **options)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return json.loads(result.stdout)

    def assert_refused(self, arguments, *parts, ranks=None, **options):
        """Bad input gets status 2, and one line that holds each of `parts`. A launcher adds lines of its own."""
        result = self.run_program(*arguments, ranks=ranks, **options)
        self.assertEqual((result.returncode, result.stdout), (2, ""), result.stderr)
        lines = [line for line in result.stderr.splitlines() if not ranks or line.startswith("trowel-")]
        self.assertEqual(len(lines), 1, result.stderr)
        for part in parts:
            self.assertIn(part, result.stderr)

    def assert_refused_in_a_gibibyte(self, arguments, *parts):
        # Each thread reserves addresses.
        environment = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        self.assert_refused(arguments, *parts, preexec_fn=cap_the_memory, env=environment)

    def assert_full_disk_is_refused(self, arguments, *options):
        """The file of each of `options` stays as it was, with nothing beside it. A lost report is an error too."""
        old = self.folder / "old.vtu"
        old.write_text("old")
        names = sorted(os.listdir(self.folder))
        for option in options:
            self.assert_refused([*arguments, option, old.name], "old.vtu: cannot be written", preexec_fn=fill_the_disk)
            self.assertEqual((old.read_text(), sorted(os.listdir(self.folder))), ("old", names))
        for words in (arguments, ["--help"]):
            with open("/dev/full", "w") as full:
                result = self.run_program(*words, stdout=full)
            self.assertEqual(result.returncode, 2, result.stderr)
            self.assertIn("No space left on device", result.stderr)

    def assert_input_is_kept(self, name, content, *options):
        """None of `options` writes over the input, by its own name or through a link."""
        (self.folder / name).write_text(content)
        (self.folder / "link").symlink_to(name)
        for option in options:
            for output in (name, "link"):
                self.assert_refused([name, option, output], f"{option} would overwrite the input {name}")
        self.assertEqual((self.folder / name).read_text(), content)

    def assert_vtu_passes_through_a_pipe(self, *arguments):
        os.mkfifo(self.folder / "pipe.vtu")
        with ThreadPoolExecutor(1) as pool:
            text = pool.submit((self.folder / "pipe.vtu").read_text)
            result = self.run_program(*arguments, "--output", "pipe.vtu", timeout=600)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertTrue(text.result().endswith("</VTKFile>\n"))

    def assert_close(self, actual, expected, tolerance):
        self.assertAlmostEqual(actual, expected, delta=tolerance * abs(expected))

    def reference_folder(self, name):
        """A folder of files that the repository does not hold. Without it the test skips, or in CI fails."""
        folder = Path(os.environ["TROWEL_SHARED_DIR"]) / "reference" / name
        if not folder.is_dir():
            (self.fail if "CI" in os.environ else self.skipTest)(f"there is no folder {folder}")
        return folder
