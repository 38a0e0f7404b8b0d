"""Prints saved runs of trowel-bench as one table, with a group of columns for each run."""

import json
import statistics
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple


class Name(NamedTuple):
    case: str
    size: str
    implementation: str


@dataclass
class Run:
    backend: str
    # The repetitions of each benchmark; none if it failed.
    microseconds: dict[Name, list[float]]
    of_copy: dict[Name, list[float]]


def read_run(path: Path) -> Run:
    # Google Benchmark leaves the file empty when no benchmark matches.
    report = json.loads(path.read_text(encoding="utf-8") or "{}")
    run = Run(report.get("context", {}).get("backend", path.parent.name), defaultdict(list), defaultdict(list))
    for result in report.get("benchmarks", []):
        if result["run_type"] != "iteration":
            continue
        module, case, implementation, size = result["run_name"].split("/")[:4]
        name = Name(f"{module}/{case}", size, implementation)
        times = run.microseconds[name]
        if not result.get("error_occurred"):
            times.append(result["real_time"])
        if "of_copy" in result:
            run.of_copy[name].append(result["of_copy"])
    return run


def cells(run: Run, name: Name) -> list[str]:
    """The time, the share of copy bandwidth, and for a peer its time over Trowel's."""
    if name not in run.microseconds:
        return ["", "", ""]
    if not run.microseconds[name]:
        return ["failed", "", ""]
    time = statistics.median(run.microseconds[name])
    of_copy = f"{statistics.median(run.of_copy[name]):.2f}" if name in run.of_copy else ""
    ours = run.microseconds.get(name._replace(implementation="trowel"))
    ratio = f"{time / statistics.median(ours):.2f}x" if ours and name.implementation != "trowel" else ""
    return [f"{time:,.1f}", of_copy, ratio]


def table(runs: list[Run]) -> str:
    names = {name for run in runs for name in run.microseconds}
    rows = [["benchmark", *(title for run in runs for title in (f"{run.backend} us", "of_copy", "vs trowel"))]]
    for name in sorted(names, key=lambda n: (n.case, int(n.size), n.implementation != "trowel", n.implementation)):
        label = f"{name.case}/{name.implementation}/{name.size}"
        rows.append([label, *(cell for run in runs for cell in cells(run, name))])
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip() for row in rows
    )


if __name__ == "__main__":
    print(table([read_run(Path(argument)) for argument in sys.argv[1:]]))
