#!/usr/bin/env python3
"""Records real programs on this computer, and holds their replays against what happened. docs/recording.md has the
results.

It needs Debian's lammps, hpcc, mumps-test and otf2-tools, and two idle cores. It has its own network namespace.
"""

import argparse
import json
import os
import re
import resource
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from real_mpi import INTERFACE, MONITORING, enter_own_network

ROOT: Path = Path(__file__).resolve().parents[1]
OVERSUBSCRIBED: Path = ROOT / "validation/openmpi/mpirun-local"
TWO_CORES: str = (
    "mpirun.openmpi --allow-run-as-root --bind-to core --mca plm isolated --mca oob_tcp_if_include lo --mca pml ob1"
)
REPEATS: int = 5
#: A cutoff at which atoms only repel, which leaves little to compute.
REPULSIVE: float = 1.122462
#: A Lennard-Jones liquid. `cells` is its edge, in unit cells of 4 atoms.
MELT: str = """units lj
lattice fcc 0.8442
region box block 0 {cells} 0 {cells} 0 {cells}
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 3.0 87287 loop geom
pair_style lj/cut {cutoff}
pair_coeff 1 1 1.0 1.0
neigh_modify every 5 delay 0 check no
comm_modify cutoff {ghosts}
fix 1 all nve
thermo 100
run {steps}
"""
Words = list[str | int | Path]
Pairs = dict[tuple[int, int], tuple[int, int]]


#: The arguments of `lammps`.
INPUTS: dict[str, tuple] = {"32 atoms": (2, 8000, REPULSIVE), "2048 atoms, wide halo": (8, 600, REPULSIVE, 6)}


@dataclass(frozen=True)
class Network:
    name: str
    #: For mpirun, and for `collsim calibrate`.
    options: Words
    flags: tuple[str, ...] = ()
    ppn: int = 1
    #: What the second rank's command starts with.
    second: tuple[str | int, ...] = ()
    trials: int = 7

    def launch(self, command: Words) -> Words:
        return [*TWO_CORES.split(), *self.options, "-np", 1, *command, ":", "-np", 1, *self.second, *command]


SHARED_MEMORY: Network = Network("shared memory", ["--mca", "btl", "self,vader"], ppn=2)


def output_of(command: Words, text: str | None = None) -> str:
    done = subprocess.run(
        [str(word) for word in command], input=text or "", capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise SystemExit(f"{command} failed:\n{done.stdout[-1000:]}{done.stderr[-2000:]}")
    return done.stdout


def lammps(cells: int, steps: int, cutoff: float = 2.5, ghosts: float = 0) -> Words:
    Path("in.melt").write_text(MELT.format(cells=cells, steps=steps, cutoff=cutoff, ghosts=ghosts))
    return ["lmp", "-in", "in.melt", "-log", "none", "-nocite"]


def loop_time(output: str) -> float:
    return float(re.findall(r"Loop time of (\S+)", output)[0])


def laplacian(edge: int) -> str:
    """A system of equations on a square grid, as MUMPS's example reads it."""
    entries: list[str] = []
    for row in range(edge * edge):
        neighbours = [row + step for step in (-edge, edge) if 0 <= row + step < edge * edge]
        neighbours += [row + step for step in (-1, 1) if 0 <= row % edge + step < edge]
        entries += [f"{row + 1} {row + 1} 4.0", *(f"{row + 1} {other + 1} -1.0" for other in neighbours)]
    return "\n".join([str(edge * edge), str(len(entries)), *entries, *["1.0"] * (edge * edge), ""])


def monitored_pairs(prefix: str) -> Pairs:
    """Open MPI's lines for the program's own messages, and not for those of its collectives, start with E."""
    lines = (line for file in Path().glob(f"{prefix}.*.prof") for line in file.read_text().splitlines())
    rows = (line.split() for line in lines if line.startswith("E\t"))
    return {(int(row[1]), int(row[2])): (int(row[5]), int(row[3])) for row in rows}


def recorded_pairs(folder: str) -> Pairs:
    """As OTF2's own tool prints the archive."""
    messages: Counter[tuple[int, int]] = Counter()
    sizes: Counter[tuple[int, int]] = Counter()
    printed: str = output_of(["otf2-print", f"{folder}/recording.otf2"])
    for sender, receiver, size in re.findall(r"^MPI_I?SEND +(\d+) .*?Rank (\d+).*Length: (\d+)", printed, re.MULTILINE):
        messages[int(sender), int(receiver)] += 1
        sizes[int(sender), int(receiver)] += int(size)
    return {pair: (messages[pair], sizes[pair]) for pair in messages}


class Checks:
    def __init__(self, program: Path, imb: Path | None) -> None:
        self.program: Path = program
        self.imb: Path | None = imb

    def record(self, folder: str, command: Words, text: str | None = None) -> str:
        return output_of([self.program, "record", "-o", folder, "--", *command], text)

    def run(self, *words: str | int | Path) -> dict:
        return json.loads(output_of([self.program, "run", *words, "--format", "json"]))["rows"][0]

    def pairs(self) -> None:
        settings: str = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt").read_text()
        Path("hpccinf.txt").write_text(settings.replace("1000         Ns", "400          Ns"))
        print("| Program | Ranks | Pairs | Messages | Equal to Open MPI's monitoring | Replay |")
        for name, ranks, command, text in (
            ("LAMMPS", 8, lammps(10, 250), None),
            ("HPCC", 4, ["hpcc"], None),
            ("MUMPS", 4, ["/usr/lib/mumps/dsimpletest"], laplacian(200)),
        ):
            monitoring: Words = [*MONITORING[:-1], 2, "--mca", "pml_monitoring_enable_output", 3]
            monitoring += ["--mca", "pml_monitoring_filename", name]
            # The monitoring takes the messages of the linear all-to-all for the program's own, so that is not used.
            monitoring += ["--mca", "coll_tuned_use_dynamic_rules", 1, "--mca", "coll_tuned_alltoall_algorithm", 2]
            self.record(name, [OVERSUBSCRIBED, "-np", ranks, *monitoring, *command], text)
            theirs, ours = monitored_pairs(name), recorded_pairs(name)
            differing = [
                (pair, ours.get(pair), theirs.get(pair)) for pair in ours | theirs if ours.get(pair) != theirs.get(pair)
            ]
            seconds: float = self.run(name)["t_max_us"] / 1e6
            messages: int = sum(count for count, _ in ours.values())
            print(f"| {name} | {ranks} | {len(ours)} | {messages} | {differing or 'yes'} | {seconds:.3g} s |")

    def overhead(self) -> None:
        command: Words = SHARED_MEMORY.launch(lammps(10, 1000))
        times = [(loop_time(output_of(command)), loop_time(self.record("melt", command))) for _ in range(REPEATS)]
        plain, recorded = (statistics.median(each) for each in zip(*times, strict=True))
        print(f"LAMMPS's loop takes {plain:.3f} s, and {recorded:.3f} s when recorded: {recorded / plain - 1:+.1%}")

    def calibrate(self, network: Network) -> None:
        if self.imb is None:
            raise SystemExit("this part needs --imb")
        benchmarks: Words = ["PingPong", "PingPing", "Sendrecv", "Exchange", "Allreduce", "Bcast", "Barrier"]
        Path("imb.txt").write_text(
            output_of(network.launch([self.imb, "-msglog", "2:18", "-iter", 200, "-time", 0.05, *benchmarks]))
        )
        flags: Words = ["--ppn", network.ppn, "--library", "openmpi-4.1", *network.flags]
        output_of([self.program, "calibrate", "imb.txt", *flags, "-o", "here.yaml"])

    def compare(self, network: Network) -> None:
        """A virtual machine's speed changes from one second to the next. So each trial calibrates, records over shared
        memory and runs, one straight after the other."""
        errors: dict[str, list[float]] = {name: [] for name in INPUTS}
        shares: dict[str, float] = {}
        for _ in range(network.trials):
            for name, arguments in INPUTS.items():
                command: Words = lammps(*arguments)
                self.record("melt", SHARED_MEMORY.launch(command))
                self.calibrate(network)
                real: float = loop_time(output_of(network.launch(command)))
                row: dict = self.run("melt", "--platform", "here.yaml", "--ppn", network.ppn, "--engine", "flow")
                errors[name].append(row["t_max_us"] / 1e6 / real - 1)
                shares[name] = row["communication_share"]
        for name, each in errors.items():
            print(
                f"| {network.name} | {name} | {shares[name]:.0%} | {statistics.median(each):+.1%} "
                f"| {min(each):+.0%} to {max(each):+.0%} |",
                flush=True,
            )

    def times(self) -> None:
        print("| Network | Input | In MPI | Median error | All trials |")
        self.compare(SHARED_MEMORY)
        self.compare(Network("loopback TCP", ["--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", "lo"]))

    def link(self) -> None:
        """The second rank has a network namespace of its own, at the other end of a link with a limited rate."""
        with subprocess.Popen(
            ["unshare", "--net", "sh", "-c", "echo; exec cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as holder:
            holder.stdout.readline()
            beyond: Words = ["nsenter", "--target", holder.pid, "--net"]
            output_of(["ip", "link", "set", "nodes1", "netns", holder.pid])
            output_of(
                [*beyond, "ip", "-batch", "-"],
                "address add 192.0.2.2/24 dev nodes1\nlink set nodes1 up\nlink set lo up\n",
            )
            for prefix, interface in ([], INTERFACE), (beyond, "nodes1"):
                output_of(
                    [*prefix, *f"tc qdisc add dev {interface} root tbf rate 2gbit burst 16kb latency 50ms".split()]
                )
            os.environ |= {"PMIX_MCA_ptl_tcp_if_include": INTERFACE, "PMIX_MCA_ptl_base_if_include": INTERFACE}
            options: Words = ["--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", "192.0.2.0/24"]
            self.compare(
                Network(
                    "a link of 2 Gb/s", options, flags=("--set", "fabric.link=2Gb/s"), second=tuple(beyond), trials=3
                )
            )

    def scaling(self) -> None:
        print("| Scaling | From | Workload on 64 ranks | Replay of 64 ranks | Error |")
        edges: dict[str, Callable[[int], int]] = {"strong": lambda _: 24, "weak": lambda side: 6 * side}
        for scaling, edge in edges.items():
            for side in (2, 3, 4):
                self.record(f"melt{side**3}", [OVERSUBSCRIBED, "-np", side**3, *lammps(edge(side), 100)])
            replay: float = self.run("melt64", "--engine", "flow")["t_max_us"] / 1e3
            for sources in (["melt8", "melt27"], ["melt8"], ["melt27"]):
                flags: Words = ["--scaling", scaling] if len(sources) == 1 else []
                output_of([self.program, "workload", *sources, *flags, "-o", "melt.yaml"])
                scaled: float = self.run("melt.yaml", "--ranks", 64, "--engine", "flow")["t_max_us"] / 1e3
                print(
                    f"| {scaling} | {' and '.join(sources)} | {scaled:.1f} ms | {replay:.1f} ms "
                    f"| {scaled / replay - 1:+.1%} |"
                )

    def streaming(self) -> None:
        """An iteration has 22 events on each rank."""
        output_of(["mpicc.openmpi", "-O2", "-o", "recorded", ROOT / "tests/programs/recorded.c"])
        self.record("long", SHARED_MEMORY.launch(["./recorded", "small", 100_000_000 // (2 * 22) + 1]))
        for name, flags in ("every iteration", ["--exact"]), ("by default", []):
            start: float = time.perf_counter()
            row: dict = self.run("long", "--engine", "flow", *flags)
            seconds: float = time.perf_counter() - start
            print(
                f"{name}: {row['t_max_us'] / 1e6:.4f} s from {row['messages']} messages, "
                f"in {seconds:.1f} s ({row['shortcuts']})"
            )
        print(f"The largest process took {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MiB")


def main() -> None:
    parts: list[str] = ["pairs", "overhead", "times", "link", "scaling", "streaming"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument(
        "--imb", type=lambda name: Path(name).resolve(), metavar="PROGRAM", help="IMB-MPI1, built for Debian's Open MPI"
    )
    parser.add_argument("--program", type=lambda name: Path(name).resolve(), default=ROOT / "build/bin/collsim")
    options = parser.parse_args()
    enter_own_network()
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for part in options.parts:
            getattr(Checks(options.program, options.imb), part)()
            print(flush=True)


if __name__ == "__main__":
    main()
