"""Run benchmarks/bench_NAME.py for each NAME given, or all, and print a Markdown table.

Each has `benchmark(folder)`, which yields `measure.Row`s.
"""

import sys
import tempfile
from importlib import import_module
from pathlib import Path

from measure import HERE, Row


def describe(row: Row) -> str:
    targets = [f"{row.least_ratio:g}×"] if row.least_ratio else []
    targets += [f"under {row.most_megabytes:,g} MB"] if row.most_megabytes else []
    cells = [
        row.task,
        f"{row.ours.seconds:.3g} s",
        f"{row.ours.megabytes:,.0f} MB" if row.ours.megabytes else "",
        f"{row.peer_name}: {row.peer.seconds:.3g} s" if row.peer else "",
        f"{row.ratio:.3g}×" if row.ratio else "",
        ", ".join(targets) + ("" if row.met else " (missed)"),
    ]
    return f"| {' | '.join(cells)} |"


def main(names: list[str]) -> None:
    print("| Task | Time | Memory | Peer | Ratio | Target |\n|---|---|---|---|---|---|")
    for module in [f"bench_{n}" for n in names] or sorted(p.stem for p in HERE.glob("bench_*.py")):
        with tempfile.TemporaryDirectory() as folder:
            for row in import_module(module).benchmark(Path(folder)):
                print(describe(row), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
