"""The measured machines, described by datasheet facts alone, and how their rows are predicted.

The measurements are public, and not part of the project. docs/accuracy.md credits them, and says how a folder of them
is laid out.
"""

import argparse
import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterable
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
    is_version_known: bool = True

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
# Leonardo's Booster: 20 groups of 18 leaves, each with 10 nodes of four HDR100 adapters and 18 uplinks.
LEONARDO: tuple[str, ...] = (
    "fabric.topology=dragonfly+",
    "fabric.link=HDR100",
    "fabric.adapters=4",
    "fabric.oversubscription=[20:18, 18:18]",
    "fabric.group_size=18",
    "fabric.nodes=3600",
    "node.sockets=1",
    "node.memory=512GiB",
)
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
    # Its README names Intel MPI, and its script HPE MPT.
    Machine("eagle", "edr-fat-tree", "unknown", 36, 36, "205GB/s", (HYPERCUBE, "fabric.nodes=2114")),
    Machine("leonardo", "hdr-fat-tree", "openmpi-4.1", 4, 32, "164GB/s", LEONARDO),
    Machine("azure-ndv2", "edr-fat-tree", "openmpi-4.1", 8, 40, "205GB/s", is_version_known=False),
    # How far its tree tapers is not documented.
    Machine("cresco8", "ndr-fat-tree", "openmpi-4.1", 1, 128, "573GB/s", ("fabric.link=NDR200",)),
    # Its network is Slingshot, at 200 Gb/s.
    Machine("lumi", "hdr-fat-tree", "mpich-4", 1, 128, "328GB/s"),
]
BY_FOLDER: dict[str, Machine] = {machine.folder: machine for machine in MACHINES}
LARGE_JOB: int = 1024
# Larger jobs are simulated from a sample of their rounds.
MOST_RANKS_IN_FULL: int = 1200


@dataclass(frozen=True)
class Table:
    machine: Machine
    benchmark: str
    method: str
    ranks: int
    ppn: int
    # `t_max_us`, or `t_avg_us` where there is nothing else.
    time: str = "t_max_us"
    # What else `run` must be told.
    flags: tuple[str, ...] = ()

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
        return self.table.benchmark.startswith(("all", "barrier", "bcast", "gather", "scatter", "reduce"))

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

    def predict(
        self, rows: Iterable[Row], platform: Estimate | Path | None, most_ranks_in_full: int = MOST_RANKS_IN_FULL
    ) -> dict[Row, Printed]:
        """What `run` prints for each row: with an estimate, on a calibrated platform, or with the shipped values."""
        by_table: dict[Table, list[Row]] = defaultdict(list)
        for row in rows:
            by_table[row.table].append(row)

        def run(table: Table) -> list[Printed]:
            sizes: str = ",".join(str(row.size) for row in by_table[table])
            flags: str = (
                f"--collective {table.benchmark} --method {table.method} --ranks {table.ranks} --ppn {table.ppn} "
                f"--sizes {sizes} --engine flow --force"
            )
            if table.ranks > most_ranks_in_full:
                flags += " --approximate"
            machine: list[object] = (
                ["--platform", platform]
                if isinstance(platform, Path)
                else ["--library", table.machine.library, *table.machine.flags(platform)]
            )
            return self("run", *flags.split(), *machine, *table.flags)["rows"]

        tables: list[Table] = sorted(by_table, key=lambda table: -table.ranks)
        with ThreadPoolExecutor(cpu_count()) as pool:
            return {
                row: printed
                for table, results in zip(tables, pool.map(run, tables), strict=True)
                for row, printed in zip(by_table[table], results, strict=True)
            }


def chosen_parts(description: str, *offered: Callable[[Program, Path], None]) -> list[Callable[[], None]]:
    """Reads the command line of a script whose parts each take the program and the folder of measurements."""
    parts: dict[str, Callable[[Program, Path], None]] = {part.__name__: part for part in offered}
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the measurements")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--program", type=Path, default=BUILT_PROGRAM)
    options: argparse.Namespace = parser.parse_args()
    return [partial(parts[name], Program(options.program), options.folder) for name in options.parts]
