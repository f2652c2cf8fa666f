#!/usr/bin/env python3
"""Checks collsim against a folder of real benchmark output, which is not part of the project.

- Every IMB, OSU and nccl-tests file reads with no warning but for noise, and gives the sizes and times that a plain
  regular expression finds in it.
- The piecewise fit of every PingPong, osu_latency and osu_multi_lat table has a median error of at most 4%.
- `run --format imb` predicts exactly the out-of-mem rows of every IMB file that was run with -mem.

Exits with 1 if a check fails.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
from pathlib import Path

# A row is a line that starts with a number, and goes on with another or with a failure token, or is one time alone.
ROW = re.compile(r"^\s*(\d[\d.]*)(?:\s+(\d[\d.]*(?:\s.*)?|out-of-mem.*|int-overflow.*|time-out.*))?\s*$")
OUT_OF_MEMORY = re.compile(r"^\s*(\d+) out-of-mem.; needed X=\s*([\d.]+) GB", re.M)


class Checker:
    def __init__(self, program: Path) -> None:
        self.program = program
        self.passed = 0
        self.failed = 0

    def collsim(self, *arguments: object) -> str:
        return subprocess.run([self.program, *map(str, arguments)], check=True, capture_output=True, text=True).stdout

    def expect(self, holds: bool, what: str) -> None:
        self.passed += holds
        self.failed += not holds
        if not holds:
            print("FAILED:", what)

    def check_rows(self, file: Path, read: dict) -> None:
        lines = {
            number: line.split() for number, line in enumerate(file.read_text().splitlines(), 1) if ROW.match(line)
        }
        self.expect(all("is not a row" in warning for warning in read["warnings"]), f"{file}: {read['warnings']}")
        self.expect(
            [row["line"] for row in read["rows"]] == list(lines),
            f"{file}: {len(read['rows'])} rows read of {len(lines)}",
        )
        wrong = []
        for row in read["rows"]:
            numbers = [float(word) for word in lines.get(row["line"], []) if re.fullmatch(r"[\d.]+", word)]
            is_bandwidth = row["tool"] == "osu" and "b" in row["benchmark"][4:6]
            values = [
                row[key]
                for key in ("repetitions", "t_min_us", "t_max_us", "t_avg_us")
                if row[key] is not None and not is_bandwidth
            ]
            if any(value not in numbers for value in values) or (
                row["benchmark"] != "Barrier" and row["bytes"] != numbers[0]
            ):
                wrong.append(row["line"])
        self.expect(not wrong, f"{file}: misread lines {wrong}")

    def fit_error(self, file: Path, benchmark: str) -> float:
        fit = json.loads(self.collsim("fit", file, "--benchmark", benchmark, "--format", "json"))
        error = statistics.median(abs(row["piecewise_us"] / row["measured_us"] - 1) for row in fit["rows"])
        self.expect(
            error <= 0.04 and len(fit["segments"]) <= 5, f"{file}: {error:.1%} with {len(fit['segments'])} segments"
        )
        return error

    def check_memory(self, file: Path, row: dict, limit: str) -> int:
        predicted = self.collsim(
            "run",
            "--collective",
            row["benchmark"],
            "--ranks",
            row["ranks"],
            "--method",
            "imb",
            "--engine",
            "hockney",
            "--algorithm",
            "auto",
            "--format",
            "imb",
            "--mem",
            limit,
        )
        real = OUT_OF_MEMORY.findall(file.read_text())
        self.expect(OUT_OF_MEMORY.findall(predicted) == real, f"{file}: out-of-mem rows differ")
        return len(real)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+", help="searched for *.txt")
    parser.add_argument("--program", type=Path, default=Path(__file__).resolve().parents[1] / "build/bin/collsim")
    options = parser.parse_args()
    checker = Checker(options.program)
    files = sorted(file for folder in options.folders for file in folder.rglob("*.txt"))
    rows = memory_rows = 0
    errors: list[float] = []
    for file in files:
        read = json.loads(checker.collsim("read", file, "--format", "json"))
        rows += len(read["rows"])
        checker.check_rows(file, read)
        for benchmark in ("PingPong", "osu_latency", "osu_multi_lat"):
            tables = {row["groups"] for row in read["rows"] if row["benchmark"] == benchmark}
            if len(tables) == 1 and len({row["bytes"] for row in read["rows"] if row["benchmark"] == benchmark}) > 1:
                errors.append(checker.fit_error(file, benchmark))
        if limit := re.search(r"IMB-MPI1 .*-mem (\S+)", file.read_text()):
            memory_rows += checker.check_memory(file, read["rows"][0], limit[1])
    checker.expect(bool(errors), "there is no latency table in those folders")
    print(f"read {rows} rows of {len(files)} files")
    print(
        f"fitted {len(errors)} latency tables: "
        f"median errors of {statistics.median(errors or [0]):.1%} in the middle, {max(errors, default=0):.1%} at most"
    )
    print(f"compared {memory_rows} out-of-mem rows")
    print(f"{checker.passed} passed, {checker.failed} failed")
    return 1 if checker.failed else 0


if __name__ == "__main__":
    sys.exit(main())
