#!/usr/bin/env python3
"""Fails if the shipped platforms have become less accurate on a sample of FOLDER or, without one, on the forum file.

The limits are the errors of the pooled estimate, with a little room. Lower them when the model improves.
"""

import argparse
import math
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from accuracy import ring_ratios
from gpus import ABCI, compared
from machines import BUILT_PROGRAM, BY_FOLDER, Machine, Program, Row
from measured import measured_rows
from scores import Score, forum_errors, share_in_range
from typical import PLATFORMS, POOLED, Estimate, load_estimates, platform_file, with_values

FORUM_LIMITS: dict[str, float] = {"Allgather": 0.2, "Gatherv": 0.24}
# The geometric mean of the factors by which each site's rows are off. The estimate has seen these rows.
SITE_LIMITS: dict[str, float] = {
    "abci": 1.28,
    "alaska": 1.55,
    "archer2": 1.5,
    "athena": 1.25,
    "azure": 1.5,
    "cirrus": 1.37,
    "cresco8": 1.32,
    "csd3": 1.33,
    "fulhame": 1.72,
    "leonardo": 1.28,
    "lumi": 1.93,
    "pleiades": 1.45,
}
LEAST_SHARE_IN_RANGE: float = 0.75
MOST_RANKS: int = 300
MOST_NODES: int = 32
# On the empty machine at one rank per node, and beside neighbours at any.
RING_LIMITS: tuple[tuple[str, float, float], ...] = (("--empty-machine", 1, 1.25), ("", math.inf, 1.55))

# The median error on each GPU cluster.
GPU_LIMITS: dict[str, float] = {"abci/nccl_*": 0.12, "h100/nccl_five_*": 0.08}

# The exit status that CTest reports as a skip.
SKIPPED: int = 77
# What is checked, its value, and whether that passes.
Check = tuple[str, float, bool]


def check_shipped_values() -> Iterator[Check]:
    pooled: Estimate = load_estimates()[POOLED]
    for platform in PLATFORMS:
        text: str = platform_file(platform).read_text()
        changed: int = len(set(with_values(text, pooled.stated_in(platform)).splitlines()) - set(text.splitlines()))
        yield f"{platform}: costs that are not the pooled estimate's", changed, changed == 0


def check_forum(program: Program) -> Iterator[Check]:
    errors: dict[str, float] = forum_errors(program)
    for benchmark, limit in FORUM_LIMITS.items():
        yield f"forum {benchmark}: median error, at most {limit}", errors[benchmark], errors[benchmark] <= limit


def check_gpus(program: Program, folder: Path) -> Iterator[Check]:
    for pattern, limit in GPU_LIMITS.items():
        flags: tuple[str, ...] = ABCI if pattern.startswith("abci") else ()
        error: float = statistics.median(
            abs(row["error"]) for row in compared(program, sorted(folder.glob(pattern)), *flags)
        )
        yield f"{pattern}: median error, at most {limit}", error, error <= limit


def check_sample(program: Program, folder: Path) -> Iterator[Check]:
    rows: list[Row] = [
        row
        for row in measured_rows(program, folder)
        if row.is_scored
        and row.table.ranks <= MOST_RANKS
        and row.table.nodes <= MOST_NODES
        and row.size.bit_length() % 3 == 1
    ]
    scores: dict[Row, Score] = {row: Score.of(row, printed) for row, printed in program.predict(rows, None).items()}
    for site in sorted({row.site for row in rows}):
        factor: float = statistics.geometric_mean(score.factor for row, score in scores.items() if row.site == site)
        yield f"{site}: mean factor, at most {SITE_LIMITS[site]}", factor, factor <= SITE_LIMITS[site]
    share: float = share_in_range(list(scores.values()))
    yield f"share in the range, at least {LEAST_SHARE_IN_RANGE}", share, share >= LEAST_SHARE_IN_RANGE
    cirrus: Machine = BY_FOLDER["cirrus"]
    for flag, most_ppn, limit in RING_LIMITS:
        for (ppn, nodes), ratio in ring_ratios(
            program, folder, cirrus, cirrus.flags(None) + flag.split(), most_ppn
        ).items():
            factor = math.exp(abs(math.log(ratio)))
            yield f"random ring on {nodes} x {ppn} {flag}: factor, at most {limit}", factor, factor <= limit


def main() -> None:
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", metavar="FOLDER", help="the measurements")
    parser.add_argument("--program", type=Path, default=BUILT_PROGRAM)
    options: argparse.Namespace = parser.parse_args()
    program: Program = Program(options.program)
    checks: list[Check]
    if options.folder is None:
        checks = [*check_shipped_values(), *check_forum(program)]
    elif options.folder.is_dir():
        checks = [*check_sample(program, options.folder), *check_gpus(program, options.folder)]
    else:
        print(f"Skipped, since there is no {options.folder}.")
        sys.exit(SKIPPED)
    for name, value, passes in checks:
        print(f"{'ok    ' if passes else 'FAILED'} {name}: {value:.3g}")
    sys.exit(0 if all(passes for _, _, passes in checks) else 1)


if __name__ == "__main__":
    main()
