#!/usr/bin/env python3
"""Prints the routing figures of docs/accuracy.md, and what load-adaptive routing costs in simulation time."""

import csv
import resource
import statistics
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path

from accuracy import leonardo_hosts
from machines import BY_FOLDER, Printed, Program, chosen_parts
from typical import load_estimates

# Smaller messages say nothing about routes.
LEAST_MESSAGE: int = 8192
LEONARDO_ROUTINGS: tuple[str, ...] = ("min-hop", "load-adaptive")
# Each is a job and its fabric, and the static routing that is compared.
TIMED: dict[str, tuple[str, tuple[str, ...], str]] = {
    "pairwise all-to-all, 2048 nodes": ("alltoall --algorithm pairwise --ranks 2048 --ppn 1", (), "d-mod-k"),
    "the same, scattered": (
        "alltoall --algorithm pairwise --ranks 1024 --ppn 1",
        ("placement.policy=scattered",),
        "d-mod-k",
    ),
    "pairwise all-to-all, 2:1, full nodes": (
        "alltoall --algorithm pairwise --ranks 2048",
        ("fabric.oversubscription=2",),
        "d-mod-k",
    ),
    "linear all-to-all, 2:1": (
        "alltoall --algorithm linear --ranks 1024 --ppn 4",
        ("fabric.oversubscription=2",),
        "d-mod-k",
    ),
    "allreduce, 16,384 ranks, scattered": ("allreduce --ranks 16384", ("placement.policy=scattered",), "d-mod-k"),
    "pairwise all-to-all, dragonfly+": (
        "alltoall --algorithm pairwise --ranks 1024 --ppn 1",
        ("fabric.topology=dragonfly+", "fabric.nodes=1024"),
        "min-hop",
    ),
    "pairwise all-to-all, dragonfly": (
        "alltoall --algorithm pairwise --ranks 1024 --ppn 1",
        ("fabric.topology=dragonfly", "fabric.nodes=1024"),
        "min-hop",
    ),
}


def set_flags(*settings: str) -> list[str]:
    return [word for setting in settings for word in ("--set", setting)]


def bisection(program: Program, _folder: Path) -> None:
    for nodes, radix in ((512, 32), (1152, 24)):
        for routing in ("d-mod-k", "random", "load-adaptive", "adaptive"):
            flags: list[str] = set_flags(f"fabric.nodes={nodes}", f"fabric.radix={radix}", f"fabric.routing={routing}")
            figures: Printed = program("topology", *flags)
            print(f"{nodes} nodes in {figures['levels']} levels, {routing}: {figures['effective_bisection']:.0%}")


def leonardo(program: Program, folder: Path) -> None:
    """Uncalibrated, on the nodes that the jobs had. No estimate has seen this machine.

    The linear all-to-alls are left out: a million pairs of adapters at once take too long to simulate.
    """
    hosts: dict[str, str] = leonardo_hosts(folder / "leonardo")
    rows: list[dict[str, str]] = [
        row
        for row in csv.DictReader((folder / "leonardo/forced.csv").read_text().splitlines())
        if row["job"] in hosts
        and row["algorithm"] in ("ring", "pairwise", "bruck")
        and (row["algorithm"] == "ring" or row["collective"] == "alltoall")
        and int(row["bytes"]) >= LEAST_MESSAGE * (int(row["ranks"]) if "reduce" in row["collective"] else 1)
    ]

    def ratio(row: dict[str, str], routing: str) -> float:
        flags: str = (
            f"--library openmpi-4.1 --method osu --engine flow --force --jobs 1 "
            f"--collective {row['collective']} --algorithm {row['algorithm']} --sizes {row['bytes']} "
            f"--ranks {row['ranks']} --ppn {int(row['ranks']) // int(row['nodes'])} --hosts {hosts[row['job']]}"
        )
        machine: list[str] = BY_FOLDER["leonardo"].flags(load_estimates()["leonardo"])
        printed: Printed = program("run", *flags.split(), *machine, *set_flags(f"fabric.routing={routing}"))["rows"][0]
        return printed["t_max_us"] / float(row["t_max_us"])

    for routing in LEONARDO_ROUTINGS:
        ratios: dict[str, list[float]] = defaultdict(list)
        with ThreadPoolExecutor(cpu_count()) as pool:
            for row, value in zip(rows, pool.map(ratio, rows, [routing] * len(rows)), strict=True):
                ratios["ring" if row["algorithm"] == "ring" else f"alltoall {row['algorithm']}"].append(value)
        for name, values in ratios.items():
            print(
                f"{routing}, {name}, {len(values)} rows: simulated over measured is {statistics.median(values):.2f} "
                f"({min(values):.2f} to {max(values):.2f})",
                flush=True,
            )


def cost(program: Program, _folder: Path) -> None:
    def seconds(job: str, *settings: str) -> float:
        before: float = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        program("run", "--collective", *job.split(), "--sizes", "64KiB", "--engine", "flow", *set_flags(*settings))
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before

    for title, (job, settings, static) in TIMED.items():
        fixed: float = seconds(job, *settings, f"fabric.routing={static}")
        adaptive: float = seconds(job, *settings, "fabric.routing=load-adaptive")
        print(
            f"{title}: {adaptive:.2f} s against {fixed:.2f} s with {static}, {adaptive / fixed:.1f} times", flush=True
        )


def main() -> None:
    for part in chosen_parts(__doc__, bisection, leonardo, cost):
        part()


if __name__ == "__main__":
    main()
