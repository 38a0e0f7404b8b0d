"""When the scripts configure, on a stand-in project that copies one file."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

PROJECT = """cmake_minimum_required(VERSION 3.21)
project(probe NONE)
find_file(dependency dependency PATHS "${PROJECT_SOURCE_DIR}" NO_DEFAULT_PATH)
if(dependency)
  set(TROWEL_LACKS_DEPENDENCY OFF CACHE INTERNAL "")
else()
  set(TROWEL_LACKS_DEPENDENCY ON CACHE INTERNAL "")
endif()
add_custom_target(product COMMAND "${CMAKE_COMMAND}" -E copy "${PROJECT_SOURCE_DIR}/source" result)
"""


@unittest.skipUnless(shutil.which("cmake") and shutil.which("ninja"), "the scripts need cmake and ninja on the PATH")
class Scripts(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.checkout = self.folder / "first"
        shutil.copytree(ROOT / "scripts", self.checkout / "scripts")
        shutil.copy(ROOT / "CMakePresets.json", self.checkout)
        (self.checkout / "CMakeLists.txt").write_text(PROJECT)
        (self.checkout / "dependency").touch()

    def build(self, checkout, **variables):
        """Whether it configured. The result must come from this checkout's source."""
        (checkout / "source").write_text(checkout.name)
        run = subprocess.run(["bash", "-ec", "source scripts/lib/build.sh; build serial product"], cwd=checkout,
                             env={**os.environ, **variables}, capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stderr)
        self.assertEqual((checkout / "build/serial/result").read_text(), checkout.name)
        return "Configuring done" in run.stderr

    def test_they_configure_until_nothing_is_missing(self):
        (self.checkout / "dependency").unlink()
        runs = [self.build(self.checkout), self.build(self.checkout)]
        (self.checkout / "dependency").touch()
        runs += [self.build(self.checkout), self.build(self.checkout)]
        self.assertEqual(runs, [True, True, True, False])

    def test_a_copied_or_moved_checkout_builds_its_own_sources_and_keeps_saved_runs(self):
        self.build(self.checkout)
        (self.checkout / "build/serial/bench.json").write_text("saved")
        copy = shutil.copytree(self.checkout, self.folder / "a copy")
        self.assertTrue(self.build(copy))
        moved = self.checkout.rename(self.folder / "moved")
        self.assertTrue(self.build(moved))
        self.assertEqual((moved / "build/serial/bench.json").read_text(), "saved")

    def test_a_link_to_the_checkout_is_no_copy(self):
        self.build(self.checkout)
        link = self.folder / "link"
        link.symlink_to(self.checkout)
        self.assertFalse(self.build(link, PWD=str(link)))

    def test_an_exported_cdpath_does_no_harm(self):
        self.assertTrue(self.build(self.checkout, CDPATH=".:/"))

    def test_each_starts_through_a_link(self):
        for name in ("run", "test", "compare"):
            (self.folder / name).symlink_to(self.checkout / "scripts" / name)
            run = subprocess.run([self.folder / name, "--help"], capture_output=True, text=True)
            self.assertIn(f"scripts/{name}", run.stdout, run.stderr)


if __name__ == "__main__":
    unittest.main()
