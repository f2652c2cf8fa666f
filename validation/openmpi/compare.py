#!/usr/bin/env python3
"""Compares the messages and bytes between each pair of ranks with those of the real Open MPI 4.1.

Covers every algorithm that collsim shares with Open MPI, and Open MPI's default choice on both sides of each of its
size thresholds, for blocking and for non-blocking calls. Exits with 1 if any case differs.
"""

import argparse
import csv
import io
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOTED = {"bcast", "reduce", "gather", "gatherv", "scatter", "scatterv"}
UNEVEN = {"gatherv", "scatterv", "allgatherv", "alltoallv", "reduce_scatter"}
WHOLE = {"bcast", "reduce", "allreduce", "scan", "exscan"}
REDUCING = {"reduce", "allreduce", "reduce_scatter", "reduce_scatter_block", "scan", "exscan"}

# (source, destination) -> (messages, bytes)
Traffic = dict[tuple[int, int], tuple[int, int]]


@dataclass(frozen=True)
class Case:
    collective: str
    sizes: tuple[int, ...]
    algorithm: str = "auto"
    number: int = 0
    segment: int = 0
    fanout: int = 0
    root: int = 0


def uneven_sizes(collective: str, ranks: int) -> tuple[int, ...]:
    draw = random.Random(ranks)
    return tuple(4 * draw.choice([0, 1, 7, 300]) for _ in range(ranks * ranks if collective == "alltoallv" else ranks))


def forced_cases(entry: dict, ranks: int, quick: bool) -> Iterator[Case]:
    collective: str = entry["collective"]
    parameters: str = entry["parameters"] or ""
    sizes = (
        [(4,), (4 * ranks + 4,), (10004,)]
        if quick
        else [(0,), (4,), (4 * ranks - 4,), (4 * ranks + 4,), (4096,), (10004,), (65536,)]
    )
    if collective in UNEVEN:
        sizes.append(uneven_sizes(collective, ranks))
    roots = {0, 1, ranks - 1} if quick else {0, 1, ranks // 2, ranks - 1}
    for size in [(0,)] if collective == "barrier" else sizes:
        for root in sorted(roots) if collective in ROOTED else [0]:
            for segment in [0, 254, 1024] if "segment" in parameters else [0]:
                for fanout in [4, 3] if "fanout" in parameters else [0]:
                    yield Case(collective, size, entry["name"], entry["openmpi_number"], segment, fanout, root)


def default_cases(collective: str, ranks: int, quick: bool) -> Iterator[Case]:
    """Every threshold of Open MPI 4.1 is a power of two, so each power and the size just below it meet them all."""
    step = 4 if collective in REDUCING else 1
    largest = (1 << 22) if collective in WHOLE or ranks <= 32 else (1 << 17)
    if collective.startswith("alltoall") or collective.startswith("allgather"):
        largest = min(largest, (1 << 26) // (ranks * ranks) * 8)
    if collective == "barrier":
        yield Case(collective, (0,))
        return
    for power in range(2 if step == 4 else 0, 15 if quick else largest.bit_length(), 3 if quick else 1):
        for size in ((1 << power) - step, 1 << power):
            if collective == "reduce_scatter":  # Its thresholds are on the whole vector.
                each, extra = divmod(size // 4, ranks)
                yield Case(collective, tuple(4 * (each + (rank < extra)) for rank in range(ranks)))
            else:
                yield Case(collective, (size,), root=power % ranks if collective in ROOTED else 0)


def nonblocking_cases(collective: str, ranks: int) -> Iterator[Case]:
    """libnbc's choices turn on 64 KiB, and on whether there is an element for each rank. It has no others."""
    sizes: list[tuple[int, ...]] = [(4,), (4 * ranks + 4,), (65532,), (65536,), (100004,)]
    if collective in UNEVEN:
        sizes.append(uneven_sizes(collective, ranks))
    for size in [(0,)] if collective == "barrier" else sizes:
        for root in sorted({0, ranks // 2, ranks - 1}) if collective in ROOTED else [0]:
            yield Case("i" + collective, size, root=root)


def start_settings(case: Case, radix: int) -> tuple[tuple[str, int], ...]:
    """What can only be set when Open MPI starts. The oracle sets the rest as it goes."""
    if case.collective == "allgatherv" and case.number:
        return (("coll_tuned_allgatherv_algorithm", case.number),)
    return (("coll_tuned_bcast_algorithm_knomial_radix", radix),) if case.algorithm == "knomial" else ()


def write_cases(file: Path, cases: list[Case]) -> None:
    """As the oracle reads them."""
    with file.open("w") as stream:
        for case in cases:
            number = 0 if case.collective == "allgatherv" else case.number
            print(case.collective, number, case.segment, case.fanout, case.root, *case.sizes, file=stream)


def read_traffic(output: str, cases: list[Case]) -> list[Traffic]:
    """From what the oracle printed."""
    lines = output.splitlines()
    if lines[-1:] != [f"done {len(cases)}"]:
        sys.exit(f"the oracle did not finish: {lines[-1:]}")
    traffic: list[Traffic] = [{} for _ in cases]
    for line in lines[:-1]:
        number, source, destination, messages, size = map(int, line.split())
        traffic[number][source, destination] = (messages, size)
    return traffic


def oracle_traffic(command: list, cases: list[Case]) -> list[Traffic]:
    """`command` starts the oracle under some MPI."""
    with tempfile.NamedTemporaryFile() as file:
        write_cases(Path(file.name), cases)
        done = subprocess.run([*command, file.name], check=True, stdout=subprocess.PIPE, text=True)
    return read_traffic(done.stdout, cases)


def real_traffic(build: Path, cases: list[Case], ranks: int, at_start: dict[str, int | str]) -> list[Traffic]:
    settings = {"pml": "ob1,monitoring", "pml_monitoring_enable": 1, "coll_tuned_use_dynamic_rules": 1, **at_start}
    flags = [word for name, value in settings.items() for word in ("--mca", name, str(value))]
    return oracle_traffic(
        [HERE / "mpirun-local", "-np", str(ranks), *flags, build / "validation/openmpi-oracle"], cases
    )


def our_traffic(build: Path, case: Case, ranks: int, algorithm: str, *flags: str) -> Traffic:
    counts: list = list(case.sizes)
    if len(counts) > ranks:
        counts = [counts[start : start + ranks] for start in range(0, len(counts), ranks)]
    sizes = ["--sizes", str(case.sizes[0])] if len(case.sizes) == 1 else ["--counts", json.dumps(counts)]
    text = subprocess.run(
        [
            build / "bin/collsim",
            "run",
            "--collective",
            case.collective,
            "--algorithm",
            algorithm,
            "--ranks",
            str(ranks),
            *sizes,
            "--root",
            str(case.root),
            "--allow-fallback",
            "--engine",
            "hockney",
            "--traffic",
            "-",
            *flags,
        ],
        check=True,
        stdout=subprocess.PIPE,
        text=True,
    ).stdout
    return {
        (int(row["src"]), int(row["dst"])): (int(row["messages"]), int(row["bytes"]))
        for row in csv.DictReader(io.StringIO(text))
    }


def with_settings(case: Case, radix: int, parameters: str) -> str:
    values = {"segment": case.segment, "fanout": case.fanout, "radix": radix}
    return case.algorithm + "".join(f":{name}={value}" for name, value in values.items() if name in parameters)


def count_differences(ranks: int, cases: list[Case], real: list[Traffic], ours: list[Traffic]) -> int:
    failed = 0
    for case, theirs, mine in zip(cases, real, ours, strict=True):
        if theirs != mine:
            pair = min(pair for pair in theirs.keys() | mine.keys() if theirs.get(pair) != mine.get(pair))
            print(
                f"{ranks} ranks, {case}: {pair} is {theirs.get(pair)} in the real library "
                f"and {mine.get(pair)} in collsim"
            )
            failed += 1
    return failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parent.parent / "build")
    parser.add_argument("--quick", action="store_true", help="fewer rank counts and sizes")
    parser.add_argument("--nonblocking", action="store_true", help="only the non-blocking calls")
    parser.add_argument("--ranks", help="rank counts, separated by commas")
    options = parser.parse_args()
    version = subprocess.run([HERE / "mpirun-local", "--version"], check=True, capture_output=True, text=True).stdout
    if not re.search(r"\b4\.1\.", version):
        sys.exit(f"this needs Open MPI 4.1, not: {version}")

    listing = subprocess.run(
        [options.build / "bin/collsim", "list", "algorithms", "--format", "json"], check=True, capture_output=True
    )
    entries = [entry for entry in json.loads(listing.stdout)["rows"] if entry["openmpi_name"]]
    parameters = defaultdict(
        str, {(entry["collective"], entry["name"]): entry["parameters"] or "" for entry in entries}
    )
    rank_counts = options.ranks or ("2,7,8" if options.quick else "2,3,4,5,6,7,8,11,12,16,17,31,32,33,64")
    total = failed = 0
    for ranks in map(int, rank_counts.split(",")):
        radix = 3 if ranks % 3 == 2 else 4
        cases = [
            case
            for entry in entries
            if entry["openmpi_number"] and (ranks == 2 or entry["name"] != "two-ranks")
            for case in forced_cases(entry, ranks, options.quick)
        ]
        defaults = [
            case
            for name in sorted({entry["collective"] for entry in entries})
            for case in default_cases(name, ranks, options.quick)
        ]
        defaults += [Case(name, uneven_sizes(name, ranks)) for name in sorted(UNEVEN)]
        started = [
            case
            for name in sorted({entry["collective"] for entry in entries})
            for case in nonblocking_cases(name, ranks)
        ]
        runs = defaultdict(list)
        for case in started if options.nonblocking else cases + defaults + started:
            runs[start_settings(case, radix)].append(case)
        cases = [case for run in runs.values() for case in run]
        real = [
            traffic
            for at_start, run in runs.items()
            for traffic in real_traffic(options.build, run, ranks, dict(at_start))
        ]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            choices = [with_settings(case, radix, parameters[case.collective, case.algorithm]) for case in cases]
            ours = list(pool.map(our_traffic, repeat(options.build), cases, repeat(ranks), choices))
        failed += count_differences(ranks, cases, real, ours)
        total += len(cases)
        print(
            f"{ranks} ranks: {len(cases)} cases, "
            f"{sum(count for traffic in real for count, _ in traffic.values())} messages",
            flush=True,
        )
    print(f"{total - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
