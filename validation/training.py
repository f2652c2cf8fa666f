#!/usr/bin/python3
"""Fits the three values of a training step's computation, and prints the blind errors of docs/accuracy.md."""

import argparse
import statistics
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from machines import BUILT_PROGRAM, Printed, Program
from measured import lines_of
from scipy.optimize import least_squares
from scores import ninetieth

KEYS: tuple[str, ...] = (
    *("layers", "hidden", "heads", "sequence", "vocabulary", "global_batch", "micro_batch"),
    *("tensor", "pipeline", "data", "interleave", "recompute"),
)
# Each file's cluster. Megatron then had neither flash attention nor overlap of its gradients.
CLUSTERS: dict[str, tuple[str, ...]] = {"vtrain": ("--set", "fabric.adapters=4"), "published": ()}
# The inverses of the two efficiencies, and the overhead in ms. A step's time is nearly linear in these.
Values = tuple[float, ...]
START: Values = (1.2, 1.2, 0.2)
NUDGE: float = 0.05


@dataclass(frozen=True)
class Run:
    file: str
    # Its layers and width.
    model: tuple[str, str]
    gpus: int
    keys: str
    measured: float


def read_runs(folder: Path) -> list[Run]:
    return [
        Run(
            file,
            (line["layers"], line["hidden"]),
            int(line["gpus"]),
            ",".join(f"{key}={line[key]}" for key in KEYS)
            + f",sequence_parallel={'yes' if line['sequence_parallel'] == '1' else 'no'},overlap=none",
            1000 * float(line["step_ms"]),
        )
        for file in CLUSTERS
        for line in lines_of(folder / f"training/{file}.csv")
    ]


def keys_of(values: Values) -> str:
    matmul, memory, overhead = values
    return (
        f"matmul_efficiency={1 / matmul:.3f},memory_efficiency={1 / memory:.3f},layer_overhead={1000 * overhead:.0f}us"
    )


def predict(program: Program, runs: list[Run], values: Values | None) -> list[Printed]:
    """With those values, or else with the shipped ones."""

    def one(run: Run) -> Printed:
        keys: str = run.keys + ("," + keys_of(values) if values else "")
        return program("run", "--platform", "dgx-a100", *CLUSTERS[run.file], "--training", keys, "--jobs", 1)["rows"][0]

    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(one, runs))


def ratios(runs: list[Run], rows: list[Printed]) -> np.ndarray:
    return np.array([row["t_max_us"] / run.measured for run, row in zip(runs, rows, strict=True)])


def fit(at_start: np.ndarray, slopes: np.ndarray) -> Values:
    """A few runs were disturbed, so an error counts only linearly beyond 5%."""
    found: np.ndarray = least_squares(
        lambda values: np.log(at_start + slopes @ (values - START)), START, bounds=(0, 10), loss="soft_l1", f_scale=0.05
    ).x
    return tuple(found)


def report(title: str, runs: list[Run], rows: list[Printed]) -> None:
    errors: list[float] = list(abs(ratios(runs, rows) - 1))
    inside: float = statistics.mean(
        row["t_low_us"] <= run.measured <= row["t_high_us"] for run, row in zip(runs, rows, strict=True)
    )
    print(
        f"| {title} | {len(runs)} | {statistics.median(errors):.1%} / {ninetieth(errors):.1%} | "
        f"{statistics.mean(errors):.1%} | {inside:.0%} |"
    )


def report_rankings(runs: list[Run], rows: list[Printed]) -> None:
    """Only runs on one cluster can be compared."""
    print("\n| Layers, width | GPUs | Layouts | The first is behind the best measured by |\n|---|---|---|---|")
    for file, model, gpus in dict.fromkeys((run.file, run.model, run.gpus) for run in runs):
        rivals: list[tuple[float, float]] = [
            (row["t_max_us"], run.measured)
            for run, row in zip(runs, rows, strict=True)
            if (run.file, run.model, run.gpus) == (file, model, gpus)
        ]
        if len(rivals) > 1:
            loss: float = min(rivals)[1] / min(measured for _, measured in rivals) - 1
            print(f"| {', '.join(model)} | {gpus} | {len(rivals)} | {loss:.1%} |")


def main() -> None:
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the measurements")
    parser.add_argument("--program", type=Path, default=BUILT_PROGRAM)
    options: argparse.Namespace = parser.parse_args()
    program: Program = Program(options.program)
    runs: list[Run] = read_runs(options.folder)
    at_start: np.ndarray = ratios(runs, predict(program, runs, START))
    slopes: np.ndarray = np.column_stack(
        [(ratios(runs, predict(program, runs, tuple(START + NUDGE * axis))) - at_start) / NUDGE for axis in np.eye(3)]
    )
    print(f"Fitted on all runs: {keys_of(fit(at_start, slopes))}\n")
    blind: dict[Run, Printed] = {}
    for model in dict.fromkeys(run.model for run in runs):
        others: list[bool] = [run.model != model for run in runs]
        left_out: list[Run] = [run for run in runs if run.model == model]
        blind.update(zip(left_out, predict(program, left_out, fit(at_start[others], slopes[others])), strict=True))
    print("| | Runs | Error | Mean | In the range |\n|---|---|---|---|---|")
    for file in CLUSTERS:
        own: list[Run] = [run for run in runs if run.file == file]
        report(f"{file}, blind", own, [blind[run] for run in own])
    report("All, blind", runs, [blind[run] for run in runs])
    report("All, with the shipped values (fitted)", runs, predict(program, runs, None))
    report_rankings(runs, [blind[run] for run in runs])


if __name__ == "__main__":
    main()
