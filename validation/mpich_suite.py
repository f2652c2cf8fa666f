#!/usr/bin/env python3
"""Holds `collsim exec` to MPICH's test suite, which is not part of the project.

The folder has subfolders of programs built with smpicc, each with a `testlist` in MPICH's format. Every distinct
line is run under stock smpirun and under exec. It passes if it exits with 0 and prints "No Errors".

Exits with 1 if a test passes under smpirun, and under exec neither passes nor is refused by name.

Build the pt2pt, coll, comm and datatype programs of MPICH 4.0.2's test/mpi with `smpicc -DSMPI_NO_OVERRIDE_MALLOC`,
into a folder for each group, each with a `testlist`. The counts in docs/programs.md need `--seconds 10`, and two
changes:

- MTestGetIntracommGeneral in util/mtest.c skips the communicator that it makes with MPI_Intercomm_merge. SMPI lacks
  that, so the tests that loop over communicators would otherwise stop there.
- The lists are testlist.in without the @largetest@ lines and those that need more than 2 GB. The generated datatype
  tests are added for counts below 2000, with MPI_INT and MPI_INT:4+MPI_DOUBLE:8, at their smallest test size.
"""

import argparse
import collections
import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

PASSED: str = "passed"
REFUSAL: re.Pattern[str] = re.compile(r"\b(MPI_\w+) is not supported")
# Tests that declare more than this many GB are left out.
MOST_MEMORY: float = 2.0
CLUSTER: str = """<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="c" prefix="node" suffix="" radical="0-63" speed="1Gf" bw="10GBps" lat="1us"/>
</platform>
"""


@dataclass(frozen=True)
class Test:
    program: str
    ranks: int
    arguments: tuple[str, ...]

    def __str__(self) -> str:
        return " ".join([self.program, str(self.ranks), *self.arguments])


def read_tests(folder: Path) -> list[Test]:
    """Lines that differ only in MPICH's own environment variables are one test."""
    tests: list[Test] = []
    for testlist in sorted(folder.glob("*/testlist")):
        for line in testlist.read_text().splitlines():
            words: list[str] = line.partition("#")[0].split()
            if len(words) < 2 or not (testlist.parent / words[0]).is_file():
                continue
            if any(word.startswith("mem=") and float(word.removeprefix("mem=")) > MOST_MEMORY for word in words):
                continue
            arguments: tuple[str, ...] = tuple(word.removeprefix("arg=") for word in words if word.startswith("arg="))
            tests.append(Test(f"{testlist.parent.name}/{words[0]}", int(words[1]), arguments))
    return list(dict.fromkeys(tests))


def outcome_of(command: list[str], seconds: float) -> str:
    """PASSED, "refused: " and a function's name, or "failed: " and a cause."""
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+", errors="replace") as log:
        child: subprocess.Popen[bytes] = subprocess.Popen(
            command, cwd=scratch, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
        )
        try:
            status: int = child.wait(seconds)
        except subprocess.TimeoutExpired:
            return "failed: time limit"
        finally:
            # smpirun is a shell script, and its simulator would outlive it.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()
        log.seek(0)
        output: str = log.read()
    if status == 0 and "no errors" in output.lower():
        return PASSED
    refusal: re.Match[str] | None = REFUSAL.search(output)
    if refusal and status == 2:
        return f"refused: {refusal[1]}"
    lines: list[str] = output.strip().splitlines() or [""]
    return f"failed: status {status}, {lines[0 if status == 0 else -1][:200]}"


def outcomes_under_smpirun(folder: Path, tests: list[Test], seconds: float) -> dict[str, str]:
    """Kept in the folder, since they do not depend on collsim."""
    cache: Path = folder / "smpirun.json"
    outcomes: dict[str, str] = json.loads(cache.read_text()) if cache.exists() else {}
    platform: Path = folder / "cluster.xml"
    platform.write_text(CLUSTER)
    for test in tests:
        if str(test) not in outcomes:
            command: list[str] = ["smpirun", "-np", str(test.ranks), "-platform", str(platform)]
            outcomes[str(test)] = outcome_of([*command, str(folder / test.program), *test.arguments], seconds)
            print(f"smpirun: {test}: {outcomes[str(test)]}", file=sys.stderr)
            cache.write_text(json.dumps(outcomes, indent=1))
    return outcomes


def print_counts(title: str, outcomes: list[str]) -> None:
    kinds: collections.Counter[str] = collections.Counter(outcome.partition(":")[0] for outcome in outcomes)
    names: collections.Counter[str] = collections.Counter(
        outcome.removeprefix("refused: ") for outcome in outcomes if outcome.startswith("refused")
    )
    print(f"{len(outcomes)} {title}. Under exec {kinds[PASSED]} pass, {kinds['refused']} are refused by name, ", end="")
    print(f"and {kinds['failed']} fail.")
    for name, count in names.most_common():
        print(f"  {count:4} {name}")


def main() -> int:
    parser: argparse.ArgumentParser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("collsim", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--ppn", type=int, default=2, help="ranks per node under exec (default 2)")
    parser.add_argument("--seconds", type=float, default=60, help="time limit of one run (default 60)")
    options: argparse.Namespace = parser.parse_args()
    folder: Path = options.folder.resolve()
    tests: list[Test] = read_tests(folder)
    if not tests:
        parser.error(f"{folder} has no subfolder with a testlist and its programs")

    stock: dict[str, str] = outcomes_under_smpirun(folder, tests, options.seconds)
    required: list[str] = []
    others: list[str] = []
    for test in tests:
        command: list[str] = [str(options.collsim.resolve()), "exec", "--ranks", str(test.ranks)]
        command += ["--ppn", str(options.ppn), "--", str(folder / test.program), *test.arguments]
        outcome: str = outcome_of(command, options.seconds)
        is_required: bool = stock[str(test)] == PASSED
        (required if is_required else others).append(outcome)
        if outcome != PASSED:
            print(f"exec: {test}: {outcome}{'' if is_required else ' (fails under smpirun)'}", file=sys.stderr)
    print(f"{len(tests)} tests of {len({test.program for test in tests})} programs.")
    print_counts("pass under smpirun", required)
    print_counts("do not", others)
    return 1 if any(outcome.startswith("failed") for outcome in required) else 0


if __name__ == "__main__":
    sys.exit(main())
