#!/usr/bin/env python3
"""Compares the choices of `mpich-4` with those of a real MPICH 4.3, which takes this computer for several nodes.

gdb reports which of MPICH's algorithms rank 0 enters. Exits with 1 if any case differs.
"""

import argparse
import itertools
import json
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

sys.dont_write_bytecode = True
from openmpi.compare import ROOTED, Case, write_cases  # noqa: E402
from real_mpi import RealMpi, Settings, enter_own_network, output_of  # noqa: E402

# Both sides of each threshold. Those of allgather and reduce_scatter_block are on all blocks together.
SIZES: dict[str, list[int]] = {
    "barrier": [0],
    "bcast": [8, 12287, 12288, 12289, 524287, 524288, 524289],
    "reduce": [4, 2048, 2052, 65536],
    "allreduce": [4, 8, 12, 64, 2048, 2052, 65536],
    "scan": [8],
    "allgather": [8, 8192, 16384, 65535, 65536, 131072],
    "alltoall": [8, 256, 257, 32768, 32769],
    "reduce_scatter_block": [8, 65532, 65536, 131072],
}
# Shared memory takes over from the fifth call.
WARM_UP: list[Case] = 6 * [Case(name, (8,)) for name in ("barrier", "bcast", "reduce", "allreduce")]
# collsim's name for each of MPICH's functions, after its collective.
NAMES: dict[str, str] = {
    "release_gather": "shared-memory",
    "brucks": "bruck",
    "k_dissemination": "dissemination",
    "reduce_scatter_allgather": "rabenseifner-mpich",
    "reduce_scatter_gather": "rabenseifner-mpich",
    "scatter_recursive_doubling_allgather": "scatter-doubling",
    "scatter_ring_allgather": "scatter-ring",
    "bcast binomial": "binomial-mpich",
    "bcast composition_alpha": "two-level",
    "bcast composition_beta": "two-level-root-first",
    "reduce composition_alpha": "two-level-via-first",
    "reduce composition_beta": "two-level",
    "allreduce composition_alpha": "two-level",
}
FUNCTION: re.Pattern[str] = re.compile(r"(?:MPIR_|MPIDI_(?:POSIX_mpi_)?)(\w+?)_(?:intra_(\w+)|(release_gather))")


def cases_for(ranks: int) -> Iterator[Case]:
    for collective, sizes in SIZES.items():
        for size, root in itertools.product(sizes, [0, 1, ranks - 1] if collective in ROOTED else [0]):
            yield Case(collective, (size,), root=root)


def in_our_words(function: str) -> str | None:
    match: re.Match[str] | None = FUNCTION.fullmatch(function)
    if not match or match[1].lower() not in SIZES:
        return None
    collective, name = match[1].lower(), match[2] or match[3]
    # The flat compositions only pass the call on.
    if collective in ("allgather", "alltoall") and name == "composition_beta":
        return None
    return f"{collective} {NAMES.get(f'{collective} {name}') or NAMES.get(name) or name.replace('_', '-')}"


def real_choices(mpi: RealMpi, cases: list[Case], ranks: int, ppn: int) -> list[set[str]]:
    """The oracle ends each case with an MPI_Gather."""
    symbols: list[str] = output_of(["nm", "--format=just-symbols", f"{mpi.prefix}/lib/libmpi.so"]).split()
    functions: list[str] = [*filter(in_our_words, symbols), "PMPI_Gather"]
    lines: list[str] = ["set breakpoint pending on", *(f'dprintf {name},"entered {name}\\n"' for name in functions)]
    (mpi.folder / "breaks").write_text("\n".join([*lines, "run"]) + "\n")
    write_cases(mpi.folder / "cases", WARM_UP + cases)
    under_gdb: tuple[str, ...] = ("-n", "1", "gdb", "-batch", "-x", "breaks", "--args", "./oracle", "cases", ":")
    cliques: dict[str, str] = {"MPIR_CVAR_NUM_CLIQUES": str(ranks // ppn)}
    output: str = mpi.run("oracle", ["cases"], ranks - 1, 1, Settings(cliques, under_gdb))
    stretches: list[str] = output.split("entered PMPI_Gather\n")[len(WARM_UP) : -1]
    return [{in_our_words(name) or name for name in re.findall(r"entered (\w+)", text)} for text in stretches]


def our_choices(build: Path, case: Case, ranks: int, ppn: int) -> set[str]:
    flags: str = f"--collective {case.collective} --sizes {case.sizes[0]} --root {case.root}"
    command: str = f"run --library mpich-4 --engine hockney --format json --ranks {ranks} --ppn {ppn} {flags}"
    row = json.loads(output_of([build / "bin/collsim", *command.split()]))["rows"][0]
    parts: list[str] = re.findall(r"\w+ [a-z-]+", str(row["parts"] or ""))
    return {name.removesuffix("-xor") for name in [f"{case.collective} {row['algorithm']}", *parts]}


def comparable(case: Case, real: set[str], ours: set[str], nodes: int) -> tuple[set[str], set[str]]:
    if nodes == 1 and (case.collective == "barrier" or any("two-level" in name for name in real)):
        # A composition's part among the leaders has one rank there, and sends nothing. collsim also leaves out the
        # broadcast of one byte that ends a barrier.
        real = real & {f"{case.collective} shared-memory"}
    if case.collective in ("barrier", "scan"):
        # The compiler has inlined these two compositions, which show by their parts.
        ours = ours - {f"{case.collective} two-level"}
    if case.collective == "scan":
        # Rank 0 takes part only in the broadcast of a flag, which collsim leaves out, and not in that of the sums.
        real, ours = real - {"bcast shared-memory"}, ours - {"bcast shared-memory"}
    return real, ours


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="of MPICH, as from micromamba create -c conda-forge mpich=4.3")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parent.parent / "build")
    parser.add_argument("--layouts", nargs="+", default="1x4 1x8 1x9 2x2 2x4 3x3 4x2 8x1".split(), help="NODESxPPN")
    options = parser.parse_args()
    enter_own_network()
    total: int = 0
    failed: int = 0
    with tempfile.TemporaryDirectory() as folder:
        mpi = RealMpi("mpich", options.prefix.resolve(), Path(folder))
        for layout in options.layouts:
            nodes, ppn = map(int, layout.split("x"))
            cases: list[Case] = list(cases_for(nodes * ppn))
            for case, entered in zip(cases, real_choices(mpi, cases, nodes * ppn, ppn), strict=True):
                real, ours = comparable(case, entered, our_choices(options.build, case, nodes * ppn, ppn), nodes)
                if real != ours:
                    print(f"{layout}, {case}: MPICH runs {sorted(real)}, and collsim {sorted(ours)}")
                    failed += 1
            total += len(cases)
            print(f"{nodes} nodes of {ppn} ranks: {len(cases)} cases", flush=True)
    print(f"{total - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
