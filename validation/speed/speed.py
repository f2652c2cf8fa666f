#!/usr/bin/env python3
"""Times the same work on flow, on collsim's smpi engine, as a plain program under stock smpirun, and on LogGOPSim.

Times are processor time of the whole process, start-up included. docs/performance.md gives the method and the results.
"""

import argparse
import json
import math
import os
import random
import resource
import signal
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
SCALE = [
    Case("recursive doubling", "allreduce", "recursive-doubling", 1 << 20, 1024),
    Case("ring", "allgather", "ring", 16384, 65536),
    *(Case("linear", "alltoall", "linear", 1024, size) for size in (8, 1024, 65536)),
    Case(
        "pairwise, approximate",
        "alltoall",
        "pairwise",
        38400,
        65536,
        flags=("--ppn", "64", "--set", "node.cores=64", "--approximate"),
    ),
]


QUESTIONS: list[tuple[str, float, str]] = [
    (
        "the default all-to-all, 2048 ranks, 64 KiB",
        0.25,
        "run --collective alltoall --ranks 2048 --sizes 64KiB --engine flow",
    ),
    (
        "the linear all-to-all, 1024 ranks, 1 KiB",
        0.1,
        "run --collective alltoall --algorithm linear --ranks 1024 --sizes 1KiB",
    ),
    (
        "64 ranks on a fabric of 1,048,576 nodes",
        0.02,
        "run --collective allreduce --ranks 64 --sizes 1KiB --set fabric.nodes=1048576",
    ),
]
ATHENA: str = (
    "--ppn 28 --platform edr-fat-tree --set node.cores=28 --set node.stream_bandwidth=123GB/s "
    "--set fabric.oversubscription=27:9"
)
SEEDS: int = 1000
MANY_SEEDS: str = (
    "{collective: bcast, ranks: 4, ppn: 1, sizes: 8, set: {node.noise: 10ns}, "
    f"sweep: {{fabric.link: [FDR]}}, seeds: {SEEDS}}}"
)
RELEASED_PLATFORM: Path = ROOT / "tests/release/0.1.0/platforms/fdr-fat-tree.yaml"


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
        subprocess.run(["smpicc", "-O2", "-o", self.folder / "stock", Path(__file__).with_name("stock.c")], check=True)
        table("Case", "Ranks", "Size", "flow", "smpi", "Stock SMPI", "Stock / flow", "Stock / smpi")
        gains = []
        for case in PEERS:
            flow, smpi, stock = self.collsim(case), self.collsim(case, "smpi"), self.stock(case)
            gains.append(stock.seconds / flow.seconds)
            row(case.name, case.ranks, case.size, flow, smpi, stock, ratio(stock, flow), ratio(stock, smpi))
        print(
            f"\nStock / flow: {math.prod(gains) ** (1 / len(gains)):.0f} at the geometric mean, "
            f"{min(gains):.0f} at worst"
        )

    def questions(self) -> None:
        """What users ask first, in wall time on all cores."""
        subprocess.run(["smpicc", "-O2", "-o", self.folder / "stock", Path(__file__).with_name("stock.c")], check=True)
        unit: float = self.stock(PEERS[0]).elapsed
        print(f"\nOne unit, stock SMPI's ring: {unit:.1f} s")
        table("Job", "Wall time", "Units", "Target", "Memory")
        jobs: list[tuple[str, float, list[object]]] = [
            (name, target, [*words.split()]) for name, target, words in QUESTIONS
        ]
        jobs.append(
            ("a workload on 65,536 ranks, 128 per node", 2, ["run", Path(__file__).with_name("full-machine.yaml")])
        )
        athena: list[Path] = sorted(self.options.measurements.glob("athena/*_[1248]n*"))
        if athena:
            words: list[object] = ["calibrate", *athena, *ATHENA.split(), "-o", self.folder / "athena.yaml"]
            jobs.append(("`calibrate` on Athena's 1 to 8 nodes", 0.7, words))
        for name, target, arguments in jobs:
            cost: Cost = measure([self.options.program, *arguments], self.options.limit)
            row(name, f"{cost.elapsed:.3g} s", f"{cost.elapsed / unit:.2g}", target, f"{cost.mebibytes:.0f} MiB")
        (self.folder / "seeds.yaml").write_text(MANY_SEEDS)
        sweep: list[object] = ["sweep", self.folder / "seeds.yaml", "-o", self.folder / "sweep", "--dry-run"]
        planning: Cost = measure([self.options.program, *sweep], self.options.limit)
        print(f"\nA sweep's cost per run before it simulates: {1e3 * planning.elapsed / SEEDS:.2f} ms (target 0.5)")

    def release(self) -> None:
        """The release's own platform file, which takes no shortcuts, under both programs."""
        if self.options.release is None:
            print("\nThe comparison with 0.1.0 is left out; --release names its program.")
            return
        table("Case", "Now", "0.1.0", "Gain")
        old: Bench = Bench(argparse.Namespace(**{**vars(self.options), "program": self.options.release}), self.folder)
        for case in (*PEERS, LOGGOPS[1], *SCALE[2:5]):
            now, then = (bench.collsim(case, "flow", "--platform", str(RELEASED_PLATFORM)) for bench in (self, old))
            row(f"{case.name}, {case.ranks} ranks, {case.size} B", now, then, ratio(then, now))

    def shortcuts(self) -> None:
        table("Case", "Ranks", "Size", "Error of t_max", "Gain")
        for collective, algorithm, ranks, size in (
            ("alltoall", "linear", 512, 8),
            ("alltoall", "linear", 1024, 1024),
            ("alltoall", "linear", 512, 65536),
            ("alltoall", "linear-sync", 1024, 65536),
            ("allgather", "ring", 4096, 1024),
            ("allgather", "ring", 4096, 65536),
            ("allgather", "neighbor-exchange", 2048, 65536),
            ("allreduce", "ring", 1024, 1 << 20),
            ("allreduce", "ring", 2048, 1 << 26),
        ):
            case: Case = Case("", collective, algorithm, ranks, size)
            exact, quick = self.collsim(case, "flow", "--exact"), self.collsim(case)
            row(f"{collective} {algorithm}", ranks, size, error_of(quick, exact), ratio(exact, quick))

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

    def scale(self) -> None:
        table("Case", "Ranks", "Size", "Messages", "flow")
        for case in SCALE:
            flow = self.collsim(case)
            row(case.name, case.ranks, case.size, messages(flow) if flow.finished else "", flow)

    def growth(self) -> None:
        """Small jobs get more rows, so that start-up does not count for them."""
        table("Case", "ns per message at 1024 ranks", "at 65,536", "Growth")
        for collective, algorithm in (
            ("allreduce", "recursive-doubling"),
            ("allgather", "ring"),
            ("alltoall", "pairwise"),
        ):
            each = []
            for ranks in (1024, 65536):
                rows = 65536 // ranks if collective == "allreduce" else 1
                sizes = ",".join(str(65536 + 4 * nth) for nth in range(rows))
                cost = self.collsim(
                    Case("", collective, algorithm, ranks, 0), "flow", "--sizes", sizes, "--approximate"
                )
                each.append(
                    1e9 * cost.seconds / sum(line["played_messages"] for line in json.loads(cost.output)["rows"])
                )
            row(algorithm, f"{each[0]:.0f}", f"{each[1]:.0f}", f"{each[1] / each[0]:.1f}")
        build = self.collsim(Case("", "pingpong", "auto", 2, 8, flags=("--ppn", "1", "--set", "fabric.nodes=65536")))
        print(f"\nA fabric of 65,536 nodes, and a PingPong on it: {build}")

    def cores(self) -> None:
        forum = [
            self.options.program,
            "validate",
            ROOT / "validation/forum-fdr/imb-3.2.4.txt",
            "--method",
            "imb3",
            "--library",
            "openmpi-1.6",
            "--ppn",
            PPN,
            "--engine",
            "flow",
            "--jobs",
        ]
        many = [
            self.options.program,
            "run",
            "--collective",
            "alltoall",
            "--algorithm",
            "pairwise",
            "--engine",
            "flow",
            "--jobs",
        ]
        table("Work", "One core", "Two", "Gain")
        for name, command in (("the forum file", forum), ("a pairwise all-to-all, 24 sizes", many)):
            one, two = (measure([*command, jobs], self.options.limit) for jobs in (1, 2))
            row(name, f"{one.elapsed:.2f} s", f"{two.elapsed:.2f} s", f"{one.elapsed / two.elapsed:.2f}")

    def approximation(self) -> None:
        table("Case", "Ranks", "Size", "Settings", "Error of t_max")
        wide = ("--ppn", "64", "--set", "node.cores=64")
        for collective, algorithm, ranks, size, flags in (
            ("alltoall", "pairwise", 16384, 65536, wide),
            ("alltoall", "pairwise", 6000, 1024, ()),
            ("alltoall", "pairwise", 6000, 65536, ("--set", "fabric.oversubscription=3")),
            ("allgather", "ring", 8192, 1024, ()),
            ("allreduce", "ring", 4096, 1 << 24, ()),
        ):
            case = Case("", collective, algorithm, ranks, size, flags=flags)
            exact, sampled = self.collsim(case, "flow", "--exact"), self.collsim(case, "flow", "--approximate")
            row(f"{collective} {algorithm}", ranks, size, " ".join(flags), error_of(sampled, exact))
        workload: list[object] = [
            self.options.program,
            "run",
            Path(__file__).with_name("time-steps.yaml"),
            "--format",
            "json",
        ]
        exact, sampled = (measure([*workload, flag], self.options.limit) for flag in ("--exact", "--approximate"))
        row("the workload `time-steps.yaml`", 1024, "", "", error_of(sampled, exact))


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
    parts = ["questions", "peers", "loggopsim", "scale", "growth", "cores", "shortcuts", "approximation", "release"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--loggopsim", type=Path, metavar="FOLDER", help="holds LogGOPSim, schedgen and txt2bin")
    parser.add_argument("--measurements", type=Path, metavar="FOLDER", default=ROOT.parent / "shared/measured")
    parser.add_argument("--release", type=Path, metavar="PROGRAM", help="collsim 0.1.0")
    parser.add_argument("--limit", type=int, default=300, help="seconds after which a run is stopped")
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/collsim")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for part in options.parts:
            getattr(Bench(options, Path(folder)), part)()


if __name__ == "__main__":
    main()
