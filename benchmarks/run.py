"""Run benchmarks/bench_NAME.py for each NAME given, or all, and print Markdown tables.

Each has `benchmark(folder)`, which yields `measure.Row`s and `measure.Split`s.
"""

import sys
import tempfile
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from measure import HERE, Row, Split

ROW_COLUMNS = "Tool", "Size", "Time", "Memory", "Peer", "Ratio", "Target"
SPLIT_COLUMNS = "Tool", "Size", "Interface", "Seconds", "Start-up"


def line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def heading(*columns: str) -> str:
    return f"{line(columns)}\n|{'---|' * len(columns)}"


def describe(row: Row) -> str:
    targets = [f"{row.least_ratio:g}×"] if row.least_ratio else []
    targets += [f"under {row.most_megabytes:,.0f} MB"] if row.most_megabytes else []
    return line(
        [
            row.task,
            row.size,
            f"{row.ours.seconds:.3g} s",
            f"{row.ours.megabytes:,.0f} MB" if row.ours.megabytes else "",
            f"{row.peer_name}: {row.peer.seconds:.3g} s" if row.peer else "",
            f"{float(f'{row.ratio:.3g}'):,g}×" if row.ratio else "",
            ", ".join(targets) + ("" if row.met else " (missed)"),
        ]
    )


def describe_split(split: Split) -> str:
    seconds = [split.seconds, split.seconds - sum(split.parts.values()), *split.parts.values()]
    return line([f"`{split.tool}`", split.size, split.interface, *(f"{s:.1f}" for s in seconds)])


def main(names: list[str]) -> None:
    print(heading(*ROW_COLUMNS))
    splits = []
    for module in [f"bench_{n}" for n in names] or sorted(p.stem for p in HERE.glob("bench_*.py")):
        with tempfile.TemporaryDirectory() as folder:
            for result in import_module(module).benchmark(Path(folder)):
                if isinstance(result, Row):
                    print(describe(result), flush=True)
                else:
                    splits.append(result)
                    print(describe_split(result), file=sys.stderr)  # As progress.
    if splits:
        print(f"\n{heading(*SPLIT_COLUMNS, *splits[0].parts)}")
        print(*map(describe_split, sorted(splits, key=lambda split: split.tool)), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
