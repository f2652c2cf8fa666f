#!/usr/bin/env python3
"""Prints the errors on GPU clusters of docs/accuracy.md: uncalibrated, and blind beside NCCL's own formula."""

import argparse
import itertools
import re
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path

from machines import BUILT_PROGRAM, Printed, Program
from measured import lines_of
from scores import ninetieth

MIDDLE_SIZES: range = range(2**20, 2**26 + 1)
NCCL_TESTS: dict[str, str] = {
    "allreduce": "all_reduce",
    "allgather": "all_gather",
    "reduce_scatter": "reduce_scatter",
    "alltoall": "alltoall",
    "bcast": "broadcast",
    "reduce": "reduce",
    "sendrecv": "sendrecv",
}


@dataclass(frozen=True)
class Cluster:
    name: str
    # Its logs, whose names give the nodes: nccl_allreduce_8n_32g.txt.
    pattern: str
    flags: tuple[str, ...]
    # A calibration sees so many nodes, and predicts the largest runs.
    calibrated_nodes: int = 0


# Four V100 that are wired to each other, and two EDR adapters that they reach through the processors.
ABCI: tuple[str, ...] = (
    *("--platform", "dgx-v100", "--library", "nccl-2.8"),
    *("--set", "node.gpus=4", "--set", "fabric.adapters=2", "--set", "gpu.nvlink=direct", "--set", "gpu.gpudirect=no"),
)
CLUSTERS: list[Cluster] = [
    Cluster("ABCI, V100", "abci/nccl_*", ABCI, 8),
    Cluster("Azure, A100", "azure-a100/nccl_*", ("--platform", "dgx-a100", "--library", "nccl-2.8"), 4),
    Cluster("H100", "h100/nccl_*", ("--platform", "dgx-h100"), 2),
    Cluster("AICR, B200", "aicr/*", ("--platform", "dgx-b200")),
    Cluster("Engaging, B200", "engaging/*", ("--platform", "dgx-b200"), 1),
    Cluster("Oracle and CoreWeave, GB200", "gb200/*", ("--platform", "gb200-nvl72", "--library", "nccl-2.27"), 18),
]


def write_log(folder: Path, device: str, gpus_per_process: int, lines: list[dict[str, str]]) -> None:
    """One table of a CSV file, as nccl-tests printed it."""
    collective: str = lines[0]["collective"]
    nodes: int = int(lines[0]["nodes"])
    gpus: int = int(lines[0]["gpus"])
    text: list[str] = [
        f"# Collective test starting: {NCCL_TESTS[collective]}_perf",
        f"# nThread 1 nGpus {gpus_per_process} minBytes {lines[0]['bytes']} maxBytes {lines[-1]['bytes']} iters: 20",
        *(
            f"#  Rank {rank} Pid 1 on n{rank * nodes // gpus} device {rank % (gpus // nodes)} [0x00] {device}"
            for rank in range(gpus)
        ),
        "#                              out-of-place",
        "#  size  count  type  redop  root  time  algbw  busbw  #wrong",
        "#   (B)  (elements)                (us) (GB/s) (GB/s)",
        *(f"{line['bytes']} 0 float sum -1 {line['time_us']} N/A N/A 0" for line in lines),
    ]
    folder.mkdir(exist_ok=True)
    (folder / f"nccl_{collective}_{nodes}n_{gpus}g.txt").write_text("\n".join(text) + "\n")


def gather_logs(measured: Path, logs: Path) -> None:
    """Of the healthy runs."""
    for name in ("abci", "azure-a100", "h100"):
        (logs / name).symlink_to((measured / name).resolve())

    def table_of(line: dict[str, str]) -> tuple[str, ...]:
        return line["machine"], line["collective"], line["nodes"], line["gpus"]

    healthy: list[dict[str, str]] = [
        line
        for line in lines_of(measured / "b200/nccl.csv")
        if line["state"] == "healthy" and line["collective"] in NCCL_TESTS
    ]
    for (machine, _, nodes, gpus), lines in itertools.groupby(healthy, table_of):
        write_log(logs / machine, "NVIDIA B200", int(gpus) // int(nodes), list(lines))
    for _, lines in itertools.groupby(lines_of(measured / "gb200/nccl.csv"), table_of):
        write_log(logs / "gb200", "NVIDIA GB200", 1, list(lines))


def nodes_of(log: Path) -> int:
    return int(re.findall(r"_(\d+)n_", log.name)[0])


def compared(program: Program, logs: list[Path], *flags: object) -> list[Printed]:
    return [row for row in program("validate", *logs, *flags)["rows"] if row["error"] is not None]


def summary(ratios: list[float]) -> str:
    """The median error, and the factor that holds nine rows in ten."""
    factors: list[float] = [max(ratio, 1 / ratio) for ratio in ratios]
    return f"{statistics.median(abs(ratio - 1) for ratio in ratios):.1%} / {ninetieth(factors):.2f}x"


def ratios_of(rows: list[Printed]) -> list[float]:
    return [1 + row["error"] for row in rows]


def report(title: str, rows: list[Printed]) -> None:
    middle: list[Printed] = [row for row in rows if row["bytes"] in MIDDLE_SIZES]
    inside: float = statistics.mean(row["low_us"] <= row["measured_us"] <= row["high_us"] for row in rows)
    print(
        f"| {title} | {len(rows)} | {summary(ratios_of(rows))} | {summary(ratios_of(middle))} | {inside:.0%} |",
        flush=True,
    )


def formula(program: Program, cluster: Cluster, row: Printed) -> float | None:
    """NCCL's estimate in us. It has none for sends and receives."""
    words: list[str] = (
        f"--collective {row['benchmark']} --ranks {row['ranks']} --ppn {row['ppn']} --sizes {row['bytes']}".split()
    )
    estimate: float | None = program("run", *words, *cluster.flags, "--engine", "hockney")["rows"][0][
        "nccl_estimate_us"
    ]
    return estimate


def blind(program: Program, cluster: Cluster, logs: list[Path], scratch: Path) -> None:
    """The formula is scaled to each size of the largest calibrated run, which is the best that it can do with them."""
    seen: list[Path] = [log for log in logs if nodes_of(log) <= cluster.calibrated_nodes]
    largest: list[Path] = [log for log in logs if nodes_of(log) == max(map(nodes_of, logs))]
    platform: Path = scratch / "calibrated.yaml"
    program("calibrate", *seen, *cluster.flags, "-o", platform)
    anchors: dict[tuple[str, int], Printed] = {
        (row["benchmark"], row["bytes"]): row
        for row in sorted(
            compared(program, seen, *cluster.flags), key=lambda row: (row["ranks"] // row["ppn"], row["ranks"])
        )
    }
    ours: list[float] = []
    theirs: list[float] = []
    for row in compared(program, largest, "--platform", platform):
        anchor: Printed | None = anchors.get((row["benchmark"], row["bytes"]))
        if anchor and (estimate := formula(program, cluster, row)) and (at_anchor := formula(program, cluster, anchor)):
            ours.append(1 + row["error"])
            theirs.append(estimate * anchor["measured_us"] / at_anchor / row["measured_us"])
    scale: str = f"{cluster.calibrated_nodes} to {nodes_of(largest[0])}"
    print(f"| {cluster.name} | {scale} | {len(ours)} | {summary(ours)} | {summary(theirs)} |", flush=True)


def main() -> None:
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the measurements")
    parser.add_argument("--program", type=Path, default=BUILT_PROGRAM)
    options: argparse.Namespace = parser.parse_args()
    program: Program = Program(options.program)
    with tempfile.TemporaryDirectory() as name:
        scratch: Path = Path(name)
        gather_logs(options.folder, scratch)
        print("| Uncalibrated | Rows | Error | 1 to 64 MiB | In the range |\n|---|---|---|---|---|")
        everything: list[Printed] = []
        for cluster in CLUSTERS:
            rows: list[Printed] = compared(program, sorted(scratch.glob(cluster.pattern)), *cluster.flags)
            report(cluster.name, rows)
            everything += rows
        report("All", everything)
        print("\n| Blind | Nodes | Rows | collsim | NCCL's formula |\n|---|---|---|---|---|")
        for cluster in CLUSTERS:
            if cluster.calibrated_nodes:
                blind(program, cluster, sorted(scratch.glob(cluster.pattern)), scratch)


if __name__ == "__main__":
    main()
