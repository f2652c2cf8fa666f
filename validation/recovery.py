#!/usr/bin/env python3
"""Simulates the runs of `calibrate --plan` on a known machine, adds 2% of noise, calibrates, and compares.

Exits with 1 if a value that is called measured or fitted is more than 5% off, or if an algorithm is wrong.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from typical import POOLED, load_estimates

UNITS = {"ns": 1e-9, "us": 1e-6, "GB/s": 1e9, "%": 0.01, "B": 1, "KiB": 1 << 10, "MiB": 1 << 20}
# The values of fdr-fat-tree, which is the start; the known machine has each times a random factor.
START = (
    {
        "node.memory_bandwidth": "25GB/s",
        "node.cache_bandwidth": "50GB/s",
        "node.copy_bandwidth": "5.9GB/s",
        "node.adapter_efficiency": "70%",
    }
    | load_estimates()[POOLED].costs_on("fdr-fat-tree")
    | {"node.duplex_efficiency": "70%"}
)
UNPUBLISHED = """based_on: openmpi-4.1
rules:
  barrier: dissemination
  bcast: [{if: bytes < 20000, use: binomial}, scatter-ring]
  allreduce: [{if: bytes < 6000, use: recursive-doubling}, rabenseifner]
  allgather: [{if: total < 100000, use: bruck}, ring]
  alltoall: [{if: bytes < 400, use: bruck}, pairwise]
"""


def quantity(text: str) -> tuple[float, str]:
    number, unit = re.fullmatch(r"([\d.e+]+)(.+)", text).groups()
    return float(number), unit


def value(text: str) -> float:
    number, unit = quantity(text)
    return number * UNITS[unit]


def trial(options: argparse.Namespace, library: str, seed: int, folder: Path) -> bool:
    def collsim(*words: object) -> dict:
        return json.loads(
            subprocess.run(
                [options.program, *map(str, words), "--format", "json"],
                check=True,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            ).stdout
        )

    chance = random.Random(seed)
    truth = {
        key: f"{quantity(text)[0] * chance.uniform(0.6, 1.4):.4g}{quantity(text)[1]}" for key, text in START.items()
    }
    settings = [word for key, text in truth.items() for word in ("--set", f"{key}={text}")]
    rules = library
    if library == "unpublished":
        rules = folder / "unpublished.yaml"
        rules.write_text(UNPUBLISHED)
    lines = []
    known = {}
    for run in collsim("calibrate", "--plan", "--nodes", options.nodes, "--ppn", options.ppn)["rows"]:
        hosts = f"node0,node{options.nodes - 1}" if run["both_ends"] else f"node[0-{run['nodes'] - 1}]"
        # As the planned script and a real IMB would print it, which names neither library nor algorithm.
        lines += [f"# collsim job: {run['ppn']} a node on {hosts}", "# Intel(R) MPI Benchmarks 2021.3, MPI-1 part"]
        for benchmark in run["benchmarks"].split():
            ranks = run["nodes"] * run["ppn"]
            lines += [
                f"# Benchmarking {benchmark}",
                f"# #processes = {ranks}",
                ("" if benchmark == "Barrier" else "#bytes ") + "#repetitions t_min[usec] t_max[usec] t_avg[usec]",
            ]
            for row in collsim(
                "run",
                "--collective",
                benchmark,
                "--ranks",
                ranks,
                "--ppn",
                run["ppn"],
                "--hosts",
                hosts,
                "--library",
                rules,
                "--sizes",
                f"4:{run['largest_bytes']}",
                "--method",
                "imb",
                "--engine",
                "flow",
                *settings,
            )["rows"]:
                noise = chance.gauss(1, 0.02)
                lines.append(
                    ("" if benchmark == "Barrier" else f"{row['bytes']} ")
                    + "100 "
                    + " ".join(f"{row[time] * noise:.3f}" for time in ("t_min_us", "t_max_us", "t_avg_us"))
                )
                if run["nodes"] == options.nodes and not run["both_ends"] and run["ppn"] == options.ppn:
                    known[benchmark, ranks, row["bytes"]] = row["algorithm"]
    (folder / "imb.txt").write_text("\n".join(lines) + "\n")
    fit = collsim("calibrate", folder / "imb.txt", "-o", folder / "found.yaml")

    errors = {
        parameter["key"]: value(parameter["value"]) / value(truth[parameter["key"]]) - 1
        if parameter["key"] in truth
        else 1
        for parameter in fit["parameters"]
        if parameter["origin"] in ("measured", "fitted")
    }
    wrong = [
        row
        for row in fit["rows"]
        if known.get((row["benchmark"], row["ranks"], row["bytes"]), row["algorithm"]) != row["algorithm"]
    ]
    worst = max(errors, key=lambda key: abs(errors[key]), default=None)
    print(
        f"{library}, seed {seed}: found {fit['library']}; "
        f"{len(known) - len(wrong)} of {len(known)} algorithms right at the largest scale; "
        f"{len(errors)} values measured or fitted" + (f", the worst {errors[worst]:+.1%} ({worst})" if worst else ""),
        flush=True,
    )
    for row in wrong:
        print(
            f"  {row['benchmark']} of {row['bytes']} bytes: {row['algorithm']}, "
            f"not {known[row['benchmark'], row['ranks'], row['bytes']]}"
        )
    return not wrong and len(errors) >= 3 and abs(errors[worst]) <= 0.05


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--libraries", nargs="+", default=["openmpi-4.1", "openmpi-1.6", "mpich", "unpublished"])
    parser.add_argument("--nodes", type=int, default=8)
    parser.add_argument("--ppn", type=int, default=16)
    parser.add_argument("--program", type=Path, default=Path(__file__).resolve().parents[1] / "build/bin/collsim")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        passed = [trial(options, library, seed, Path(folder)) for seed, library in enumerate(options.libraries, 1)]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
