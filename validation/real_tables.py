"""Every measured table as a file of its own, with the flags that are true of it, and faults to plant in it."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from gpus import ABCI
from machines import BY_FOLDER, MACHINES

Record = dict[str, str]
ROW: str = r"(\S+<stdout>:)? *(\w+,)?\d[\d.]*[ ,].*\d\.\d"
LARGEST_SIZE: int = 4 << 20
PAIR_TESTS: str = r"(?i)ping ?p[oi]ng|MPI(-CUDA)? (Latency|Bandwidth|Bi-Directional)|osu_(latency|bw)"
GPU_FLAGS: dict[str, list[str]] = {
    "abci": ABCI,
    "h100": ["--platform", "dgx-h100"],
    "azure-a100": ["--platform", "dgx-a100"],
    "superbench": ["--platform", "dgx-a100"],
}
# One adapter of 200 Gb/s carries the ranks of these.
CRAB_FLAGS: dict[str, list[str]] = {
    "cresco8": ["--platform", "hdr-fat-tree"],
    "leonardo": ["--platform", "hdr-fat-tree"],
    "lumi": ["--hardware", "Slingshot-11"],
}


@dataclass(frozen=True)
class RealTable:
    name: str
    text: str
    ranks: int
    # None where the machine is not documented, or collsim does not know its hardware.
    true_flags: list[str] | None
    # By its owners' finding.
    is_faulty: bool = False

    @property
    def kind(self) -> str:
        if "algbw" in self.text:
            return "NCCL"
        title: str = "\n".join(re.findall(r"(?m)^(?:# Benchmarking|# OSU|osu_\w+,|pingpong,).*", self.text))
        return "point-to-point" if re.search(PAIR_TESTS, title) else "collective"

    def rows(self) -> list[int]:
        """The numbers of the lines that are rows with a result."""
        lines: list[str] = self.text.splitlines()
        return [nth for nth, line in enumerate(lines) if re.match(ROW, line) and "out-of-mem" not in line]

    def slowed(self, factor: float, rows: list[int]) -> str:
        lines: list[str] = self.text.splitlines()
        header: str = next(
            line for line in reversed(lines[: rows[0]]) if re.search(r"#repetitions|\(us\)|MB/s|_us", line)
        )
        for nth in rows:
            lines[nth] = slowed_row(lines[nth], header, factor)
        return "\n".join(lines) + "\n"

    def cut_short(self) -> str:
        rows: list[int] = self.rows()
        return "\n".join(self.text.splitlines()[: rows[len(rows) // 2]]) + "\n"


def slowed_row(row: str, header: str, factor: float) -> str:
    separator: str = "," if header.startswith("benchmark,") else " "
    cells: list[str] = row.split(",") if separator == "," else row.split()
    powers: dict[int, int]
    if separator == ",":
        powers = {-1: 1}
    elif "(GB/s)" in header:
        powers = {-8: 1, -7: -1, -6: -1, -4: 1, -3: -1, -2: -1}
    elif "#repetitions" in header:
        powers = {nth: 1 if "usec" in name else -1 for nth, name in enumerate(header.split()) if "sec" in name}
    else:
        powers = {nth: -1 if "MB/s" in header else 1 for nth, cell in enumerate(cells) if "." in cell}
    for nth, power in powers.items():
        cells[nth] = f"{float(cells[nth]) * factor**power:.{2 if power > 0 else 4}f}"
    return separator.join(cells)


def tables_in(text: str) -> list[str]:
    """Each keeps what stands before the file's first table, and IMB's last line."""
    start: str = r"(?m)^(?=# Benchmarking |# Collective test starting)"
    head, *tables = re.split(start, text)
    if len(tables) < 2:
        return [text]
    if "Collective test" in text:
        return [head + table for table in tables]
    last: str = "# All processes entering MPI_Finalize\n"
    return [head + table.split(last)[0] + (last if last in text else "") for table in tables]


def tables_of_file(file: Path, name: str) -> Iterator[RealTable]:
    flags: list[str] | None = next((flags for key, flags in GPU_FLAGS.items() if key in name and "nccl" in name), None)
    ranks: int = 2
    if found := re.search(r"_(\d+)n_(\d+)(p|ppn|g)\.", file.name):
        ranks = int(found[2]) * (int(found[1]) if found[3] == "ppn" else 1)
    for machine in MACHINES:
        if found and flags is None and name.startswith(machine.folder + "/"):
            flags = ["--ppn-of", f"table.txt={ranks // int(found[1])}", "--library", machine.library]
            flags += machine.flags(None)
            flags += ["--ranks", str(ranks)] if re.match("osu_(all|bcast)", file.name) else []
    for nth, text in enumerate(texts := tables_in(file.read_text())):
        listed: int = max(map(int, re.findall(r"#processes = (\d+)", text)), default=ranks)
        yield RealTable(f"{name}#{nth + 1}" if len(texts) > 1 else name, text, listed, flags)


def grouped(file: Path, *columns: str) -> Iterator[tuple[str, list[Record]]]:
    groups: dict[str, list[Record]] = defaultdict(list)
    for record in csv.DictReader(file.read_text().splitlines()):
        groups[" ".join(record[column] for column in columns)].append(record)
    for key, records in groups.items():
        yield f"{file.parent.name}/{file.name} {key}", records


def mpi_table(
    name: str, benchmark: str, ranks: int, column: str, times: dict[int, float], flags: list[str]
) -> RealTable:
    method: str = "imb" if column == "t_max_us" else "osu"
    lines: list[str] = [f"{benchmark},{ranks},{size},{method},{time:.2f}" for size, time in sorted(times.items())]
    return RealTable(name, "\n".join([f"benchmark,ranks,bytes,method,{column}", *lines, ""]), ranks, flags)


def pico_times(records: list[Record], column: str, ranks: int) -> dict[int, float]:
    """In IMB's range, and with its meaning of a reduce-scatter's size."""
    share: int = ranks if records[0]["collective"] == "reduce_scatter" else 1
    times: dict[int, float] = times_in(records, column)
    return {size // share: time for size, time in times.items() if 4 * share <= size <= LARGEST_SIZE}


def times_in(records: list[Record], column: str, size: str = "bytes") -> dict[int, float]:
    return {int(record[size]): float(record[column]) for record in records}


def nccl_table(name: str, gpu: str, records: list[Record]) -> RealTable:
    """As nccl-tests printed it, as far as the records tell."""
    first: Record = records[0]
    gpus, nodes = int(first["gpus"]), int(first["nodes"])
    share: float = (gpus - 1) / gpus
    whole: dict[str, float] = {"allreduce": 2 * share, "sendrecv": 1, "reduce": 1, "bcast": 1}
    factor: float = whole.get(first["collective"], share)
    lines: list[str] = [
        f"# Collective test starting: {first['collective']}_perf",
        f"# nThread 1 nGpus 1 minBytes {first['bytes']} maxBytes {records[-1]['bytes']} iters: 20 agg iters: 1",
        *(f"# Rank {n} Pid 1 on host{n * nodes // gpus} device {n % (gpus // nodes)} [0] {gpu}" for n in range(gpus)),
        "# size count type time algbw busbw #wrong time algbw busbw #wrong",
        "# (B) (elements) (us) (GB/s) (GB/s) (us) (GB/s) (GB/s)",
    ]
    for record in records:
        size: int = int(record["bytes"])
        time: float = float(record.get("time_us") or size * factor / float(record["busbw_gb_s"]) / 1e3)
        lines.append(
            f"{size} {size // 4} float" + 2 * f" {time:.2f} {size / time / 1e3:.2f} {factor * size / time / 1e3:.2f} 0"
        )
    # The owners of `aicr` found its traffic between nodes to be held back by its PCIe switches.
    is_faulty: bool = first.get("state") == "faulty" or ("aicr" in name and nodes > 1)
    text: str = "\n".join([*lines, "# Out of bounds values : 0 OK", ""])
    return RealTable(name, text, gpus, ["--hardware", gpu.split()[-1]], is_faulty)


def azure_table(name: str, records: list[Record]) -> RealTable:
    first: Record = records[0]
    ranks: int = int(first["nodes"]) * int(first["ppn"])
    title: str = {"allreduce": "Allreduce Latency", "latency": "Latency", "bandwidth": "Bandwidth"}[first["benchmark"]]
    lines: list[str] = [
        f"srun -n {ranks} osu_{first['benchmark'].replace('bandwidth', 'bw')}",
        f"# OSU MPI{'-CUDA' if first['buffers'] == 'device' else ''} {title} Test",
        f"# Size {'Bandwidth (MB/s)' if first['mbytes_per_s'] else 'Latency (us)'}",
        *(f"{record['bytes']} {float(record['t_avg_us'] or record['mbytes_per_s']):.2f}" for record in records),
    ]
    return RealTable(name, "\n".join([*lines, ""]), ranks, ["--platform", "edr-fat-tree", "--ppn", first["ppn"]])


def tables_of_records(folder: Path) -> Iterator[RealTable]:
    """Left out: runs beside an aggressor or with a forced algorithm, and results with no message size."""
    pleiades: list[str] = BY_FOLDER["pleiades"].flags(None)
    for name, rows in grouped(folder / "pleiades/collectives.csv", "collective", "ranks"):
        flags: list[str] = [*pleiades, "--library", "unknown"]
        yield mpi_table(
            name, rows[0]["collective"], int(rows[0]["ranks"]), "t_avg_us", times_in(rows, "t_avg_us"), flags
        )
    for name, rows in grouped(folder / "eagle/imb.csv", "benchmark", "ranks", "ppn"):
        flags = ["--platform", "edr-fat-tree", "--library", "unknown", "--ppn", rows[0]["ppn"]]
        yield mpi_table(
            name, rows[0]["benchmark"], int(rows[0]["ranks"]), "t_max_us", times_in(rows, "t_max_us"), flags
        )
    for name, rows in grouped(folder / "crab.csv", "machine", "collective", "neighbour", "nodes"):
        if rows[0]["neighbour"] == "none":
            times: dict[int, float] = times_in(rows, "t_max_us", "message_bytes")
            algorithm: str = "ring" if rows[0]["collective"] == "allgather" else "linear"
            flags = [*CRAB_FLAGS[rows[0]["machine"]], "--ppn", "1", "--algorithm", algorithm]
            yield mpi_table(name, rows[0]["collective"], int(rows[0]["nodes"]), "t_max_us", times, flags)
    leonardo: list[str] = BY_FOLDER["leonardo"].flags(None)
    for name, rows in grouped(folder / "leonardo/blink-mpi.csv", "library", "collective"):
        flags = [*leonardo, "--ppn", "4"]
        yield mpi_table(name, rows[0]["collective"], 256, "t_max_us", pico_times(rows, "time_us", 256), flags)
    for name, rows in grouped(folder / "leonardo/forced.csv", "job", "collective", "algorithm", "nodes", "ranks"):
        if rows[0]["algorithm"] == "auto":
            ranks: int = int(rows[0]["ranks"])
            flags = [*leonardo, "--ppn", str(ranks // int(rows[0]["nodes"]))]
            yield mpi_table(name, rows[0]["collective"], ranks, "t_max_us", pico_times(rows, "t_max_us", ranks), flags)
    for name, rows in grouped(folder / "azure-ndv2/osu.csv", "setup", "buffers", "benchmark", "nodes"):
        yield azure_table(name, rows)
    for name, rows in grouped(folder / "b200/nccl.csv", "machine", "state", "collective", "sharp", "nodes", "gpus"):
        yield nccl_table(name, "NVIDIA B200", rows)
    for name, rows in grouped(folder / "b200/aicr-4gib.csv", "collective", "gpus"):
        yield nccl_table(name, "NVIDIA B200", rows)
    for name, rows in grouped(folder / "gb200/nccl.csv", "machine", "gpus"):
        yield nccl_table(name, "NVIDIA GB200", rows)


def real_tables(measured: Path, formats: Path) -> list[RealTable]:
    """A file that is in both folders counts once."""
    files: dict[str, tuple[Path, str]] = {}
    for folder in (measured, formats):
        for file in sorted(folder.rglob("*.txt")):
            if "allpairs" not in file.name:
                files.setdefault(file.read_text(), (file, str(file.relative_to(folder))))
    # The forum's two runs are known for how they failed.
    return [
        *(
            replace(table, is_faulty=name.startswith("forum"))
            for file, name in files.values()
            for table in tables_of_file(file, name)
        ),
        *tables_of_records(measured),
    ]
