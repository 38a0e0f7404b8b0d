"""What the tests of the programs share. CTest names the program in TROWEL_PROGRAM."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]


class ProgramTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_program(self, *arguments):
        command = [os.environ["TROWEL_PROGRAM"], *map(str, arguments)]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, errors="replace")

    def report(self, *arguments):
        """The JSON object that a successful run prints."""
        result = self.run_program(*arguments, "--json")
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return json.loads(result.stdout)

    def assert_refused(self, arguments, *parts):
        """Bad input gets status 2, and one line that holds each of `parts`."""
        result = self.run_program(*arguments)
        self.assertEqual((result.returncode, result.stdout), (2, ""), result.stderr)
        self.assertEqual(len(result.stderr.splitlines()), 1, result.stderr)
        for part in parts:
            self.assertIn(part, result.stderr)

    def assert_close(self, actual, expected, tolerance):
        self.assertAlmostEqual(actual, expected, delta=tolerance * abs(expected))

    def reference_folder(self, name):
        """A folder of files that the repository does not hold. Without it the test skips, or in CI fails."""
        folder = Path(os.environ["TROWEL_SHARED_DIR"]) / "reference" / name
        if not folder.is_dir():
            (self.fail if "CI" in os.environ else self.skipTest)(f"there is no folder {folder}")
        return folder
