#!/usr/bin/env python3
"""Imports each file of a folder of ibnetdiscover output and Slurm topology.conf files.

The folder is not part of the project.
The counts must be those that plain regular expressions find, and an allreduce must run on all nodes.
Exits with 1 if a check fails.
"""

import argparse
import json
import pathlib
import re
import subprocess
import sys
import tempfile


def listed_hosts(host_list: str) -> int:
    """How many names a Slurm host list with one bracket a name stands for."""
    count = 0
    for ranges in re.findall(r"[^,\[]+(?:\[([^\]]*)\])?", host_list):
        ends = [piece.split("-") for piece in ranges.split(",")] if ranges else [["0"]]
        count += sum(int(pair[-1]) - int(pair[0]) + 1 for pair in ends)
    return count


def expected_counts(text: str) -> dict[str, int]:
    def lines(pattern: str) -> list[str]:
        return re.findall(pattern, text, re.MULTILINE)

    if lines(r"^SwitchName="):
        return {
            "switches": len(lines(r"^SwitchName=")),
            "nodes": sum(map(listed_hosts, lines(r"^SwitchName=.*\bNodes=(\S+)"))),
        }
    if lines(r"^Switch\s"):
        return {
            "switches": len(lines(r"^Switch\s")),
            "cables": len(lines(r"^\[")) // 2 - len(lines(r"^Ca\s.*Aggregation")),
        }
    return {
        "switches": len(set(lines(r"^SW +\d+ +\d+ (\S+)"))),
        "cables": len(lines(r"^(?:SW|CA) .* - (?:SW|CA) ")) // 2,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("--build", type=pathlib.Path, default=pathlib.Path(__file__).parent.parent / "build")
    options = parser.parse_args()

    def collsim(*words: str | pathlib.Path) -> dict:
        return json.loads(
            subprocess.run(
                [options.build / "bin/collsim", *words, "--format", "json"], capture_output=True, check=True
            ).stdout
        )

    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        platform = pathlib.Path(scratch) / "site.yaml"
        for file in sorted(options.folder.iterdir()):
            built = collsim("topology", "--import", file, "-o", platform)
            expected = expected_counts(file.read_text(errors="replace"))
            row = collsim("run", "--platform", platform, "--collective", "allreduce", "--sizes", "1KiB", "--ppn", "1")[
                "rows"
            ][0]
            good = all(built[name] == count for name, count in expected.items()) and row["ranks"] == built["nodes"]
            failed = failed or not good
            print(
                f"{'ok' if good else 'FAILED'} {file.name}: expected {expected}; "
                f"allreduce on {row['ranks']} nodes {row['t_max_us']:.1f} us"
            )
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
