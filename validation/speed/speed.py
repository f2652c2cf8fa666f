#!/usr/bin/env python3
"""Times the same work on flow, on collsim's smpi engine, as a plain program under stock smpirun, and on LogGOPSim.

Times are processor time of the whole process, start-up included. docs/performance.md gives the method and the results.

LogGOPSim's sort of free operations must be changed to a stable sort, without which it does not finish the ring. The
time to generate its schedule is not counted.
"""

import argparse
import json
import os
import random
import resource
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PPN = 16
LEAF = 18
SCATTERED_AMONG = 256


@dataclass(frozen=True)
class Case:
    name: str
    collective: str
    algorithm: str
    ranks: int
    size: int
    stock: str = ""
    flags: tuple[str, ...] = ()
    schedgen: str = ""


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float
    finished: bool
    output: str
    elapsed: float = 0

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.mebibytes:.0f} MiB" if self.finished else f"over {self.seconds:.0f} s"


RING_ALLREDUCE = Case(
    "ring allreduce, eager", "allreduce", "ring", 1024, 1 << 20, "ring-allreduce", schedgen="allreduce_ring"
)
PEERS = [
    Case("ring", "allgather", "ring", 1024, 65536, "ring"),
    Case("recursive doubling", "allreduce", "recursive-doubling", 16384, 65536, "recursive-doubling"),
    Case("segmented tree", "bcast", "binary:segment=8KiB", 1024, 4 << 20, "binary-tree"),
    Case("ring, noise", "allgather", "ring", 1024, 65536, "ring", ("--set", "node.noise=500ns")),
    RING_ALLREDUCE,
    Case("pairwise", "alltoall", "pairwise", 1024, 65536, "pairwise"),
    Case("pairwise, eager", "alltoall", "pairwise", 1024, 1024, "pairwise"),
    Case(
        "pairwise, scattered",
        "alltoall",
        "pairwise",
        1024,
        65536,
        "pairwise",
        ("--placement", "scattered", "--set", f"fabric.nodes={SCATTERED_AMONG}"),
    ),
    Case("linear", "alltoall", "linear", 256, 65536, "linear"),
]
LOGGOPS = [RING_ALLREDUCE, Case("barrier", "barrier", "dissemination", 65536, 0, schedgen="dissemination")]
FLOW: str = "run --engine flow --collective"
FORUM: str = "--method imb3 --library openmpi-1.6 --ppn 16 --engine smpi"
#: A name, the target in units, and the arguments.
JOBS: list[tuple[str, float, list[object]]] = [
    ("the default all-to-all, 2048 ranks, 64 KiB", 0.1, [*f"{FLOW} alltoall --ranks 2048 --sizes 64KiB".split()]),
    (
        "a ring allgather, 16,384 ranks, 64 KiB",
        0.3,
        [*f"{FLOW} allgather --algorithm ring --ranks 16384 --sizes 64KiB".split()],
    ),
    (
        "recursive doubling, 1,048,576 ranks, 1 KiB",
        0.3,
        [*f"{FLOW} allreduce --algorithm recursive-doubling --ranks 1048576 --sizes 1KiB".split()],
    ),
    (
        "64 ranks on a fabric of 1,048,576 nodes",
        0.02,
        [*f"{FLOW} allreduce --ranks 64 --sizes 1KiB --set fabric.nodes=1048576".split()],
    ),
    ("`full-machine.yaml`: 65,536 ranks, 128 per node", 1, ["run", Path(__file__).with_name("full-machine.yaml")]),
    ("a step of `llama3-405b` on 16,384 GPUs", 1, ["run", "llama3-405b"]),
    ("the same with a slow cable", 1, ["run", "llama3-405b", "--set", "faults.slow_cables=1"]),
    (
        "the layouts of `llama3-70b` on 1024 GPUs",
        3,
        [*"sweep llama3-70b --training tensor=auto,pipeline=auto,interleave=auto,micro_batch=auto".split()],
    ),
    ("the forum file on `smpi`", 10, ["validate", ROOT / "validation/forum-fdr/imb-3.2.4.txt", *FORUM.split()]),
]


def processor_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: list, limit: float, repeat_below: float = 1.5) -> Cost:
    """A short run is made three times, and the fastest counts."""

    def once() -> Cost:
        with tempfile.NamedTemporaryFile("r") as peak:
            start, used = time.perf_counter(), processor_time()
            child = subprocess.Popen(
                ["time", "-o", peak.name, "-f", "%M", *map(str, command)],
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                start_new_session=True,
            )
            # communicate() with a time limit polls, which would blur a short run.
            signal.signal(signal.SIGALRM, lambda *_: os.killpg(child.pid, signal.SIGKILL))
            signal.alarm(int(limit))
            try:
                output, errors = child.communicate()
            finally:
                signal.alarm(0)
                if child.poll() is None:
                    os.killpg(child.pid, signal.SIGKILL)
            seconds = time.perf_counter() - start
            if seconds >= limit:
                return Cost(limit, 0, False, "")
            if child.returncode != 0:
                sys.exit(f"{command} failed:\n{errors[-2000:]}")
            return Cost(processor_time() - used, int(peak.read()) / 1024, True, output, seconds)

    first = once()
    return min(first, once(), once(), key=lambda cost: cost.seconds) if first.seconds < repeat_below else first


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder
        subprocess.run(["smpicc", "-O2", "-o", folder / "stock", Path(__file__).with_name("stock.c")], check=True)

    def collsim(self, case: Case, engine: str = "flow", *flags: str) -> Cost:
        return measure(
            [
                self.options.program,
                "run",
                "--collective",
                case.collective,
                "--algorithm",
                case.algorithm,
                "--ranks",
                case.ranks,
                "--sizes",
                case.size,
                "--engine",
                engine,
                "--jobs",
                1,
                "--force",
                "--format",
                "json",
                *case.flags,
                *flags,
            ],
            self.options.limit,
        )

    def stock(self, case: Case) -> Cost:
        """On SimGrid's own fat-tree, at its fastest: no cross-traffic, overheads or noise; an unshared loopback."""
        nodes = list(range(case.ranks // PPN))
        if "scattered" in case.flags:
            nodes = sorted(random.Random(1).sample(range(SCATTERED_AMONG), len(nodes)))
        leaves = nodes[-1] // LEAF + 1
        (self.folder / "hosts").write_text("".join(f"n{node}\n" * PPN for node in nodes))
        (self.folder / "tree.xml").write_text(
            '<?xml version="1.0"?>\n<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">\n'
            '<platform version="4.1">'
            f'<cluster id="tree" prefix="n" suffix="" radical="0-{leaves * LEAF - 1}" speed="1Gf" '
            'bw="6.2GBps" lat="200ns" '
            f'topology="FAT_TREE" topo_parameters="2;{LEAF},{leaves};1,{LEAF};1,1" sharing_policy="SPLITDUPLEX" '
            'loopback_bw="5.9GBps" loopback_lat="100ns"/></platform>\n'
        )
        return measure(
            [
                "smpirun",
                "-np",
                case.ranks,
                "-no-privatize",
                "-platform",
                self.folder / "tree.xml",
                "-hostfile",
                self.folder / "hosts",
                "--cfg=smpi/simulate-computation:no",
                "--cfg=contexts/stack-size:64",
                "--cfg=contexts/guard-size:0",
                "--cfg=network/model:CM02",
                "--cfg=network/crosstraffic:0",
                self.folder / "stock",
                case.stock,
                case.size,
            ],
            self.options.limit,
        )

    def peers(self) -> None:
        table("Case", "Ranks", "Size", "flow", "smpi", "Stock SMPI", "Stock / flow", "Stock / smpi")
        gains: dict[str, list[float]] = {"flow": [], "smpi": []}
        for case in PEERS:
            flow, smpi, stock = self.collsim(case), self.collsim(case, "smpi"), self.stock(case)
            gains["flow"].append(stock.seconds / flow.seconds)
            gains["smpi"].append(stock.seconds / smpi.seconds)
            row(case.name, case.ranks, case.size, flow, smpi, stock, ratio(stock, flow), ratio(stock, smpi))
        for engine, each in gains.items():
            print(
                f"\nStock / {engine}: {statistics.geometric_mean(each):.3g} at the geometric mean, "
                f"{min(each):.3g} at worst"
            )
        stock = self.stock(PEERS[0])
        for engine in gains:
            print(
                f"Stock / {engine} for the ring with --exact: {ratio(stock, self.collsim(PEERS[0], engine, '--exact'))}"
            )

    def jobs(self) -> None:
        """In wall time, on all cores."""
        unit: float = self.stock(PEERS[0]).elapsed
        print(f"\nOne unit, stock SMPI's ring: {unit:.1f} s")
        table("Job", "Wall time", "Units", "Target", "Memory")
        for name, target, arguments in JOBS:
            cost: Cost = measure([self.options.program, *arguments], self.options.limit)
            row(name, f"{cost.elapsed:.3g} s", f"{cost.elapsed / unit:.2g}", target, f"{cost.mebibytes:.0f} MiB")

    def shortcuts(self) -> None:
        table("Case", "Ranks", "Size", "Shortcuts", "Error of t_max", "Gain")
        for collective, algorithm, ranks, size in (
            ("alltoall", "linear", 192, 1024),
            ("alltoall", "linear", 1024, 1024),
            ("allreduce", "recursive-doubling", 65536, 65536),
            ("allgather", "ring", 4096, 65536),
            ("allgather", "neighbor-exchange", 2048, 1024),
            ("bcast", "binary:segment=8KiB", 1024, 1 << 24),
        ):
            case: Case = Case("", collective, algorithm, ranks, size)
            exact, quick = self.collsim(case, "flow", "--exact"), self.collsim(case)
            taken: str = json.loads(quick.output)["rows"][0]["shortcuts"]
            row(f"{collective} {algorithm}", ranks, size, taken, error_of(quick, exact), ratio(exact, quick))
        workload: list[object] = [self.options.program, "run", Path(__file__).with_name("time-steps.yaml"), "--jobs", 1]
        exact, quick = (
            measure([*workload, "--format", "json", *flags], self.options.limit) for flags in (["--exact"], [])
        )
        taken = json.loads(quick.output)["rows"][0]["shortcuts"]
        row("`time-steps.yaml`", 1024, "", taken, error_of(quick, exact), ratio(exact, quick))

    def loggopsim(self) -> None:
        binaries = self.options.loggopsim
        if binaries is None:
            print("\nLogGOPSim is left out; --loggopsim names the folder of its programs.")
            return
        table("Case", "Ranks", "Ranks per node", "flow", "LogGOPSim's simulator", "LogGOPSim / flow")
        goal, schedule = self.folder / "schedule.goal", self.folder / "schedule.bin"
        for case in LOGGOPS:
            for command in (
                [binaries / "schedgen", "-p", case.schedgen, "-s", case.ranks, "-d", max(1, case.size), "-o", goal],
                [binaries / "txt2bin", "-i", goal, "-o", schedule],
            ):
                subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
            peer = measure([binaries / "LogGOPSim", "-b", "-f", schedule], self.options.limit, 5)
            if f"Events: {3 * messages(self.collsim(case))} " not in peer.output:
                sys.exit("LogGOPSim left its schedule unfinished: its sort of free operations has to be a stable one")
            for ppn in (PPN, 1):
                flow = self.collsim(case, "flow", "--ppn", str(ppn))
                row(case.name, case.ranks, ppn, flow, peer, ratio(peer, flow))

    def approximation(self) -> None:
        table("Case", "Ranks", "Size", "Error of t_max")
        for size in (1024, 65536):
            case: Case = Case("", "alltoall", "pairwise", 6000, size)
            whole, sampled = self.collsim(case), self.collsim(case, "flow", "--approximate")
            row("alltoall pairwise", case.ranks, size, error_of(sampled, whole))


def messages(cost: Cost) -> int:
    return json.loads(cost.output)["rows"][0]["messages"]


def error_of(quick: Cost, exact: Cost) -> str:
    if not exact.finished:
        return str(exact)
    first, second = (json.loads(cost.output)["rows"][0]["t_max_us"] for cost in (quick, exact))
    return f"{first / second - 1:+.1%}"


def ratio(slow: Cost, fast: Cost) -> str:
    if not fast.finished:
        return "" if not slow.finished else f"under {slow.seconds / fast.seconds:.2f}"
    return ("" if slow.finished else "over ") + f"{slow.seconds / fast.seconds:.3g}"


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table(*headings: str) -> None:
    print()
    row(*headings)
    print("|---" * len(headings) + "|")


def main() -> None:
    parts = ["jobs", "peers", "loggopsim", "shortcuts", "approximation"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--loggopsim", type=Path, metavar="FOLDER", help="holds LogGOPSim, schedgen and txt2bin")
    parser.add_argument("--limit", type=int, default=300, help="seconds after which a run is stopped")
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/collsim")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for part in options.parts:
            getattr(Bench(options, Path(folder)), part)()


if __name__ == "__main__":
    main()
