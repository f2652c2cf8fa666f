#!/usr/bin/env python3
"""Calibrates on a machine's small runs, predicts its larger ones, and prints the blind errors of docs/accuracy.md.

Each calibration starts from the typical platform that was estimated without its site.
"""

import argparse
import math
import re
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from machines import BUILT_PROGRAM, BY_FOLDER, LARGE_JOB, MACHINES, Machine, Printed, Program, Row, Table
from measured import measured_rows
from scores import FORUM_FILE, FORUM_FLAGS, Score, ninetieth, print_scores, share_in_range
from typical import load_estimates

# The most nodes that a calibration sees, and the nodes that it predicts.
# Pleiades was measured on 3, 6, 12... nodes, which stand in for the next powers of two.
SCALES: tuple[tuple[int, int], ...] = ((2, 8), (4, 16), (8, 32), (32, 512))
# Who calibrates has the machine's manual: 9 nodes on a switch chip, and 3 cables to a neighbour (as on Salomon).
CIRRUS_PORTS: str = "fabric.oversubscription=9:15"
FAR_OFF: float = 4
LONG_TABLE: int = 18


@dataclass(frozen=True)
class Point:
    row: Row
    measured_nodes: int
    score: Score
    # The largest run's time, scaled by P - 1 or by log P, over the measured time.
    scaled: float


def as_benchmark_output(table: Table, rows: list[Row]) -> str:
    """For a machine whose measurements are tables of their own."""
    lines: list[str] = [f"{row.size} {row.measured}" for row in sorted(rows, key=lambda row: row.size)]
    if table.time == "t_avg_us":
        return "\n".join(
            [f"# OSU MPI {table.benchmark.title()} Latency Test v5.6", "# Size Avg Latency(us)", *lines, ""]
        )
    head: list[str] = [f"# Benchmarking {table.benchmark.title()}", f"# #processes = {table.ranks}"]
    lines = [f"{size} 100 {time} {time} {time}" for size, time in map(str.split, lines)]
    return "\n".join([*head, "#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]", *lines, ""])


def files_with_flags(folder: Path, rows: list[Row], work: Path) -> list[object]:
    """The files of those rows' machine up to their nodes, and what `calibrate` must be told about each."""
    machine: Machine = rows[0].table.machine
    layouts: dict[Path, tuple[int, int]] = {}
    for file in sorted(folder.glob(f"{machine.folder}/[io][ms][bu]_*.txt")):
        nodes, count, unit = re.search(r"_(\d+)n_(\d+)(p|ppn)\.", file.name).groups()
        if int(nodes) <= max(row.table.nodes for row in rows):
            layouts[file] = (int(nodes), int(count) if unit == "ppn" else int(count) // int(nodes))
    unwritten: list[Table] = (
        [] if layouts else [row.table for row in rows if row.size and row.table.benchmark != "pingpong"]
    )
    for table in dict.fromkeys(unwritten):
        file = work / f"{machine.site}_{table.benchmark}_{table.nodes}n_{table.ranks}p.txt"
        file.write_text(as_benchmark_output(table, [row for row in rows if row.table == table]))
        layouts[file] = (table.nodes, table.ppn)
    words: list[object] = list(layouts)
    for file, (nodes, ppn) in layouts.items():
        words += ["--ppn-of", f"{file}={ppn}"] if "pingpong" not in file.name else []
        words += ["--ranks-of", f"{file}={nodes * ppn}"] if "# OSU" in file.read_text() else []
    return words


def calibrated(program: Program, folder: Path, rows: list[Row], work: Path) -> Path:
    machine: Machine = rows[0].table.machine
    platform: Path = work / f"{machine.folder.replace('/', '-')}-{max(row.table.nodes for row in rows)}.yaml"
    if not platform.exists():
        flags: list[str] = machine.flags(load_estimates()[machine.site])
        if machine == BY_FOLDER["cirrus"]:
            flags += ["--set", CIRRUS_PORTS]
        # Unless a library's choices are published, they are inferred from the runs.
        if machine.library.startswith("openmpi") and machine.is_version_known:
            flags += ["--library", machine.library]
        program("calibrate", *files_with_flags(folder, rows, work), "--ppn", machine.ppn, *flags, "-o", platform)
    return platform


def scaled_plainly(row: Row, seen: list[Row]) -> float | None:
    """From the largest run of that benchmark. Between its sizes, time is a power of the size."""
    table: Table = row.table
    alike: list[Row] = [one for one in seen if (one.table.benchmark, one.table.ppn) == (table.benchmark, table.ppn)]
    if not alike or not row.size:
        return None
    ranks: int = max(one.table.ranks for one in alike)
    sizes, times = np.log(sorted((one.size, one.measured) for one in alike if one.table.ranks == ranks)).T
    if not sizes[0] <= math.log(row.size) <= sizes[-1]:
        return None
    is_tree: bool = table.benchmark in ("allreduce", "bcast")
    growth: float = math.log(table.ranks) / math.log(ranks) if is_tree else (table.ranks - 1) / (ranks - 1)
    return growth * math.exp(np.interp(math.log(row.size), sizes, times)) / row.measured


def blind_points(
    program: Program, folder: Path, work: Path, nodes: int, wanted: Callable[[Table], bool]
) -> list[Point]:
    """Of every machine that has such tables, and the same benchmarks on that many nodes."""
    # CRAB's loops are no library's.
    all_rows: list[Row] = [row for row in measured_rows(program, folder) if row.table.flags[:1] != ("--algorithm",)]
    points: list[Point] = []
    for machine in MACHINES:
        rows: list[Row] = [row for row in all_rows if row.table.machine == machine]
        seen: list[Row] = [row for row in rows if row.table.nodes <= nodes]
        scaled: dict[Row, float | None] = {
            row: scaled_plainly(row, seen) for row in rows if row.is_scored and wanted(row.table)
        }
        sizes: list[int] = sorted({row.size for row in scaled})
        # A long table is sampled at every other size.
        wanted_sizes: set[int] = {size for size in sizes if len(sizes) < LONG_TABLE or size.bit_length() % 2}
        targets: list[Row] = [row for row, ratio in scaled.items() if ratio and row.size in wanted_sizes]
        if targets and any(row.is_scored and row.table.nodes > nodes // 2 for row in seen):
            found: dict[Row, Printed] = program.predict(targets, calibrated(program, folder, seen, work), 0)
            points += [Point(row, nodes, Score.of(row, printed), scaled[row]) for row, printed in found.items()]
    return points


def errors(ratios: list[float]) -> str:
    sizes: list[float] = [abs(ratio - 1) for ratio in ratios]
    return f"{statistics.median(sizes):.1%} / {ninetieth(sizes):.0%}"


def scales(program: Program, folder: Path, work: Path) -> None:
    groups: dict[str, list[Point]] = defaultdict(list)
    for few, many in SCALES:
        points: list[Point] = blind_points(
            program, folder, work, few, lambda table, many=many: many // 2 < table.nodes <= many
        )
        groups["all"] += points
        groups[f"{few} to {many} nodes"] = points
    for title_of in (
        lambda row: row.table.machine.folder,
        lambda row: row.table.benchmark,
        lambda row: "up to 64 B" if row.size <= 64 else "above 64 B",
    ):
        for point in groups["all"]:
            groups[title_of(point.row)].append(point)
    print("| | Rows | Error | In the range | Plain scaling |\n" + "|---" * 5 + "|")
    for title, some in groups.items():
        print(
            f"| {title} | {len(some)} | {errors([point.score.ratio for point in some])} "
            f"| {share_in_range([point.score for point in some]):.0%} | {errors([point.scaled for point in some])} |"
        )
    for point in groups["all"]:
        if point.score.factor >= FAR_OFF > max(point.scaled, 1 / point.scaled):
            table: Table = point.row.table
            print(
                f"off by {point.score.ratio:.2f}, and plain scaling by {point.scaled:.2f}: {table.machine.folder} "
                f"{table.benchmark} of {point.row.size} B on {table.nodes} nodes"
            )


def two_nodes(program: Program, folder: Path, work: Path) -> None:
    points: list[Point] = blind_points(program, folder, work, 2, lambda table: table.ranks >= LARGE_JOB)
    groups: dict[str, list[Score]] = defaultdict(list)
    for point in points:
        for title in (f"{LARGE_JOB} ranks or more, from two nodes", point.row.table.machine.folder):
            groups[title].append(point.score)
    print_scores(groups)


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
    parts: dict[str, Callable[[Program, Path, Path], None]] = {
        part.__name__: part for part in (scales, two_nodes, forum)
    }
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
