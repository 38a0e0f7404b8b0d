"""An MPI without its headers, as VTK or mpi4py bring one, counts as no MPI."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

WRAPPER = """#!/bin/sh
include="$(dirname "$0")/../include"
case $1 in
  -showme:compile) echo "-I$include" ;;
  -showme:link) echo -lm ;;
  -showme:*) ;;
  *) exec c++ -nostdinc "-I$include" "$@" ;;
esac
"""


class MpiDetection(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        (self.folder / "bin").mkdir()
        for name in ("mpicxx", "mpiexec"):
            (self.folder / "bin" / name).write_text(WRAPPER)
            (self.folder / "bin" / name).chmod(0o755)

    def run_beside_it(self, *command):
        environment = {"PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}"}
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    def scripts_find_it(self):
        probe = """source "$0"
            for entry in "${optional_packages[@]}"; do
              [[ $entry == *mpi* ]] && is_present "${entry#*:}" && echo yes
            done"""
        return self.run_beside_it("bash", "-c", probe, ROOT / "scripts/lib/packages.sh").stdout == "yes\n"

    def test_the_scripts_take_it_for_missing_until_it_has_a_header(self):
        self.assertFalse(self.scripts_find_it())
        (self.folder / "include").mkdir()
        (self.folder / "include/mpi.h").touch()
        self.assertTrue(self.scripts_find_it())

    def test_cmake_builds_without_it_and_says_why(self):
        (self.folder / "CMakeLists.txt").write_text(
            f'cmake_minimum_required(VERSION 3.21)\nproject(probe CXX)\ninclude("{ROOT}/cmake/Mpi.cmake")\n'
        )
        cmake = os.environ.get("TROWEL_CMAKE", "cmake")
        run = self.run_beside_it(cmake, "-S", self.folder, "-B", self.folder / "build")
        self.assertEqual(run.returncode, 0, run.stderr)
        self.assertIn("finds no mpi.h", run.stderr)
        self.assertIn("TROWEL_ENABLE_MPI:BOOL=OFF", (self.folder / "build/CMakeCache.txt").read_text())


if __name__ == "__main__":
    unittest.main()
