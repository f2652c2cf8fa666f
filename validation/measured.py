"""The rows of a folder of measurements. docs/accuracy.md says how it is laid out."""

import csv
import re
import statistics
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from machines import BY_FOLDER, MACHINES, Machine, Program, Row, Table

# A machine broke down where twice the nodes take this many times as long. No algorithm explains more than 4.
BREAKDOWN_GROWTH: float = 8
# CRAB's own loops copy no block to their own rank.
CRAB_FLAGS: dict[str, tuple[str, ...]] = {
    collective: ("--algorithm", algorithm, "--set", "node.copy_bandwidth=1000GB/s")
    for collective, algorithm in (("allgather", "ring"), ("alltoall", "linear"))
}


def lines_of(file: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(file.read_text().splitlines()))


def rows_of_output(program: Program, machine: Machine, file: Path) -> Iterator[Row]:
    """The file's name gives its nodes, and its ranks or ranks per node: osu_bcast_8n_32p, osu_latency_2n_1ppn."""
    nodes, count, unit = re.search(r"_(\d+)n_(\d+)(p|ppn)\.", file.name).groups()
    ppn: int = int(count) if unit == "ppn" else int(count) // int(nodes)
    for row in program("read", file)["rows"]:
        time: str = "t_max_us" if row["t_max_us"] and row["tool"] == "imb" else "t_avg_us"
        ranks: int = row["ranks"] or ppn * int(nodes)
        if row[time]:
            yield Row(
                Table(machine, row["benchmark"].lower(), row["method"], ranks, ppn, time), row["bytes"], row[time]
            )


def pleiades(folder: Path) -> Iterator[Row]:
    machine: Machine = BY_FOLDER["pleiades"]
    for line in lines_of(folder / "pleiades/collectives.csv"):
        table: Table = Table(machine, line["collective"], "osu", int(line["ranks"]), machine.ppn, "t_avg_us")
        yield Row(table, int(line["bytes"]), float(line["t_avg_us"]))


def eagle(folder: Path) -> Iterator[Row]:
    for line in lines_of(folder / "eagle/imb.csv"):
        table: Table = Table(BY_FOLDER["eagle"], line["benchmark"], "imb", int(line["ranks"]), int(line["ppn"]))
        yield Row(table, int(line["bytes"]), float(line["t_max_us"]))


def azure(folder: Path) -> Iterator[Row]:
    """The other setup does not say how many ranks a node had."""
    for line in lines_of(folder / "azure-ndv2/osu.csv"):
        if line["setup"] == "aks" and line["t_avg_us"]:
            ppn: int = int(line["ppn"])
            benchmark: str = line["benchmark"].replace("latency", "osu_latency")
            table: Table = Table(BY_FOLDER["azure-ndv2"], benchmark, "osu", int(line["nodes"]) * ppn, ppn, "t_avg_us")
            yield Row(table, int(line["bytes"]), float(line["t_avg_us"]))


def leonardo(folder: Path) -> Iterator[Row]:
    """The runs in which Open MPI chose its own algorithm."""

    def table(collective: str, ranks: int, nodes: int) -> Table:
        flags: tuple[str, ...] = ("--reduce-scatter-size", "vector") if collective == "reduce_scatter" else ()
        return Table(BY_FOLDER["leonardo"], collective, "osu", ranks, ranks // nodes, flags=flags)

    for line in lines_of(folder / "leonardo/forced.csv"):
        # Its linear all-to-alls have a million messages in flight on adaptive routes, which takes hours to simulate.
        if line["algorithm"] == "auto" and not (line["collective"] == "alltoall" and int(line["bytes"]) >= 1024):
            run: Table = table(line["collective"], int(line["ranks"]), int(line["nodes"]))
            yield Row(run, int(line["bytes"]), float(line["t_max_us"]))
    for nodes in (512, 1024, 2048):
        for line in lines_of(folder / f"leonardo/{nodes}n.csv"):
            if line["algo_name"] == "default_ompi":
                collective: str = line["collective_type"].lower()
                size: int = int(line["buffer_size"]) // (nodes if collective == "allgather" else 1)
                yield Row(table(collective, nodes, nodes), size, float(line["median"]) / 1000)
    for line in lines_of(folder / "leonardo/blink-mpi.csv"):
        if line["library"] == "mpi":
            nodes = int(line["nodes"])
            yield Row(table(line["collective"], 4 * nodes, nodes), int(line["bytes"]), float(line["time_us"]))


def crab_row(line: dict[str, str]) -> Row:
    collective: str = line["collective"]
    table: Table = Table(BY_FOLDER[line["machine"]], collective, "osu", int(line["nodes"]), 1)
    return Row(replace(table, flags=CRAB_FLAGS[collective]), int(line["message_bytes"]), float(line["t_max_us"]))


def all_rows(program: Program, folder: Path) -> Iterator[Row]:
    for machine in MACHINES:
        for file in sorted(folder.glob(f"{machine.folder}/[io][ms][bu]_*.txt")):
            yield from rows_of_output(program, machine, file)
    for reader in (pleiades, eagle, azure, leonardo):
        yield from reader(folder)
    yield from (crab_row(line) for line in lines_of(folder / "crab.csv") if line["neighbour"] == "none")


def broken_tables(rows: list[Row]) -> set[Table]:
    """From the first node count on at which a benchmark, at its median size, grew by BREAKDOWN_GROWTH."""
    times: dict[Table, dict[int, float]] = defaultdict(dict)
    for row in rows:
        times[row.table][row.size] = row.measured
    broken: set[Table] = set()
    for table in sorted(times, key=lambda table: table.ranks):
        half: Table = replace(table, ranks=table.ranks // 2)
        growth: list[float] = [
            times[table][size] / time for size, time in times.get(half, {}).items() if size in times[table]
        ]
        if half in broken or (half.nodes > 1 and growth and statistics.median(growth) > BREAKDOWN_GROWTH):
            broken.add(table)
    return broken


def measured_rows(program: Program, folder: Path) -> list[Row]:
    """Each size above 0 of each table, and each barrier, once; except where the machine broke down."""
    rows: dict[tuple[Table, int], Row] = {}
    for row in all_rows(program, folder):
        if row.size or row.table.benchmark == "barrier":
            rows.setdefault((row.table, row.size), row)
    broken: set[Table] = broken_tables(list(rows.values()))
    return [row for row in rows.values() if row.table not in broken]
