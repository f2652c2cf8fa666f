#!/usr/bin/env python3
"""Gives what `collsim tune` exports to a real library, and checks results, synchronisation and the choice of algorithm.

The choice is read from the traffic, on both sides of every size at which a rule starts or ends. It is compared with
collsim's prediction, or for Intel MPI with a run that forces the algorithm. Exits with 1 if any check fails.

It exports with no margin, so that as many choices as possible change, and applies the printed command. A library under
a prefix runs as several nodes on one computer, in its own network namespace; then only traffic between nodes is visible
for MPICH (over UCX, so not in 4.0.3 and 4.1.2) and Intel MPI. Debian's runs over loopback, and Open MPI sees one node.

A program run checks the results of blocking, non-blocking, neighbourhood and intercommunicator collectives, and that
barriers wait and leave pending calls alone. For MPICH and Intel MPI, a second program adds calls in place and
operations that do not commute. The calls lie on both sides of every size at which a rule starts or ends. Their messages
and bytes between each pair of ranks must equal collsim's; for Intel MPI, the bytes on its sockets must equal those of a
run that forces the algorithm.
"""

import argparse
import functools
import json
import os
import shlex
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

sys.dont_write_bytecode = True
from openmpi.compare import REDUCING, Case, Traffic, count_differences, our_traffic  # noqa: E402
from real_mpi import RealMpi, RunFailed, Settings, enter_own_network, output_of  # noqa: E402

HERE: Path = Path(__file__).resolve().parent
COMMON: str = "allgather,allgatherv,allreduce,alltoall,barrier,bcast,reduce,reduce_scatter"
COLLECTIVES: dict[str, str] = {
    "openmpi": COMMON + ",reduce_scatter_block,alltoallv,exscan,gather,scan,scatter",
    "mpich": COMMON + ",reduce_scatter_block",
    "intel": COMMON,
}
# Whose rules measure all blocks together, so that the thresholds of one block move with the rank count.
BY_TOTAL: dict[str, set[str]] = {
    "openmpi": {"allgather", "alltoall", "gather", "scatter", "reduce_scatter", "reduce_scatter_block"},
    "mpich": {"allgather", "allgatherv", "reduce_scatter", "reduce_scatter_block"},
    "intel": {"reduce_scatter"},
}
COUNTS: list[str] = ["1", "300", "17000"]

Row = dict[str, Any]


class Export:
    """One run of `tune`, and what its table and its stated reach say of each call."""

    def __init__(self, kind: str, build: Path, file: Path, ppn: int, flags: list[str]) -> None:
        self.kind: str = kind
        self.build: Path = build
        self.file: Path = file
        self.ppn: int = ppn
        result: dict[str, Any] = json.loads(
            output_of(
                [
                    build / "bin/collsim",
                    "tune",
                    "--export",
                    kind,
                    "-o",
                    file,
                    "--ppn",
                    str(ppn),
                    "--format",
                    "json",
                    *flags,
                ]
            )
        )
        self.command: list[str] = shlex.split(result["command"])
        self.rows: list[Row] = result["rows"]
        self.tuned_ranks: list[int] = sorted({row["ranks"] for row in self.rows})

    def settings(self, ranks: int) -> Settings:
        """Those of the command that `tune` printed."""
        if self.kind == "openmpi":
            return Settings(flags=tuple(self.command[1:-1]))
        words: list[str] = self.command
        if self.kind == "intel":
            script: list[str | Path] = ["sh", "-c", '. "$0" 2>/dev/null && env', self.file]
            words = output_of(script, {"PATH": os.defpath, "COLLSIM_RANKS": str(ranks)}).splitlines()
        return Settings(dict(word.split("=", 1) for word in words if word.startswith(("MPIR_", "I_MPI_"))))

    def nearest(self, ranks: int) -> int:
        return max((tuned for tuned in self.tuned_ranks if tuned <= ranks), default=self.tuned_ranks[0])

    def rows_at(self, ranks: int) -> list[Row]:
        return [row for row in self.rows if row["ranks"] == self.nearest(ranks)]

    def covers(self, ranks: int) -> bool:
        return self.nearest(ranks) <= ranks < 2 * self.nearest(ranks)

    def scale(self, collective: str, ranks: int) -> float:
        return self.nearest(ranks) / ranks if collective in BY_TOTAL[self.kind] else 1

    def cases(self, ranks: int) -> list[Case]:
        cases: dict[Case, None] = {Case("barrier", (0,)): None}
        for row in self.rows_at(ranks):
            step: int = 4 if row["collective"] in REDUCING else 1
            for edge in (row["bytes"], 2 * row["bytes"]) if row["changed"] and row["bytes"] else ():
                size: int = -int(-edge * self.scale(row["collective"], ranks) // step) * step
                cases.update({Case(row["collective"], (side,)): None for side in (size - step, size) if side > 0})
        # MPICH's allgatherv ring cuts blocks into pieces of 32 KiB, which collsim does not model.
        return [
            case for case in cases if (self.kind, case.collective) != ("mpich", "allgatherv") or case.sizes[0] <= 32768
        ]

    def reported(self, case: Case, ranks: int) -> str:
        size: float = case.sizes[0] / self.scale(case.collective, ranks)
        for row in reversed(self.rows_at(ranks) if self.covers(ranks) else []):
            if row["collective"] == case.collective and row["bytes"] <= size:
                if row["changed"] and (size < 2 * row["bytes"] or case.collective == "barrier"):
                    return row["best_algorithm"]
                break
        return "auto"


@functools.cache
def predicted(export: Export, case: Case, ranks: int, algorithm: str, library: str) -> Traffic:
    return our_traffic(export.build, case, ranks, algorithm, "--library", library, "--ppn", str(export.ppn))


@functools.cache
def intel_numbers(build: Path) -> dict[tuple[str, str], int]:
    rows: list[Row] = json.loads(output_of([build / "bin/collsim", "list", "algorithms", "--format", "json"]))["rows"]
    numbers: dict[tuple[str, str], int] = {(row["collective"], row["name"]): row["intel_number"] for row in rows}
    return numbers | {("alltoall", "pairwise"): numbers["alltoall", "pairwise-xor"]}


class Trial:
    """One export on one library and rank count."""

    def __init__(self, export: Export, mpi: RealMpi, ranks: int) -> None:
        self.export: Export = export
        self.mpi: RealMpi = mpi
        self.ranks: int = ranks
        self.settings: Settings = export.settings(ranks)
        self.cases: list[Case] = export.cases(ranks)

    def run(self, program: str, arguments: list[str], settings: Settings) -> str:
        return self.mpi.run(program, arguments, self.ranks, self.export.ppn, settings)

    def check_programs(self) -> Counter[str]:
        programs: dict[str, list[str]] = {"semantics": [str(self.mpi.nodes(self.ranks, self.export.ppn)), *COUNTS]}
        # It has operations that do not commute, for which Open MPI's rules are not meant.
        if self.mpi.kind != "openmpi":
            programs["every_collective"] = ["0", "1", "20", "1100"]
        counts: Counter[str] = Counter(programs=len(programs))
        for program, arguments in programs.items():
            try:
                self.run(program, arguments, self.settings)
            except RunFailed as failure:
                print(f"{self.ranks} ranks, {program}: {failure}{self.without_export(program, arguments)}")
                counts["failed programs"] += 1
        return counts

    def without_export(self, program: str, arguments: list[str]) -> str:
        try:
            self.run(program, arguments, Settings())
        except RunFailed:
            return " (it fails without the export too)"
        return ""

    def visible(self, traffic: Traffic) -> Traffic:
        """What the monitor can see: no shared memory of MPICH's own, and on a socket only the bytes."""
        if self.mpi.kind == "openmpi" or not self.mpi.prefix:
            return traffic
        ppn: int = self.export.ppn
        return {
            pair: (0 if self.mpi.kind == "intel" else messages, size)
            for pair, (messages, size) in traffic.items()
            if pair[0] // ppn != pair[1] // ppn
        }

    def real(self, cases: list[Case], settings: Settings) -> list[Traffic]:
        file: Path = self.mpi.folder / "cases"
        file.write_text("".join(f"{case.collective} 0 0 0 0 {case.sizes[0]}\n" for case in cases))
        lines: list[str] = self.run("oracle", [str(file)], settings).splitlines()
        if f"done {len(cases)}" not in lines:
            raise RunFailed("the oracle did not finish")
        traffic: list[Traffic] = [{} for _ in cases]
        for line in lines:
            if line[:1].isdigit():
                number, source, destination, messages, size = map(int, line.split())
                traffic[number][source, destination] = (messages, size)
        return [self.visible(each) for each in traffic]

    def on_mpich(self, case: Case) -> str:
        name: str = self.export.reported(case, self.ranks)
        if case.collective == "barrier" and "Barrier_allcomm_nb" in self.export.file.read_text():
            return "dissemination"
        needs_power_of_two: bool = name == "butterfly" or (
            name == "recursive-doubling" and case.collective.startswith("allgather")
        )
        if self.ranks & (self.ranks - 1) and needs_power_of_two:
            return "auto"
        # MPICH has one pairwise exchange, which pairs ranks by XOR where it can.
        return "pairwise-xor" if (case.collective, name) == ("alltoall", "pairwise") else name

    def forced_on_intel(self) -> list[Traffic]:
        """Bcast and reduce have runs of their own, since other collectives may call them."""
        runs: dict[tuple[int, bool], list[Case]] = defaultdict(list)
        for case in self.cases:
            name: str = self.export.reported(case, self.ranks)
            number: int = 0 if name == "auto" else intel_numbers(self.export.build)[case.collective, name]
            runs[number, case.collective in ("bcast", "reduce")].append(case)
        changed: set[str] = {row["collective"] for row in self.export.rows_at(self.ranks) if row["changed"]}
        traffic: dict[Case, Traffic] = {}
        for (number, _), cases in runs.items():
            variables: dict[str, str] = dict(self.settings.variables)
            for collective in {case.collective for case in cases}:
                variable: str = f"I_MPI_ADJUST_{collective.upper()}"
                variables.pop(variable, None)
                if collective in changed and self.export.covers(self.ranks):
                    variables[variable] = f"{number}:0-2147483647"
            traffic.update(zip(cases, self.real(cases, Settings(variables)), strict=True))
        return [traffic[case] for case in self.cases]

    def expected(self) -> list[Traffic]:
        export: Export = self.export
        if export.kind == "intel":
            return self.forced_on_intel()
        if export.kind == "mpich":
            return [
                self.visible(predicted(export, case, self.ranks, self.on_mpich(case), "mpich")) for case in self.cases
            ]
        # Where it was tuned the table is the reference, and elsewhere the file as collsim reads it.
        is_tuned: bool = self.ranks in export.tuned_ranks
        return [
            predicted(
                export, case, self.ranks, export.reported(case, self.ranks) if is_tuned else "auto", str(export.file)
            )
            for case in self.cases
        ]

    def check_choices(self) -> Counter[str]:
        if self.mpi.kind == "mpich" and not self.mpi.has_ucx:
            return Counter()
        if self.mpi.kind != "openmpi" and self.mpi.prefix and self.ranks == self.export.ppn:
            return Counter()
        try:
            real: list[Traffic] = self.real(self.cases, self.settings)
            usual: list[Traffic] = self.real(self.cases, Settings())
            wrong: int = count_differences(self.ranks, self.cases, real, self.expected())
        except RunFailed as failure:
            print(f"{self.ranks} ranks, oracle: {failure}")
            return Counter({"calls": len(self.cases), "wrong calls": len(self.cases)})
        return Counter(
            {
                "calls": len(self.cases),
                "wrong calls": wrong,
                "changed calls": sum(one != other for one, other in zip(real, usual, strict=True)),
            }
        )


def summary(counts: Counter[str]) -> str:
    text: str = f"{counts['programs'] - counts['failed programs']} of {counts['programs']} program runs right"
    if not counts["calls"]:
        return text + "; the choice cannot be seen"
    return (
        f"{text}; {counts['calls'] - counts['wrong calls']} of {counts['calls']} calls chose as expected, "
        f"{counts['changed calls']} unlike the default"
    )


def plan(options: argparse.Namespace, folder: Path) -> list[tuple[Export, int]]:
    """Each export, with each rank count to run it on."""
    runs: list[tuple[Export, int]] = []
    library: list[str] = ["--library", options.library] if options.library else []
    for ppn in options.ppn:
        for tuned in options.ranks:
            # With no margin, as many choices change as can.
            export: Export = Export(
                options.kind,
                options.build,
                folder / f"tuned rules {len(runs)}",
                ppn,
                [
                    "--collective",
                    COLLECTIVES[options.kind],
                    "--ranks",
                    tuned,
                    "--sizes",
                    options.sizes,
                    "--margin",
                    "0",
                    *library,
                ],
            )
            first, last = export.tuned_ranks[0], export.tuned_ranks[-1]
            edges: set[int] = {first - ppn, *export.tuned_ranks, 2 * last - ppn, 2 * last}
            runs += [(export, ranks) for ranks in options.run_on or sorted(edges) if ranks > 1]
    return runs


def main() -> int:
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=COLLECTIVES)
    parser.add_argument(
        "prefixes",
        nargs="*",
        type=Path,
        metavar="PREFIX",
        help="folders with the library's bin/ and lib/ (default: Debian's package)",
    )
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("--library", help="whose default to beat, as for tune")
    parser.add_argument("--ranks", nargs="+", default=["6", "8"], help="for each export, the rank counts to tune for")
    parser.add_argument("--run-on", type=int, nargs="+", help="rank counts (default: both sides of the rules' reach)")
    parser.add_argument("--ppn", type=int, nargs="+", default=[2], help="each must divide all rank counts")
    parser.add_argument("--sizes", default="4:256KiB")
    options: argparse.Namespace = parser.parse_args()
    if options.kind == "intel" and not options.prefixes:
        parser.error("give the folder of an Intel MPI")
    if options.prefixes:
        enter_own_network()
    has_failed: bool = False
    with tempfile.TemporaryDirectory() as folder:
        runs: list[tuple[Export, int]] = plan(options, Path(folder))
        if any(ranks % export.ppn for export, ranks in runs):
            parser.error("--ppn must divide every rank count")
        for prefix in [prefix.resolve() for prefix in options.prefixes] or [None]:
            mpi: RealMpi = RealMpi(options.kind, prefix, Path(folder))
            total: Counter[str] = Counter()
            for export, ranks in runs:
                trial: Trial = Trial(export, mpi, ranks)
                counts: Counter[str] = trial.check_programs() + trial.check_choices()
                print(
                    f"  tuned for {export.tuned_ranks}, run on {ranks} ranks, {export.ppn} per node: {summary(counts)}",
                    flush=True,
                )
                total += counts
            print(f"{mpi.name}: {summary(total)}", flush=True)
            did_nothing: bool = total["calls"] > 0 and total["changed calls"] == 0
            has_failed |= did_nothing or total["failed programs"] + total["wrong calls"] > 0
    return 1 if has_failed else 0


if __name__ == "__main__":
    sys.exit(main())
