#!/usr/bin/env python3
"""Prints the errors on GPU clusters of docs/accuracy.md: uncalibrated, and blind after a calibration on 8 nodes."""

import argparse
import statistics
import tempfile
from pathlib import Path

from machines import BUILT_PROGRAM, Printed, Program
from scores import ninetieth

# Four V100 that are wired to each other, and two EDR adapters that they reach through the processors.
ABCI: list[str] = [
    *("--platform", "dgx-v100", "--library", "nccl-2.8"),
    *("--set", "node.gpus=4", "--set", "fabric.adapters=2", "--set", "gpu.nvlink=direct", "--set", "gpu.gpudirect=no"),
]
ABCI_GPUS: int = 4


def errors_of(rows: list[Printed]) -> list[float]:
    return [abs(row["error"]) for row in rows if row["error"] is not None]


def report(title: str, rows: list[Printed]) -> None:
    timed: list[Printed] = [row for row in rows if row["error"] is not None]
    errors: list[float] = errors_of(timed)
    inside: int = sum(row["low_us"] <= row["measured_us"] <= row["high_us"] for row in timed)
    print(
        f"| {title} | {len(timed)} | {statistics.median(errors):.1%} / {ninetieth(errors):.0%} "
        f"| {inside / len(timed):.0%} |",
        flush=True,
    )


def uncalibrated(program: Program, folder: Path) -> None:
    abci: list[Printed] = program("validate", *sorted(folder.glob("abci/nccl_*")), *ABCI)["rows"]
    for benchmark in ("Allreduce", "Bcast"):
        rows: list[Printed] = [row for row in abci if row["benchmark"] == benchmark]
        report(f"ABCI {benchmark}, 2 to 32 nodes", [row for row in rows if row["ranks"] > ABCI_GPUS])
    report("ABCI, 1 node", [row for row in abci if row["ranks"] == ABCI_GPUS])
    h100: list[Printed] = program("validate", *sorted(folder.glob("h100/nccl_five_*")), "--platform", "dgx-h100")[
        "rows"
    ]
    for benchmark in dict.fromkeys(row["benchmark"] for row in h100):
        report(f"H100 {benchmark}", [row for row in h100 if row["benchmark"] == benchmark])
    report("H100, 1 node", [row for row in h100 if row["ranks"] == row["ppn"]])
    report("H100, 10 nodes", [row for row in h100 if row["ranks"] > row["ppn"]])
    report("H100, all", h100)
    report("Both", abci + h100)


def blind(program: Program, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        platform: Path = Path(scratch) / "abci.yaml"
        program("calibrate", *sorted(folder.glob("abci/nccl_*_[1248]n_*")), *ABCI, "-o", platform)
        rows: list[Printed] = program("validate", *sorted(folder.glob("abci/nccl_*_32n_*")), "--platform", platform)[
            "rows"
        ]
    for benchmark in ("Allreduce", "Bcast"):
        report(f"ABCI {benchmark}, 32 nodes, blind", [row for row in rows if row["benchmark"] == benchmark])


def main() -> None:
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the measurements")
    parser.add_argument("--program", type=Path, default=BUILT_PROGRAM)
    options: argparse.Namespace = parser.parse_args()
    print("| | Rows | Error | In the range |\n|---|---|---|---|")
    uncalibrated(Program(options.program), options.folder)
    blind(Program(options.program), options.folder)


if __name__ == "__main__":
    main()
