#!/usr/bin/env python3
"""What collsim prints on a terminal and off it. Its argument is the collsim program."""

import os
import pty
import re
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path

PROGRAM = sys.argv.pop(1)
FORUM = str(Path(__file__).resolve().parents[2] / "validation/forum-fdr/imb-3.2.4.txt")
SMALL_RUN = ["run", "--collective", "bcast", "--ranks", "8", "--sizes", "8"]


def piped(*words: str) -> str:
    done = subprocess.run([PROGRAM, *words], capture_output=True, text=True)
    return done.stdout + done.stderr


def on_terminal(words: list[str], until: str | None = None, **variables: str) -> str:
    ours, theirs = pty.openpty()
    environment = (
        {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"} | variables
    )
    child = subprocess.Popen([PROGRAM, *words], stdin=theirs, stdout=theirs, stderr=theirs, env=environment)
    os.close(theirs)
    text = b""
    try:
        while not (until and re.search(until.encode(), text)):
            text += os.read(ours, 65536)
    except OSError:
        pass
    child.kill()
    child.wait()
    os.close(ours)
    return text.decode()


class Terminal(unittest.TestCase):
    def test_colour_is_only_on_a_terminal_and_never_with_no_color(self) -> None:
        self.assertIn("\x1b[", on_terminal(SMALL_RUN))
        for plain in (
            on_terminal(SMALL_RUN, NO_COLOR="1"),
            on_terminal(SMALL_RUN, TERM="dumb"),
            piped(*SMALL_RUN),
            on_terminal([*SMALL_RUN, "--format", "csv"]),
        ):
            self.assertIn("t_max", plain)
            self.assertNotIn("\x1b", plain)

    def test_one_long_row_shows_the_time_left(self) -> None:
        words = ["run", "--collective", "alltoall", "--algorithm", "pairwise", "--ranks", "8192", "--sizes", "64KiB"]
        self.assertRegex(on_terminal(words, until=" left"), r"0 of 1 done, about \d+ (s|min) left")

    def test_a_long_run_says_so_in_a_pipe_and_keeps_its_rows_after_ctrl_c(self) -> None:
        words = ["run", "--collective", "alltoall", "--algorithm", "pairwise", "--ranks", "8,16384", "--sizes", "1KiB"]
        with subprocess.Popen(
            [PROGRAM, *words, "--engine", "flow", "--format", "csv"],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as child:
            first = child.stderr.readline()
            time.sleep(2)
            child.send_signal(signal.SIGINT)
            output, _ = child.communicate(timeout=60)
        self.assertRegex(first, r"will take about \d+ (s|min)\. --approximate is quicker")
        self.assertEqual(child.returncode, -signal.SIGINT)
        self.assertEqual([line.split(",")[2] for line in output.splitlines()], ["ranks", "8"])

    def test_a_typed_sweep_has_all_runs_in_a_shell_that_a_launcher_started(self) -> None:
        words = ["sweep", "fdr-or-edr", "--ranks", "32", "--dry-run", "-o", "unused"]
        self.assertNotIn("shard", on_terminal(words, PMI_RANK="2", PMI_SIZE="4"))
        self.assertIn("shard 2/4", on_terminal([*words, "--shard", "2/4"]))

    def test_every_help_has_an_example_and_fits(self) -> None:
        commands = re.findall(r"^  ([a-z]+) ", piped("--help"), re.M)
        self.assertIn("calibrate", commands)
        for command in commands:
            text = piped(command, "--help")
            self.assertIn(f"Example:\n  collsim {command}", text)
            self.assert_fits(text)

    def test_tables_fit(self) -> None:
        self.assert_fits(
            piped(
                "run",
                "--collective",
                "bcast",
                "--ranks",
                "48",
                "--sizes",
                "4MiB",
                "--engine",
                "flow",
                "--explain",
                "--algorithm",
                "chain:segment=128KiB:fanout=12,knomial:segment=123456:radix=16,auto",
            )
        )
        self.assert_fits(piped("validate", FORUM, "--platform", "fdr-forum-fitted", "--engine", "hockney"))
        self.assert_fits(piped("list"))

    def test_a_misspelt_name_gets_a_suggestion(self) -> None:
        for words, meant in (
            (["calibrat"], "calibrate"),
            ([*SMALL_RUN, "--explian"], "--explain"),
            (["run", "--collective", "algather"], "allgather"),
            ([*SMALL_RUN, "--platform", "fdr-fatree"], "fdr-fat-tree"),
            ([*SMALL_RUN, "--algorithm", "binomal"], "binomial"),
        ):
            self.assertIn(f"Did you mean '{meant}'?", piped(*words))

    def assert_fits(self, text: str) -> None:
        self.assertGreater(len(text), 200)
        self.assertEqual([line for line in text.splitlines() if len(line) > 100 and "/" not in line], [])


unittest.main()
