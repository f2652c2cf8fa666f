#!/usr/bin/env python3
"""Installs the build in argv[1], moves it to a path with a space, and uses it as a user would."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv.pop(1))
# The one that the package was built for, if any.
PYTHON = sys.argv.pop(1) if len(sys.argv) > 1 else None


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        cls.output("cmake", "--install", BUILD, "--prefix", cls.folder / "first")
        cls.prefix = (cls.folder / "first").rename(cls.folder / "my tools")
        cls.collsim = cls.prefix / "bin/collsim"

    @classmethod
    def output(cls, *command: object) -> str:
        result = subprocess.run(command, cwd=cls.folder, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def test_uses_its_own_files_and_helpers(self) -> None:
        for row in json.loads(self.output(self.collsim, "list", "platforms", "--format", "json"))["rows"]:
            self.assertTrue(Path(row["file"]).resolve().is_relative_to(self.prefix.resolve()), row["file"])
        row = json.loads(
            self.output(
                self.collsim, "run", "solver-iteration", "--ranks", "64", "--engine", "smpi", "--format", "json"
            )
        )["rows"][0]
        self.assertEqual(row["engine"], "smpi")
        self.assertIn("20 steps", self.output(self.collsim, "exec", "-n", "4", "--", BUILD / "tests/heat", "20"))

    @unittest.skipUnless(PYTHON, "the Python package was not built")
    def test_python_finds_its_data_and_gives_the_rows_of_the_command(self) -> None:
        packages = next(self.prefix.glob("lib/python3*/site-packages"))
        script = (
            "import json, sys; sys.path.insert(0, sys.argv[1]); import collsim; "
            "print(json.dumps([str(collsim.PREFIX), collsim.run('solver-iteration', ranks=64, engine='smpi').rows]))"
        )
        prefix, rows = json.loads(self.output(PYTHON, "-I", "-c", script, packages))
        self.assertEqual(Path(prefix), self.prefix.resolve())
        flags = "run solver-iteration --ranks 64 --engine smpi --format json".split()
        self.assertEqual(rows, json.loads(self.output(self.collsim, *flags))["rows"])
        self.assertTrue((packages / "collsim/_commands.pyi").is_file())

    def test_a_program_builds_against_the_package(self) -> None:
        self.output(
            "cmake",
            "-S",
            self.prefix / "share/collsim/examples/api",
            "-B",
            "own",
            "-G",
            "Ninja",
            f"-DCMAKE_PREFIX_PATH={self.prefix}",
        )
        self.output("cmake", "--build", "own")
        # On `ideal` 1000 bytes take 2 us, and 64 ranks need 63 hand-overs or 6 rounds.
        self.assertEqual(
            self.output(self.folder / "own/own_algorithm", "ideal"),
            "right on real data\nrelay: 2046 us\nbinomial: 20 us\n",
        )
        # A ring of 9 ranks has 8 rounds. This run also needs the package's SMPI helper.
        times = self.output(self.folder / "own/predict", "ideal").replace(" us", "").split()
        self.assertEqual([round(float(time)) for time in times], [16, 40])

    def test_the_man_page_is_sound(self) -> None:
        page = subprocess.run(
            ["groff", "-man", "-Tutf8", "-ww", "-P-cbou", self.prefix / "share/man/man1/collsim.1"],
            capture_output=True,
            text=True,
        )
        self.assertEqual(page.stderr, "")
        self.assertIn("--export LIBRARY", page.stdout)

    def test_bash_completes(self) -> None:
        script = 'source "$0"; COMP_WORDS=(collsim "$@"); COMP_CWORD=$#; _collsim; echo "${COMPREPLY[*]}"'
        for words, expected in (
            ("tu", "tune"),
            ("tune --exp", "--export"),
            ("tune --export m", "mpich"),
            ("run --platform hd", "hdr-fat-tree"),
            ("run fft", "fft-transpose"),
            ("run --collective bc", "bcast"),
            ("validate my", ""),
        ):
            self.assertEqual(
                self.output(
                    "bash", "-c", script, self.prefix / "share/bash-completion/completions/collsim", *words.split()
                ).strip(),
                expected,
            )

    def test_an_unsupported_simgrid_is_refused(self) -> None:
        (self.folder / "simgrid.pc").write_text("prefix=/old\nName: SimGrid\nDescription: too old\nVersion: 3.25\n")
        result = subprocess.run(
            ["cmake", "-S", SOURCE, "-B", self.folder / "refused", "-G", "Ninja"],
            capture_output=True,
            text=True,
            env=dict(os.environ, PKG_CONFIG_PATH=str(self.folder)),
        )
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("or 4.x, with SMPI, and found 3.25 in /old", " ".join(result.stderr.split()))

    def test_bootstrap_without_apt_lists_what_to_install(self) -> None:
        result = subprocess.run(
            ["/bin/sh", SOURCE / "scripts/bootstrap"], capture_output=True, text=True, env={"PATH": str(self.folder)}
        )
        self.assertEqual(result.returncode, 0)
        self.assertIn("SimGrid", result.stderr)


unittest.main()
