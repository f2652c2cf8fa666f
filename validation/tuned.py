#!/usr/bin/env python3
"""Gives what `collsim tune` exports to the real library, and compares its messages with those that collsim predicts.

The calls lie on both sides of every size and rank count at which a rule can start or end. Exits with 1 if any differs.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.dont_write_bytecode = True
from openmpi.compare import REDUCING, Case, Traffic, count_differences, oracle_traffic, our_traffic, real_traffic

HERE = Path(__file__).resolve().parent
PPN = 2
COLLECTIVES = {"openmpi": "allgather,allgatherv,allreduce,alltoall,alltoallv,barrier,bcast,exscan,gather,reduce,reduce_scatter,"
                          "reduce_scatter_block,scan,scatter",
               "mpich": "allgather,allgatherv,allreduce,alltoall,barrier,bcast,reduce,reduce_scatter,reduce_scatter_block"}
# Whose rules measure all blocks together, so that the thresholds of one block move with the rank count.
BY_TOTAL = {"openmpi": {"allgather", "alltoall", "gather", "scatter", "reduce_scatter", "reduce_scatter_block"},
            "mpich": {"allgather", "allgatherv", "reduce_scatter", "reduce_scatter_block"}}


class Check:
    def __init__(self, library: str, build: Path, folder: Path, tuned_ranks: int, sizes: str) -> None:
        self.library, self.build, self.folder, self.tuned_ranks = library, build, folder, tuned_ranks
        self.file = folder / "tuned rules"
        # With no margin, as many choices change as can.
        self.result = json.loads(subprocess.run(
            [build / "bin/collsim", "tune", "--export", library, "-o", self.file, "--collective", COLLECTIVES[library], "--ranks", str(tuned_ranks),
             "--ppn", str(PPN), "--sizes", sizes, "--margin", "0", "--format", "json"], check=True, stdout=subprocess.PIPE).stdout)
        self.sizes = sorted({row["bytes"] for row in self.result["rows"]} - {0})

    def scale(self, collective: str, ranks: int) -> float:
        return self.tuned_ranks / ranks if collective in BY_TOTAL[self.library] else 1

    def cases(self, ranks: int) -> list[Case]:
        cases = {Case("barrier", (0,)): None}
        for row in self.result["rows"]:
            step = 4 if row["collective"] in REDUCING else 1
            for edge in (row["bytes"], 2 * row["bytes"]) if row["changed"] and row["bytes"] else ():
                size = -int(-edge * self.scale(row["collective"], ranks) // step) * step
                cases.update({Case(row["collective"], (side,)): None for side in (size - step, size) if side > 0})
        # MPICH's allgatherv ring cuts blocks into pieces of 32 KiB, which collsim does not model.
        return [case for case in cases if (self.library, case.collective) != ("mpich", "allgatherv") or case.sizes[0] <= 32768]

    def reported(self, case: Case, ranks: int) -> str:
        """The algorithm that tune's table and its stated reach give the call."""
        size = case.sizes[0] / self.scale(case.collective, ranks)
        for row in reversed(self.result["rows"]):
            if row["collective"] == case.collective and row["bytes"] <= size and self.tuned_ranks <= ranks < 2 * self.tuned_ranks:
                if row["changed"] and (size < 2 * row["bytes"] or case.collective == "barrier"):
                    return row["best_algorithm"]
                break
        return "auto"

    def ours(self, cases: list[Case], ranks: int, library: str, algorithm=lambda case: "auto") -> list[Traffic]:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(lambda case: our_traffic(self.build, case, ranks, algorithm(case), "--library", library, "--ppn", str(PPN)), cases))

    def on_openmpi(self, cases: list[Case], ranks: int) -> tuple[list[Traffic], list[Traffic]]:
        words = shlex.split(self.result["command"])
        settings = {words[at + 1]: words[at + 2] for at, word in enumerate(words) if word == "--mca"}
        return real_traffic(self.build, cases, ranks, settings), self.ours(cases, ranks, str(self.file))

    def mpich_command(self, ranks: int, program: str) -> tuple[list, dict[str, str]]:
        """Runs on this computer alone, which MPICH takes for several nodes."""
        settings = dict(word.split("=", 1) for word in shlex.split(self.result["command"]) if word.startswith("MPIR_"))
        settings |= {"MPIR_CVAR_NUM_CLIQUES": str(ranks // PPN), "MPIR_CVAR_CLIQUES_BY_BLOCK": "1", "UCX_TLS": "self,posix",
                     "MPIEXEC_TIMEOUT": "120"}
        return ["mpiexec.mpich", "-launcher", "fork", "-localhost", "127.0.0.1", "-n", str(ranks), self.folder / program], os.environ | settings

    def on_mpich(self, cases: list[Case], ranks: int) -> tuple[list[Traffic], list[Traffic]]:
        command, environment = self.mpich_command(ranks, "every_collective")
        subprocess.run([*command, "0", "1", "20", "1100"], env=environment, check=True)
        command, environment = self.mpich_command(ranks, "oracle")

        def algorithm(case: Case) -> str:
            name = self.reported(case, ranks)
            if ranks & (ranks - 1) and (name == "butterfly" or name == "recursive-doubling" and case.collective.startswith("allgather")):
                return "auto"
            # MPICH has one pairwise exchange, which pairs ranks by XOR where it can.
            return "pairwise-xor" if (case.collective, name) == ("alltoall", "pairwise") else name

        return oracle_traffic(command, cases, environment), self.ours(cases, ranks, "mpich", algorithm)

    def run(self, ranks: int) -> tuple[int, int, int]:
        """How many cases there are, how many differ, and how many the rules have changed."""
        cases = self.cases(ranks)
        real, ours = (self.on_openmpi if self.library == "openmpi" else self.on_mpich)(cases, ranks)
        failed = count_differences(ranks, cases, real, ours)
        if self.library == "openmpi" and ranks == self.tuned_ranks:
            # The file must also say what the table says.
            tuned = [case for case in cases if self.reported(case, ranks) != "auto"]
            failed += count_differences(ranks, tuned, [real[cases.index(case)] for case in tuned],
                                        self.ours(tuned, ranks, str(self.file), lambda case: self.reported(case, ranks)))
        usual = self.ours(cases, ranks, "mpich" if self.library == "mpich" else "openmpi-4.1")
        return len(cases), failed, sum(one != other for one, other in zip(real, usual))


def build_for_mpich(folder: Path) -> None:
    subprocess.run(["mpicc.mpich", "-c", "-o", folder / "monitor.o", HERE / "mpich/ucx_monitor.c"], check=True)
    for compiler, name, source in (["mpicc.mpich"], "every_collective", HERE.parent / "tests/programs/every_collective.c"), (
            ["mpicxx.mpich", "-std=c++20"], "oracle", HERE / "openmpi/oracle.cpp"):
        subprocess.run([*compiler, "-rdynamic", "-o", folder / name, source, folder / "monitor.o"], check=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", choices=COLLECTIVES)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("--ranks", type=int, nargs="+", default=[6, 8], help="even rank counts to tune for, one at a time")
    parser.add_argument("--sizes", default="4:256KiB")
    options = parser.parse_args()
    total = failed = changed = 0
    with tempfile.TemporaryDirectory() as folder:
        if options.library == "mpich":
            build_for_mpich(Path(folder))
        for tuned in options.ranks:
            check = Check(options.library, options.build, Path(folder), tuned, options.sizes)
            step = PPN if options.library == "mpich" else 1
            for ranks in sorted({tuned - step, tuned, 2 * tuned - step, 2 * tuned}):
                cases, wrong, different = check.run(ranks)
                print(f"tuned for {tuned}, run on {ranks} ranks: {cases} calls, {different} unlike the default", flush=True)
                total, failed, changed = total + cases, failed + wrong, changed + different
    print(f"{total - failed} passed, {failed} failed; the rules changed {changed}")
    return 1 if failed or not changed else 0


if __name__ == "__main__":
    sys.exit(main())
