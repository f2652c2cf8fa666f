#!/usr/bin/env python3
"""Prints the uncalibrated errors of docs/accuracy.md. Each machine is predicted with the estimate that left it out."""

import csv
import itertools
import math
import random
import statistics
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from machines import MACHINES, Machine, Printed, Program, Row, chosen_parts, measured_rows
from scores import Score, factors, forum_errors, share_in_range
from typical import Estimate, load_estimates

EPCC: tuple[str, ...] = ("cirrus", "athena", "fulhame")
RING_BYTES: int = 2_000_000
# HPC Challenge gives the geometric mean of 30 random rings. With many ranks per node, they hardly differ.
RING_SHUFFLES: int = 30
# Leonardo's Booster: 20 groups of 18 leaves, each with 10 nodes of four HDR100 adapters and 18 uplinks.
LEONARDO: tuple[str, ...] = (
    "fabric.topology=dragonfly+",
    "fabric.link=HDR100",
    "fabric.adapters=4",
    "fabric.oversubscription=[20:18, 18:18]",
    "fabric.group_size=18",
    "fabric.nodes=3600",
    "node.cores=32",
    "node.sockets=1",
    "node.stream_bandwidth=164GB/s",
    "node.memory=512GiB",
)
NODES_PER_LEAF: int = 10
NODES_PER_GROUP: int = 180


def print_scores(title: str, scores: list[Score]) -> None:
    print(
        f"| {title} | {len(scores)} | {factors(scores)} | {statistics.median(score.ratio for score in scores):.2f} "
        f"| {share_in_range(scores):.0%} | {statistics.median(score.width for score in scores):.1f} |"
    )


def machines(program: Program, folder: Path) -> None:
    estimates: dict[str, Estimate] = load_estimates()
    rows: list[Row] = [row for row in measured_rows(program, folder) if row.is_scored]
    scores: dict[Row, Score] = {}
    for site in dict.fromkeys(row.site for row in rows):
        for row, printed in program.predict([row for row in rows if row.site == site], estimates[site]).items():
            scores[row] = Score.of(row, printed)

    def print_rows(title: str, wanted: Callable[[Row], bool]) -> None:
        if some := [score for row, score in scores.items() if wanted(row)]:
            print_scores(title, some)

    def is_headline(row: Row) -> bool:
        return row.table.machine.folder in EPCC and row.table.nodes in (2, 8, 32) and row.table.benchmark != "alltoallv"

    print("| | Rows | Factor | Median ratio | In the range | Its width |\n" + "|---" * 6 + "|")
    print_rows("cirrus, athena and fulhame on 2, 8 and 32 nodes", is_headline)
    for name, benchmark in itertools.product(EPCC, ("allgather", "allgatherv", "alltoall")):
        print_rows(
            f"- {name} {benchmark}",
            lambda row, key=(name, benchmark): is_headline(row) and (row.site, row.table.benchmark) == key,
        )
    print_rows("abci and pleiades", lambda row: row.site in ("abci", "pleiades"))
    for name, benchmark in itertools.product(("abci", "pleiades"), ("allreduce", "bcast")):
        print_rows(f"- {name} {benchmark}", lambda row, key=(name, benchmark): (row.site, row.table.benchmark) == key)
    print_rows("all machines and node counts", lambda _row: True)
    for machine in MACHINES:
        print_rows(f"- {machine.folder}, `{machine.library}`", lambda row, one=machine: row.table.machine == one)


def forum(program: Program, _folder: Path) -> None:
    for benchmark, error in forum_errors(program).items():
        print(f"forum {benchmark}: {error:.1%} at the median")


def ring_ratios(
    program: Program, folder: Path, estimate: Estimate | None, most_ppn: float = math.inf
) -> dict[tuple[int, int], float]:
    """Simulated over measured bandwidth of Cirrus's random ring, by ranks per node and nodes."""
    cirrus: Machine = MACHINES[0]
    measured: dict[tuple[int, int], list[float]] = defaultdict(list)
    for row in csv.DictReader((folder / "hpcc-rings.csv").read_text().splitlines()):
        if row["machine"] == cirrus.folder and int(row["nodes"]) >= 16 and int(row["ppn"]) <= most_ppn:
            measured[int(row["ppn"]), int(row["nodes"])].append(float(row["random_gbs"]))

    def bandwidth(ppn: int, nodes: int, seed: int) -> float:
        hosts: list[str] = [f"n{node}" for node in range(nodes)] * ppn
        random.Random(seed).shuffle(hosts)
        flags: str = f"--collective exchange --method imb --ranks {len(hosts)} --sizes {RING_BYTES} --engine flow"
        flags += f" --ppn {ppn} --library unknown --hosts {','.join(hosts)}"
        return 2 * RING_BYTES / program("run", *flags.split(), *cirrus.flags(estimate))["rows"][0]["t_max_us"] / 1000

    return {
        layout: statistics.geometric_mean(
            bandwidth(*layout, seed) for seed in range(RING_SHUFFLES if layout[0] == 1 else 2)
        )
        / statistics.mean(rates)
        for layout, rates in sorted(measured.items())
    }


def rings(program: Program, folder: Path) -> None:
    for (ppn, nodes), ratio in ring_ratios(program, folder, load_estimates()["cirrus"]).items():
        print(f"random ring, {nodes} nodes at {ppn} ranks per node: {ratio - 1:+.0%} bandwidth")


def leonardo_hosts(folder: Path) -> dict[str, str]:
    """Each job's host list, with names whose numbers are the nodes' places in the generated fabric."""
    rows: list[dict[str, str]] = list(csv.DictReader((folder / "hosts.csv").read_text().splitlines()))
    leaves: dict[str, list[str]] = defaultdict(list)
    on_leaf: dict[tuple[str, str, str], int] = defaultdict(int)
    hosts: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        if row["leaf"] not in leaves[row["group"]]:
            leaves[row["group"]].append(row["leaf"])
        first: int = (int(row["group"]) - 1) * NODES_PER_GROUP + leaves[row["group"]].index(
            row["leaf"]
        ) * NODES_PER_LEAF
        hosts[row["job"]].append(f"n{first + on_leaf[row['job'], row['group'], row['leaf']]}")
        on_leaf[row["job"], row["group"], row["leaf"]] += 1
    return {job: ",".join(names) for job, names in hosts.items()}


def leonardo(program: Program, folder: Path) -> None:
    """What one loses by taking the algorithm that is predicted fastest. No estimate has seen this machine."""
    hosts: dict[str, str] = leonardo_hosts(folder / "leonardo")
    points: dict[tuple[str, str, int, int, int], dict[str, float]] = defaultdict(dict)
    for row in csv.DictReader((folder / "leonardo/forced.csv").read_text().splitlines()):
        key = row["job"], row["collective"], int(row["nodes"]), int(row["ranks"]), int(row["bytes"])
        points[key][row["algorithm"]] = float(row["t_max_us"])
    losses: dict[str, list[tuple[float, float]]] = defaultdict(list)
    # For each pair of algorithms: the predicted and the measured gain of the one that is predicted faster.
    gains: list[tuple[float, float]] = []
    for (job, collective, nodes, ranks, size), measured in points.items():
        named: list[str] = [name for name in measured if name != "auto"]
        # Its linear algorithms have a million messages in flight on adaptive routes, which takes hours to simulate.
        if len(named) < 2 or collective == "alltoall":
            continue
        flags: str = (
            f"--platform hdr-fat-tree --library openmpi-4.1 --method osu --engine flow --approximate --force "
            f"--collective {collective} --ranks {ranks} --ppn {ranks // nodes} --sizes {size} --hosts {hosts[job]} "
            f"--algorithm {','.join(named)}"
        )
        if collective == "reduce_scatter":
            flags += " --reduce-scatter-size vector"
        settings: list[str] = [word for setting in LEONARDO for word in ("--set", setting)]
        printed: list[Printed] = program("run", *flags.split(), *settings)["rows"]
        predicted: dict[str, float] = {name: row["t_max_us"] for name, row in zip(named, printed, strict=True)}
        order: list[str] = sorted(named, key=predicted.get)
        best: float = min(measured[name] for name in named)
        losses[collective].append((measured[order[0]] / best, measured.get("auto", math.nan) / best))
        gains += [(predicted[b] / predicted[a], measured[b] / measured[a]) for a, b in itertools.combinations(order, 2)]
    for title, some in [*losses.items(), ("all", list(itertools.chain(*losses.values())))]:
        ours: float = statistics.geometric_mean(loss for loss, _ in some)
        theirs: float = statistics.geometric_mean(loss for _, loss in some if not math.isnan(loss))
        print(f"leonardo {title}, {len(some)} points: {ours - 1:.1%} lost; Open MPI's choice loses {theirs - 1:.1%}")
    for low, high in itertools.pairwise([1, 1.05, 1.1, 1.2, 1.3, 1.5, 2, math.inf]):
        real: list[float] = [real for ours, real in gains if low <= ours < high]
        print(
            f"  predicted gains from {low} to {high}: {sum(gain > 1 for gain in real)} of {len(real)} were gains, "
            f"{statistics.geometric_mean(real):.2f}x on average"
        )


def main() -> None:
    for part in chosen_parts(__doc__, machines, forum, rings, leonardo):
        part()
        print(flush=True)


if __name__ == "__main__":
    main()
