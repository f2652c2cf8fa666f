#!/usr/bin/env python3
"""Prints the hit and false-alarm rates of docs/diagnosis.md: `validate` on real files, as they are and with faults.

Each file is judged alone, on the shipped typical platform with the machine's datasheet facts.
"""

import argparse
import re
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import cpu_count
from pathlib import Path
from typing import Any

from machines import BUILT_PROGRAM, MACHINES, Machine, Printed, Program

# From a row's time and the table's shortest, the time with the fault.
Fault = Callable[[float, float], float]
PAIR_FAULTS: dict[str, Fault] = {
    "half its bandwidth": lambda time, latency: 2 * time - latency,
    "triple its latency": lambda time, latency: time + 2 * latency,
    "double its latency": lambda time, latency: time + latency,
}
COLLECTIVES: tuple[str, ...] = ("allgather", "allgatherv", "alltoall", "alltoallv", "allreduce", "bcast")
PING_PONGS: tuple[str, ...] = ("pingpong", "latency")
TIMES: tuple[str, ...] = ("t_min_us", "t_max_us", "t_avg_us")


@dataclass(frozen=True)
class Run:
    machine: Machine
    file: Path
    benchmark: str
    ranks: int
    ppn: int

    def judge(self, program: Program, file: Path, *more: object) -> dict[str, Any]:
        flags: list[object] = ["--ppn-of", f"{file}={self.ppn}", "--library", self.machine.library, *more]
        if self.file.name.startswith("osu") and self.benchmark != "bandwidth":
            flags += ["--ranks", self.ranks]
        return program(
            "validate", file, *flags, *self.machine.flags(None), "--engine", "flow", "--approximate", "-j", 1
        )

    def with_fault(self, program: Program, fault: Fault, folder: Path) -> Path:
        """The file's rows, with other times, in the CSV of `collsim read`."""
        rows: list[Printed] = [row for row in program("read", self.file)["rows"] if row["t_avg_us"]]
        latency: float = min(row["t_avg_us"] for row in rows)
        lines: list[str] = ["benchmark,ranks,bytes,method," + ",".join(TIMES)]
        for row in rows:
            times: list[object] = [fault(row[time], latency) if row[time] else "" for time in TIMES]
            lines.append(
                ",".join(map(str, [row["benchmark"], row["ranks"] or self.ranks, row["bytes"], row["method"], *times]))
            )
        changed: Path = Path(tempfile.mkdtemp(dir=folder)) / "faulty.csv"
        changed.write_text("\n".join(lines) + "\n")
        return changed


def runs_in(folder: Path, most_ranks: int) -> list[Run]:
    runs: list[Run] = []
    for machine in MACHINES:
        for file in sorted((folder / machine.folder).iterdir()):
            if found := re.fullmatch(r"(?:imb|osu)_([a-z]+)_(\d+)n_(\d+)(p|ppn)\.txt", file.name):
                nodes, count = int(found[2]), int(found[3])
                ranks: int = count * nodes if found[4] == "ppn" else count
                if ranks <= most_ranks:
                    runs.append(Run(machine, file, found[1], ranks, ranks // nodes))
    return runs


def outcome(result: dict[str, Any]) -> str:
    status: str = result["verdict"]["status"]
    return status if status == "healthy" else f"{status} ({result['findings'][0]['kind']})"


def main() -> None:
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the measurements")
    parser.add_argument("--most-ranks", type=int, default=4096, help="leaves larger runs out")
    parser.add_argument("--most-planted-ranks", type=int, default=300, help="plants no faults into larger runs")
    parser.add_argument("--program", type=Path, default=BUILT_PROGRAM)
    options: argparse.Namespace = parser.parse_args()
    program: Program = Program(options.program)
    runs: list[Run] = runs_in(options.folder, options.most_ranks)
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(cpu_count()) as pool:

        def count(title: str, some: list[Run], fault: Fault, against_baseline: bool = False) -> None:
            def judge(run: Run) -> str:
                more: list[object] = ["--baseline", run.file] if against_baseline else []
                return outcome(run.judge(program, run.with_fault(program, fault, Path(scratch)), *more))

            print(f"{title}, {len(some)} files: {dict(Counter(pool.map(judge, some)))}", flush=True)

        ping_pongs: list[Run] = [run for run in runs if run.benchmark in PING_PONGS and run.ranks != 8]
        for name, fault in PAIR_FAULTS.items():
            count(f"PingPong between nodes at {name}", [run for run in ping_pongs if run.ppn == 1], fault)
            count(f"PingPong inside a node at {name}", [run for run in ping_pongs if run.ppn > 1], fault)
        collectives: list[Run] = [
            run for run in runs if run.benchmark in COLLECTIVES and run.ranks <= options.most_planted_ranks
        ]
        count("Collectives 3 times slower", collectives, lambda time, _: 3 * time)
        count("Collectives 30% slower than their baseline", collectives, lambda time, _: 1.3 * time, True)

        tables: int = 0
        alarms: Counter[str] = Counter()
        for run, result in zip(runs, pool.map(lambda run: run.judge(program, run.file), runs), strict=True):
            tables += len(result["summary"]["tables"])
            alarms.update(finding["severity"] for finding in result["findings"] if finding["severity"] != "note")
            if result["verdict"]["status"] != "healthy":
                print(
                    f"  {run.machine.folder}/{run.file.name}: {outcome(result)}: {result['verdict']['headline']}",
                    flush=True,
                )
        print(f"As they are, {tables} tables: {alarms['warning']} warnings and {alarms['fault']} faults")


if __name__ == "__main__":
    main()
