#!/usr/bin/env python3
"""Calibrates on a few nodes, predicts many, and prints the errors of docs/accuracy.md.

FOLDER holds a folder of benchmark files for each machine, named like imb_allgather_8n_288p.txt.
"""

import argparse
import csv
import itertools
import json
import math
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Machine:
    """Only what is documented about it."""

    name: str
    ppn: int
    start: str
    settings: tuple[str, ...]
    predicted: tuple[str, ...]
    library: str = ""


EXCHANGES = ("allgather", "allgatherv", "alltoall")
EPCC = [
    # An SGI ICE XA: its switch chips have 9 nodes each, and 3 cables to a neighbour (IT4Innovations' manual of
    # Salomon).
    Machine(
        "cirrus",
        36,
        "fdr-fat-tree",
        ("fabric.topology=hypercube", "fabric.nodes=280", "fabric.oversubscription=9:15"),
        EXCHANGES,
    ),
    Machine("athena", 28, "edr-fat-tree", ("fabric.oversubscription=27:9",), EXCHANGES),
    Machine("fulhame", 32, "edr-fat-tree", (), EXCHANGES, "openmpi-1.6"),
]
OTHERS = [
    Machine("archer2", 128, "edr-fat-tree", (), ("allreduce",)),
    # A rack's 34 nodes have 68 adapters.
    Machine(
        "abci",
        4,
        "edr-fat-tree",
        ("fabric.adapters=2", "fabric.radix=92", "fabric.oversubscription=68:24"),
        ("allreduce", "bcast"),
        "openmpi-1.6",
    ),
]


@dataclass(frozen=True)
class Point:
    machine: str
    collective: str
    size: int
    measured: float
    predicted: float
    uncorrected: float
    without_trend: float
    low: float
    high: float
    hockney: float
    envelope: float | None


class Trial:
    def __init__(self, options: argparse.Namespace, work: Path) -> None:
        self.options = options
        self.work = work

    def collsim(self, *words: object) -> dict:
        done = subprocess.run(
            [self.options.program, *map(str, words), "--format", "json"], capture_output=True, text=True
        )
        if done.returncode != 0:
            raise SystemExit(done.stderr)
        return json.loads(done.stdout)

    def kept(self, name: str, *words: object) -> dict:
        """Runs collsim, unless --keep has the result already."""
        file = self.work / f"{name}.json"
        if not file.exists():
            start = time.perf_counter()
            file.write_text(json.dumps({**self.collsim(*words), "seconds": time.perf_counter() - start}))
        return json.loads(file.read_text())

    def files(self, machine: Machine, wanted: Callable[[str, int], bool]) -> list[Path]:
        def describe(file: Path) -> tuple[str, int]:
            found = re.match(r"[a-z]+_([a-z]+)_(\d+)n", file.name)
            return found[1], int(found[2])

        return [file for file in sorted((self.options.folder / machine.name).iterdir()) if wanted(*describe(file))]

    def predict(self, machine: Machine, with_16: bool = False) -> list[Point]:
        name = f"{machine.name}-as-shipped{'-16' if with_16 else ''}"
        small = self.files(
            machine, lambda benchmark, nodes: nodes <= 8 or (with_16 and (benchmark, nodes) == ("alltoall", 16))
        )
        flags = [word for setting in machine.settings for word in ("--set", setting)]
        flags += [word for file in small if "_1ppn" in file.name for word in ("--ppn-of", f"{file}=1")]
        flags += [
            word
            for file in small
            if file.name.startswith("osu") and ranks_of(file)
            for word in ("--ranks-of", f"{file}={ranks_of(file)}")
        ]
        flags += ["--library", machine.library] if machine.library else []
        platform = self.work / f"{name}.yaml"
        fit = self.kept(
            name + "-fit",
            "calibrate",
            *small,
            "--platform",
            machine.start,
            "--ppn",
            machine.ppn,
            *flags,
            "-o",
            platform,
        )
        print(f"{name}: calibrated in {fit['seconds']:.0f} s", flush=True)
        large = self.files(machine, lambda benchmark, nodes: nodes == 32 and benchmark in machine.predicted)
        rows = self.kept(
            name + "-blind", "validate", *large, "--platform", platform, "--ranks", 32 * machine.ppn, "--engine", "flow"
        )["rows"]
        at_8 = {
            (row["benchmark"].lower(), row["bytes"]): row["t_max_us"] or row["t_avg_us"]
            for row in self.collsim("read", *self.files(machine, lambda _, nodes: nodes == 8))["rows"]
        }
        few, many = 8 * machine.ppn, 32 * machine.ppn
        growth = (many - 1) / (few - 1) if machine in EPCC else math.log(many) / math.log(few)
        points = []
        for row in rows:
            if row["bytes"] > 0 and row["measured_us"]:
                smaller = at_8.get((row["benchmark"].lower(), row["bytes"]))
                points.append(
                    Point(
                        machine.name,
                        row["benchmark"],
                        row["bytes"],
                        row["measured_us"],
                        row["simulated_us"],
                        row["simulated_us"] / row["correction"],
                        row["simulated_us"] / row["correction_trend"],
                        row["low_us"],
                        row["high_us"],
                        row["hockney_us"],
                        smaller and smaller * growth,
                    )
                )
        return points

    def epcc(self) -> None:
        report([point for machine in EPCC for point in self.predict(machine)], "Scaled by P - 1")

    def sixteen(self) -> None:
        report([point for machine in EPCC for point in self.predict(machine, with_16=True)], "Scaled by P - 1")

    def others(self) -> None:
        report([point for machine in OTHERS for point in self.predict(machine)], "Scaled by log P")

    def variants(self) -> None:
        """The error with fewer corrections, and when each machine gets the variant that is best on the other two."""
        points = [point for machine in EPCC for point in self.predict(machine)]
        results = {
            variant: [(point.machine, getattr(point, field) / point.measured) for point in points]
            for variant, field in (
                ("as shipped", "predicted"),
                ("no trend", "without_trend"),
                ("uncorrected", "uncorrected"),
            )
        }

        def errors(variant: str, machines: set[str]) -> list[float]:
            return [abs(ratio - 1) for machine, ratio in results[variant] if machine in machines]

        names = {machine.name for machine in EPCC}
        print("\n| Variant | Median | 90th percentile |\n|---|---|---|")
        for variant in results:
            print(f"| {variant} | {spread(errors(variant, names)).replace(' / ', ' | ')} |")
        left_out = []
        for machine in EPCC:
            medians = {variant: statistics.median(errors(variant, names - {machine.name})) for variant in results}
            best = min(medians, key=medians.get)
            left_out += errors(best, {machine.name})
            print(f"Without {machine.name}, the best is: {best}")
        print(f"With each machine left out of the choice: {spread(left_out)}")

    def forum(self) -> None:
        """Calibrates on every other size, and predicts the rest; then the other way round."""
        source = ROOT / "validation/forum-fdr/imb-3.2.4.txt"

        def is_held_out(size: int, parity: int) -> bool:
            return size > 0 and size.bit_length() % 2 == parity

        for parity in (0, 1):
            half = self.work / f"forum-{parity}.txt"
            half.write_text(
                "".join(
                    line
                    for line in source.read_text().splitlines(True)
                    if not (re.match(r"\s*\d+\s", line) and is_held_out(int(line.split()[0]), parity))
                )
            )
            platform = half.with_suffix(".yaml")
            self.kept(
                f"forum-{parity}-fit",
                "calibrate",
                half,
                "--method",
                "imb3",
                "--library",
                "openmpi-1.6",
                "--ppn",
                16,
                "-o",
                platform,
            )
            rows = self.kept(f"forum-{parity}-blind", "validate", source, "--platform", platform, "--engine", "flow")[
                "rows"
            ]
            errors = [
                abs(row["error"]) for row in rows if row["error"] is not None and is_held_out(row["bytes"], parity)
            ]
            print(f"forum, without {2 - parity}, {8 - 4 * parity}, ... bytes: {spread(errors)} on {len(errors)} rows")

    def leonardo(self) -> None:
        """Uncalibrated: is the algorithm that is predicted fastest within 10% of the fastest that was measured?"""
        names = {
            "ring_ompi": "ring",
            "recursive_doubling_ompi": "recursive-doubling",
            "rabenseifner_ompi": "rabenseifner",
            "neighbor_ompi": "neighbor-exchange",
        }
        hits: dict[str, list[tuple[bool, bool]]] = {}
        # For each pair of algorithms: the predicted and the measured gain of the one that is predicted faster.
        gains: list[tuple[float, float]] = []
        for file in sorted((self.options.folder / "leonardo").glob("*.csv")):
            times: dict[tuple[str, int, int], dict[str, float]] = {}
            for row in csv.DictReader(file.open()):
                key = row["collective_type"].lower(), int(row["nnodes"]), int(row["buffer_size"])
                times.setdefault(key, {})[names.get(row["algo_name"], row["algo_name"])] = float(row["median"])
            for (collective, nodes, size), measured in sorted(times.items()):
                known = {name: time for name, time in measured.items() if name in names.values()}
                if len(known) < 2:
                    continue
                # PICO gives an allgather's whole buffer.
                block = size // nodes if collective == "allgather" else size
                rows = self.kept(
                    f"leonardo-{collective}-{nodes}-{size}",
                    "run",
                    "--platform",
                    "hdr-fat-tree",
                    "--ppn",
                    1,
                    "--ranks",
                    nodes,
                    "--collective",
                    collective,
                    "--sizes",
                    block,
                    "--algorithm",
                    ",".join(known),
                    "--engine",
                    "flow",
                )["rows"]
                choice = min(rows, key=lambda row: row["t_max_us"])["requested"]
                by_hockney = min(rows, key=lambda row: row["hockney_us"])["requested"]
                hits.setdefault(collective, []).append(
                    tuple(known[name] <= 1.1 * min(known.values()) for name in (choice, by_hockney))
                )
                for fast, slow in itertools.combinations(sorted(rows, key=lambda row: row["t_max_us"]), 2):
                    gains.append(
                        (slow["t_max_us"] / fast["t_max_us"], known[slow["requested"]] / known[fast["requested"]])
                    )
        for collective, found in hits.items():
            print(
                f"leonardo {collective}: {sum(ours for ours, _ in found)} of {len(found)}; "
                f"Hockney {sum(theirs for _, theirs in found)}"
            )
        factor = statistics.median(max(ours / real, real / ours) for ours, real in gains)
        print(f"leonardo gains: {len(gains)} pairs, off by a factor of {factor:.2f} at the median")
        for low, high in itertools.pairwise([1, 1.1, 1.25, 1.5, 2, math.inf]):
            real = [real for ours, real in gains if low <= ours < high]
            print(f"  predicted from {low} to {high}: a gain in {sum(gain > 1 for gain in real)} of {len(real)}")


def ranks_of(file: Path) -> int | None:
    found = re.search(r"_(\d+)p\.", file.name)
    return found and int(found[1])


def spread(errors: list[float]) -> str:
    return f"{statistics.median(errors):.1%} / {statistics.quantiles(errors, n=10, method='inclusive')[-1]:.0%}"


def report(points: list[Point], rival: str) -> None:
    print(f"\n| | Rows | collsim | As a ratio | Worst | In the range | {rival} | Hockney |\n" + "|---" * 8 + "|")
    groups = {f"{point.machine} {point.collective}": None for point in points}
    collectives = {point.collective: None for point in points} if len(groups) > 3 else {}
    for title in [*groups, *collectives, "all"]:
        some = [point for point in points if title in (f"{point.machine} {point.collective}", point.collective, "all")]
        ratios = [max(point.predicted / point.measured, point.measured / point.predicted) for point in some]
        worst = some[ratios.index(max(ratios))]
        print(
            f"| {title} | {len(some)} | {spread([abs(point.predicted / point.measured - 1) for point in some])} "
            f"| {statistics.median(ratios):.2f} / {statistics.quantiles(ratios, n=10, method='inclusive')[-1]:.2f} "
            f"| {max(ratios):.1f}x too {'slow' if worst.predicted > worst.measured else 'fast'} at {worst.size} B "
            f"| {sum(point.low <= point.measured <= point.high for point in some) / len(some):.0%} "
            f"| {spread([abs(point.envelope / point.measured - 1) for point in some if point.envelope])} "
            f"| {spread([abs(point.hockney / point.measured - 1) for point in some])} |"
        )
    print(flush=True)


def main() -> None:
    parts = ["epcc", "sixteen", "others", "forum", "leonardo", "variants"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="keeps platforms and results there, and goes on from them"
    )
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/collsim")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = options.keep or Path(scratch)
        work.mkdir(exist_ok=True)
        for part in options.parts:
            getattr(Trial(options, work), part)()


if __name__ == "__main__":
    main()
