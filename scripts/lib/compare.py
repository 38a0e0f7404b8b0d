"""The reports of scripts/compare on saved runs."""

import argparse
import sys
from pathlib import Path

from chart import chart
from saved_run import read_runs
from tables import changes, side_by_side


def percentage(text: str) -> float:
    if not float(text) >= 0:
        raise argparse.ArgumentTypeError(f"got {text}, need 0 or more")
    return float(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/compare")
    commands = parser.add_subparsers(dest="command", required=True)
    show = commands.add_parser("show", help="print saved runs side by side")
    show.add_argument("runs", nargs="+", type=Path, metavar="run.json")
    show.add_argument("--chart", type=Path, metavar="chart.svg", help="also draw Trowel against its peers")
    diff = commands.add_parser("diff", help="print what changed, and exit with 1 if Trowel got slower or fails")
    diff.add_argument("runs", nargs=2, type=Path, metavar="run.json", help="the old run, then the new one")
    diff.add_argument("--noise", type=percentage, default=10, metavar="PERCENT", help="what is no regression yet (10)")
    return parser.parse_args()


def holds_other_data(path: Path) -> bool:
    content = path.read_bytes() if path.is_file() else b""
    return bool(content) and not content.rstrip().endswith(b"</svg>")


def report(arguments: argparse.Namespace) -> int:
    runs = read_runs(arguments.runs)
    if arguments.command == "diff":
        table, regressions = changes(runs[0], runs[1], arguments.noise)
        print(f"{table}\n\nRegressions beyond {arguments.noise:g}%: {regressions}")
        if missing := runs[0].names() - runs[1].names():
            print(f"Missing from the new run: {len(missing)}")
        if runs[0].concurrency != runs[1].concurrency:
            print(f"The runs had different numbers of threads: {runs[0].concurrency} and {runs[1].concurrency}")
        return 1 if regressions else 0
    if arguments.chart and holds_other_data(arguments.chart):
        raise ValueError(f"--chart would overwrite {arguments.chart}, which is no chart")
    print(side_by_side(runs))
    if arguments.chart:
        arguments.chart.write_bytes(chart(runs))
    return 0


if __name__ == "__main__":
    try:
        sys.exit(report(parse_arguments()))
    except (OSError, ValueError) as error:
        print(f"scripts/compare: {error}", file=sys.stderr)
        sys.exit(2)
