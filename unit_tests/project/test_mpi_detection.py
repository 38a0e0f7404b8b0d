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
HEADER = """#define MPI_VERSION 3
#define MPI_SUBVERSION 1
inline int MPI_Init(int*, char***) { return 0; }
inline int MPI_Finalize() { return 0; }
"""
PROJECT = f"""cmake_minimum_required(VERSION 3.21)
project(probe CXX)
include("{ROOT}/cmake/Mpi.cmake")
message("MPI is ${{TROWEL_ENABLE_MPI}}")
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

    def add_header(self):
        (self.folder / "include").mkdir()
        (self.folder / "include/mpi.h").write_text(HEADER)

    def configure(self, *options):
        (self.folder / "CMakeLists.txt").write_text(PROJECT)
        cmake = os.environ.get("TROWEL_CMAKE", "cmake")
        run = self.run_beside_it(cmake, "-S", self.folder, "-B", self.folder / "build", *options)
        self.assertEqual(run.returncode, 0, run.stderr)
        return run.stderr

    def scripts_find_it(self):
        probe = """source "$0"
            for entry in "${optional_packages[@]}"; do
              [[ $entry == *mpi* ]] && is_present "${entry#*:}" && echo yes
            done"""
        return self.run_beside_it("bash", "-c", probe, ROOT / "scripts/lib/packages.sh").stdout == "yes\n"

    def test_the_scripts_take_it_for_missing_until_it_has_a_header(self):
        self.assertFalse(self.scripts_find_it())
        self.add_header()
        self.assertTrue(self.scripts_find_it())

    def test_cmake_builds_without_it_says_why_and_looks_again(self):
        output = self.configure()
        self.assertIn("finds no mpi.h", output)
        self.assertIn("MPI is OFF", output)
        self.add_header()
        self.assertIn("MPI is ON", self.configure())
        self.assertIn("MPI is OFF", self.configure("-DTROWEL_ENABLE_MPI=OFF"))

    def test_the_compiler_may_speak_another_language(self):
        german = '*) [ "$LC_ALL" = C ] || { echo "schwerwiegender Fehler: mpi.h" >&2; exit 1; };'
        (self.folder / "bin/mpicxx").write_text(WRAPPER.replace("  *)", german))
        self.assertFalse(self.scripts_find_it())
        self.assertIn("MPI is OFF", self.configure())

    def test_a_wrapper_need_not_have_its_own_compiler(self):
        self.add_header()
        (self.folder / "bin/mpicxx").write_text(WRAPPER.replace("exec c++", "exec absent-c++"))
        self.assertTrue(self.scripts_find_it())
        self.assertIn("MPI is ON", self.configure())


if __name__ == "__main__":
    unittest.main()
