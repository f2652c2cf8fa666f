#!/usr/bin/env python3
"""Prints the rates of docs/diagnosis.md: how often `validate` errs on real tables, as they are and with faults planted.

Each table is judged alone: once with no flags, and once with those that are true of its machine.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import cpu_count
from pathlib import Path

from machines import BUILT_PROGRAM
from real_tables import RealTable, real_tables

KINDS: tuple[str, ...] = ("point-to-point", "NCCL", "collective")
MODES: tuple[str, ...] = ("no flags", "true flags")
SOUND: str = "healthy, as measured"
ALARMS: tuple[str, ...] = ("suspect", "faulty")


@dataclass(frozen=True)
class Trial:
    table: RealTable
    mode: str
    state: str
    text: str


def states_of(table: RealTable, factors: list[float]) -> Iterator[tuple[str, str]]:
    yield "faulty, by its owners" if table.is_faulty else SOUND, table.text
    rows: list[int] = table.rows()
    if table.is_faulty or not rows or not factors:
        return
    middle: int = len(rows) // 2
    places: dict[str, list[int]] = {"all sizes": rows}
    if len(rows) >= 3:
        places["the middle"] = rows[middle - 1 : middle + 2] if len(rows) >= 7 else [rows[middle]]
        places["the last size"] = rows[-1:]
    for factor in factors:
        for place, some in places.items():
            yield f"{factor:g}x slower in {place}", table.slowed(factor, some)
    # A CSV file has no end that could be missed.
    if len(rows) >= 3 and not table.text.startswith("benchmark,"):
        yield "cut short", table.cut_short()


def judge(program: Path, trial: Trial) -> tuple[str, str]:
    """The status and the headline."""
    flags: list[str] = (trial.table.true_flags or []) if trial.mode == "true flags" else []
    quickly: list[str] = ["--smpi-budget", "0s", "--approximate", "--jobs", "1"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "table.txt").write_text(trial.text)
        done: subprocess.CompletedProcess[str] = subprocess.run(
            [program, "validate", "table.txt", "--format", "json", *quickly, *flags],
            cwd=folder,
            capture_output=True,
            text=True,
        )
    if done.returncode != 0:
        return "refused", done.stderr.strip()
    verdict: dict[str, str] = json.loads(done.stdout)["verdict"]
    return verdict["status"], f"{verdict['headline']} ({verdict['judged_as']})"


def is_error(state: str, status: str) -> bool:
    return status != "healthy" if state == SOUND else status not in ALARMS


def print_rates(results: list[tuple[Trial, str]]) -> None:
    print("| Tables | Flags | " + " | ".join(KINDS) + " | all |\n|---|---|---|---|---|---|")
    for state in sorted(dict.fromkeys(trial.state for trial, _ in results), key=lambda state: state != SOUND):
        for mode in MODES:
            cells: list[str] = []
            for kinds in (*((kind,) for kind in KINDS), KINDS):
                counts: Counter[str] = Counter(
                    "alarm" if status in ALARMS else status
                    for trial, status in results
                    if (trial.state, trial.mode) == (state, mode) and trial.table.kind in kinds
                )
                refused: str = f", {counts['refused']} refused" if counts["refused"] else ""
                cells.append(f"{counts['healthy']} / {counts['unknown']} / {counts['alarm']}{refused}")
            print(f"| {state} | {mode} | " + " | ".join(cells) + " |")
    print("Each cell counts the verdicts: healthy / unknown / alarm.")


def main() -> None:
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measured", type=Path, help="the folder of measured machines")
    parser.add_argument("formats", type=Path, help="the folder of sample outputs")
    parser.add_argument("--program", type=Path, default=BUILT_PROGRAM)
    parser.add_argument("--factors", type=float, nargs="*", default=[2, 5, 30], help="of the planted faults")
    parser.add_argument("--modes", nargs="+", choices=MODES, default=MODES)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--most-ranks", type=int, default=sys.maxsize, help="leaves larger jobs out")
    parser.add_argument("--most-planted-ranks", type=int, default=sys.maxsize, help="in MPI collectives")
    parser.add_argument("--list", action="store_true", help="also print each wrong or unknown verdict")
    options: argparse.Namespace = parser.parse_args()
    trials: list[Trial] = [
        Trial(table, mode, state, text)
        for table in real_tables(options.measured, options.formats)
        for mode in options.modes
        if table.kind in options.kinds and table.ranks <= options.most_ranks
        if (mode == "no flags" or table.true_flags is not None)
        for is_large in [table.kind == "collective" and table.ranks > options.most_planted_ranks]
        for state, text in states_of(table, [] if is_large else options.factors)
    ]
    results: list[tuple[Trial, str]] = []
    with ThreadPoolExecutor(cpu_count()) as pool:
        verdicts: Iterator[tuple[str, str]] = pool.map(lambda trial: judge(options.program.resolve(), trial), trials)
        for trial, (status, headline) in zip(trials, verdicts, strict=True):
            results.append((trial, status))
            if options.list and is_error(trial.state, status):
                print(f"{trial.table.name}; {trial.mode}; {trial.state}; {status}: {headline}", flush=True)
            if sys.stderr.isatty():
                print(f"{len(results)} of {len(trials)}", end="\r", file=sys.stderr)
    print_rates(results)


if __name__ == "__main__":
    main()
