#!/usr/bin/env python3
"""Holds src/ to the layers of docs/architecture.md."""

import re
import unittest
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SOURCES = sorted(path for path in (ROOT / "src").rglob("*") if path.suffix in (".cpp", ".hpp"))
MOST_FILES_IN_A_FOLDER = 30


def layers() -> list[str]:
    """From the bottom, as the page's table lists them."""
    page = (ROOT / "docs/architecture.md").read_text()
    return re.findall(r"^\| `(\w+)/` \|", page, re.MULTILINE)


def includes() -> Iterator[tuple[Path, str]]:
    for path in SOURCES:
        for header in re.findall(r'^#include [<"]([^>"]+)', path.read_text(), re.MULTILINE):
            yield path.relative_to(ROOT / "src"), header


class Layers(unittest.TestCase):
    def test_the_page_lists_every_folder(self) -> None:
        self.assertCountEqual(layers(), {path.relative_to(ROOT / "src").parts[0] for path in SOURCES})

    def test_a_folder_includes_only_those_below_it(self) -> None:
        order = layers()
        for path, header in includes():
            self.assertNotIn("..", header, path)
            if (target := header.split("/")[0]) in order:
                self.assertLessEqual(order.index(target), order.index(path.parts[0]), f"{path} includes {header}")

    def test_the_front_ends_go_through_the_public_interface(self) -> None:
        hidden = ("engines/", "simulation/", "prediction/", "analysis/")
        for path, header in includes():
            is_front_end: bool = path.parts[0] in ("commands", "cli", "python")
            self.assertFalse(is_front_end and header.startswith(hidden), f"{path} includes {header}")
            self.assertFalse(path.parts[0] == "python" and header.startswith("cli/"), f"{path} includes {header}")

    def test_simulate_is_the_only_way_into_the_flow_engine(self) -> None:
        for path, header in includes():
            if header == "engines/flow/flow_engine.hpp":
                self.assertIn(path.parts[0], ("engines", "simulation"), f"{path} includes {header}")

    def test_only_the_smpi_engine_includes_simgrid(self) -> None:
        for path, header in includes():
            if header.startswith(("simgrid/", "smpi/", "xbt/")):
                self.assertEqual(path.parts[:2], ("engines", "smpi"), f"{path} includes {header}")

    def test_engines_holds_the_three_engines_and_nothing_else(self) -> None:
        found = [path.name for path in (ROOT / "src/engines").iterdir()]
        self.assertCountEqual(found, ["CMakeLists.txt", "flow", "hockney", "smpi"])

    def test_no_folder_is_a_heap(self) -> None:
        for folder in {path.parent for path in SOURCES}:
            self.assertLessEqual(sum(path.parent == folder for path in SOURCES), MOST_FILES_IN_A_FOLDER, folder)


unittest.main()
