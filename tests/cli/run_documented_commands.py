#!/usr/bin/env python3
"""Runs the `sh` and `python` blocks of the README and docs/, in order, in a scratch folder for each page.

- A `text` block shows what the command before it prints, on both streams. Its lines must be there in that order,
  whatever their spacing and wrapping; `...` stands for anything, and so do the block's ends.
- A block whose first line is a comment naming a file, such as `# my.yaml`, is written there first.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
PARTS = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)


def check_shown(shown: str, output: str) -> str | None:
    rest = f" {' '.join(output.split())} "
    pieces = [" ".join(piece.split()) for piece in shown.split("...") if piece.strip()]
    for piece in pieces:
        start = rest.find(f" {piece} ")
        if start < 0:
            return f"the page shows\n{piece}\nbut the output is\n{output}"
        rest = rest[start + 1 + len(piece) :]
    return None if pieces else "the block shows nothing"


def check_page(text: str, environment: dict[str, str]) -> Iterator[tuple[str, str | None]]:
    """For each check: its command, and what is wrong, if anything."""
    command = output = ""
    with tempfile.TemporaryDirectory() as folder:
        for name in ("validation", "scenarios", "examples"):
            Path(folder, name).symlink_to(SOURCE / name)
        for language, block in PARTS.findall(text):
            if language == "text":
                yield command, check_shown(block, output)
            elif language == "sh":
                for command in re.findall(r"^[^#\n].*", block.replace("\\\n", ""), re.M):
                    result = subprocess.run(
                        ["bash", "-o", "pipefail", "-c", command],
                        cwd=folder,
                        env=environment,
                        stdin=subprocess.DEVNULL,
                        capture_output=True,
                        text=True,
                    )
                    output = result.stdout + result.stderr
                    yield command, f"exit status {result.returncode}: {result.stderr}" if result.returncode else None
            elif language == "python":
                command = "the Python block"
                result = subprocess.run(
                    [environment["COLLSIM_PYTHON"], "-B", "-c", block],
                    cwd=folder,
                    env=environment,
                    capture_output=True,
                    text=True,
                )
                output = result.stdout + result.stderr
                yield command, result.stderr if result.returncode else None
            elif named := re.match(r"# (\S+\.\w+)\n", block):
                Path(folder, named[1]).write_text(block)


def check_the_checks(environment: dict[str, str]) -> None:
    """Each kind of check passes on a true page and fails on a false one."""
    run = "```sh\nprintf 'ring  12.5 us\\ntree 34.9%%\\nend'\n```\n"
    for page, is_true in {
        run + "```text\nring 12.5 us\n...\nend\n```\n": True,
        run + "```text\nring 12.6 us\n```\n": False,
        run + "```text\n2.5 us\n```\n": False,
        run + "```text\nring 12.5 us\nend\n```\n": False,
        run + "```text\nend\n...\nring\n```\n": False,
        "```sh\nfalse | cat\n```\n": False,
    }.items():
        if any(fault for _, fault in check_page(page, environment)) == is_true:
            sys.exit(f"This page was misjudged:\n{page}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=Path)
    parser.add_argument("pages", type=Path, nargs="*", help="only these")
    parser.add_argument("--python", default="/usr/bin/python3", help="the one that the package was built for")
    options = parser.parse_args()
    environment = dict(os.environ, PATH=f"{options.build.resolve()}/bin:{os.environ['PATH']}")
    environment["PYTHONPATH"] = os.pathsep.join(map(str, options.build.resolve().glob("lib/python*/site-packages")))
    environment["COLLSIM_PYTHON"] = options.python
    check_the_checks(environment)
    passed = failed = 0
    for page in options.pages or [SOURCE / "README.md", *sorted((SOURCE / "docs").rglob("*.md"))]:
        for command, fault in check_page(page.read_text(), environment):
            if fault:
                failed += 1
                print(f"{page.name}: {command}\n  {fault}")
            else:
                passed += 1
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
