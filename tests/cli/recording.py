#!/usr/bin/env python3
"""Records tests/programs/recorded.c under Debian's Open MPI and MPICH, and replays it. Takes the build folder."""

import csv
import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv.pop(1)).resolve()
COLLSIM = BUILD / "bin/collsim"
LAUNCHERS = {
    "openmpi": [ROOT / "validation/openmpi/mpirun-local"],
    "mpich": ["mpiexec.mpich", "-launcher", "fork", "-localhost", "127.0.0.1"],
}
os.environ["UCX_TLS"] = "self,posix"


def call(*words):
    return subprocess.run(
        [str(word) for word in words], capture_output=True, errors="replace", timeout=120, check=False
    )


def checked(*words):
    done = call(*words)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def record(folder, *arguments, family="openmpi", ranks=3, program="c"):
    return call(
        COLLSIM, "record", "-o", folder, "--", *LAUNCHERS[family], "-np", ranks, f"./{program}-{family}", *arguments
    )


def recorded(*arguments, **keywords):
    """Each is made once."""
    folder = "_".join(map(str, [*arguments, *keywords.values()]))
    if not Path(folder).exists():
        done = record(folder, *arguments, **keywords)
        assert done.returncode == 0, done.stderr
    return folder


def replay(*words):
    return json.loads(checked(COLLSIM, "run", *words, "--format", "json"))


def seconds_of(*words):
    return replay(*words)["rows"][0]["t_max_us"] / 1e6


def bytes_of_pairs(folder):
    rows = csv.DictReader(checked(COLLSIM, "run", folder, "--traffic", "-").splitlines())
    return {(int(row["src"]), int(row["dst"])): int(row["bytes"]) for row in rows if row["bytes"] != "0"}


def setUpModule():
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(folder.cleanup)
    os.chdir(folder.name)
    for family in LAUNCHERS:
        checked(f"mpicc.{family}", "-o", f"c-{family}", ROOT / "tests/programs/recorded.c")
        checked(f"mpif90.{family}", "-o", f"fortran-{family}", ROOT / "tests/programs/recorded.f90")


class Recording(unittest.TestCase):
    def refused(self, done, *parts):
        self.assertEqual(done.returncode, 2, done.stderr)
        for part in parts:
            self.assertRegex(" ".join(done.stderr.split()), part)

    def test_every_kind_of_message_is_replayed(self):
        for family in LAUNCHERS:
            folder = recorded("messages", family=family)
            checked("otf2-print", "--warnings-as-errors", "--silent", f"{folder}/recording.otf2")
            self.assertEqual(bytes_of_pairs(folder), dict.fromkeys([(0, 1), (1, 2), (2, 0)], sum(range(15)) + 14))
            result = replay(folder, "--ppn", 2)
            self.assertEqual(sum(row["calls"] for row in result["rows"] if row["collective"] == "send"), 15)
            steps = [(row["step"], row["bytes"]) for row in result["rows"]]
            self.assertEqual(len(steps), len(set(steps)))
            self.assertLess(result["largest_engine_difference"], 1e-6)

    def test_every_collective_keeps_its_size(self):
        for family in LAUNCHERS:
            result = replay(recorded("collectives", family=family), "--ppn", 1)
            sizes = {row["collective"]: row["bytes"] for row in result["rows"] if row["collective"]}
            uneven = {name for name in sizes if name.endswith("v") or name == "reduce_scatter"}
            self.assertEqual((len(sizes), len(uneven)), (19, 6))
            self.assertEqual(sizes, {name: 16 if name in uneven else 24 for name in sizes} | {"barrier": 0})
            self.assertLess(result["largest_engine_difference"], 1e-6)

    def test_fortran_gathers_calls_once(self):
        for family in LAUNCHERS:
            rows = replay(recorded(family=family, program="fortran"))["rows"]
            calls = {row["collective"]: (row["calls"], row["bytes"]) for row in rows if row["collective"]}
            self.assertEqual(calls, {"send": (5, 800), "receive": (5, 800), "allreduce": (1, 8)})

    def test_a_replay_agrees_with_exec(self):
        checked("smpicc", "-o", "c-smpi", ROOT / "tests/programs/recorded.c")
        for arguments in ("exchanges", 20), ("small", 20), ("collectives",):
            for ppn in 1, 2:
                executed = json.loads(
                    checked(COLLSIM, "exec", "-n", 4, "--ppn", ppn, "--format", "json", "--", "./c-smpi", *arguments)
                )
                replayed = seconds_of(recorded(*arguments, ranks=4), "--ppn", ppn, "--compute", 0)
                self.assertAlmostEqual(replayed * 1e6 / executed["simulated_us"], 1, delta=0.03)

    def test_computation_is_cpu_time_and_its_imbalance_is_named(self):
        # Four ranks on fewer cores compute for 1, 2, 3 and 4 ms, 25 times.
        folder = recorded("imbalanced", 25, ranks=4)
        result = replay(folder)
        self.assertAlmostEqual(result["rows"][0]["t_max_us"] / 1e5, 1, delta=0.1)
        self.assertGreater(result["summary"][0]["what_ifs"]["imbalance_share"], 0.9)
        self.assertIn("--no-jitter", checked(COLLSIM, "run", folder))
        self.assertAlmostEqual(seconds_of(folder, "--compute", 0.5, "--engine", "smpi") / 0.05, 1, delta=0.1)

    def test_the_gain_of_more_bandwidth_is_that_of_a_run_with_it(self):
        words = [recorded("exchanges", 20, ranks=4), "--ppn", 1, "--compute", 0, "--engine", "flow", "--set"]
        slow = replay(*words, "fabric.link=1Gb/s")
        saving = 1 - seconds_of(*words, "fabric.link=2Gb/s") * 1e6 / slow["rows"][0]["t_max_us"]
        self.assertAlmostEqual(slow["summary"][0]["what_ifs"]["gains"][0]["saving"], saving, delta=0.01)
        self.assertGreater(saving, 0.4)

    def test_a_long_recording_is_sampled(self):
        words = [recorded("small", 170_000, ranks=2), "--engine", "flow", "--ppn", 1]
        sampled = replay(*words)["rows"][0]
        self.assertEqual((sampled["shortcuts"], sampled["messages"]), ("sampled-iterations", 6 * 170_000))
        self.assertAlmostEqual(sampled["t_max_us"] / 1e6 / seconds_of(*words, "--exact"), 1, delta=0.01)

    def test_it_runs_in_the_other_commands(self):
        folder = recorded("exchanges", 20, ranks=4)
        sweep = ["sweep", "oversubscription", "--workload", folder, "--ppn", 1, "-o", "sweep", "--draws", 1]
        self.assertEqual(
            {row["ranks"] for row in json.loads(checked(COLLSIM, *sweep, "--format", "json"))["rows"]}, {4}
        )
        tuned = json.loads(checked(COLLSIM, "tune", "--workload", folder, "--format", "json"))["rows"]
        self.assertEqual([(row["collective"], row["ranks"], row["bytes"]) for row in tuned], [("allreduce", 4, 8)])
        self.assertIn("overhead halved", checked(COLLSIM, "run", folder, "--explain", "--report", "report.html"))
        self.assertIn("The calls that cost most", Path("report.html").read_text())
        self.assertEqual(replay(folder, "--engine", "hockney")["rows"][0]["messages"], 20 * 4 * (2 + 2))
        self.refused(call(COLLSIM, "run", folder, "--ranks", 8), "has 4 ranks.*collsim workload")
        self.refused(call(COLLSIM, "run", folder, "-o", f"{folder}/recording/1.evt"), "is an input")

    def test_what_cannot_be_recorded_is_named(self):
        for family in LAUNCHERS:
            notes = " ".join(replay(recorded("unrecordable", family=family))["notes"])
            for name in "MPI_Put (3 calls)", "MPI_File_write_at_all (3 calls)", "other threads (3 calls)":
                self.assertIn(name, notes)

    def test_the_output_and_the_status_are_the_programs_own(self):
        done = record("failing", "status", 7, family="mpich")
        self.assertEqual((done.returncode, done.stdout), (7, "status on 3 ranks\n"))
        self.assertGreater(seconds_of("failing"), 0)

    def test_a_killed_run_leaves_the_earlier_recording(self):
        earlier = seconds_of(shutil.copytree(recorded("messages", family="openmpi"), "twice"))
        done = record("twice", "killed")
        self.assertEqual(done.returncode, 128 + signal.SIGKILL)
        self.assertIn("did not reach MPI_Finalize", " ".join(done.stderr.split()))
        self.assertEqual((seconds_of("twice"), list(Path().glob("twice.*"))), (earlier, []))
        self.assertEqual(record("twice", "small", 1, ranks=2).returncode, 0)
        self.assertEqual(replay("twice")["rows"][0]["ranks"], 2)

    def test_ctrl_c_leaves_nothing(self):
        words = [
            COLLSIM,
            "record",
            "-o",
            "stopped",
            "--",
            *LAUNCHERS["openmpi"],
            "-np",
            "2",
            "./c-openmpi",
            "balanced",
            "99999",
        ]
        with subprocess.Popen(
            words, stderr=subprocess.DEVNULL, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        ) as child:  # noqa: PLW1509
            while len(list(Path().glob("stopped.*/logs/*"))) < 2 and child.poll() is None:
                time.sleep(0.02)
            child.send_signal(signal.SIGINT)
        self.assertEqual((child.returncode, list(Path().glob("stopped*"))), (-signal.SIGINT, []))
        self.assertEqual(call("pgrep", "-r", "R,S", "-f", "balanced 99999").stdout, "")

    def test_bad_requests_lose_nothing(self):
        Path("mine").mkdir()
        Path("mine/notes.txt").write_text("keep")
        self.refused(record("mine", "small", 1), "holds something other than a recording")
        self.assertEqual(os.listdir("mine"), ["notes.txt"])
        self.refused(call(COLLSIM, "run", "mine"), "no recording")
        self.refused(call(COLLSIM, "record", "-o", "none", "--", "true"), "no rank was recorded")
        self.refused(
            call(COLLSIM, "record", "-o", "none", "--recorder", "mpich", "--", "./c-openmpi", "small"),
            "--recorder openmpi",
        )

    def test_the_documented_command_builds_a_recorder(self):
        checked(
            "mpicc.mpich", "-O2", "-shared", "-fPIC", "-o", "own.so", *(BUILD / "share/collsim/recorder").glob("*.c")
        )
        checked(
            COLLSIM,
            "record",
            "-o",
            "own",
            "--recorder",
            "own.so",
            "--",
            *LAUNCHERS["mpich"],
            "-np",
            2,
            "./c-mpich",
            "small",
            3,
        )
        self.assertEqual(bytes_of_pairs("own"), dict.fromkeys([(0, 1), (1, 0)], 3 * 3 * 8))

    def test_a_program_that_needs_eager_sends_is_told_so(self):
        self.refused(
            call(COLLSIM, "run", recorded("unsafe"), "--set", "messages.intra_node.eager_below=0"),
            r"rank 0, event \d+: deadlock.*MPI_Send",
        )

    def test_an_inconsistent_archive_names_the_rank_and_the_event(self):
        mixed = shutil.copytree(recorded("exchanges", 20, ranks=4), "mixed")
        shutil.copy(f"{recorded('small', 20, ranks=4)}/recording/2.evt", f"{mixed}/recording")
        self.refused(
            call(COLLSIM, "run", mixed), r"rank 1, event \d+: it sends 32 KiB with tag 0 to rank 2, which receives 8 B"
        )

    def test_a_damaged_archive_is_refused_or_replayed(self):
        whole = Path(recorded("collectives", family="openmpi"))
        dice = random.Random(1)
        for trial in range(int(os.environ.get("COLLSIM_DAMAGES", "60"))):
            name = dice.choice(["recording/1.evt", "recording/1.evt", "recording.def", "recording.otf2"])
            content = bytearray((whole / name).read_bytes())
            place = dice.randrange(len(content) - 8)
            is_cut = trial % 3 == 0
            content[place:] = b"" if is_cut else bytes([dice.randrange(256)]) + content[place + 1 :]
            shutil.copytree(whole, "damaged", dirs_exist_ok=True)
            Path("damaged", name).write_bytes(content)
            done = call(COLLSIM, "run", "damaged", "--engine", "flow")
            with self.subTest(name=name, place=place, is_cut=is_cut):
                if is_cut and name.endswith(".evt"):
                    self.refused(done, "rank 1")
                self.assertIn(done.returncode, (0, 2), done.stderr)

    def test_a_regular_recording_becomes_a_workload(self):
        text = checked(COLLSIM, "workload", recorded("balanced", 30, ranks=5), "--scaling", "strong")
        for part in "repeat: 30", "{collective: exchange, size: 32KiB}", "{collective: allreduce, size: 8B}":
            self.assertIn(part, text)
        Path("ring.yaml").write_text(text)
        rows = replay("ring.yaml", "--ranks", 10)["rows"]
        computation = sum(row["step_us"] for row in rows if row["step"] == "compute")
        self.assertAlmostEqual(computation / (30 * 1000 / 2), 1, delta=0.15)
        self.refused(call(COLLSIM, "workload", recorded("server", 40, ranks=5)), "not regular enough.*rank 0 makes 0")

    def test_no_jitter_keeps_only_the_imbalance_that_lasts(self):
        def spread(recording, *flags):
            return max(map(int, ["0", *re.findall(r"spread: (\d+)%", checked(COLLSIM, "workload", recording, *flags))]))

        in_turn, lasting = recorded("jitter", 40, ranks=4), recorded("imbalanced", 30, ranks=4)
        self.assertGreater(spread(in_turn), 60)
        self.assertLess(spread(in_turn, "--no-jitter"), 20)
        self.assertAlmostEqual(spread(lasting, "--no-jitter"), spread(lasting), delta=15)
        self.assertGreater(spread(lasting, "--no-jitter"), 40)


unittest.main()
