#!/usr/bin/env python3
"""Compares the messages and bytes between each pair of ranks under `openmpi-5` with those of a real Open MPI 5.

The real library takes this computer for several nodes. Exits with 1 if any case differs.
"""

import argparse
import itertools
import os
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.dont_write_bytecode = True
from openmpi.compare import (  # noqa: E402
    ROOTED,
    WHOLE,
    Case,
    Traffic,
    count_differences,
    our_traffic,
    read_traffic,
    write_cases,
)
from real_mpi import RealMpi, Settings, enter_own_network  # noqa: E402

PIECE: int = 64 << 10
# HAN makes the communicators for its pipelines in the first call that has one.
WARM_UP: list[Case] = [Case("bcast", (4,))]


def cases_for(ranks: int, ppn: int) -> Iterator[Case]:
    yield Case("barrier", (0,))
    for collective in "bcast", "reduce", "allreduce", "gather", "scatter", "allgather":
        sizes: list[int] = [4, 1024, PIECE - 4, PIECE, PIECE + 4]
        if collective in WHOLE:
            sizes += [8, 12, 3 * PIECE, 4 * PIECE + 1000]
        roots: set[int] = {0, 1, ppn, ranks - 1} if collective in ROOTED else {0}
        for size, root in itertools.product(sizes, sorted(roots)):
            yield Case(collective, (size,), root=root)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="of Open MPI 5, as from micromamba create -c conda-forge openmpi=5")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parent.parent / "build")
    parser.add_argument("--nodes", type=int, nargs="+", default=[2, 3, 4, 5])
    parser.add_argument("--ppn", type=int, nargs="+", default=[2, 3, 4])
    options = parser.parse_args()
    enter_own_network()
    total: int = 0
    failed: int = 0
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        mpi = RealMpi("openmpi", options.prefix.resolve(), Path(folder))
        for nodes, ppn in itertools.product(options.nodes, options.ppn):
            ranks: int = nodes * ppn
            cases: list[Case] = list(cases_for(ranks, ppn))
            write_cases(mpi.folder / "cases", WARM_UP + cases)
            output: str = mpi.run("oracle", ["cases"], ranks, ppn, Settings())
            real: list[Traffic] = read_traffic(output, WARM_UP + cases)[len(WARM_UP) :]
            flags: list[str] = ["--library", "openmpi-5", "--ppn", str(ppn)]
            runs = [pool.submit(our_traffic, options.build, case, ranks, "auto", *flags) for case in cases]
            failed += count_differences(ranks, cases, real, [run.result() for run in runs])
            total += len(cases)
            print(f"{nodes} nodes of {ppn} ranks: {len(cases)} cases", flush=True)
    print(f"{total - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
