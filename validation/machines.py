"""The measured machines, described by datasheet facts alone, and their rows.

The measurements are public, and not part of the project. docs/accuracy.md credits them, and says how a folder of them
is laid out.
"""

import argparse
import csv
import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from os import cpu_count
from pathlib import Path
from typing import Any

from typical import ROOT, Estimate

BUILT_PROGRAM: Path = ROOT / "build/bin/collsim"
# A row of what collsim prints as JSON.
Printed = dict[str, Any]


@dataclass(frozen=True)
class Machine:
    folder: str
    platform: str
    library: str
    ppn: int
    cores: int
    stream: str
    others: tuple[str, ...] = ()

    @property
    def site(self) -> str:
        """The same hardware under another library or at other ranks per node is left out of an estimate with it."""
        return re.match(r"[a-z]+\d*", self.folder)[0]

    def flags(self, estimate: Estimate | None) -> list[str]:
        """Its platform, with the estimate in place of the shipped one."""
        settings: list[str] = [f"node.cores={self.cores}", f"node.stream_bandwidth={self.stream}", *self.others]
        if estimate:
            settings += [f"{key}={value}" for key, value in estimate.settings_on(self.platform).items()]
        return ["--platform", self.platform, *(word for setting in settings for word in ("--set", setting))]


HYPERCUBE: str = "fabric.topology=hypercube"
# A rack's 34 nodes have 68 adapters.
ABCI: tuple[str, ...] = ("fabric.adapters=2", "fabric.radix=92", "fabric.oversubscription=68:24")
HDR100: tuple[str, ...] = ("fabric.link=HDR100",)
MACHINES: list[Machine] = [
    Machine("cirrus", "fdr-fat-tree", "intelmpi", 36, 36, "123GB/s", (HYPERCUBE, "fabric.nodes=280")),
    Machine("athena", "edr-fat-tree", "intelmpi", 28, 28, "123GB/s", ("fabric.oversubscription=27:9",)),
    Machine("fulhame", "edr-fat-tree", "openmpi-1.6", 32, 64, "273GB/s"),
    Machine("abci", "edr-fat-tree", "openmpi-1.6", 4, 40, "205GB/s", ABCI),
    Machine("pleiades", "fdr-fat-tree", "unknown", 24, 24, "109GB/s", (HYPERCUBE, "fabric.nodes=2052")),
    Machine("fulhame-64/ompi400", "edr-fat-tree", "openmpi-1.6", 64, 64, "273GB/s"),
    Machine("fulhame-64/mpt220", "edr-fat-tree", "unknown", 64, 64, "273GB/s"),
    # Its network is Slingshot, at 2 x 100 Gb/s.
    Machine("archer2", "hdr-fat-tree", "unknown", 128, 128, "328GB/s", ("node.sockets=8",)),
    # Its nodes are not documented, beyond their 32 Broadwell cores.
    Machine("alaska", "edr-fat-tree", "openmpi-1.6", 32, 32, "123GB/s"),
    Machine("csd3-cclake/ompi316", "hdr-fat-tree", "openmpi-1.6", 56, 56, "225GB/s", HDR100),
    Machine("csd3-cclake/impi2019", "hdr-fat-tree", "intelmpi", 56, 56, "225GB/s", HDR100),
]


@dataclass(frozen=True)
class Table:
    machine: Machine
    benchmark: str
    method: str
    ranks: int
    ppn: int
    # `t_max_us`, or `t_avg_us` where there is nothing else.
    time: str

    @property
    def nodes(self) -> int:
        return -(-self.ranks // self.ppn)


@dataclass(frozen=True)
class Row:
    table: Table
    size: int
    measured: float

    @property
    def site(self) -> str:
        return self.table.machine.site

    @property
    def is_scored(self) -> bool:
        """Collectives count in the ranges and the error figures. Point-to-point tests only inform the costs."""
        return self.table.benchmark in ("allgather", "allgatherv", "alltoall", "alltoallv", "allreduce", "bcast")

    def ratio(self, printed: Printed) -> float:
        return printed[self.table.time] / self.measured


@dataclass(frozen=True)
class Program:
    path: Path = BUILT_PROGRAM

    def __call__(self, *words: object) -> dict[str, Any]:
        command: list[str] = [str(self.path), *map(str, words), "--format", "json"]
        done: subprocess.CompletedProcess[str] = subprocess.run(command, capture_output=True, text=True)
        if done.returncode != 0:
            raise SystemExit(f"{' '.join(command)}\n{done.stderr}")
        return json.loads(done.stdout)

    def predict(self, rows: Iterable[Row], estimate: Estimate | None) -> dict[Row, Printed]:
        """What `run` prints for each row, with the estimate or else the shipped values."""
        by_table: dict[Table, list[Row]] = defaultdict(list)
        for row in rows:
            by_table[row.table].append(row)

        def run(table: Table) -> list[Printed]:
            sizes: str = ",".join(str(row.size) for row in by_table[table])
            flags: str = (
                f"--collective {table.benchmark} --method {table.method} --ranks {table.ranks} --ppn {table.ppn} "
                f"--sizes {sizes} --engine flow --force"
            )
            return self("run", *flags.split(), "--library", table.machine.library, *table.machine.flags(estimate))[
                "rows"
            ]

        tables: list[Table] = sorted(by_table, key=lambda table: -table.ranks)
        with ThreadPoolExecutor(cpu_count()) as pool:
            return {
                row: printed
                for table, results in zip(tables, pool.map(run, tables), strict=True)
                for row, printed in zip(by_table[table], results, strict=True)
            }


def rows_of_csv(machine: Machine, file: Path) -> Iterator[Row]:
    for row in csv.DictReader(file.read_text().splitlines()):
        table: Table = Table(machine, row["collective"], "osu", int(row["ranks"]), machine.ppn, "t_avg_us")
        yield Row(table, int(row["bytes"]), float(row["t_avg_us"]))


def rows_of_output(program: Program, machine: Machine, file: Path) -> Iterator[Row]:
    """The file's name gives its nodes, and its ranks or ranks per node: osu_bcast_8n_32p, osu_latency_2n_1ppn."""
    nodes, count, unit = re.search(r"_(\d+)n_(\d+)(p|ppn)\.", file.name).groups()
    ppn: int = int(count) if unit == "ppn" else int(count) // int(nodes)
    for row in program("read", file)["rows"]:
        time: str = "t_max_us" if row["t_max_us"] and row["tool"] == "imb" else "t_avg_us"
        ranks: int = row["ranks"] or ppn * int(nodes)
        if row["bytes"] and row[time]:
            yield Row(
                Table(machine, row["benchmark"].lower(), row["method"], ranks, ppn, time), row["bytes"], row[time]
            )


def measured_rows(program: Program, folder: Path) -> list[Row]:
    """Each size above 0 of each table, once."""
    rows: dict[tuple[Table, int], Row] = {}
    for machine in MACHINES:
        for file in sorted((folder / machine.folder).iterdir()):
            if file.suffix == ".csv":
                found: Iterable[Row] = rows_of_csv(machine, file)
            elif file.name.startswith(("imb_", "osu_")):
                found = rows_of_output(program, machine, file)
            else:
                continue
            for row in found:
                rows.setdefault((row.table, row.size), row)
    return list(rows.values())


def chosen_parts(description: str, *offered: Callable[[Program, Path], None]) -> list[Callable[[], None]]:
    """Reads the command line of a script whose parts each take the program and the folder of measurements."""
    parts: dict[str, Callable[[Program, Path], None]] = {part.__name__: part for part in offered}
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the measurements")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--program", type=Path, default=BUILT_PROGRAM)
    options: argparse.Namespace = parser.parse_args()
    return [partial(parts[name], Program(options.program), options.folder) for name in options.parts]
