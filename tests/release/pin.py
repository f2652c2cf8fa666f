#!/usr/bin/env python3
"""Holds a build to what a release gave: its flags, its output fields, and its times within 1%.

A release is a folder beside this script, with files that the release stored, a commands.txt, and programs under api/.
`record` runs those on that release's own build, once, and writes recorded.json. It keeps only the fields that the docs
beside that build show.
"""

import argparse
import itertools
import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOLERANCE = 0.01
COMMANDS = "run validate locate read fit calibrate verify topology sweep tune exec list manual completion".split()
# Beside the times, these say what a row is.
IDENTIFYING_FIELDS = {"collective", "benchmark", "algorithm", "function", "ranks", "ppn", "bytes", "messages", "status"}

Value = str | float | bool
Columns = dict[str, list[Value | None]]
# What one command showed: `names` that must stay, and `values` that must stay as they are.
Observation = dict[str, list[str] | Columns]


def leaves(value: object, path: str = "") -> Iterator[tuple[str, object]]:
    """Each plain value of a JSON document, with its path. The items of a list share one path."""
    if isinstance(value, dict):
        for key, child in value.items():
            yield from leaves(child, f"{path}.{key}" if path else key)
    elif isinstance(value, list) and value:
        for child in value:
            yield from leaves(child, path + "[]")
    else:
        yield path, value


def field_names(document: object) -> list[str]:
    """Every path, and again with its type where it has a value."""
    kinds = {bool: "boolean", int: "number", float: "number", str: "text"}
    names: set[str] = set()
    for path, value in leaves(document):
        parts = re.split(r"(?=[.\[])", path)
        names.update("".join(parts[:count]) for count in range(1, len(parts) + 1))
        if type(value) in kinds:
            names.add(f"{path} is {kinds[type(value)]}")
    return sorted(name for name in names if not name.startswith(("notes[]", "warnings[]", "assumptions[]")))


def results(document: object) -> dict[str, list[Value | None]]:
    columns: dict[str, list[Value | None]] = {}
    for path, value in leaves(document):
        field = path.removeprefix("rows[].")
        if field != path and (field.endswith("_us") or field in IDENTIFYING_FIELDS):
            columns.setdefault(path, []).append(value if isinstance(value, str | int | float) else None)
    return {path: column for path, column in columns.items() if any(value is not None for value in column)}


class Build:
    def __init__(self, build: Path, release: str, folder: Path, python: Path | None) -> None:
        self.build = build
        self.python = python
        self.release = release
        self.folder = folder

    def output(self, program: Path, *words: str) -> str:
        packages = os.pathsep.join(map(str, self.build.glob("lib/python*/site-packages")))
        environment = os.environ | {"PYTHONPATH": packages}
        done = subprocess.run(
            [program, *words], cwd=self.folder, env=environment, capture_output=True, text=True, check=False
        )
        if done.returncode != 0:
            sys.exit(f"{program.name} {' '.join(words)}\n  exit status {done.returncode}: {done.stderr}")
        return done.stdout

    def command(self, line: str) -> Observation:
        shorthands = {
            "$FDR": ["--platform", "platforms/fdr-fat-tree.yaml", "--library", "libraries/openmpi-4.1.yaml"],
            "$FORUM": [str(ROOT / "validation/forum-fdr/imb-3.2.4.txt")],
            "$HEAT": [str(self.build / "tests/heat")],
        }
        kind, command, *words = [word for given in line.split() for word in shorthands.get(given, [given])]
        collsim = self.build / "bin/collsim"
        document = json.loads(self.output(collsim, command, "--format", "json", *words))
        names = field_names(document)
        if "--explain" not in words:
            header = self.output(collsim, command, "--format", "csv", *words).splitlines()[0]
            for place, name in enumerate(header.split(","), 1):
                names += [f"CSV column {place} is {name}", f"{name} is in the CSV"]
        return {"names": names, "values": results(document) if kind == "times" else {}}

    def flags(self, command: str) -> Observation:
        text = self.output(self.build / "bin/collsim", command, "--help")
        spellings = re.findall(r"^  (-[\w,-]+)( [A-Z][A-Z=/]*\b)?", text, re.MULTILINE)
        return {"names": [flag + " VALUE" * bool(value) for flags, value in spellings for flag in flags.split(",")]}

    def api_program(self, source: Path) -> Observation:
        if source.suffix == ".py":
            words = self.output(self.python, "-B", str(source)).split()
        else:
            program = self.build / "tests" / f"release-{self.release}-{source.stem}"
            words = self.output(program, "platforms/fdr-fat-tree.yaml").split()
        return {"values": {"output": [float(word) if word[0].isdigit() else word for word in words]}}

    def observe(self) -> dict[str, Observation]:
        seen = {f"{command} --help": self.flags(command) for command in COMMANDS}
        for source in sorted(self.folder.glob("api/*")):
            if self.python or source.suffix != ".py":
                seen[source.stem] = self.api_program(source)
        for line in (self.folder / "commands.txt").read_text().splitlines():
            if line and not line.startswith("#"):
                seen[line] = self.command(line)
        return seen


def documented_part(observation: Observation, words: set[str]) -> Observation:
    """A field counts if the docs show each name on its path. They show no order of columns."""

    def is_shown(name: str) -> bool:
        return name.startswith("-") or set(re.findall(r"\w+", name.split(" is ")[0])) <= words

    return {
        "names": [name for name in observation.get("names", []) if is_shown(name)],
        "values": {path: column for path, column in observation.get("values", {}).items() if is_shown(path)},
    }


def words_in_code(docs: Path) -> set[str]:
    quoted = [text for page in docs.rglob("*.md") for text in re.findall(r"`([^`\n]+)`", page.read_text())]
    return set(re.findall(r"\w+", " ".join(quoted)))


def is_same(then: Value | None, now: Value | None) -> bool:
    if isinstance(then, int | float) and isinstance(now, int | float):
        return math.isclose(then, now, rel_tol=TOLERANCE)
    return then is None or then == now


def without_new_algorithms(then: Columns, now: Columns) -> Columns:
    """`--algorithm all` has a row for each algorithm, and later releases may add some."""
    names = ("rows[].collective", "rows[].algorithm")
    if not all(name in then and name in now for name in names):
        return now
    known = set(zip(*(then[name] for name in names), strict=True))
    is_old = [row in known for row in zip(*(now[name] for name in names), strict=True)]
    return {path: list(itertools.compress(column, is_old)) for path, column in now.items()}


def differences(recorded: Observation, seen: Observation) -> Iterator[str]:
    for name in recorded.get("names", []):
        if name not in seen["names"]:
            yield f"no longer has: {name}"
    columns, now = recorded.get("values", {}), seen.get("values", {})
    assert isinstance(columns, dict) and isinstance(now, dict)
    now = without_new_algorithms(columns, now)
    for path, column in columns.items():
        found = now.get(path, [])
        if len(found) != len(column):
            yield f"{path} has {len(found)} values, and had {len(column)}"
            continue
        for row, (was, value) in enumerate(zip(column, found, strict=True)):
            if not is_same(was, value):
                yield f"{path} of row {row} is {value}, and was {was}"


def changed_files(release: Path, copy: Path) -> Iterator[str]:
    """Only a sweep's table is written again."""
    for file in release.rglob("*"):
        twin = copy / file.relative_to(release)
        if file.is_file() and file.stem != "results" and (not twin.exists() or twin.read_bytes() != file.read_bytes()):
            yield f"{file.relative_to(release)} was changed or removed"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["check", "record"])
    parser.add_argument("release", help="the name of its folder")
    parser.add_argument("build", type=Path, help="a build folder, with the tests built")
    parser.add_argument("--python", type=Path, help="the Python that the package was built for, if it was")
    arguments = parser.parse_args()
    release = Path(__file__).resolve().parent / arguments.release
    record = release / "recorded.json"
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(release, Path(scratch, "release")))
        seen = Build(arguments.build.resolve(), arguments.release, copy, arguments.python).observe()
        faults = list(changed_files(release, copy))
    if arguments.action == "record":
        words = words_in_code((arguments.build / "share/collsim/platforms").resolve().parent / "docs")
        lines = [f"{json.dumps(case)}: {json.dumps(documented_part(each, words))}" for case, each in seen.items()]
        record.write_text("{\n" + ",\n".join(lines) + "\n}\n")
        return
    recorded: dict[str, Observation] = json.loads(record.read_text())
    if not arguments.python:
        for source in release.glob("api/*.py"):
            print(f"{source.name} is skipped, since the Python package was not built")
            del recorded[source.stem]
    faults += [f"{case}\n  {fault}" for case in recorded for fault in differences(recorded[case], seen[case])]
    print("\n".join(faults) or f"{len(recorded)} cases are as in release {arguments.release}")
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
