#!/usr/bin/env python3
"""Prints the uncalibrated errors of docs/accuracy.md. Each machine is predicted with the estimate that left it out.

A machine counts as broken down from the node count at which a benchmark, at its median size, takes over 8 times as long
as on half the nodes. That leaves out Eagle's Allgather from 9216 ranks, and its Allreduce and Barrier on 18,432. Two
more sets are not scored: one Azure setup whose ranks per node are not known, and four linear all-to-alls on Leonardo
that take hours to simulate. Jobs of more than 1200 ranks are simulated with --approximate. Zero-byte messages are left
out.
"""

import itertools
import json
import math
import random
import statistics
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path

from machines import BY_FOLDER, LARGE_JOB, Machine, Printed, Program, Row, chosen_parts
from measured import crab_row, lines_of, measured_rows
from scores import Score, forum_errors, print_scores
from typical import Estimate, load_estimates

# The least ranks of each scale.
SCALES: tuple[int, ...] = (2, 64, 256, LARGE_JOB)
RING_BYTES: int = 2_000_000
# HPC Challenge gives the geometric mean of 30 random rings. With many ranks per node, they hardly differ.
RING_SHUFFLES: int = 30
NEIGHBOUR_BYTES: int = 2 << 20
MOST_NODES_WITH_NEIGHBOUR: int = 32
CRAB_SIZES: tuple[int, ...] = (4 << 10, 256 << 10, 2 << 20)
NODES_PER_LEAF: int = 10
NODES_PER_GROUP: int = 180


def machines(program: Program, folder: Path) -> None:
    estimates: dict[str, Estimate] = load_estimates()
    rows: list[Row] = [row for row in measured_rows(program, folder) if row.is_scored]
    scores: dict[Row, Score] = {}
    for site in dict.fromkeys(row.site for row in rows):
        for row, printed in program.predict([row for row in rows if row.site == site], estimates[site]).items():
            scores[row] = Score.of(row, printed)
    groups: dict[str, list[Score]] = defaultdict(list, {"all": list(scores.values())})
    for least, beyond in itertools.pairwise([*SCALES, math.inf]):
        groups[f"from {least} ranks"] = [score for row, score in scores.items() if least <= row.table.ranks < beyond]
    for row, score in scores.items():
        groups[f"{row.table.machine.folder}, `{row.table.machine.library}`"].append(score)
    print_scores(groups)


def forum(program: Program, _folder: Path) -> None:
    for benchmark, error in forum_errors(program).items():
        print(f"forum {benchmark}: {error:.1%} at the median")


def ring_ratios(
    program: Program, folder: Path, machine: Machine, flags: list[str], most_ppn: float = math.inf
) -> dict[tuple[int, int], float]:
    """Simulated over measured bandwidth of the machine's random ring, by ranks per node and nodes."""
    measured: dict[tuple[int, int], list[float]] = defaultdict(list)
    for line in lines_of(folder / "hpcc-rings.csv"):
        if line["machine"] == machine.folder and int(line["nodes"]) > 1 and int(line["ppn"]) <= most_ppn:
            measured[int(line["ppn"]), int(line["nodes"])].append(float(line["random_gbs"]))

    def bandwidth(ppn: int, nodes: int, seed: int) -> float:
        hosts: list[str] = [f"n{node}" for node in range(nodes)] * ppn
        random.Random(seed).shuffle(hosts)
        call: str = f"--collective exchange --method single --ranks {len(hosts)} --sizes {RING_BYTES} --engine flow"
        call += f" --ppn {ppn} --library {machine.library} --hosts {','.join(hosts)} --force"
        return 2 * RING_BYTES / program("run", *call.split(), *flags)["rows"][0]["t_max_us"] / 1000

    return {
        layout: statistics.geometric_mean(
            bandwidth(*layout, seed) for seed in range(RING_SHUFFLES if layout[0] == 1 else 2)
        )
        / statistics.mean(rates)
        for layout, rates in sorted(measured.items())
    }


def rings(program: Program, folder: Path) -> None:
    for name, flags in itertools.product(
        ("athena", "cirrus"), ("", "--empty-machine", "--set fabric.congestion_spreading=yes")
    ):
        machine: Machine = BY_FOLDER[name]
        ratios: dict[tuple[int, int], float] = ring_ratios(
            program, folder, machine, [*machine.flags(load_estimates()[name]), *flags.split()]
        )
        cells: list[str] = [f"{nodes} x {ppn} {ratio - 1:+.0%}" for (ppn, nodes), ratio in ratios.items()]
        print(f"bandwidth of random rings on {name} {flags}: {', '.join(cells)}")


def crab_hosts(folder: Path) -> dict[tuple[str, str, str], list[int]]:
    """Leonardo's, by collective, neighbour and nodes, as places in the generated fabric."""
    leaves: dict[str, list[str]] = defaultdict(list)
    on_leaf: dict[tuple[str, str], int] = defaultdict(int)
    places: dict[int, int] = {}
    for line in lines_of(folder / "leonardo/nodes.csv"):
        group, leaf = line["group"], line["leaf"]
        if leaf not in leaves[group]:
            leaves[group].append(leaf)
        first: int = (int(group) - 1) * NODES_PER_GROUP + leaves[group].index(leaf) * NODES_PER_LEAF
        places[int(line["node"])] = first + on_leaf[group, leaf]
        on_leaf[group, leaf] += 1
    hosts: dict[tuple[str, str, str], list[int]] = defaultdict(list)
    for line in lines_of(folder / "crab-hosts.csv"):
        for piece in line["hosts"][len("lrdn[") : -1].split(",") if line["machine"] == "leonardo" else []:
            ends: list[int] = [int(end) for end in piece.split("-")]
            hosts[line["collective"], line["neighbour"], line["nodes"]] += map(places.get, range(ends[0], ends[-1] + 1))
    return hosts


def neighbours(program: Program, folder: Path) -> None:
    """The slowdown of CRAB's runs from a second job on every other host, simulated over measured."""
    hosts: dict[tuple[str, str, str], list[int]] = crab_hosts(folder)
    lines: list[dict[str, str]] = lines_of(folder / "crab.csv")
    alone: dict[tuple[object, int], float] = {
        (row.table, row.size): row.measured for row in (crab_row(line) for line in lines if line["neighbour"] == "none")
    }
    estimates: dict[str, Estimate] = load_estimates()

    def slowdowns(line: dict[str, str]) -> tuple[float, float]:
        row: Row = crab_row(line)
        machine: Machine = row.table.machine
        places: list[int] = list(range(2 * row.table.nodes))
        if machine.folder == "leonardo":
            places = hosts[line["collective"], line["neighbour"], line["nodes"]]
        names: list[str] = [f"n{place}" for place in places]
        other: dict[str, object] = {
            "collective": line["neighbour"],
            "size": NEIGHBOUR_BYTES,
            "hosts": names[1::2],
            "ppn": 1,
        }
        if line["neighbour"] == "alltoall":
            other["algorithm"] = "linear"
        flags: str = f"--collective {row.table.benchmark} --sizes {row.size} --method osu --ppn 1 --engine flow --force"
        flags += f" --hosts {','.join(names[::2])} --library {machine.library} --empty-machine"
        times: list[float] = []
        for others in ([], [other]):
            with tempfile.NamedTemporaryFile("w", suffix=".yaml") as scenario:
                print(json.dumps({"other_jobs": others}), file=scenario, flush=True)
                words: list[str] = [*flags.split(), *row.table.flags, *machine.flags(estimates[machine.site])]
                times.append(program("run", scenario.name, *words)["rows"][0]["t_max_us"])
        return times[1] / times[0], row.measured / alone[row.table, row.size]

    shared: list[dict[str, str]] = [
        line
        for line in lines
        if line["neighbour"] != "none"
        and int(line["nodes"]) <= MOST_NODES_WITH_NEIGHBOUR
        and int(line["bytes"]) in CRAB_SIZES
    ]
    groups: dict[str, list[tuple[float, float]]] = defaultdict(list)
    with ThreadPoolExecutor(cpu_count()) as pool:
        for line, pair in zip(shared, pool.map(slowdowns, shared), strict=True):
            for title in ("all", f"{line['machine']}, {line['neighbour']}"):
                groups[title].append(pair)
    print("| | Rows | Median factor | Worst slowdown, simulated | measured |\n" + "|---" * 5 + "|")
    for title, pairs in groups.items():
        factor: float = statistics.median(max(ours / real, real / ours) for ours, real in pairs)
        worst: list[str] = [f"{max(column):.2f}" for column in zip(*pairs, strict=True)]
        print(f"| {title} | {len(pairs)} | {factor:.2f} | {' | '.join(worst)} |")


def leonardo_hosts(folder: Path) -> dict[str, str]:
    """Each job's host list, with names whose numbers are the nodes' places in the generated fabric."""
    rows: list[dict[str, str]] = lines_of(folder / "hosts.csv")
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
    """What one loses by taking the algorithm that is predicted fastest."""
    hosts: dict[str, str] = leonardo_hosts(folder / "leonardo")
    points: dict[tuple[str, str, int, int, int], dict[str, float]] = defaultdict(dict)
    for row in lines_of(folder / "leonardo/forced.csv"):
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
            f"--library openmpi-4.1 --method osu --engine flow --approximate --force "
            f"--collective {collective} --ranks {ranks} --ppn {ranks // nodes} --sizes {size} --hosts {hosts[job]} "
            f"--algorithm {','.join(named)}"
        )
        if collective == "reduce_scatter":
            flags += " --reduce-scatter-size vector"
        settings: list[str] = BY_FOLDER["leonardo"].flags(load_estimates()["leonardo"])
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
    for part in chosen_parts(__doc__, machines, forum, rings, neighbours, leonardo):
        part()
        print(flush=True)


if __name__ == "__main__":
    main()
