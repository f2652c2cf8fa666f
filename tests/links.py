#!/usr/bin/env python3
"""Checks that each link between the pages, and each mention of a page in other files, leads to a page and heading."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDERS = ("cmake", "docs", "examples", "libraries", "platforms", "scenarios", "scripts", "src", "validation")
CODE_BLOCK = re.compile(r"^```.*?^```", re.M | re.S)


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", CODE_BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_in(file: Path) -> Iterator[tuple[Path, str]]:
    text = file.read_text(errors="replace")
    if file.suffix == ".md":
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", CODE_BLOCK.sub("", text)):
            yield (file.parent / target if target else file), anchor
    else:
        for target, anchor in re.findall(r"\b(docs/[\w/-]+\.md)(?:#([\w-]+))?", text):
            yield ROOT / target, anchor


def main() -> int:
    files = [ROOT / "README.md", *(file for name in FOLDERS for file in (ROOT / name).rglob("*") if file.is_file())]
    links = [(file, target, anchor) for file in files if file.suffix != ".pyc" for target, anchor in links_in(file)]
    broken = [link for link in links if not link[1].exists() or (link[2] and link[2] not in anchors_of(link[1]))]
    for file, target, anchor in broken:
        print(f"{file.relative_to(ROOT)}: no {target.name}#{anchor}")
    return 1 if broken or not links else 0


if __name__ == "__main__":
    sys.exit(main())
