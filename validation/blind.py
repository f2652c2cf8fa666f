#!/usr/bin/env python3
"""Calibrates on 1 to 8 nodes, predicts 32, and prints the blind errors of docs/accuracy.md.

Each calibration starts from the typical platform that was estimated without its machine.
"""

import argparse
import math
import re
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from machines import BUILT_PROGRAM, HYPERCUBE, MACHINES, Machine, Printed, Program
from scores import FORUM_FILE, FORUM_FLAGS, Score, ninetieth, share_in_range
from typical import load_estimates

FEW_NODES: int = 8
MANY_NODES: int = 32
EXCHANGES: tuple[str, ...] = ("allgather", "allgatherv", "alltoall")
TREES: tuple[str, ...] = ("allreduce", "bcast")
# Who calibrates has the machine's manual: 9 nodes on a switch chip, and 3 cables to a neighbour (as on Salomon).
SGI_ICE_PORTS: str = "fabric.oversubscription=9:15"


@dataclass(frozen=True)
class Point:
    machine: str
    collective: str
    score: Score
    # These three are over the measured time too.
    uncorrected: float
    hockney: float
    scaled: float | None


def files_of(folder: Path, wanted: Callable[[str, int], bool]) -> list[Path]:
    """By their benchmark and nodes."""
    names: dict[Path, re.Match[str] | None] = {
        file: re.match(r"(?:imb|osu)_([a-z]+)_(\d+)n", file.name) for file in sorted(folder.iterdir())
    }
    return [file for file, name in names.items() if name and wanted(name[1], int(name[2]))]


def calibrate(program: Program, folder: Path, machine: Machine, platform: Path) -> None:
    files: list[Path] = files_of(folder, lambda _, nodes: nodes <= FEW_NODES)
    flags: list[str] = machine.flags(load_estimates()[machine.site])
    for file in files:
        if "_1ppn" in file.name:
            flags += ["--ppn-of", f"{file}=1"]
        if ranks := re.match(r"osu.*_(\d+)p\.", file.name):
            flags += ["--ranks-of", f"{file}={ranks[1]}"]
    if HYPERCUBE in machine.others:
        flags += ["--set", SGI_ICE_PORTS]
    # A closed library's choices are inferred from the runs.
    if machine.library.startswith("openmpi"):
        flags += ["--library", machine.library]
    start: float = time.perf_counter()
    program("calibrate", *files, "--ppn", machine.ppn, *flags, "-o", platform)
    print(f"{machine.folder}: calibrated in {time.perf_counter() - start:.0f} s", flush=True)


def predict(program: Program, measurements: Path, work: Path, name: str, collectives: tuple[str, ...]) -> list[Point]:
    machine: Machine = next(machine for machine in MACHINES if machine.folder == name)
    folder: Path = measurements / name
    platform: Path = work / f"{name}.yaml"
    if not platform.exists():
        calibrate(program, folder, machine, platform)
    few, many = FEW_NODES * machine.ppn, MANY_NODES * machine.ppn
    growth: float = (many - 1) / (few - 1) if collectives == EXCHANGES else math.log(many) / math.log(few)
    scaled: dict[tuple[str, int], float] = {
        (row["benchmark"].lower(), row["bytes"]): growth * (row["t_max_us"] or row["t_avg_us"] or 0)
        for row in program("read", *files_of(folder, lambda _, nodes: nodes == FEW_NODES))["rows"]
    }

    def point_of(row: Printed) -> Point:
        measured: float = row["measured_us"]
        return Point(
            name,
            row["benchmark"],
            Score(*(row[field] / measured for field in ("simulated_us", "low_us", "high_us"))),
            row["simulated_us"] / row["correction"] / measured,
            row["hockney_us"] / measured,
            scaled.get((row["benchmark"].lower(), row["bytes"]), 0) / measured or None,
        )

    large: list[Path] = files_of(folder, lambda benchmark, nodes: nodes == MANY_NODES and benchmark in collectives)
    rows: list[Printed] = program("validate", *large, "--platform", platform, "--ranks", many, "--engine", "flow")[
        "rows"
    ]
    return [point_of(row) for row in rows if row["bytes"] > 0 and row["measured_us"]]


def errors(ratios: list[float]) -> str:
    sizes: list[float] = [abs(ratio - 1) for ratio in ratios]
    return f"{statistics.median(sizes):.1%} / {ninetieth(sizes):.0%}"


def report(points: list[Point], rival: str) -> None:
    print(f"\n| | Rows | collsim | In the range | Uncorrected | {rival} | Hockney |\n" + "|---" * 7 + "|")
    titles: list[str] = [f"{point.machine} {point.collective}" for point in points]
    for title in dict.fromkeys([*titles, *(point.collective for point in points), "all"]):
        some: list[Point] = [
            point for point in points if title in (f"{point.machine} {point.collective}", point.collective, "all")
        ]
        print(
            f"| {title} | {len(some)} | {errors([point.score.ratio for point in some])} "
            f"| {share_in_range([point.score for point in some]):.0%} "
            f"| {errors([point.uncorrected for point in some])} "
            f"| {errors([point.scaled for point in some if point.scaled])} "
            f"| {errors([point.hockney for point in some])} |"
        )
    print(flush=True)


def epcc(program: Program, folder: Path, work: Path) -> None:
    names: tuple[str, ...] = ("cirrus", "athena", "fulhame")
    report([point for name in names for point in predict(program, folder, work, name, EXCHANGES)], "Scaled by P - 1")


def others(program: Program, folder: Path, work: Path) -> None:
    names: tuple[str, ...] = ("archer2", "abci")
    report([point for name in names for point in predict(program, folder, work, name, TREES)], "Scaled by log P")


def forum(program: Program, _folder: Path, work: Path) -> None:
    """Calibrates on every other size, and predicts the rest; then the other way round."""

    def is_held_out(size: int, parity: int) -> bool:
        return size > 0 and size.bit_length() % 2 == parity

    for parity in (0, 1):
        half: Path = work / f"forum-{parity}.txt"
        half.write_text(
            "".join(
                line
                for line in FORUM_FILE.read_text().splitlines(True)
                if not (re.match(r"\s*\d+\s", line) and is_held_out(int(line.split()[0]), parity))
            )
        )
        platform: Path = half.with_suffix(".yaml")
        if not platform.exists():
            program("calibrate", half, *FORUM_FLAGS, "-o", platform)
        rows: list[Printed] = program("validate", FORUM_FILE, "--platform", platform, "--engine", "flow")["rows"]
        ratios: list[float] = [
            1 + row["error"] for row in rows if row["error"] is not None and is_held_out(row["bytes"], parity)
        ]
        print(f"forum, without {2 - parity}, {8 - 4 * parity}, ... bytes: {errors(ratios)} on {len(ratios)} rows")


def main() -> None:
    parts: dict[str, Callable[[Program, Path, Path], None]] = {part.__name__: part for part in (epcc, others, forum)}
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the measurements")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keeps the platforms there, and goes on from them")
    parser.add_argument("--program", type=Path, default=BUILT_PROGRAM)
    options: argparse.Namespace = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work: Path = options.keep or Path(scratch)
        work.mkdir(exist_ok=True)
        for part in options.parts:
            parts[part](Program(options.program), options.folder, work)


if __name__ == "__main__":
    main()
