"""In a Kokkos Tools profile of each program, every label is Trowel's or Kokkos's own."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

RUNS = {
    "tour": [],
    "hydro": ["--output", "out.vtu", "--profile", "out.csv"],
    "fem": ["--problem", "nonlinear", "--output", "out.vtu"],
    "dg": ["--output", "out.vtu"],
    "shallow-water": ["--level", "3"],
    "lsq": [],
    "fit": ["--side", "5"],
}
# Kokkos 3.4 gives the scratch of host threads no label.
OWNERS = ("trowel::", "Kokkos", "[unlabeled]")


class Labels(unittest.TestCase):
    def test_name_their_owner(self):
        # Kokkos 3 reads the first variable, and later versions the second.
        tool = dict.fromkeys(["KOKKOS_PROFILE_LIBRARY", "KOKKOS_TOOLS_LIBS"], os.environ["TROWEL_TOOL"])
        for name, arguments in RUNS.items():
            with self.subTest(name), tempfile.TemporaryDirectory() as folder:
                program = Path(os.environ["TROWEL_PROGRAMS"]) / f"trowel-{name}"
                if not program.exists():
                    self.skipTest("its modules are not built")
                run = subprocess.run([program, *arguments], cwd=folder, env=os.environ | tool, text=True,
                                     capture_output=True)
                self.assertEqual(run.returncode, 0, run.stderr)
                labels = [line[7:] for line in run.stderr.splitlines() if line.startswith("label: ")]
                self.assertTrue(any(label.startswith("trowel::") for label in labels), run.stderr)
                self.assertEqual([label for label in labels if not label.startswith(OWNERS)], [])


if __name__ == "__main__":
    unittest.main()
